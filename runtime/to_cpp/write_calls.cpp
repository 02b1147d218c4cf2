#include "runtime/to_cpp/function_writer.hpp"
#include "vm/frame.hpp"

// Calls of scripts' functions. The caller's frame is written out only if the callee exits.
namespace bide::to_cpp {

namespace {

// A function takes one unit of `room` for so many nodes, as its frame on the C++ stack grows with them.
constexpr size_t nodes_in_a_unit = 128;

}  // namespace

void FunctionWriter::call() {
    if (node_->inlined != none) return enter_inlined();
    if (!calls_a_value(node_->op)) return call_compiled(find_callee(false));
    if (node_->passage == Passage::open) {
        leave_if(fmt::format("!has_tag({}, object_tag)", input_as(Form::any, 0)));
        return give_result(call_openly("call_host_method"));
    }
    const bool may_be_method = node_->op == Op::CallMethod && guess(0).may_be(Guess::instance);
    if (may_be_method && guess(0).may_be(Guess::closure)) {
        line("if (has_tag({}, closure_tag)) {{", input_as(Form::any, 0));
        call_compiled(find_callee(false));
        line("{}", go_to(node_->next));
        line("}}");
    }
    call_compiled(find_callee(may_be_method));
}

FunctionWriter::Callee FunctionWriter::find_callee(bool is_method) {
    if (is_method) {
        const std::string instance = named({Form::instance, input_as(Form::instance, 0)});
        return {find_method(instance), fmt::format("tagged(other_tag, store_of(context, {}))", instance), true};
    }
    if (calls_a_value(node_->op)) {
        const std::string closure = named({Form::any, input_as(Form::any, 0)});
        leave_if(fmt::format("!has_tag({}, closure_tag)", closure));
        return {temporary("const Function*", fmt::format("as<Closure>({})->function", closure)), closure};
    }
    const bool is_recursive = node_->word[1].as<vm::Function>() == &graph_.function() && node_->op == Op::CallFunction;
    const std::string function = is_recursive ? "function" : fmt::format("pointer_in<Function>({} + 1)", word());
    if (node_->op == Op::CallFunction) return {function, environment(node_->frame)};
    const std::string module = temporary("const Store*", fmt::format("module_of({})", function));
    leave_if(module + " == nullptr");
    return {function, fmt::format("tagged(other_tag, {})", module)};
}

void FunctionWriter::enter_inlined() {
    const Frame& frame = graph_.frames[node_->inlined];
    leave_if(fmt::format("context.limit - base < {}", frame.offset + frame.function->frame_size));
    const Callee callee = find_callee(frame.function->is_method());
    // The functions of one script run compiled all together, or not at all.
    if (node_->op != Op::CallFunction) {
        leave_if(fmt::format("{}->identity != {:#x}U", callee.function, program_.identity_of(*frame.function)));
        line("function_{0} = {1}; environment_{0} = {2};", node_->inlined, callee.function, callee.environment);
    }
    const std::span<const Operand> arguments = callee.is_method ? std::span{node_->inputs} : node_->arguments();
    for (size_t place = 0; place < node_->outputs.size(); ++place)
        give(place < arguments.size() ? read(arguments[place]) : Expression{Form::any, "absent"}, place);
    line("--steps;");
}

void FunctionWriter::call_compiled(const Callee& callee) {
    const int offset = graph_.frames[node_->frame].offset + static_cast<int>(vm::callee_offset(node_->word));
    const std::span<const Operand> arguments = callee.is_method ? std::span{node_->inputs} : node_->arguments();
    const std::string function = temporary("const Function*", callee.function);
    std::string code = function + "->compiled";
    bool may_lack_arguments = false;
    // The code of another script may come later in the output, or have been chosen for another root.
    if (node_->op == Op::CallFunction && graph_.function_of(*node_).script == graph_.function().script) {
        const vm::Function& known = *node_->word[1].as<vm::Function>();
        code = symbol_of(program_, known);
        leave_if(fmt::format("room <= 0 || context.limit - base < {}", offset + known.frame_size));
    } else {
        for (const vm::Function* each : program_.guesser.callees_of(work_.guesses, *node_))
            may_lack_arguments |= each->parameters > arguments.size();
        leave_if(fmt::format("room <= 0 || {0} == nullptr || context.limit - base < {1} + Whole{{{2}->frame_size}}",
                             code, offset, function));
        leave_if(fmt::format(fmt::runtime(may_lack_arguments ? "{0}->required > {1} || {0}->parameters < {1}"
                                                             : "{0}->parameters != {1}"),
                             function, arguments.size()));
    }
    // Nothing is written until nothing can fail, as a method's arguments move up.
    std::vector<std::string> values;
    for (const Operand& argument : arguments) values.push_back(as(Form::any, read(argument)));
    line("base[{}] = {};", offset - vm::frame_header, callee.environment);
    for (size_t index = 0; index < values.size(); ++index) line("base[{}] = {};", offset + index, values[index]);
    if (may_lack_arguments)
        line("for (int place = {}; place < {}->parameters; ++place) base[{} + place] = absent;", values.size(),
             function, offset);
    const std::string result =
        temporary("Result", fmt::format("{}(context, base + {}, {}, steps - 1, room - {}, 0)", code, offset, function,
                                        1 + graph_.nodes.size() / nodes_in_a_unit));
    line("steps = {}.steps;", result);
    line("if (BIDE_RARE({}.value == exited)) {{", result);
    line("keep_frame(context, base + {}, {}, {});", offset, word(), vm::callee_offset(node_->word));
    line("{}", write_out(unwritten_[index_] & node_->waiting));
    line("}}");
    give_result(temporary("Value", result + ".value"));
}

}  // namespace bide::to_cpp
