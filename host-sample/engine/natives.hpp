// All that scripts can ask of the engine.
#pragma once

#include <bide/bide.hpp>
#include <utility>

#include "engine/session.hpp"

namespace sample {

/// What scripts hold as a Vec.
struct Point {
    double x = 0;
    double y = 0;
};

}  // namespace sample

template <>
struct bide::Converter<sample::Point> : bide::VecConverter<sample::Point> {};

/// Scripts do not hear of Button::menu, as it pauses them.
template <>
struct bide::EnumNames<sample::Button> {
    using enum sample::Button;
    static constexpr std::pair<sample::Button, std::string_view> names[] = {
        {left, "left"},     {right, "right"}, {up, "up"},       {down, "down"},
        {attack, "attack"}, {use, "use"},     {ghost, "ghost"}, {skip, "skip"},
    };
};

template <>
struct bide::Converter<sample::Scalar> {
    static Result<sample::Scalar> from_script(const Value& value);
    static Result<Value> to_script(Vm& vm, const sample::Scalar& scalar);
};

namespace sample {

void bind_entity_class(Session& session);
void bind_natives(Session& session);
void bind_menu_natives(Session& session);

/// Whether its template is that one, or inherits from it.
bool is_made_from(const Entity& entity, std::string_view name, const Templates& templates);

}  // namespace sample
