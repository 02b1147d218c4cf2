// How C++ values and script values turn into each other.
//
// | C++ | script |
// | --- | --- |
// | `bool` | Bool |
// | any other arithmetic type | Number. It must fit, and for an integer be whole, or it is an `argument` error. |
// | `std::string` | String, or a Text as it is shown now. Bytes that are not UTF-8 are an `argument` error. |
// | `std::string_view`, `const char*` | String, going in. A native may also take a view, good until it returns. |
// | `std::optional<T>` | nil or T. A gone Object reads as empty. |
// | `std::vector<T>` | a List, copied |
// | `std::map<K, V>` and its like | a Map, copied in the C++ container's order |
// | `std::deque<T>`, `std::list<T>`, `std::set<T>` and their like | a List, copied |
// | `std::array`, `std::pair`, `std::tuple` | a List of just that length, copied |
// | `std::variant` | the first of its types that the value fits. `std::monostate` is nil. |
// | `std::function`, coming out | a Function. See below. |
// | an enum with EnumNames | String |
// | a type with a Converter | whatever that makes |
// | a type whose Converter is a VecConverter | a Vec of its size. See vec.hpp. |
// | `T&`, for a class bound with Vm::type | a living Object |
// | `T*` | the same, or null for nil or a gone Object. Null goes in as a gone Object. |
// | `const T&`, `const T*` | the same. Going in, the Object is read-only until it also goes in without `const`. |
// | a bound type with an EntityId | a living Object |
// | Value, Object, Process, Group | the value itself, shared. An Object must be alive. |
// | Text | a Text or a String, shared |
// | `nullptr` | nil, going in |
//
// A type of the standard library that is bound with Vm::type is an Object wherever it is passed by reference.
//
// A `std::function` holds a handle, so it goes stale like one, and is used on the VM's thread. Each call runs the
// script's function in a new process with no owner. One that must give a value cannot lock. An error goes to
// Options::on_error; it is also the result if that is a Status or a Result, and any other result is then `R{}`.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bide/detail/core.hpp"
#include "bide/detail/traits.hpp"
#include "bide/error.hpp"
#include "bide/value.hpp"

namespace bide {

/// Specialise this for a default-constructible type that is copied to and from scripts.
///
///     static Result<T> from_script(const Value& value);
///     static Result<Value> to_script(Vm& vm, const T& value);
///
/// Either may be left out if the type only travels one way.
template <class T>
struct Converter {
    using Unspecialised = void;
};

/// Specialise this for an enum that scripts spell as Strings.
///
///     static constexpr std::pair<Facing, std::string_view> names[] = {{Facing::up, "up"}, {Facing::down, "down"}};
template <class T>
struct EnumNames {};

/// Specialise this for a bound, default-constructible type that is a handle to an entity. Its Objects then hold the
/// id in place of an address, and natives take and give it by value. Every id, 0 too, is a real one.
///
///     static std::uint64_t to_id(const T& entity);
///     static T from_id(std::uint64_t id);
template <class T>
struct EntityId {};

/// A parameter that names one of the host's objects: a `T&`, a `T*`, an entity or an Object. Null is a gone Object.
/// It borrows from its argument, so never keep one.
class ObjectRef {
public:
    ObjectRef(std::nullptr_t) noexcept {}
    ObjectRef(const Object& object) noexcept : handle_(&object) {}

    template <class T>
        requires detail::Addressed<std::remove_const_t<T>>
    ObjectRef(T* object) noexcept
        : type_(object != nullptr ? &detail::type_key<std::remove_const_t<T>> : nullptr),
          pointer_(detail::to_pointer(object)),
          is_const_(std::is_const_v<T>) {}

    template <class T>
        requires(detail::Addressed<std::remove_const_t<T>> && !std::is_same_v<std::remove_const_t<T>, ObjectRef>)
    ObjectRef(T& object) noexcept : ObjectRef(std::addressof(object)) {}

    template <detail::Entity T>
    ObjectRef(const T& entity) noexcept : type_(&detail::type_key<T>), pointer_(EntityId<T>::to_id(entity)) {}

    /// For classes that are made at run time. Not part of the API.
    ObjectRef(const detail::TypeKey* type, std::uint64_t pointer) noexcept : type_(type), pointer_(pointer) {}

private:
    friend class detail::Core;
    friend class Input;
    friend class ObjectStore;

    const detail::TypeKey* type_ = nullptr;
    std::uint64_t pointer_ = 0;
    const Object* handle_ = nullptr;
    bool is_const_ = false;
};

namespace detail {

Result<Value> make_string(Vm& vm, std::string_view text);
Result<Value> make_object(Vm& vm, ObjectRef object);
bool is_bound(Vm& vm, const TypeKey* type) noexcept;
Result<Value> make_list(Vm& vm);
Result<Value> make_map(Vm& vm);
Error inexact_integer(bool negative, std::uint64_t magnitude);
Error unnamed_enum();

Status expect(const Value& value, Type type);
bool is_nothing(const Value& value) noexcept;
Result<std::string> read_string(const Value& value);
Result<Text> read_text(const Value& value);
Result<Object> read_object(const Value& value);
Result<std::uint64_t> read_pointer(const Value& value, const TypeKey* type, bool may_write);
Error bad_integer(const Value& value, std::int64_t lowest, std::uint64_t highest);
Error bad_float(const Value& value);
Error bad_name(std::string_view name, std::span<const std::string_view> names);
Error inside(const Value& key, const Error& error);
Error inside(const Value& container, const Input& key, const Error& error);

inline constexpr std::uint64_t largest_exact_integer = std::uint64_t{1} << 53U;

template <Number T>
bool read_number(std::uint64_t bits, T& result) noexcept {
    if (!is_number(bits)) return false;
    const auto number = std::bit_cast<double>(bits);
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_integral_v<T>) {
        // One past the highest value is a power of two, so a double holds it exactly.
        constexpr double end = 2 * static_cast<double>(std::uint64_t{1} << (Limits::digits - 1));
        if (!(number >= static_cast<double>(Limits::lowest()) && number < end)) return false;
        result = static_cast<T>(number);
        return static_cast<double>(result) == number;
    } else {
        if constexpr (sizeof(T) < sizeof(double)) {
            const double size = number < 0 ? -number : number;
            if (size > (Limits::max)() && size != std::numeric_limits<double>::infinity()) return false;
        }
        result = static_cast<T>(number);
        return true;
    }
}

template <Number T>
Result<Value> make_number(T number) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(std::uint64_t)) {
        const bool negative = std::cmp_less(number, 0);
        const auto magnitude = negative ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
        if (magnitude > largest_exact_integer) return inexact_integer(negative, magnitude);
    }
    return Access::make(number_bits(static_cast<double>(number)));
}

/// Checks at compile time that passing a `T&&` does not hand scripts the address of a temporary.
template <class T>
constexpr void require_lasting() noexcept {
    using Plain = std::remove_cvref_t<T>;
    static_assert(std::is_lvalue_reference_v<T> || !Addressed<Plain> || can_give<Plain>() || can_read<Plain>(),
                  "Pass a bound class by reference or pointer, or give the type a Converter or an EntityId.");
}

template <class T>
Result<Value> container_to_value(Vm& vm, const T& container);

// These two are in detail/standard_types.hpp.
template <class T>
Result<Value> standard_to_value(Vm& vm, const T& value);
template <class T>
Result<T> read_standard(const Value& value);

template <class T>
Result<Value> to_value(Vm& vm, const T& value) {
    if constexpr (Converted<T>) {
        return Converter<T>::to_script(vm, value);
    } else if constexpr (std::is_base_of_v<Value, T>) {
        return Value(value);
    } else if constexpr (std::is_null_pointer_v<T> || std::is_same_v<T, std::nullopt_t>) {
        return Value();
    } else if constexpr (std::is_same_v<T, bool>) {
        return Access::make(value ? true_bits : false_bits);
    } else if constexpr (Number<T>) {
        return make_number(value);
    } else if constexpr (StringLike<T>) {
        if constexpr (std::is_pointer_v<T>) {
            if (value == nullptr) return Value();
        }
        return make_string(vm, value);
    } else if constexpr (Entity<T> || AddressedPointer<T>) {
        return make_object(vm, value);
    } else if constexpr (Addressed<T>) {
        require_lasting<T>();
        return standard_to_value(vm, value);
    } else if constexpr (std::is_enum_v<T>) {
        for (const auto& [item, name] : EnumNames<T>::names) {
            if (item == value) return make_string(vm, name);
        }
        return unnamed_enum();
    } else if constexpr (is_optional<T>) {
        return value ? to_value(vm, *value) : Value();
    } else if constexpr (is_vector<T> || Mapping<T>) {
        return container_to_value(vm, value);
    } else if constexpr (std::is_base_of_v<Status, T>) {
        if (!value) return value.error();
        if constexpr (std::is_same_v<T, Status>) {
            return Value();
        } else {
            return to_value(vm, *value);
        }
    } else {
        static_assert(never<T>, "Scripts cannot take this type. Give it a bide::Converter.");
    }
}

/// For an lvalue of a class, which may be `const`.
template <class T>
Result<Value> reference_to_value(Vm& vm, T& object) {
    if constexpr (can_give<std::remove_const_t<T>>()) {
        if (!is_bound(vm, &type_key<std::remove_const_t<T>>)) return to_value(vm, object);
    }
    return make_object(vm, object);
}

}  // namespace detail

/// A parameter that takes any C++ value from the table above, or a Result of one, whose error it passes on. It
/// borrows from its argument, so never keep one. An empty one is nil.
class Input {
public:
    Input() noexcept = default;

    template <class T>
        requires(!std::is_same_v<std::remove_cvref_t<T>, Input>)
    Input(T&& value) noexcept {
        using Plain = std::remove_cvref_t<T>;
        if constexpr (detail::Converted<Plain>) {
            defer<T>(value);
        } else if constexpr (std::is_base_of_v<Value, Plain>) {
            form_ = Form::handle;
            source_ = static_cast<const Value*>(std::addressof(value));
        } else if constexpr (std::is_same_v<Plain, bool>) {
            bits_ = value ? detail::true_bits : detail::false_bits;
        } else if constexpr (detail::Number<Plain> &&
                             (std::is_floating_point_v<Plain> || sizeof(Plain) < sizeof bits_)) {  // NOLINT(*-sizeof-*)
            bits_ = detail::number_bits(static_cast<double>(value));
        } else {
            defer<T>(value);
            if constexpr (detail::Entity<Plain> || detail::AddressedPointer<Plain> ||
                          (std::is_lvalue_reference_v<T> && detail::Addressed<Plain>)) {
                const ObjectRef object{value};
                type_ = object.type_;
                bits_ = object.pointer_;
                if (type_ != nullptr) form_ = Form::object;
            }
        }
    }

    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    ~Input() = default;

private:
    friend class detail::Core;

    // All but `other` can be read with no conversion: an object only if scripts have met it already.
    enum class Form : std::uint8_t { bits, handle, object, other };

    template <class T>
    void defer(const std::remove_cvref_t<T>& value) noexcept {
        using Plain = std::remove_cvref_t<T>;
        form_ = Form::other;
        source_ = std::addressof(value);
        convert_ = [](Vm& vm, const void* source) {
            const auto& given = *static_cast<const Plain*>(source);
            if constexpr (std::is_lvalue_reference_v<T> && detail::Addressed<Plain>) {
                return detail::reference_to_value(vm, const_cast<T>(given));
            } else {
                return detail::to_value<Plain>(vm, given);
            }
        };
    }

    Form form_ = Form::bits;
    std::uint64_t bits_ = detail::nil_bits;  ///< Or an object's pointer.
    const detail::TypeKey* type_ = nullptr;
    const void* source_ = nullptr;
    Result<Value> (*convert_)(Vm& vm, const void* source) = nullptr;
};

/// One key and its value, for Vm::map.
struct Entry {
    Input key;
    Input value;
};

namespace detail {

template <class T>
Result<Value> container_to_value(Vm& vm, const T& container) {
    Result<Value> result = Mapping<T> ? make_map(vm) : make_list(vm);
    if (!result) return result;
    for (const auto& item : container) {
        Status added;
        if constexpr (Mapping<T>) {
            added = result->set(item.first, to_value(vm, item.second));
        } else {
            added = result->push(to_value<typename T::value_type>(vm, item));
        }
        if (!added) return added.error();
    }
    return result;
}

template <class T>
Result<T> read_enum(const Value& value) {
    if (const Status status = expect(value, Type::string); !status) return status.error();
    const Result<std::string> text = read_string(value);
    if (!text) return text.error();
    for (const auto& [item, name] : EnumNames<T>::names) {
        if (*text == name) return item;
    }
    std::vector<std::string_view> names;
    for (const auto& entry : EnumNames<T>::names) names.emplace_back(entry.second);
    return bad_name(*text, names);
}

template <class T>
Result<T> read_item(const Value& list, std::size_t index) {
    const Result<Value> value = list.get(index);
    if (!value) return value.error();
    Result<T> item = value->as<T>();
    if (!item) return inside(*make_number(index), item.error());
    return item;
}

template <class T>
Result<T> read_sequence(const Value& list) {
    if (const Status status = expect(list, Type::list); !status) return status.error();
    T result;
    const std::size_t size = *list.size();
    for (std::size_t index = 0; index < size; ++index) {
        auto item = read_item<typename T::value_type>(list, index);
        if (!item) return item.error();
        if constexpr (is_vector<T>) {
            result.push_back(std::move(*item));
        } else {
            result.insert(result.end(), std::move(*item));
        }
    }
    return result;
}

template <class T>
Result<T> read_mapping(const Value& map) {
    const Result<std::vector<Value>> keys = map.keys();
    if (!keys) return keys.error();
    T result;
    for (const Value& script_key : *keys) {
        const Result<Value> value = map.get(script_key);
        if (!value) return value.error();
        auto key = script_key.as<typename T::key_type>();
        if (!key) return inside(script_key, key.error());
        auto item = value->as<typename T::mapped_type>();
        if (!item) return inside(script_key, item.error());
        result.insert_or_assign(std::move(*key), std::move(*item));
    }
    return result;
}

}  // namespace detail

template <class T>
Result<T> Value::as() const {
    if constexpr (detail::Converted<T>) {
        return Converter<T>::from_script(*this);
    } else if constexpr (std::is_same_v<T, Value>) {
        return *this;
    } else if constexpr (std::is_same_v<T, Object>) {
        return detail::read_object(*this);
    } else if constexpr (std::is_same_v<T, Text>) {
        return detail::read_text(*this);
    } else if constexpr (std::is_same_v<T, Process>) {
        if (const Status status = detail::expect(*this, Type::process); !status) return status.error();
        return detail::Access::narrow<Process>(*this);
    } else if constexpr (std::is_same_v<T, Group>) {
        if (const Status status = detail::expect(*this, Type::group); !status) return status.error();
        return detail::Access::narrow<Group>(*this);
    } else if constexpr (std::is_same_v<T, bool>) {
        if (const Status status = detail::expect(*this, Type::boolean); !status) return status.error();
        return bits_ == detail::true_bits;
    } else if constexpr (detail::Number<T>) {
        if (T number{}; detail::read_number(bits_, number)) return number;
        if constexpr (std::is_integral_v<T>) {
            return detail::bad_integer(*this, std::numeric_limits<T>::lowest(), (std::numeric_limits<T>::max)());
        } else {
            return detail::bad_float(*this);
        }
    } else if constexpr (std::is_same_v<T, std::string>) {
        return detail::read_string(*this);
    } else if constexpr (detail::Entity<T>) {
        const Result<std::uint64_t> id = detail::read_pointer(*this, &detail::type_key<T>, false);
        if (!id) return id.error();
        return EntityId<T>::from_id(*id);
    } else if constexpr (detail::AddressedPointer<T>) {
        using Class = std::remove_cv_t<std::remove_pointer_t<T>>;
        if (detail::is_nothing(*this)) return T{};
        constexpr bool may_write = !std::is_const_v<std::remove_pointer_t<T>>;
        const Result<std::uint64_t> pointer = detail::read_pointer(*this, &detail::type_key<Class>, may_write);
        if (!pointer) return pointer.error();
        return detail::from_pointer<Class>(*pointer);
    } else if constexpr (std::is_enum_v<T>) {
        return detail::read_enum<T>(*this);
    } else if constexpr (detail::is_optional<T>) {
        if (detail::is_nothing(*this)) return T{};
        auto value = as<typename T::value_type>();
        if (!value) return value.error();
        return T{std::move(*value)};
    } else if constexpr (detail::is_vector<T>) {
        return detail::read_sequence<T>(*this);
    } else if constexpr (detail::Mapping<T>) {
        return detail::read_mapping<T>(*this);
    } else if constexpr (detail::can_read<T>()) {
        return detail::read_standard<T>(*this);
    } else {
        static_assert(detail::never<T>,
                      "Read text as std::string and a bound class as a pointer. Other types need a bide::Converter.");
    }
}

template <class T>
Result<T> Value::get(const Input& key) const {
    const Result<Value> value = get(key);
    if (!value) return value.error();
    Result<T> result = value->as<T>();
    if (!result) return detail::inside(*this, key, result.error());
    return result;
}

}  // namespace bide
