#include "runtime/api/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "bide/vec.hpp"

namespace bide::detail {
namespace {

Status check_number(const Value& value, const Shape& shape) {
    if (shape.single) return value.as<float>();
    Result<double> number = value.as<double>();
    if (!number || !shape.whole) return number;
    const bool fits = *number >= static_cast<double>(shape.lowest) && *number < static_cast<double>(shape.highest) + 1;
    return fits && std::floor(*number) == *number ? Status() : bad_integer(value, shape.lowest, shape.highest);
}

Status check_vec(const Value& value, const Shape& shape) {
    const Result<std::array<Value, 3>> parts = read_vec(value, shape.length.value_or(0));
    Status status = parts;
    for (const Value& part : *parts) {
        if (status && part.type() == Type::number) status = check_number(part, shape);
    }
    return status;
}

Status check_string(const Value& value, const Shape& shape) {
    if (shape.names.empty() && value.type() == Type::text) return {};
    if (Status status = expect(value, Type::string); !status || shape.names.empty()) return status;
    Result<std::string> text = value.as<std::string>();
    if (!text || std::ranges::find(shape.names, *text) != shape.names.end()) return text;
    return bad_name(*text, shape.names);
}

Status check_item(const Value& container, const Value& key, const Shape& shape) {
    Result<Value> item = container.get(key);
    if (!item) return item;
    Status status = shape.key != nullptr ? check_value(key, *shape.key) : Status();
    if (status) status = check_value(*item, *shape.item);
    return status ? status : inside(key, status.error());
}

Status check_list(const Value& list, const Shape& shape) {
    Status status = shape.length ? expect_length(list, *shape.length) : expect(list, Type::list);
    if (shape.item == nullptr && shape.parts.empty()) return status;
    for (std::size_t index = 0; status && index < *list.size(); ++index) {
        status = check_item(list, *make_number(index), shape.parts.empty() ? shape : Shape{.item = shape.parts[index]});
    }
    return status;
}

Status check_map(const Value& map, const Shape& shape) {
    if (shape.item == nullptr) return expect(map, Type::map);
    const Result<std::vector<Value>> keys = map.keys();
    Status status = keys;
    for (std::size_t index = 0; status && index < keys->size(); ++index)
        status = check_item(map, (*keys)[index], shape);
    return status;
}

Status check_alternatives(const Value& value, const Shape& shape) {
    std::vector<Error> errors;
    for (const Shape* alternative : shape.parts) {
        const Status fits = check_value(value, *alternative);
        if (fits) return {};
        errors.push_back(fits.error());
    }
    return errors.empty() ? Status() : no_alternative(errors);
}

}  // namespace

Status check_value(const Value& value, const Shape& shape) {
    if (shape.nullable && is_nothing(value)) return {};
    if (shape.any) return check_alternatives(value, shape);
    switch (shape.type) {
        case Type::number: return check_number(value, shape);
        case Type::vec: return check_vec(value, shape);
        case Type::string: return check_string(value, shape);
        case Type::text: return read_text(value);
        case Type::list: return check_list(value, shape);
        case Type::map: return check_map(value, shape);
        case Type::object:
            if (shape.bound == nullptr) return read_object(value);
            return read_pointer(value, shape.bound, false);
        case Type::function:
            return shape.length ? expect_function(value, *shape.length) : expect(value, Type::function);
        default: return expect(value, shape.type);
    }
}

bool check_arguments(Call& call, std::span<const Shape* const> shapes) {
    const std::size_t count = std::min<std::size_t>(CallAccess::count(call), shapes.size());
    for (std::size_t index = 0; index < count; ++index) {
        const Shape& shape = *shapes[index];
        Value value;
        if (!CallAccess::read_value(call, index, value)) return false;
        // Only the call can name the class that was wanted, when the value is one that belongs to no VM.
        const auto* bound = is_bound(call.vm(), shape.unless_bound) ? shape.unless_bound : shape.bound;
        if (bound != nullptr && !(shape.nullable && is_nothing(value))) {
            if (std::uint64_t pointer = 0; !CallAccess::read_pointer(call, index, bound, false, pointer)) return false;
        } else if (const Status fits = check_value(value, shape); !fits) {
            return CallAccess::refuse(call, index, fits.error());
        }
    }
    return true;
}

}  // namespace bide::detail
