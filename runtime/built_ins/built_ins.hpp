#pragma once

#include <initializer_list>

#include "base/extensions.hpp"
#include "runtime/built_ins/table.hpp"
#include "runtime/runtime.hpp"
#include "vm/operations.hpp"

namespace bide::runtime {

// A call of a built-in. The accessors check the type, and name the built-in and the argument if it is wrong.
struct Invocation {
    Runtime& runtime;
    const vm::Native& native;
    vm::Value* arguments;
    uint32_t count;

    vm::Value operator[](uint32_t index) const { return index < count ? arguments[index] : vm::Value::nil(); }
    std::span<const vm::Value> from(uint32_t index) const { return {arguments + index, count - index}; }

    // Passing no `this` on lets the compiler keep an Invocation in registers.
    [[noreturn]] BIDE_ALWAYS_INLINE void wrong_type(uint32_t index, std::string_view wanted) const {
        refuse_type(native, index, (*this)[index], wanted);
    }
    [[noreturn]] static void refuse_type(const vm::Native& native, uint32_t index, vm::Value got,
                                         std::string_view wanted);
    [[noreturn]] void refuse(std::string_view reason) const;

    double number(uint32_t index) const {
        if (!(*this)[index].is_number()) wrong_type(index, "a Number");
        return arguments[index].as_number();
    }
    template <class T>
    T& cell(uint32_t index, std::string_view wanted) const {
        if (!(*this)[index].template is<T>()) wrong_type(index, wanted);
        return *arguments[index].as<T>();
    }
    vm::String& string(uint32_t index) const { return cell<vm::String>(index, "a String"); }
    vm::List& list(uint32_t index) const { return cell<vm::List>(index, "a List"); }
    vm::Map& map(uint32_t index) const { return cell<vm::Map>(index, "a Map"); }
    vm::Vec& vec(uint32_t index) const { return cell<vm::Vec>(index, "a Vec"); }
    vm::Vec& vec(uint32_t index, uint32_t size) const {
        if (vec(index).size != size) {
            fail(vm::ErrorKind::type, "{}: argument {} must be a Vec of {} parts, but got one of {}",
                 native.name->view(), index + 1, size, int{vec(index).size});
        }
        return vec(index);
    }
    vm::List& writable_list(uint32_t index) const {
        vm::List& found = list(index);
        vm::check_writable(arguments[index]);
        return found;
    }
    vm::Value function(uint32_t index) const {
        if (!vm::is_function((*this)[index])) wrong_type(index, "a Function");
        return arguments[index];
    }

    // Has a helper take the call in this one's place, with the same arguments.
    vm::Value forward_to(vm::Closure& helper) const {
        vm::callee_slot(arguments) = vm::Value::of(&helper);
        return vm::Value::forwarded();
    }

    vm::Value make_string(std::string_view text) const { return vm::Value::of(runtime.strings.make(text)); }
};

template <vm::Value (*Body)(Invocation)>
vm::Value entry_of(vm::Machine& machine, vm::Native& self, vm::Value* arguments, uint32_t count) {
    return Body({Runtime::of(machine), self, arguments, count});
}

// For the few on which the speed of a whole game rests.
template <vm::Value (*Body)(Invocation)>
BIDE_NOINLINE BIDE_FLATTEN vm::Value flat_entry_of(vm::Machine& machine, vm::Native& self, vm::Value* arguments,
                                                   uint32_t count) {
    return Body({Runtime::of(machine), self, arguments, count});
}

struct Arity {
    uint16_t fewest = vm::Native::any_number;
    uint16_t most = 0;
};

// Over all the forms of a row's parameters.
consteval Arity arity_of(std::string_view forms) {
    Arity arity;
    for (auto left = std::ranges::count(forms, ';') + 1; left > 0; --left) {
        Arity form{0, 0};
        for (std::string_view parameters = take_until(forms, "; "); !parameters.empty();) {
            const std::string_view parameter = take_until(parameters, ", ");
            const bool is_rest = parameter.starts_with("...");
            if (!is_rest && parameter.find('=') == std::string_view::npos) ++form.fewest;
            form.most = is_rest ? vm::Native::any_number : static_cast<uint16_t>(form.most + 1);
        }
        arity = {std::min(arity.fewest, form.fewest), std::max(arity.most, form.most)};
    }
    return arity;
}

// What the runtime keeps of a row of the table.
struct BuiltIn {
    std::string_view name;
    vm::Native::EntryPoint entry;
    Arity arity;
    BuiltInTrait trait = BuiltInTrait::acts;
};

#define BIDE_BUILT_IN(name, entry, trait, parameters, ...) {name, entry, arity_of(parameters), BuiltInTrait::trait},

vm::Native* make_built_in(Runtime& runtime, const BuiltIn& built_in);
void define_built_ins(Runtime& runtime, std::initializer_list<BuiltIn> built_ins);

// For a Runtime that has just been made.
void define_all_built_ins(Runtime& runtime);
void define_general_built_ins(Runtime& runtime);
void define_assert_built_in(Runtime& runtime);
void define_container_built_ins(Runtime& runtime);
void define_item_built_ins(Runtime& runtime);
void define_bit_built_ins(Runtime& runtime);
void define_string_built_ins(Runtime& runtime);
void define_number_built_ins(Runtime& runtime);
void define_vec_built_ins(Runtime& runtime);
void define_process_built_ins(Runtime& runtime);
// For when a debugger has come or gone.
void review_raise(Runtime& runtime) noexcept;
void define_dialogue_built_ins(Runtime& runtime);
// It comes after the process built-ins.
void define_choice_intrinsics(Runtime& runtime);

// Puts the Runtime's sandboxes into force.
void apply_sandboxes(Runtime& runtime);
// For a native, a method or a property of the host's that is about to be called, if there are sandboxes.
void check_sandbox_allows(Runtime& runtime, const vm::Native& native, const vm::Value* arguments);

// What `in` calls.
vm::Native* make_membership_test(Runtime& runtime);

// From 0 up to but without 1.
double next_random(uint64_t& state);

// The byte offset of `needle` from `start` on, or npos. It counts steps, as the worst case is not linear.
size_t find_text(vm::Meter& meter, std::string_view text, std::string_view needle, size_t start = 0);

}  // namespace bide::runtime
