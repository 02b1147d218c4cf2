#include "runtime/to_cpp/function_writer.hpp"
#include "vm/frame.hpp"

// Writing frames out, so that the interpreter or the host can see them.
namespace bide::to_cpp {

std::string FunctionWriter::leave() { return exit_at(*node_, unwritten_[index_]); }

std::string FunctionWriter::leave_after(int successor) {
    Registers registers = unwritten_[index_] & graph_.nodes[successor].live;
    for (const Operand& output : node_->outputs) registers.reset(output.place);
    return exit_at(graph_.nodes[successor], registers);
}

std::string FunctionWriter::exit_at(const Node& place, const Registers& registers) {
    const std::string rest = write_out(registers);
    const auto [found, is_new] = exit_places_.try_emplace({&place, rest}, static_cast<int>(exit_places_.size()));
    if (is_new)
        exits_ += fmt::format("exit_{}: context.pc = {}; {}\n", found->second, word_at(place.word, place.frame), rest);
    return fmt::format("goto exit_{};", found->second);
}

// It also writes the headers of the inlined frames that the node is in.
std::string FunctionWriter::write_out(const Registers& registers) {
    std::map<int, int> headers;
    for (int frame = node_->frame; frame != 0; frame = graph_.frames[frame].parent)
        headers.emplace(graph_.frames[frame].offset - vm::frame_header, frame);
    int next = 0;
    const auto chain = [&](int place, int item, const auto& statement) {
        const auto [found, is_new] =
            exit_numbers_.try_emplace({next, place, item}, static_cast<int>(exit_numbers_.size()) + 1);
        if (is_new) exits_ += fmt::format("write_{}: {} goto write_{};\n", found->second, statement(), next);
        next = found->second;
    };
    for (int place = 0; place < graph_.register_count; ++place) {
        if (const auto header = headers.find(place); header != headers.end()) {
            chain(place, -header->second, [&] {
                const Frame& frame = graph_.frames[header->second];
                const vm::Word* call = graph_.nodes[frame.call].word;
                return fmt::format("base[{}] = {}; keep_frame(context, base + {}, {}, {});", place,
                                   environment(header->second), frame.offset, word_at(call, frame.parent),
                                   vm::callee_offset(call));
            });
        }
        if (!registers[place]) continue;
        chain(place, node_->variables[place], [&] {
            const Expression held = variable(node_->variables[place]);
            return is_vec(held.form) ? fmt::format("keep_vec(context, steps, base + {}, {});", place, held.text)
                                     : fmt::format("base[{}] = {};", place, as(Form::any, held));
        });
    }
    return fmt::format("goto write_{};", next);
}

void FunctionWriter::fail_if(std::string_view condition, const Failure& failure) {
    line("if (BIDE_RARE({})) {}", condition, failure());
}

void FunctionWriter::spill(int place, int number) {
    if (unwritten_[index_][place]) line("base[{}] = {};", place, as(Form::any, variable(number)));
}

void FunctionWriter::spill_inputs() {
    for (const Operand& operand : node_->inputs) spill(operand.place, operand.variable);
}

std::string FunctionWriter::call_openly(std::string_view service) {
    leave_if("base != context.base");
    for_each(node_->live, graph_.register_count, [&](int place) { spill(place, node_->variables[place]); });
    if (node_->op == Op::CallNative) line("--steps;");
    const std::string value = temporary("Value", fmt::format("serve(context, steps, context.{}, {})", service, word()));
    line("if (is_signal({0})) return {{{0}, steps}};", value);
    line("is_guarded = *context.is_guarded;");
    return value;
}

}  // namespace bide::to_cpp
