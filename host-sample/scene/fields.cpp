#include "scene/fields.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <type_traits>

#include "scene/text.hpp"
#include "scene/tiles.hpp"

namespace sample {

namespace {

template <class T>
auto* address_of(T& component) {
    if constexpr (requires { component.has_value(); }) {
        return &*component;
    } else {
        return &component;
    }
}

bide::Error wrong_value(const char* kind, const std::string& expected, const Scalar& value) {
    const std::string* text = std::get_if<std::string>(&value);
    return {kind, "expected " + expected + ", got " + (text != nullptr ? excerpt(*text) : to_text(value))};
}

template <int Lowest, int Highest>
bide::Status check_number(const Scalar& value) {
    const double* number = std::get_if<double>(&value);
    if (number == nullptr) return wrong_value("type", "a number", value);
    if (*number >= Lowest && *number <= Highest) return {};
    return wrong_value("argument", "a number from " + std::to_string(Lowest) + " to " + std::to_string(Highest), value);
}

bide::Status check_flag(const Scalar& value) {
    return std::holds_alternative<bool>(value) ? bide::Status() : wrong_value("type", "true or false", value);
}

bide::Status check_text(const Scalar& value) {
    return std::holds_alternative<std::string>(value) ? bide::Status() : wrong_value("type", "text", value);
}

bide::Status check_gait(const Scalar& value) {
    const std::string* name = std::get_if<std::string>(&value);
    if (name != nullptr && (*name == "walk" || gait_named(*name) != Gait::walk)) return {};
    return wrong_value(name == nullptr ? "type" : "argument", "walk, fly or phase", value);
}

template <auto Component, auto Member, bide::Status (*Check)(const Scalar&)>
constexpr Field field_of(std::string_view name) {
    return {name, [](const Components& components) { return Scalar(address_of(components.*Component)->*Member); },
            [](Components& components, const Scalar& value) {
                bide::Status checked = Check(value);
                auto& member = address_of(components.*Component)->*Member;
                if (checked) member = std::get<std::remove_reference_t<decltype(member)>>(value);
                return checked;
            }};
}

template <auto Component>
constexpr ComponentKind optional_kind(std::string_view name, std::span<const Field> fields) {
    return {name, [](const Components& components) { return (components.*Component).has_value(); },
            [](Components& components) {
                if (!(components.*Component)) (components.*Component).emplace();
            },
            [](Components& components) { (components.*Component).reset(); }, fields};
}

constexpr int farthest = static_cast<int>(farthest_position);
constexpr int most_health = 1'000'000;
constexpr auto check_position = check_number<-farthest, farthest>;
constexpr auto check_size = check_number<0, static_cast<int>(largest_collider)>;

constexpr std::array transform_fields{
    field_of<&Components::transform, &Transform::x, check_position>("x"),
    field_of<&Components::transform, &Transform::y, check_position>("y"),
    field_of<&Components::transform, &Transform::facing_x, check_position>("facing_x"),
    field_of<&Components::transform, &Transform::facing_y, check_position>("facing_y"),
};

constexpr std::array sprite_fields{
    field_of<&Components::sprite, &Sprite::image, check_text>("image"),
    field_of<&Components::sprite, &Sprite::layer, check_number<-100, 100>>("layer"),
    field_of<&Components::sprite, &Sprite::visible, check_flag>("visible"),
    field_of<&Components::sprite, &Sprite::opacity, check_number<0, 1>>("opacity"),
    field_of<&Components::sprite, &Sprite::light, check_number<0, 64>>("light"),
};

constexpr std::array movement_fields{
    field_of<&Components::movement, &Movement::speed, check_number<0, static_cast<int>(highest_speed)>>("speed"),
    field_of<&Components::movement, &Movement::steer_x, check_number<-1, 1>>("steer_x"),
    field_of<&Components::movement, &Movement::steer_y, check_number<-1, 1>>("steer_y"),
    field_of<&Components::movement, &Movement::has_target, check_flag>("has_target"),
    field_of<&Components::movement, &Movement::target_x, check_position>("target_x"),
    field_of<&Components::movement, &Movement::target_y, check_position>("target_y"),
};

constexpr std::array collider_fields{
    field_of<&Components::collider, &Collider::width, check_size>("width"),
    field_of<&Components::collider, &Collider::height, check_size>("height"),
    field_of<&Components::collider, &Collider::gait, check_gait>("gait"),
    field_of<&Components::collider, &Collider::solid, check_flag>("solid"),
    field_of<&Components::collider, &Collider::senses, check_flag>("senses"),
};

constexpr std::array health_fields{
    field_of<&Components::health, &Health::current, check_number<-most_health, most_health>>("current"),
    field_of<&Components::health, &Health::maximum, check_number<0, most_health>>("maximum"),
    field_of<&Components::health, &Health::hurt, check_number<0, most_health>>("hurt"),
};

constexpr std::array script_fields{field_of<&Components::script, &Script::name, check_text>("name")};

constexpr std::array all_kinds{
    ComponentKind{"transform", [](const Components&) { return true; }, [](Components&) {}, nullptr, transform_fields},
    optional_kind<&Components::sprite>("sprite", sprite_fields),
    optional_kind<&Components::movement>("movement", movement_fields),
    optional_kind<&Components::collider>("collider", collider_fields),
    optional_kind<&Components::health>("health", health_fields),
    optional_kind<&Components::script>("script", script_fields),
};

}  // namespace

std::span<const ComponentKind> component_kinds() { return all_kinds; }

const ComponentKind* find_component(std::string_view name) {
    const auto found = std::ranges::find(all_kinds, name, &ComponentKind::name);
    return found == all_kinds.end() ? nullptr : &*found;
}

const Field* find_field(const ComponentKind& kind, std::string_view name) {
    const auto found = std::ranges::find(kind.fields, name, &Field::name);
    return found == kind.fields.end() ? nullptr : &*found;
}

std::string to_text(const Scalar& value) {
    if (const bool* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
    if (const std::string* text = std::get_if<std::string>(&value)) return *text;
    const double number = std::get<double>(value);
    std::array<char, 32> digits{};
    char* const first = digits.data();
    char* const last = first + digits.size();
    // Otherwise 100000 would be 1e+05.
    const bool is_whole = std::abs(number) < 1e15 && number == std::trunc(number);
    return {first, (is_whole ? std::to_chars(first, last, number, std::chars_format::fixed)
                             : std::to_chars(first, last, number))
                       .ptr};
}

Scalar parse_scalar(std::string_view text) {
    if (text == "true" || text == "false") return text == "true";
    const std::string_view digits = text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    double number = 0;
    const auto [stop, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (problem == std::errc() && stop == digits.data() + digits.size() && std::isfinite(number)) return number;
    return std::string(text);
}

}  // namespace sample
