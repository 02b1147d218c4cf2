#include "runtime/to_cpp/function_writer.hpp"

namespace bide::to_cpp {

std::string symbol_of(const Program& program, const vm::Function& function) {
    return fmt::format("code_{:016x}", program.identity_of(function));
}

FunctionWriter::FunctionWriter(Program& program, const Work& work, Links& links)
    : program_{program},
      work_{work},
      graph_{work.graph},
      links_{links},
      holdings_{choose_forms(work.graph, work.guesses)},
      unwritten_(work.graph.nodes.size()) {}

std::string FunctionWriter::write() {
    find_unwritten_registers();
    const vm::Function& function = graph_.function();
    text_ = fmt::format(
        "// Line {}.\nResult {}(Context& context, Value* base, const Function* function, Whole steps, int room, int "
        "entry) {{\n",
        function.script->line_of(function.offset), symbol_of(program_, function));
    line("Link* const links = function->links;");
    line("bool is_guarded = *context.is_guarded;");
    for (size_t frame = 1; frame < graph_.frames.size(); ++frame)
        line("const Function* function_{0} = nullptr; Value environment_{0} = 0;", frame);
    for (int number = 0; number < graph_.variable_count; ++number)
        line("{} {}{{}};", type_of(holdings_[number].form), variable(number).text);

    std::vector<int> entries;
    for (int index = 0; index < std::ssize(graph_.nodes); ++index) {
        if (graph_.nodes[index].is_entry) entries.push_back(index);
    }
    // The first is the default.
    if (entries.size() > 1) {
        line("if (entry != {}) switch (entry) {{", graph_.nodes[entries[0]].word - function.entry);
        for (const int index : std::span{entries}.subspan(1))
            line("case {}: goto enter_{};", graph_.nodes[index].word - function.entry, index);
        line("}}");
    }
    for (const int index : entries) write_entry(index);
    for (int index = 0; index < std::ssize(graph_.nodes); ++index) {
        if (work_.is_reached[index]) write_node(index);
    }
    return text_ + exits_ + "write_0:\n    return {exited, steps};\n}\n\n";
}

void FunctionWriter::add_line(std::string_view text) {
    if (text.starts_with('}')) --indentation_;
    text_.append(4 * static_cast<size_t>(indentation_), ' ').append(text).push_back('\n');
    if (text.ends_with('{')) ++indentation_;
}

void FunctionWriter::find_unwritten_registers() {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
        for (size_t index = 0; index < graph_.nodes.size(); ++index) {
            const Node& node = graph_.nodes[index];
            if (!work_.is_reached[index] || node.passage == Passage::leaves) continue;
            Registers after = node.passage == Passage::open ? Registers{} : unwritten_[index];
            for (const Operand& output : node.outputs) after.set(output.place);
            for (const int successor : node.successors()) {
                const Registers news = after & graph_.nodes[successor].live & ~unwritten_[successor];
                unwritten_[successor] |= news;
                has_changed |= news.any();
            }
        }
    }
}

void FunctionWriter::write_entry(int index) {
    node_ = &graph_.nodes[index];
    temporaries_ = 0;
    line("enter_{}: {{", index);
    const Failure refusal = [this] { return exit_at(*node_, {}); };
    for_each(node_->live, graph_.register_count, [&](int place) {
        const int number = node_->variables[place];
        line("{} = {};", variable(number).text,
             convert({Form::any, fmt::format("base[{}]", place)}, holdings_[number], refusal));
    });
    line("{}", go_to(index));
    line("}}");
}

void FunctionWriter::write_node(int index) {
    node_ = &graph_.nodes[index_ = index];
    temporaries_ = 0;
    line("node_{}: {{", index);
    if (node_->passage == Passage::leaves) {
        line("{}", leave());
        return line("}}");
    }
    if (node_->counts_step) leave_if("steps <= 0");
    switch (node_->op) {
        case Op::LoopEnter: break;
        case Op::Move: give(input(0)); break;
        case Op::Add:
        case Op::Subtract:
        case Op::Multiply:
        case Op::Divide:
        case Op::Modulo: arithmetic(); break;
        case Op::Negate: negation(); break;
        case Op::Jump:
            for (size_t output = 0; output < node_->outputs.size(); ++output) give({Form::any, "nil"}, output);
            jump_if("true");
            break;
        case Op::JumpIf: jump_if(truth()); break;
        case Op::JumpIfNil:
            jump_if(input(0).form == Form::any ? fmt::format("equals_nil({})", input(0).text) : "false");
            break;
        case Op::JumpIfPassed: jump_if(input(0).form == Form::any ? input(0).text + " != absent" : "true"); break;
        case Op::JumpUnlessVec:
            jump_if(input(0).form == Form::any ? fmt::format("!is_kind({}, vec_kind)", input(0).text)
                                               : fmt::to_string(!is_vec(input(0).form)));
            break;
        case Op::JumpIfEqual:
        case Op::JumpIfSame: jump_if(equality()); break;
        case Op::JumpIfLess:
        case Op::JumpIfAtMost: jump_if(order()); break;
        case Op::Match: match(); break;
        case Op::RangeEnter: jump_if(fmt::format("!({})", order())); break;
        case Op::RangeNext: range_next(); break;
        case Op::EachEnter: each_enter(); break;
        case Op::EachNext:
        case Op::EachNextPair: each_next(); break;
        case Op::NewBox:
        case Op::RenewBox:
        case Op::NewClosure:
        case Op::NewList:
        case Op::NewRecord: construction(); break;
        case Op::NewInstance: new_instance(); break;
        case Op::GetGlobal:
        case Op::SetGlobal:
        case Op::GetStore:
        case Op::SetStore:
        case Op::GetBox:
        case Op::SetBox:
        case Op::GetCapture:
        case Op::SetCapture:
        case Op::GetArguments: variables(); break;
        case Op::GetField: get_field(); break;
        case Op::SetField: set_field(); break;
        case Op::GetCallee: get_callee(); break;
        case Op::GetIndex: get_index(); break;
        case Op::SetIndex: set_index(); break;
        case Op::CallNative: call_native(); break;
        case Op::Call:
        case Op::CallMethod:
        case Op::CallFunction:
        case Op::CallModule: call(); break;
        case Op::Return: line("return {{{}, steps}};", input_as(Form::any, 0)); break;
        default: give_result(perform());
    }
    if (node_->next != none && node_->next != index + 1) line("{}", go_to(node_->next));
    line("}}");
}

std::string FunctionWriter::go_to(int index) { return fmt::format("goto node_{};", index); }

// One pointer serves for all the code of a script.
std::string FunctionWriter::word_at(const vm::Word* word, int frame) const {
    const std::vector<Frame>& frames = graph_.frames;
    while (frame != 0 && frames[frames[frame].parent].function->script == frames[frame].function->script)
        frame = frames[frame].parent;
    const ptrdiff_t distance = word - frames[frame].function->entry;
    return fmt::format("(function{}->entry {} {})", frame != 0 ? fmt::format("_{}", frame) : "",
                       distance < 0 ? '-' : '+', std::abs(distance));
}

std::string FunctionWriter::environment(int frame) const {
    while (frame != 0 && graph_.nodes[graph_.frames[frame].call].op == Op::CallFunction)
        frame = graph_.frames[frame].parent;
    return frame != 0 ? fmt::format("environment_{}", frame) : "base[-2]";
}

std::string FunctionWriter::frame_base() const { return fmt::format("base + {}", graph_.frames[node_->frame].offset); }

}  // namespace bide::to_cpp
