#include "compiler/generate/generator.hpp"

namespace bide::compiler {

using vm::Op;

// The values are worked out in the order of the source, each into the register of its name.
void Generator::text(Node& node, Register destination) {
    const vm::Message& message = message_of(unit_, node);
    const auto placeholders = node.details().placeholders;
    const auto count = static_cast<uint32_t>(placeholders.size());
    const uint32_t first = count > 0 ? code_.top() : 0;
    uint32_t calls_left = 0;
    for (const TextDetails::Placeholder& each : placeholders) {
        code_.take_register();
        calls_left += each.value->has_call ? 1 : 0;
    }
    for (const auto& [title, value] : placeholders) {
        const auto place = static_cast<Register>(first + message.position_of(title));
        into(*value, place);
        hold(*value, place);
        calls_left -= value->has_call ? 1 : 0;
        // The call could change a container, or destroy an Object, whose text is due now.
        if (calls_left > 0 && !plain_constant(unit_, *value)) code_.emit(Op::TextPart, place);
    }
    code_.locate(node.at);
    code_.emit(Op::NewText, destination, first, count);
    code_.add_pointer(const_cast<vm::Message*>(&message));
    if (node.details().is_said) count_seen(destination);
}

void Generator::count_seen(Register place) {
    const Emitter::Scope scope{code_};
    const Register window = open_window(no_register);
    move(code_.take_register(), place);
    call_native(*unit_.request.intrinsics.count_seen, window, 1, window);
}

}  // namespace bide::compiler
