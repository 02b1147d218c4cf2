#include "compiler/generate/generator.hpp"
#include "vm/offers.hpp"

// `choose`, `once`, `sequence`, `cycle` and `shuffle`.
namespace bide::compiler {

using vm::Offers;
using vm::Op;
using vm::Value;

void Generator::push_memory_key(const Node& node) {
    const std::string_view id = id_of_choice(node);
    load(Value::raw(reinterpret_cast<uintptr_t>(&unit_.script)), code_.take_register());
    load(id.empty() ? Value::number(node.at) : Value::of(unit_.machine.strings.intern(id)), code_.take_register());
}

void Generator::count_reached(const Node& node) {
    const std::string_view id = id_of_choice(node);
    if (id.empty()) return;
    const Emitter::Scope scope{code_};
    count_seen(in_register({0, Value::of(unit_.machine.strings.intern(id))}));
}

void Generator::variation(Node& node) {
    const Nodes alternatives = Variation{node}.alternatives();
    const bool is_once = node.kind == NodeKind::once;
    count_reached(node);
    if (alternatives.empty()) return;
    const ChoiceIntrinsics& intrinsics = unit_.request.intrinsics.choices;
    vm::Native* advance = node.kind == NodeKind::shuffle ? intrinsics.shuffle
                          : node.kind == NodeKind::cycle ? intrinsics.cycle
                                                         : intrinsics.sequence;
    // It is read only before an alternative has begun, so they may all reuse it.
    Register chosen = 0;
    {
        const Emitter::Scope scope{code_};
        chosen = open_window(no_register);
        push_memory_key(node);
        load(Value::number(is_once ? 1 : alternatives.size()), code_.take_register());
        call_native(*advance, chosen, 3, chosen);
    }
    Label done;
    uint32_t position = 0;
    // A long block is halved until few are left to test in turn. These are the later halves, the nearest last.
    struct Half {
        uint32_t start;
        Label label{};
    };
    constexpr uint32_t most_tested_in_turn = 8;
    vm::Vector<Half> halves{&unit_.machine.memory};
    for (Node& alternative : alternatives) {
        if (!halves.empty() && halves.back().start == position) {
            code_.place(halves.back().label);
            halves.pop_back();
        }
        for (uint32_t left = (halves.empty() ? alternatives.size() : halves.back().start) - position;
             left > most_tested_in_turn; left /= 2) {
            halves.push_back({position + left / 2});
            code_.jump(Op::JumpUnlessLessK, chosen, halves.back().label);
            code_.add_constant(Value::number(halves.back().start));
        }
        Label next;
        if (!alternative.is_last() || (is_once && position == 0)) {
            code_.jump(Op::JumpUnlessEqualK, chosen, next);
            code_.add_constant(Value::number(position++));
        }
        statement(alternative);
        if (!alternative.is_last()) code_.jump(Op::Jump, 0, done);
        code_.place(next);
    }
    code_.place(done);
}

void Generator::choose(Node& node) {
    const Emitter::Scope scope{code_};
    const Choose parts{node};
    const ChoiceIntrinsics& intrinsics = unit_.request.intrinsics.choices;
    const Register entry = code_.take_register();
    const Register chosen = code_.take_register();
    Label none_on_offer;
    {
        const Emitter::Scope gathering{code_};
        menu_ = {.offers = entry, .texts = chosen};
        code_.emit(Op::NewList, entry, entry, 0);
        code_.hold(vm::Live::Role::operand, entry, {node.at, node.at + 1}, {}, vm::Live::Holds::offers);
        for (Node& option : parts.options()) {
            menu_.option = &option;
            if (Node* rounds = Option{option}.rounds()) {
                uncounted_statement(*rounds);
            } else {
                offer();
            }
            ++menu_.position;
        }
        code_.locate(node.at);
        const Register window = open_window(no_register);
        const Register offers = code_.take_register();
        move(offers, entry);
        call_native(*intrinsics.menu, window, 1, menu_.texts);
        code_.jump(Op::JumpIfNil, menu_.texts, none_on_offer);
        into(parts.call(), code_.take_register());
        move(offers, entry);
        code_.locate(node.at);
        call_native(*intrinsics.pick, window, 2, entry);
    }
    code_.emit(Op::GetIndexK, chosen, entry, Offers::position);
    Label done;
    uint32_t position = 0;
    for (Node& option : parts.options()) {
        Label next;
        code_.jump(Op::JumpUnlessEqualK, chosen, next);
        code_.add_constant(Value::number(position++));
        chosen_arm(option, entry);
        code_.jump(Op::Jump, 0, done);
        code_.place(next);
    }
    code_.place(none_on_offer);
    if (Node* body = parts.else_body()) statement(*body);
    code_.place(done);
}

// The condition comes first, as the text may rely on it.
void Generator::offer() {
    const Emitter::Scope scope{code_};
    const Option parts{*menu_.option};
    const Register result = code_.take_register();
    Label is_false;
    Label tested;
    if (Node* condition = parts.condition()) branch(*condition, false, is_false);
    load(Value::number(menu_.position), result);
    if (parts.condition() != nullptr) {
        code_.jump(Op::Jump, 0, tested);
        code_.place(is_false);
        load(Value::nil(), result);
        code_.place(tested);
    }
    {
        const Emitter::Scope arguments{code_};
        const Register window = open_window(no_register);
        move(code_.take_register(), menu_.offers);
        move(code_.take_register(), result);
        // A loop's subject lies three registers below its first variable.
        if (const auto [first, second] = parts.variables(); second != nullptr) {
            move(code_.take_register(), static_cast<Register>(first->symbol->place - 3));
        } else {
            load(Value::nil(), code_.take_register());
        }
        for (const Node* variable : parts.variables()) {
            const Register place = code_.take_register();
            if (variable == nullptr) {
                load(Value::nil(), place);
            } else {
                code_.emit(variable->symbol->is_captured ? Op::GetBox : Op::Move, place, variable->symbol->place);
            }
        }
        if (parts.is_once()) push_memory_key(*menu_.option);
        code_.locate(menu_.option->at);
        call_native(*unit_.request.intrinsics.choices.offer, window, parts.is_once() ? 7 : 5, result);
    }
    Label left_out;
    code_.jump(Op::JumpUnless, result, left_out);
    into(parts.text(), result);
    code_.emit(Op::ExtendList, menu_.offers, result, 1);
    code_.place(left_out);
}

// It begins as a loop's round does, so that a frame which stayed on old source for its menu can move here.
void Generator::chosen_arm(Node& option, Register entry) {
    const Emitter::Scope scope{code_};
    const Option parts{option};
    code_.locate(option.at);
    if (parts.is_once()) {
        const Emitter::Scope arguments{code_};
        const Register window = open_window(no_register);
        push_memory_key(option);
        move(code_.take_register(), entry);
        call_native(*unit_.request.intrinsics.choices.remember, window, 3, window);
    }
    uint32_t index = Offers::variables;
    for (const Node* variable : parts.variables()) {
        if (variable == nullptr) break;
        const Register place = code_.take_register();
        code_.emit(Op::GetIndexK, place, entry, index++);
        declare(*variable->symbol, place);
    }
    code_.locate(parts.body().at);
    code_.emit(Op::LoopEnter);
    code_.resume_point(vm::ResumePoint::Role::loop_head, parts.body().at);
    tally(vm::Tally::Kind::statement, option.span.begin);
    count_reached(option);
    statement(parts.body());
}

}  // namespace bide::compiler
