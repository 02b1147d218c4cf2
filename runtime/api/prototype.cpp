#include "runtime/api/prototype.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "base/numbers.hpp"
#include "base/utf8.hpp"
#include "runtime/api/arguments.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/api/type_names.hpp"

namespace bide::detail {
namespace {

constexpr int deepest_type = 16;
constexpr std::size_t most_parameters = 255;

constexpr std::pair<std::string_view, const Shape*> narrow_types[] = {
    {"Any", &any_shape},
    {"Float", &shape<float>},
    {"Int8", &shape<std::int8_t>},
    {"Int16", &shape<std::int16_t>},
    {"Int32", &shape<std::int32_t>},
    {"Int64", &shape<std::int64_t>},
    {"UInt8", &shape<std::uint8_t>},
    {"UInt16", &shape<std::uint16_t>},
    {"UInt32", &shape<std::uint32_t>},
    {"UInt64", &shape<std::uint64_t>},
};

}  // namespace

Prototype::Prototype(Core& core, std::string_view subject, const BoundClass* owner)
    : core_(core),
      subject_(owner != nullptr ? fmt::format("{}.{}", owner->type->name->view(), subject) : std::string(subject)) {
    if (owner == nullptr) return;
    shapes.push_back(&owned_shapes_.emplace_front(Shape{.type = Type::object, .bound = owner->key}));
    required = 1;
}

const Shape& Prototype::read_type(std::string_view text) {
    if (text.empty()) return any_shape;
    begin(text);
    const Shape& type = choice(0);
    finish();
    return type;
}

void Prototype::read_parameters(std::string_view text) {
    begin(text);
    const std::size_t hidden = shapes.size();
    for (bool has_more = take("") && !rest_.empty(); has_more; has_more = !variadic && take(",")) {
        variadic = take("...");
        if (!variadic) parameter();
    }
    finish();
    if (!names.empty() && names.size() != shapes.size() - hidden) refuse("name every parameter, or none");
}

void Prototype::parameter() {
    if (shapes.size() == most_parameters) refuse("there are too many parameters");
    const std::string_view start = rest_;
    if (const std::string_view name = word(); !name.empty() && take(":")) {
        names.emplace_back(name);
    } else {
        rest_ = start;
    }
    const Shape& type = *shapes.emplace_back(&choice(0));
    if (take("=")) {
        const Value value = core_.convert(defaults.emplace_back(default_value())(core_.owner()));
        const bool is_class = type.bound != nullptr && !(type.nullable && is_nothing(value));
        const Status fits = is_class ? Error{"type", "expected an Object"} : check_value(value, type);
        if (fits.error().kind == "memory") throw std::bad_alloc();
        if (!fits) refuse("the default does not fit: " + fits.error().message);
    } else if (!defaults.empty()) {
        if (!type.nullable) refuse("after a default, each parameter needs a default or a `?`");
        defaults.push_back(make_default(nullptr));
    } else if (!type.nullable) {
        required = static_cast<std::uint32_t>(shapes.size());
    }
}

Default Prototype::default_value() {
    if (take("\"")) return make_default(quoted());
    const std::string_view literal = rest_.substr(0, rest_.find_first_of(", \t\r\n"));
    const bool is_negative = literal.starts_with('-');
    const std::optional<double> number = base::parse_number(literal.substr(is_negative ? 1 : 0));
    if (!number && literal != "nil" && literal != "true" && literal != "false")
        refuse("expected a Number, a String, true, false or nil");
    rest_.remove_prefix(literal.size());
    if (number) return make_default(is_negative ? -*number : *number);
    return literal == "nil" ? make_default(nullptr) : make_default(literal == "true");
}

const Shape& Prototype::choice(int depth) {
    if (depth > deepest_type) refuse("the type nests too deep");
    std::vector<const Shape*> parts;
    std::vector<std::string_view> strings;
    bool nullable = false;
    do {
        if (take("\"")) {
            strings.push_back(quoted());
        } else {
            parts.push_back(&owned_shapes_.emplace_front(single(depth)));
        }
        nullable = take("?") || nullable;
    } while (take("|"));
    if (!strings.empty()) {
        const Shape words{.type = Type::string, .names = owned_names_.emplace_front(std::move(strings))};
        parts.push_back(&owned_shapes_.emplace_front(words));
    }
    Shape whole = parts.size() == 1 ? *parts[0] : Shape{.any = true, .parts = owned_parts_.emplace_front(parts)};
    whole.nullable = nullable;
    return owned_shapes_.emplace_front(whole);
}

Shape Prototype::single(int depth) {
    const std::string_view name = word();
    if (name == "class") return class_named(word());
    if (name == "Vec2" || name == "Vec3") return {.type = Type::vec, .length = name == "Vec2" ? 2U : 3U};
    for (const auto& [known, narrow] : narrow_types) {
        if (name == known) return *narrow;
    }
    const auto found = static_cast<std::size_t>(std::ranges::find(type_names, name) - type_names.begin());
    if (found == type_names.size()) return class_named(name);
    Shape plain{.type = static_cast<Type>(found)};
    if ((plain.type != Type::list && plain.type != Type::map) || !take("<")) return plain;
    if (plain.type == Type::map) {
        plain.key = &choice(depth + 1);
        need(",");
    }
    plain.item = &choice(depth + 1);
    need(">");
    return plain;
}

Shape Prototype::class_named(std::string_view name) {
    if (name.empty()) refuse("expected a type");
    const vm::Class* found = core_.runtime().find_class(name);
    if (found == nullptr) {
        rest_ = text_.substr(static_cast<std::size_t>(name.data() - text_.data()));
        refuse(fmt::format("{} is no type, and no class that is bound yet", name));
    }
    return {.type = Type::object, .bound = static_cast<const BoundClass*>(found->data)->key};
}

std::string_view Prototype::quoted() {
    std::string& text = owned_strings_.emplace_front();
    for (; !rest_.starts_with('"'); rest_.remove_prefix(1)) {
        if (rest_.starts_with("\\\"") || rest_.starts_with("\\\\")) {
            rest_.remove_prefix(1);
        } else if (rest_.empty() || rest_[0] == '\\') {
            refuse(rest_.empty() ? "the String is never closed" : R"(the only escapes are \" and \\)");
        }
        text += rest_[0];
    }
    rest_.remove_prefix(1);
    return text;
}

std::string_view Prototype::word() {
    take("");
    const std::string_view name = rest_.substr(0, base::name_size(rest_));
    rest_.remove_prefix(name.size());
    return name;
}

bool Prototype::take(std::string_view mark) {
    const auto skip_spaces = [this] {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    };
    skip_spaces();
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    if (mark != "\"") skip_spaces();
    return true;
}

void Prototype::need(std::string_view mark) {
    if (!take(mark)) refuse(fmt::format("expected `{}`", mark));
}

void Prototype::begin(std::string_view text) {
    rest_ = text_ = text;
    if (!base::is_valid_utf8(text)) refuse("it is not UTF-8");
}

void Prototype::finish() {
    take("");
    if (!rest_.empty()) refuse("expected the end");
}

void Prototype::refuse(std::string_view reason) const {
    throw Misuse{printable(
        fmt::format("cannot bind {}: at byte {} of `{}`: {}", subject_, text_.size() - rest_.size(), text_, reason))};
}

}  // namespace bide::detail
