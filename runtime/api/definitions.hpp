// What bide/dynamic.hpp and the C API share. They differ only in how a body is run.
#pragma once

#include <memory>
#include <span>

#include "bide/dynamic.hpp"
#include "runtime/api/arguments.hpp"
#include "runtime/api/prototype.hpp"

namespace bide::detail {

/// The state of a native, a handler or an accessor that is defined at run time.
struct DefinedBody {
    /// Its `state` is this DefinedBody. It must go on only if `admits` says so.
    void (*invoke)(void* state, Call& call) = nullptr;
    std::span<const Shape* const> shapes{};
    std::shared_ptr<const Prototype> prototype{};

    /// Checks the arguments, and tells whether the body is to run.
    [[nodiscard]] bool admits(Call& call) const {
        const std::size_t count = std::min(CallAccess::count(call), shapes.size());
        for (std::size_t index = 0; index < count; ++index) {
            if (!plainly_fits(CallAccess::bits(call, index), *shapes[index])) [[unlikely]]
                return check_arguments(call, shapes) && !CallAccess::is_trial(call);
        }
        return !CallAccess::is_trial(call);
    }

private:
    static bool plainly_fits(std::uint64_t bits, const Shape& shape) {
        const auto value = vm::Value::from_bits(bits);
        if (shape.type == Type::number) {
            if (!shape.whole && !shape.single) return is_number(bits);
            if (float narrow = 0; shape.single) return read_number(bits, narrow);
            std::int64_t whole = 0;
            return read_number(bits, whole) && whole >= shape.lowest && std::cmp_less_equal(whole, shape.highest);
        }
        if (shape.type == Type::object && value.is<vm::Object>()) {
            const vm::Object& object = *value.as<vm::Object>();
            return object.has_pointer() &&
                   (shape.bound == nullptr || bound_class_of(object).as(shape.bound) != nullptr);
        }
        if (shape.type == Type::string && value.is<vm::String>()) return shape.names.empty();
        if (shape.type == Type::boolean && value.is_bool()) return true;
        return (shape.any && shape.parts.empty()) || (shape.nullable && value.is_nil());
    }
};

using SharedBody = std::shared_ptr<DefinedBody>;

/// Each may be null.
struct NativeBodies {
    SharedBody function;
    SharedBody on_cancel;
    SharedBody on_resume;
    SharedBody on_skip;
};

struct DynamicAccess {
    /// Null for an empty one.
    static BoundClass* bound(const DynamicClass& type) noexcept { return type.class_; }
    static bool by_id(const DynamicClass& type) noexcept { return type.by_id_; }
    static DynamicClass make(BoundClass& bound, bool by_id) noexcept {
        DynamicClass type;
        type.class_ = &bound;
        type.by_id_ = by_id;
        return type;
    }
};

/// Runs calls of `bind_function` and its kin, and throws their error, which then does not stay in Vm::status.
template <class Bind>
void bind_or_throw(Core& core, Bind binding) {
    Status before = core.exchange_status({});
    const auto thrown = guard<Status>([&] {
        binding();
        return Status();
    });
    const Status outcome = core.exchange_status(std::move(before));
    if (!thrown || !outcome) throw Failure{(thrown ? outcome : thrown).error()};
}

// These throw, and take the bodies in place of the definition's functions. A null `owner` is for a function.
void define_native(Core& core, BoundClass* owner, const NativeDefinition& definition, const NativeBodies& bodies);
void define_property(BoundClass& owner, const PropertyDefinition& definition, const SharedBody& get,
                     const SharedBody& set);

/// Makes the getter and the setter of a property that lies at an offset in its object. In fields.cpp.
std::pair<SharedBody, SharedBody> field_bodies(const BoundClass& owner, const PropertyDefinition& definition,
                                               const Shape& type);
/// The Callable::access of either.
bool access_field(void* state, std::uint64_t object, std::uint64_t& bits);

}  // namespace bide::detail
