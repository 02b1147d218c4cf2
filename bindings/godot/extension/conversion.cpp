// Variants to script values, and back.
#include <algorithm>
#include <cmath>

#include "binding.hpp"

namespace godot {
namespace {

constexpr int deepest = 64;
constexpr std::int64_t most_items = 1'000'000;
constexpr double largest_integer = 9007199254740992.0;

/// One value's conversion. It counts items too, since a small value that shares its parts can have a huge copy.
class Conversion {
public:
    explicit Conversion(Binding& binding, bool keeps_texts = false) : binding_(binding), keeps_texts_(keeps_texts) {}

    Handle to_script(const Variant& value, int depth) {
        switch (value.type()) {
            case GDEXTENSION_VARIANT_TYPE_NIL: return Handle(binding_.vm, BIDE_NIL);
            case GDEXTENSION_VARIANT_TYPE_BOOL: return Handle(binding_.vm, bide_bool(value.as<bool>() ? 1 : 0));
            case GDEXTENSION_VARIANT_TYPE_INT: return binding_.take(bide_integer, value.as<std::int64_t>());
            case GDEXTENSION_VARIANT_TYPE_FLOAT: return Handle(binding_.vm, bide_number(value.as<double>()));
            case GDEXTENSION_VARIANT_TYPE_STRING:
            case GDEXTENSION_VARIANT_TYPE_STRING_NAME:
            case GDEXTENSION_VARIANT_TYPE_NODE_PATH: {
                const std::string text = value.text();
                return binding_.take(bide_string, text.data(), text.size());
            }
            case GDEXTENSION_VARIANT_TYPE_VECTOR2: return vec<float>(value, 2);
            case GDEXTENSION_VARIANT_TYPE_VECTOR3: return vec<float>(value, 3);
            case GDEXTENSION_VARIANT_TYPE_VECTOR2I: return vec<std::int32_t>(value, 2);
            case GDEXTENSION_VARIANT_TYPE_VECTOR3I: return vec<std::int32_t>(value, 3);
            case GDEXTENSION_VARIANT_TYPE_OBJECT:
                if (value.object_id() == 0) return Handle(binding_.vm, BIDE_NIL);
                return binding_.take(bide_object, binding_.know(value), value.object_id());
            case GDEXTENSION_VARIANT_TYPE_DICTIONARY: return map(value, depth);
            default:
                // The packed arrays follow it.
                if (value.type() >= GDEXTENSION_VARIANT_TYPE_ARRAY) return list(value, depth);
                throw Failure{"type", "a script cannot take Godot's " + value.type_name()};
        }
    }

    Variant to_godot(bide_value value, int depth) {
        switch (binding_.read<bide_type>(bide_type_of, value)) {
            case BIDE_TYPE_NIL: return {};
            case BIDE_TYPE_BOOL: return value == BIDE_TRUE;
            case BIDE_TYPE_NUMBER: return from_number(binding_.read<double>(bide_read_number, value));
            case BIDE_TYPE_STRING: return words(value);
            case BIDE_TYPE_TEXT:
                if (!keeps_texts_) return words(value);
                return Variant::array({words(value), to_godot(binding_.take(bide_text_id, value), depth),
                                       to_godot(binding_.take(bide_text_tags, value), depth)});
            case BIDE_TYPE_VEC: return vector(value);
            case BIDE_TYPE_LIST: return array(value, depth);
            case BIDE_TYPE_MAP:
            case BIDE_TYPE_INSTANCE: return dictionary(value, depth);
            case BIDE_TYPE_OBJECT:
                if (binding_.read<std::uint64_t>(bide_object_serial, value) == 0) return {};
                return Variant::object(binding_.read<std::uint64_t>(bide_read_object, value, binding_.root_class));
            case BIDE_TYPE_FUNCTION: throw Failure{"type", "Godot cannot take a script's Function"};
            case BIDE_TYPE_PROCESS: throw Failure{"type", "Godot cannot take a script's Process"};
            default: throw Failure{"type", "Godot cannot take a script's Group"};
        }
    }

private:
    std::int64_t admit(std::int64_t items, int depth) {
        if (depth == deepest) throw Failure{"type", "the value holds itself, or is nested over 64 deep"};
        items_ += items;
        if (items_ > most_items) throw Failure{"type", "the value has over a million items"};
        return items;
    }

    template <class Part>
    Handle vec(const Variant& value, std::size_t count) {
        std::array<double, 3> parts{};
        std::copy_n(&value.as<Part>(), count, parts.begin());
        return binding_.take(bide_vec, parts.data(), count);
    }

    Handle list(const Variant& value, int depth) {
        const std::int64_t count = admit(value.size(), depth);
        Handle made = binding_.take(bide_list, nullptr, 0);
        for (std::int64_t index = 0; index < count; ++index)
            binding_.must(bide_push(binding_.vm, made, to_script(value.at(index), depth + 1)));
        return made;
    }

    Handle map(const Variant& value, int depth) {
        const std::int64_t count = admit(value.size(), depth);
        const Variant keys = value.call("keys");
        const Variant items = value.call("values");
        Handle made = binding_.take(bide_map);
        for (std::int64_t index = 0; index < count; ++index) {
            const Handle key = to_script(keys.at(index), depth + 1);
            binding_.must(bide_set(binding_.vm, made, key, to_script(items.at(index), depth + 1)));
        }
        return made;
    }

    Variant words(bide_value value) {
        const char* text = nullptr;
        const auto size = binding_.read<std::size_t>(bide_read_string, value, &text);
        return std::string_view(text, size);
    }

    Variant vector(bide_value value) {
        std::array<double, 3> parts{};
        const auto count = binding_.read<std::size_t>(bide_read_vec, value, parts.data());
        std::array<float, 3> narrow{static_cast<float>(parts[0]), static_cast<float>(parts[1]),
                                    static_cast<float>(parts[2])};
        return Variant::wrap(count == 2 ? GDEXTENSION_VARIANT_TYPE_VECTOR2 : GDEXTENSION_VARIANT_TYPE_VECTOR3, &narrow);
    }

    std::int64_t size_of(bide_value list, int depth) {
        return admit(static_cast<std::int64_t>(binding_.read<std::size_t>(bide_size, list)), depth);
    }

    Handle item(bide_value list, std::int64_t index) {
        return binding_.take(bide_get, list, bide_number(static_cast<double>(index)));
    }

    Variant array(bide_value value, int depth) {
        const std::int64_t count = size_of(value, depth);
        Variant made = Variant::array();
        made.call("resize", {count});
        for (std::int64_t index = 0; index < count; ++index) made.set(index, to_godot(item(value, index), depth + 1));
        return made;
    }

    Variant dictionary(bide_value value, int depth) {
        const Handle keys = binding_.take(bide_keys, value);
        const std::int64_t count = size_of(keys, depth);
        Variant made = Variant::make(GDEXTENSION_VARIANT_TYPE_DICTIONARY);
        for (std::int64_t index = 0; index < count; ++index) {
            const Handle key = item(keys, index);
            made.set(to_godot(key, depth + 1), to_godot(binding_.take(bide_get, value, key), depth + 1));
        }
        return made;
    }

    Binding& binding_;
    bool keeps_texts_;
    std::int64_t items_ = 0;
};

}  // namespace

Variant from_number(double number) {
    if (std::abs(number) > largest_integer || number != std::trunc(number)) return number;
    return static_cast<std::int64_t>(number);
}

Handle Binding::to_script(const Variant& value) { return Conversion(*this).to_script(value, 0); }

Variant Binding::to_godot(bide_value value, bool keeps_texts) {
    return Conversion(*this, keeps_texts).to_godot(value, 0);
}

}  // namespace godot
