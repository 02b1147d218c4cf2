// What Vm::function and Vm::type give back, to say more about a native or a class. Use one while its VM lives.
//
// A binding that breaks a rule is a `usage` error, which goes to Options::on_error and stays in Vm::status. It
// binds nothing, and neither do the calls chained to a native or a class that failed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bide/convert.hpp"
#include "bide/detail/callable.hpp"
#include "bide/detail/core.hpp"

namespace bide {

namespace detail {

struct BoundNative;
struct BoundClass;

/// How the pointer of a class turns into that of its base, and back.
struct BaseLink {
    const TypeKey* type = nullptr;
    std::uint64_t (*up)(std::uint64_t pointer) = nullptr;
    std::uint64_t (*down)(std::uint64_t pointer) = nullptr;
};

template <class From, class To>
std::uint64_t cast_pointer(std::uint64_t pointer) {
    if constexpr (Entity<From>) {
        return pointer;
    } else {
        return to_pointer(static_cast<To*>(from_pointer<From>(pointer)));
    }
}

enum class Handler : std::uint8_t { cancel, resume, skip };

// Each of these does nothing if it is given null, and gives null if it fails.
BoundNative* bind_function(Vm& vm, std::string_view name, Callable callable);
BoundClass* bind_class(Vm& vm, std::string_view name, const TypeKey* type, BaseLink base, std::size_t extent = 0);
BoundNative* bind_method(BoundClass* owner, std::string_view name, Callable callable);
BoundNative* bind_overload(Vm& vm, std::string_view name, Callable callable);
BoundNative* bind_overload(BoundClass* owner, std::string_view name, Callable callable);
void bind_constant(Vm& vm, std::string_view name, const Input& value, std::string_view doc);
BoundNative* bind_property(BoundClass* owner, std::string_view name, Callable getter, Callable setter);
void bind_existence(BoundClass* owner, std::function<bool(std::uint64_t id)> exists);
void bind_handler(BoundNative* native, Handler handler, Callable callable);
void bind_defaults(BoundNative* native, std::vector<Default> defaults);
void bind_doc(BoundNative* native, std::string_view text);
void bind_doc(BoundClass* owner, std::string_view text);
void bind_names(BoundNative* native, std::initializer_list<std::string_view> names);
void bind_result(BoundNative* native, const Shape& result);
void bind_never_locks(BoundNative* native);
void bind_repeatable(BoundNative* native, bool is_repeatable);
void bind_event(Vm& vm, std::string_view name, const Shape& payload, std::string_view doc);
void bind_event(BoundClass* owner, std::string_view name, const Shape& payload, std::string_view doc);

// As above, so that the host's code need not make and destroy a Callable for each.
BoundNative* bind_function(Vm& vm, std::string_view name, Erased function);
BoundNative* bind_method(BoundClass* owner, std::string_view name, Erased function);
void bind_handler(BoundNative* native, Handler handler, Erased function);

}  // namespace detail

/// A bound function or method.
///
/// A handler belongs to the native, not to one call, so it works after a load. It takes the native's arguments, or
/// the first few of them, after an optional `Call&`.
class NativeBinding {
public:
    /// Values for the last parameters, for calls that leave them out. Errors: more values than parameters.
    template <class... T>
    NativeBinding& defaults(T... values) {
        detail::bind_defaults(native_, {detail::make_default(std::move(values))...});
        return *this;
    }

    /// Runs when a process is cancelled while this native's lock is still closed and the call's Objects are alive.
    /// Errors: a second cancel handler; more parameters than the native has.
    template <class F>
    NativeBinding& on_cancel(F handler) {
        detail::bind_handler(native_, detail::Handler::cancel, detail::erase(handler));
        return *this;
    }

    /// Runs when the process goes on after this native's lock has opened, and makes the call's result.
    /// Errors: a second resume handler; more parameters than the native has.
    template <class F>
    NativeBinding& on_resume(F handler) {
        detail::bind_handler(native_, detail::Handler::resume, detail::erase(handler));
        return *this;
    }

    /// Finishes the work at once, when the process is being skipped, this native's lock is still closed and the call's
    /// Objects are alive. Its result is the lock's payload. Without one, the lock waits as usual.
    ///
    /// For a fiber native it takes over at the lock under way, or when the next Fiber::call returns. The fiber is
    /// cancelled, and the handler's result is the call's.
    /// Errors: a second skip handler; more parameters than the native has.
    template <class F>
    NativeBinding& on_skip(F handler) {
        detail::bind_handler(native_, detail::Handler::skip, detail::erase(handler));
        return *this;
    }

    /// Says what it does, for Vm::describe. Errors: text that is not UTF-8.
    NativeBinding& doc(std::string_view text) {
        detail::bind_doc(native_, text);
        return *this;
    }

    /// Names its parameters, for Vm::describe. A `Call&`, a method's object and a `Rest` have no names.
    /// Errors: too many or too few names; one that no script could write.
    NativeBinding& parameters(std::initializer_list<std::string_view> names) {
        detail::bind_names(native_, names);
        return *this;
    }

    /// Tells Vm::describe the result where the C++ type does not show it, as for the payload of a lock.
    template <class T>
    NativeBinding& returns() {
        detail::bind_result(native_, detail::shape<T>);
        return *this;
    }

    /// Vm::describe says that a native can lock if it takes a `Call&`. This says that it cannot, and makes it so: a
    /// lock in it is a `lock` error. Errors: a fiber native.
    NativeBinding& never_locks() {
        detail::bind_never_locks(native_);
        return *this;
    }

    /// Says whether it only shows a line or pauses, so that a patch may have it called once more or once less in a
    /// saved game. Without this, only a native named `Say` is repeatable.
    NativeBinding& repeatable(bool is_repeatable = true) {
        detail::bind_repeatable(native_, is_repeatable);
        return *this;
    }

private:
    friend class Vm;
    template <class>
    friend class ClassBinding;

    explicit NativeBinding(detail::BoundNative* native) noexcept : native_(native) {}

    detail::BoundNative* native_;
};

/// A bound class. Errors, for each member: a name that this class already has. One may hide a name of its base.
template <class T>
class ClassBinding {
public:
    /// A member function, or anything that takes the object first (after a `Call&`, if it has one).
    template <class F>
    ClassBinding& method(std::string_view name, F function) {
        return method(name, std::move(function), [](NativeBinding&) {});
    }

    /// The same, and passes the method's NativeBinding to `refine`, to give it defaults and handlers.
    template <class F, class Refine>
    ClassBinding& method(std::string_view name, F function, Refine refine) {
        member_ = detail::bind_method(class_, name, detail::erase<T>(function));
        NativeBinding native(*member_);
        refine(native);
        return *this;
    }

    /// As `method`, but this class may have a method of that name already. See Vm::overload.
    template <class F>
    ClassBinding& overload(std::string_view name, F function) {
        return overload(name, std::move(function), [](NativeBinding&) {});
    }

    template <class F, class Refine>
    ClassBinding& overload(std::string_view name, F function, Refine refine) {
        member_ = detail::bind_overload(class_, name, detail::make_callable<T>(std::move(function)));
        NativeBinding native(*member_);
        refine(native);
        return *this;
    }

    /// A data member that scripts read and write.
    template <class Member, class Class>
        requires std::is_member_object_pointer_v<Member Class::*>
    ClassBinding& property(std::string_view name, Member Class::* member) {
        static_assert(!detail::Entity<T>, "An entity is passed by value, so give its property a getter and a setter.");
        static_assert(!std::is_same_v<Member, std::string_view>, "A view would outlive the script's String.");
        member_ = detail::bind_property(class_, name, detail::make_callable<T>(member), detail::make_setter<T>(member));
        return *this;
    }

    /// A getter that takes the object, and a setter that takes the object and the value.
    template <class Getter, class Setter>
    ClassBinding& property(std::string_view name, Getter getter, Setter setter) {
        member_ = detail::bind_property(class_, name, detail::make_callable<T>(std::move(getter)),
                                        detail::make_callable<T>(std::move(setter)));
        return *this;
    }

    /// A data member or a getter that scripts can only read.
    template <class Getter>
    ClassBinding& read_only(std::string_view name, Getter getter) {
        member_ = detail::bind_property(class_, name, detail::make_callable<T>(std::move(getter)), {});
        return *this;
    }

    /// Tells whether an entity exists. It is asked before an id becomes an Object, of this class or of one derived from
    /// it, and a stale id becomes a gone one. It must not use the VM. Errors: a second one.
    template <class Exists>
        requires detail::Entity<T>
    ClassBinding& exists(Exists test) {
        detail::bind_existence(class_, [test = std::move(test)](std::uint64_t id) mutable -> bool {
            return std::invoke(test, EntityId<T>::from_id(id));
        });
        return *this;
    }

    /// Documents the latest method or property of this chain for Vm::describe, or the class if there is none yet.
    /// Errors: text that is not UTF-8.
    ClassBinding& doc(std::string_view text) {
        member_ ? detail::bind_doc(*member_, text) : detail::bind_doc(class_, text);
        return *this;
    }

    /// Declares an event that the host raises on objects of this class, as Vm::event does for a global one.
    template <class Payload = void>
    ClassBinding& event(std::string_view name, std::string_view text = {}) {
        detail::bind_event(class_, name, detail::shape<Payload>, text);
        return *this;
    }

private:
    friend class Vm;

    explicit ClassBinding(detail::BoundClass* bound) noexcept : class_(bound) {}

    detail::BoundClass* class_;
    std::optional<detail::BoundNative*> member_;
};

}  // namespace bide
