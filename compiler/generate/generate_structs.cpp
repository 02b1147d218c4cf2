#include <algorithm>

#include "compiler/generate/generator.hpp"
#include "compiler/resolve/structures.hpp"

namespace bide::compiler {

using vm::Op;
using vm::Value;

// It is called only where the struct is used as a value.
void Generator::constructor(vm::Structure& structure) {
    code_.begin_function(*structure.constructor);
    const Emitter::Scope frame{code_};
    while (code_.top() < structure.fields.size()) code_.take_register();
    const Register result = code_.take_register();
    code_.emit(Op::NewInstance, result, 0, result);
    code_.add_pointer(&structure);
    code_.emit(Op::Return, result);
}

// The arguments are evaluated in the order of the source, each into the register of its field.
void Generator::construction(Node& call, vm::Structure& structure, Register destination) {
    using Field = vm::Structure::Member;
    uint32_t count = 0;
    for_each_field_given(call,
                         [&count](const Field& field, Node& /*value*/) { count = std::max(count, field.slot + 1); });
    const uint32_t first = count > 0 ? code_.top() : 0;
    vm::Vector<bool> is_given(count, false, &unit_.machine.memory);
    for (uint32_t slot = 0; slot < count; ++slot) code_.take_register();
    for_each_field_given(call, [&](const Field& field, Node& value) {
        const auto place = static_cast<Register>(first + field.slot);
        is_given[field.slot] = true;
        into(value, place);
        hold(value, place);
    });
    for (uint32_t missing = 0; missing < count; ++missing) {
        if (!is_given[missing]) load(Value::absent(), static_cast<Register>(first + missing));
    }
    code_.locate(call.at);
    code_.emit(Op::NewInstance, destination, first, count);
    code_.add_pointer(&structure);
}

// For `a.b(...)`. Where that is a method, the operand that a save holds for `a.b` is `a`.
void Generator::member_callee(Node& callee, Register window) {
    const Emitter::Scope scope{code_};
    const Register subject = near(MemberAccess{callee}.container(), window);
    code_.locate(callee.at);
    code_.emit(Op::GetCallee, window, subject);
    code_.add_field(string_of(callee));
}

}  // namespace bide::compiler
