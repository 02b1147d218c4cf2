// Natives and classes that are defined at run time from data, for an engine with reflection.
//
// Types are written as text:
//
// | type | takes |
// | --- | --- |
// | `Any Nil Bool Number String Text List Map Function Process Object Instance Vec Group` | as it says |
// | `Float`, `Int8` to `Int64`, `UInt8` to `UInt64` | a Number that fits |
// | `Vec2`, `Vec3` | a Vec of that size |
// | `List<T>`, `Map<K, V>` | one whose every item fits |
// | `Sprite`, or `class Text` if the name is one of those above | a living Object of a class that is bound already |
// | `"up" \| "down"`, `Number \| String` | one of those |
// | `T?` | a T, nil or a gone Object |
//
// Parameters are written `sprite: Sprite, x: Number, speed: Number = 1, ...`. Name all or none. A default is a Number,
// a String, `true`, `false` or `nil`. Scripts may leave out the last that have one or a `?`, and `...` takes any more.
//
// A definition that fails defines nothing. Its error is the result, and does not stay in Vm::status.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "bide/call.hpp"
#include "bide/convert.hpp"
#include "bide/error.hpp"

namespace bide {

namespace detail {
struct BoundClass;
struct DynamicAccess;
}  // namespace detail

/// It gets every argument, checked and with defaults filled in, and a member's Object first. It ends through the Call.
using DynamicFunction = std::function<void(Call& call, const Rest& arguments)>;

/// See NativeBinding. A handler gets the native's arguments, checked again.
struct NativeDefinition {
    std::string_view name{};
    std::string_view parameters{};  ///< Without a method's Object.
    std::string_view result{};      ///< For Vm::describe. `Any` if it is empty.
    std::string_view doc{};
    DynamicFunction function{};
    DynamicFunction on_cancel{};
    DynamicFunction on_resume{};
    DynamicFunction on_skip{};
    bool never_locks = false;
    bool overload = false;  ///< As Vm::overload.
    std::optional<bool> repeatable{};
};

struct PropertyDefinition {
    std::string_view name{};
    std::string_view type{};
    std::string_view doc{};
    DynamicFunction get{};
    DynamicFunction set{};  ///< Without one, scripts can only read.
    /// In place of both, where the object holds it: a Bool as a byte, a Number as a double, a Float, or an integer of
    /// up to 32 bits.
    std::optional<std::size_t> offset{};
    bool read_only = false;
};

/// A class from define_class. It is cheap to copy. Use it while its VM lives.
class DynamicClass {
public:
    /// Errors, of each: `usage` as for ClassBinding, for a mistake in a type, and if this class is empty.
    Status method(NativeDefinition definition) const;
    Status property(PropertyDefinition definition) const;
    Status event(std::string_view name, std::string_view payload = {}, std::string_view doc = {}) const;

    /// The object with that address or id, for Vm::object, Vm::raise, Vm::destroy, Call::lock and an ObjectStore.
    [[nodiscard]] ObjectRef object(std::uint64_t pointer) const noexcept;

    /// The address or id of an Object of this class. Errors: `type`, `gone`, `stowed`.
    [[nodiscard]] Result<std::uint64_t> pointer(const Value& object) const;

private:
    friend struct detail::DynamicAccess;

    detail::BoundClass* class_ = nullptr;
    bool by_id_ = false;
};

struct ClassDefinition {
    std::string_view name{};
    std::string_view doc{};
    DynamicClass base{};   ///< Or empty. An object has the same pointer as either class.
    bool by_id = false;    ///< Its pointers are entity ids, so 0 is a real one. A base must say the same.
    std::size_t size = 0;  ///< Of one object that is known by its address, or 0. A property's offset lies within it.
    std::function<bool(std::uint64_t id)> exists{};  ///< As ClassBinding::exists.
};

/// Errors, of each: `usage` as for Vm::function, Vm::type and Vm::event, and for a mistake in a type.
Status define_function(Vm& vm, NativeDefinition definition);
Result<DynamicClass> define_class(Vm& vm, ClassDefinition definition);
Status define_event(Vm& vm, std::string_view name, std::string_view payload = {}, std::string_view doc = {});

}  // namespace bide
