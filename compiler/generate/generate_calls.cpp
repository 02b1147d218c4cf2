#include <algorithm>

#include "compiler/generate/generator.hpp"
#include "compiler/resolve/structures.hpp"

namespace bide::compiler {

using vm::Op;
using vm::Value;
using Point = vm::ResumePoint::Role;

namespace {

struct InLine {
    std::string_view name;
    uint32_t arguments;
    Op op;
};

// Built-ins whose common case is an instruction. That counts no step, so it is used with the optimiser off too.
constexpr InLine in_line_built_ins[] = {
    {"len", 1, Op::Length},           {"push", 2, Op::Push},    {"sqrt", 1, Op::SquareRoot},
    {"floor", 1, Op::Floor},          {"abs", 1, Op::Absolute}, {"min", 2, Op::Minimum},
    {"max", 2, Op::Maximum},          {"vec", 2, Op::NewVec},   {"length", 1, Op::VecLength},
    {"distance", 2, Op::VecDistance}, {"dot", 2, Op::VecDot},
};

}  // namespace

// Takes the registers for the header of a callee's frame. The first may be the destination, which keeps frames small.
Register Generator::open_window(uint32_t destination) {
    const bool reuses = destination != assigned_ && destination != no_register && destination + 1 == code_.top();
    const Register window = reuses ? static_cast<Register>(destination) : code_.take_register();
    for (int slot = 1; slot < vm::frame_header; ++slot) code_.take_register();
    return window;
}

// The arguments are operands until the call is made, and the callee's own after that.
void Generator::push_all(Nodes arguments) {
    const Emitter::Scope scope{code_};
    for (Node& argument : arguments) push(argument);
}

void Generator::call_native(vm::Native& native, Register window, uint32_t count, Register destination) {
    code_.emit(Op::CallNative, window, count, destination);
    code_.add_pointer(&native);
}

void Generator::call(Node& node, Register destination) {
    if (vm::Structure* structure = structure_made_by(node)) return construction(node, *structure, destination);
    Node& callee = Call{node}.callee();
    const bool is_member = callee.kind == NodeKind::field;
    const Nodes arguments = Call{node}.arguments();
    uint32_t count = arguments.size();
    const Value constant = plain_constant(unit_, callee).value_or(Value::nil());
    auto* native = constant.is<vm::Native>() ? constant.as<vm::Native>() : nullptr;
    // Saved source may not fit today's natives. The general call finds that out when it is reached.
    if (native != nullptr &&
        (count < native->fewest || count > native->most || native->origin == vm::Native::Origin::missing)) {
        native = nullptr;
    }
    // A `goto` runs defer blocks between its operands and its call, so it takes no shortcut.
    const bool departs = &node == departure_;
    if (native != nullptr && !departs && native->is_assert()) return assertion(node, *native, destination);
    if (native != nullptr && !departs && call_in_line(node, *native, destination)) return;

    vm::Function* function = constant.is<vm::Closure>() ? constant.as<vm::Closure>()->function : nullptr;
    const Register window = open_window(destination);
    const Register source = departs ? window : own_register(callee).value_or(window);
    {
        const Emitter::Scope operands{code_};
        if (native == nullptr && function == nullptr) {
            if (is_member) {
                member_callee(callee, window);
            } else if (source == window) {
                into(callee, window);
            }
            hold(callee, source);
        }
        push_all(arguments);
        if (function != nullptr && count < function->parameters) {
            for (uint32_t index = 0; index < function->parameters; ++index) {
                const Register place = code_.take_register();
                if (index >= count) load(Value::absent(), place);
            }
            count = function->parameters;
        }
    }
    code_.locate(node.at);
    if (departs) {
        depart(node, window, count, native, function != nullptr);
    } else if (native == nullptr || native->can_lock) {
        code_.resume_point(Point::call, node.at);
    }
    if (native != nullptr) return call_native(*native, window, count, destination);
    if (function != nullptr) {
        code_.emit(function->script == &unit_.script ? Op::CallFunction : Op::CallModule, window, count, destination);
        return code_.add_pointer(function);
    }
    code_.emit(is_member ? Op::CallMethod : Op::Call, window, count, destination);
    if (is_member) return code_.add_field(string_of(callee));
    code_.add_bits(source);
}

bool Generator::call_in_line(Node& node, vm::Native& native, Register destination) {
    if (native.origin != vm::Native::Origin::built_in) return false;
    const Nodes arguments = Call{node}.arguments();
    const auto* found = std::ranges::find(in_line_built_ins, native.name->view(), &InLine::name);
    if (found == std::end(in_line_built_ins) || found->arguments != arguments.size()) return false;
    Node& first = arguments.front();
    Node* second = arguments.size() > 1 ? &arguments[1] : nullptr;
    const Register left = near(first, destination);
    hold(first, left);
    const Register right = second != nullptr ? anywhere(*second) : 0;
    show(first, {left});
    if (second != nullptr) show(*second, {right});
    code_.locate(node.at);
    code_.emit(found->op, destination, left, right);
    code_.add_pointer(&native);
    return true;
}

void Generator::spawn(Node& node, Register destination) {
    const Register window = open_window(destination);
    uint32_t count = 1;
    if (node.kind == NodeKind::spawn_block) {
        closure(*node.scope, code_.take_register());
    } else {
        const Nodes operands = Call{SpawnCall{node}.call()}.callee_and_arguments();
        push_all(operands);
        count = operands.size();
    }
    code_.locate(node.at);
    call_native(*unit_.request.intrinsics.spawn, window, count, destination);
}

void Generator::branches(Node& node) {
    const Emitter::Scope scope{code_};
    const Branching parts{node};
    const bool is_race = node.kind == NodeKind::race;
    const Register window = open_window(no_register);
    {
        const Emitter::Scope operands{code_};
        for (Node& subject : parts.subjects()) push(subject);
        for (const Node& each : parts.branches()) closure(*each.scope, code_.take_register());
    }
    code_.locate(node.at);
    code_.resume_point(is_race ? Point::race : Point::together, node.at);
    const Intrinsics& intrinsics = unit_.request.intrinsics;
    vm::Native* block_form = is_race ? intrinsics.race : intrinsics.together;
    vm::Native* loop_form = is_race ? intrinsics.race_for : intrinsics.together_for;
    call_native(parts.has_for() ? *loop_form : *block_form, window, parts.subjects().size() + parts.branches().size(),
                window);
}

void Generator::imports(Node& file) {
    for (const Node& node : file) {
        if (node.kind != NodeKind::import) continue;
        const Emitter::Scope scope{code_};
        const Register window = open_window(no_register);
        const uint32_t start = code_.pc();
        code_.locate(node.span.begin);
        load(Value::raw(reinterpret_cast<uintptr_t>(node.symbol->module)), code_.take_register());
        call_native(*unit_.request.intrinsics.import, window, 1, window);
        end_statement(start, node);
    }
}

}  // namespace bide::compiler
