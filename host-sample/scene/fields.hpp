// One table of the components' fields, from which files, templates, scripts and the editor all work.
#pragma once

#include <bide/error.hpp>
#include <span>
#include <string_view>

#include "scene/components.hpp"

namespace sample {

/// Its component must be present.
struct Field {
    std::string_view name;  ///< That of the member.
    Scalar (*get)(const Components& components);
    /// Errors: `type`; `argument` for a value that the systems cannot take. The message does not name the field.
    bide::Status (*set)(Components& components, const Scalar& value);
};

struct ComponentKind {
    std::string_view name;  ///< That of the member of Components.
    bool (*is_in)(const Components& components);
    /// Leaves one that is present as it is.
    void (*add)(Components& components);
    /// Null for the transform, which every entity has.
    void (*remove)(Components& components);
    std::span<const Field> fields;  ///< All but Script::arguments.
};

/// In the order of Components.
std::span<const ComponentKind> component_kinds();

// Null if there is none.
const ComponentKind* find_component(std::string_view name);
const Field* find_field(const ComponentKind& kind, std::string_view name);

/// Numbers are written in the shortest form that reads back the same, whatever the locale.
std::string to_text(const Scalar& value);
/// `true`, `false` or a finite number if it reads as one, and otherwise the text itself.
Scalar parse_scalar(std::string_view text);

// What `set` allows, so that no system need check.
inline constexpr double farthest_position = 4096;  ///< Either way from 0.
inline constexpr double highest_speed = 30;
inline constexpr double largest_collider = 4;

}  // namespace sample
