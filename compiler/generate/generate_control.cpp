#include <cmath>
#include <map>

#include "compiler/generate/generator.hpp"
#include "compiler/resolve/structures.hpp"

// `match`, `goto`, `?.` and `in`.
namespace bide::compiler {

using vm::Op;
using vm::Value;

namespace {

// No other value equals one of these, but for a gone Object.
bool fits_match_table(Value value) { return !value.is_cell() || value.is<vm::String>(); }

// Of two Numbers or two Strings.
struct RangeOrder {
    bool operator()(Value left, Value right) const {
        if (left.is_number()) return left.as_number() < right.as_number();
        return left.as<vm::String>()->view() < right.as<vm::String>()->view();
    }
};

// The arm that holds from each bound up to the next.
using RangeArms = std::pmr::map<Value, uint32_t, RangeOrder>;

void cover_range(RangeArms& arms, Value from, Value to, uint32_t arm, uint32_t no_arm) {
    if (!RangeOrder{}(from, to)) return;
    const auto above = arms.upper_bound(to);
    const uint32_t after = above != arms.begin() ? std::prev(above)->second : no_arm;
    arms.erase(arms.lower_bound(from), above);
    arms.emplace(from, arm);
    arms.emplace(to, after);
}

// It goes through the arms backwards, so that the first to fit a value has the last word.
vm::MatchTable& make_match_table(Unit& unit, const Node& match) {
    vm::Memory& memory = unit.machine.memory;
    vm::Vector<const Node*> arms{&memory};
    uint32_t patterns = 0;
    for (const IfChain::Arm arm : IfChain{match}.arms())
        patterns += arms.emplace_back(&arm.condition)->children().size();
    const auto no_arm = static_cast<uint32_t>(arms.size());
    vm::Map* by_value = unit.keep(Value::of(unit.machine.maps.make_table(patterns))).as<vm::Map>();
    using Stretches = vm::Vector<vm::MatchTable::Stretch>;
    vm::MatchTable& table = unit.script.match_tables.emplace_front(
        vm::MatchTable{no_arm, no_arm, by_value, Stretches{&memory}, Stretches{&memory}});
    RangeArms numbers{&memory};
    RangeArms strings{&memory};
    for (uint32_t arm = no_arm; arm-- > 0;) {
        Patterns{*arms[arm]}.for_each([&](const Node& pattern, const Node* end) {
            const Value value = pattern_value(pattern);
            if (end != nullptr) {
                cover_range(value.is_number() ? numbers : strings, value, pattern_value(*end), arm, no_arm);
            } else if (value.is_nil()) {
                table.nil_arm = arm;
            } else if (fits_match_table(value) && !(value.is_number() && std::isnan(value.as_number()))) {
                unit.machine.maps.set(*by_value, value, Value::number(arm));
            }
        });
    }
    for (const auto& [from, arm] : numbers) table.numbers.push_back({from, arm});
    for (const auto& [from, arm] : strings) table.strings.push_back({from, arm});
    return table;
}

}  // namespace

void Generator::match(Node& node) {
    const IfChain parts{node};
    if (parts.arms().size() > UINT16_MAX) throw Emitter::TooLarge{node.at};
    vm::Vector<Label> arms{parts.arms().size(), &unit_.machine.memory};
    Label otherwise;
    Label done;
    dispatch(node, arms);
    code_.jump(Op::Jump, 0, otherwise);
    auto label = arms.begin();
    for (const IfChain::Arm arm : parts.arms()) {
        code_.place(*label++);
        statement(arm.body);
        if (!arm.body.is_last()) code_.jump(Op::Jump, 0, done);
    }
    code_.place(otherwise);
    if (Node* body = parts.else_body()) statement(*body);
    code_.place(done);
}

// Jumps to the first arm that fits, or else goes on. What the table cannot hold is tested in turn after it.
void Generator::dispatch(Node& node, std::span<Label> arms) {
    const Emitter::Scope scope{code_};
    const Register subject = anywhere(*IfChain{node}.subject());
    code_.locate(node.at);
    code_.emit(Op::Match, subject, static_cast<uint32_t>(arms.size()));
    code_.add_pointer(&make_match_table(unit_, node));
    for (Label& arm : arms) code_.jump(Op::Jump, 0, arm);
    auto label = arms.begin();
    for (const IfChain::Arm arm : IfChain{node}.arms()) {
        for (const Node& pattern : arm.condition) {
            if (fits_match_table(pattern_value(pattern))) continue;
            const Emitter::Scope test{code_};
            compare(TokenKind::equal, {subject}, {in_register({0, pattern_value(pattern)})}, true, *label);
        }
        ++label;
    }
}

// A native needs a frame to be called from, and a start is known by its first frame. In those two cases the frame
// stays beneath the call, with nothing left to do but return.
void Generator::goto_call(Node& node) {
    const Emitter::Scope scope{code_};
    Node& value = *Return{node}.value();
    const bool is_optional = value.kind == NodeKind::optional_chain;
    Node& departure = is_optional ? Unary{value}.operand() : value;
    // Making an instance runs no code.
    if (structure_made_by(departure) != nullptr) return return_value(node);
    const uint32_t cleanup = code_.cleanup();
    const Register result = code_.take_register();
    Label is_nil;
    chain_end_ = &is_nil;
    departure_ = &departure;
    call(departure, result);
    chain_end_ = nullptr;
    code_.emit(Op::Return, result);
    code_.set_cleanup(cleanup);
    if (!is_optional) return;
    code_.place(is_nil);
    run_defers(vm::no_index);
    code_.emit(Op::ReturnK);
    code_.add_constant(Value::nil());
}

// Comes between the arguments of a `goto` and its call.
void Generator::depart(const Node& call, Register window, uint32_t count, const vm::Native* native,
                       bool is_of_function) {
    code_.locate(call.at);
    if (code_.cleanup() != vm::no_index) {
        // Defer blocks reuse the registers above their own, so the call waits as a List in the outermost one's.
        const auto& cleanups = unit_.script.cleanups;
        uint32_t outermost = code_.cleanup();
        while (cleanups[outermost].parent != vm::no_index) outermost = cleanups[outermost].parent;
        const uint32_t kept = cleanups[outermost].place + 1U;
        code_.emit(Op::NewList, kept, window, vm::frame_header + count);
        run_defers(vm::no_index);
        code_.set_cleanup(vm::no_index);
        for (uint32_t index = 0; index < vm::frame_header + count; ++index)
            code_.emit(Op::GetIndexK, window + index, kept, index);
    }
    const bool may_replace = native == nullptr && scope_->function->role != vm::Function::Role::file;
    if (may_replace) code_.emit(Op::Goto);
    if (native != nullptr && !native->can_lock) return;
    code_.forget_locals();
    code_.departure_point(call.at, may_replace && is_of_function);
}

void Generator::optional_chain(Node& node, Register destination) {
    Label is_nil;
    Label done;
    Label* outer = std::exchange(chain_end_, &is_nil);
    into(Unary{node}.operand(), destination);
    chain_end_ = outer;
    code_.jump(Op::Jump, 0, done);
    code_.place(is_nil);
    load(Value::nil(), destination);
    code_.place(done);
}

void Generator::nil_guard(Node& node, Register destination) {
    into(Unary{node}.operand(), destination);
    code_.jump(Op::JumpIfNil, destination, *chain_end_);
}

void Generator::membership(Node& node, Register destination) {
    const Membership parts{node};
    const Register item = near(parts.item(), destination);
    hold(parts.item(), item);
    const Register container = anywhere(parts.container());
    show(parts.item(), {item});
    show(parts.container(), {container});
    code_.locate(node.at);
    code_.emit(Op::Has, destination, container, item);
    code_.add_pointer(unit_.request.intrinsics.membership);
}

}  // namespace bide::compiler
