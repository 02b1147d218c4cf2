#include "runtime/to_cpp/decode.hpp"

#include "vm/frame.hpp"
#include "vm/vecs.hpp"

namespace bide::to_cpp {

namespace {

bool is_between(Op op, Op first, Op last) { return op >= first && op <= last; }
int distance_from(Op first, Op op) { return static_cast<int>(op) - static_cast<int>(first); }

std::vector<Operand> registers_from(int first, int count) {
    std::vector<Operand> operands(count);
    for (Operand& operand : operands) operand.place = first++;
    return operands;
}

class Decoder {
public:
    explicit Decoder(const vm::Word* word) : word_{word}, op_{word->narrow.op} {}

    Node decode() {
        const vm::OpInfo& info = info_of(op_);
        node_ = {.op = op_, .word = word_, .next = info.length()};
        if (info.operands.find('j') != std::string_view::npos) node_.targets = {word_->wide.wide};
        if (is_between(op_, Op::Add, Op::DivideLast)) {
            arithmetic();
        } else if (is_between(op_, Op::JumpIfEqual, Op::JumpUnlessAtLeastK)) {
            comparison();
        } else if (is_between(op_, Op::Length, Op::VecDot)) {
            set(Op::CallNative, info.operands.size() == 4 ? std::vector{b(), c()} : std::vector{b()}, {a()});
        } else if (is_call(op_)) {
            call();
        } else if (is_counting(op_)) {
            // The instructions after it do the same in full.
            node_.op = Op::LoopEnter;
            node_.targets.clear();
        } else if (!control()) {
            data();
        }
        return node_;
    }

private:
    Operand a() const { return {word_->narrow.a}; }
    Operand b() const { return {word_->narrow.b}; }
    Operand c() const { return {word_->narrow.c}; }
    Operand r() const { return {static_cast<int>(word_[1].bits)}; }
    Operand k() const { return {.constant = word_[1].constant(), .word = word_ + 1}; }
    std::vector<Operand> given() const { return registers_from(word_->narrow.b, word_->narrow.c); }

    void set(Op op, std::vector<Operand> inputs, std::vector<Operand> outputs = {}) {
        node_.op = op;
        node_.inputs = std::move(inputs);
        node_.outputs = std::move(outputs);
    }

    void arithmetic() {
        const auto take = [this](Op first, Operand left, Operand right) {
            set(offset_op(Op::Add, distance_from(first, op_)), {left, right}, {a()});
        };
        if (op_ >= Op::AddLast) return take(Op::AddLast, b(), c());
        if (op_ >= Op::LastAddK) return take(Op::LastAddK, b(), k());
        if (op_ >= Op::LastAdd) return take(Op::LastAdd, b(), c());
        if (op_ == Op::ModuloK) return set(Op::Modulo, {b(), k()}, {a()});
        if (op_ >= Op::KAdd) return take(Op::KAdd, k(), b());
        if (op_ >= Op::AddK) return take(Op::AddK, b(), k());
        take(Op::Add, b(), c());
    }

    // Each `If` is followed by its `Unless` in the table.
    void comparison() {
        node_.is_negated = distance_from(Op::JumpIfEqual, op_) % 2 != 0;
        switch (const Op op = offset_op(op_, node_.is_negated ? -1 : 0)) {
            case Op::JumpIfEqualK: return set(Op::JumpIfEqual, {a(), k()});
            case Op::JumpIfSame: return set(op, {a(), k()});
            case Op::JumpIfLessK: return set(Op::JumpIfLess, {a(), k()});
            case Op::JumpIfAtMostK: return set(Op::JumpIfAtMost, {a(), k()});
            case Op::JumpIfMoreK: return set(Op::JumpIfLess, {k(), a()});
            case Op::JumpIfAtLeastK: return set(Op::JumpIfAtMost, {k(), a()});
            default: return set(op, {a(), r()});
        }
    }

    void call() {
        set(op_, registers_from(static_cast<int>(vm::callee_offset(word_)), word_->narrow.b), {c()});
        if (calls_a_value(op_)) node_.inputs.insert(node_.inputs.begin(), op_ == Op::Call ? r() : a());
        node_.counts_step = true;
    }

    bool control() {
        const int first = word_->narrow.a;
        node_.counts_step = begins_a_round(op_) && op_ != Op::LoopEnter && op_ != Op::RangeEnter;
        node_.is_negated = op_ == Op::JumpUnless || op_ == Op::JumpUnlessNil;
        switch (op_) {
            case Op::Loop:
            case Op::Jump: set(Op::Jump, {}); break;
            case Op::JumpIf:
            case Op::JumpUnless: set(Op::JumpIf, {a()}); break;
            case Op::JumpIfNil:
            case Op::JumpUnlessNil: set(Op::JumpIfNil, {a()}); break;
            case Op::JumpUnlessVec:
            case Op::JumpIfPassed:
            case Op::Return:
            case Op::Throw: set(op_, {a()}); break;
            case Op::ReturnK: set(Op::Return, {k()}); break;
            case Op::Match:
                set(op_, {a()});
                for (int arm = 0; arm < word_->narrow.b; ++arm) node_.targets.push_back(node_.next++);
                break;
            case Op::LoopIfLess: set(Op::JumpIfLess, {a(), r()}); break;
            case Op::LoopIfAtMost: set(Op::JumpIfAtMost, {a(), r()}); break;
            case Op::LoopIfLessK: set(Op::JumpIfLess, {a(), k()}); break;
            case Op::RangeEnter: set(op_, registers_from(first, 2)); break;
            case Op::RangeNext: set(op_, registers_from(first, 2), {a()}); break;
            case Op::EachEnter: set(op_, {a()}, registers_from(first + 1, 2)); break;
            case Op::EachNext: set(op_, registers_from(first, 3), registers_from(first + 1, 3)); break;
            case Op::EachNextPair: set(op_, registers_from(first, 3), registers_from(first + 1, 4)); break;
            case Op::EndDefer: set(op_, registers_from(0, first + 2)); break;
            case Op::EndStatement: set(Op::LoopEnter, {}); break;
            case Op::LoopEnter:
            case Op::RunDefer:
            case Op::Goto: break;
            default: return false;
        }
        const Op op = node_.op;
        if (op == Op::Jump || op == Op::Return || op == Op::Throw || op == Op::EndDefer || op == Op::EachEnter)
            node_.next = none;
        return true;
    }

    void data() {
        switch (op_) {
            case Op::Load: return set(Op::Move, {k()}, {a()});
            case Op::Move:
            case Op::NewBox:
            case Op::GetBox:
            case Op::Negate:
            case Op::GetField:
            case Op::GetCallee: return set(op_, {b()}, {a()});
            case Op::SetGlobal:
            case Op::SetStore:
            case Op::SetCapture: return set(op_, {a()});
            case Op::RenewBox:
            case Op::TextPart: return set(op_, {a()}, {a()});
            case Op::SetBox: return set(op_, {b(), a()});
            case Op::NewClosure:
                for (const vm::Capture& capture : word_[1].as<vm::Function>()->captures) {
                    if (capture.from_register) node_.inputs.push_back({capture.index});
                }
                return set(op_, node_.inputs, {a()});
            case Op::NewList:
            case Op::NewInstance:
            case Op::Interpolate:
            case Op::NewText: return set(op_, given(), {a()});
            case Op::NewRecord:
                return set(op_, registers_from(word_->narrow.b, word_[1].as<vm::Shape>()->fields), {a()});
            case Op::ExtendList:
            case Op::ExtendMap:
                set(op_, registers_from(word_->narrow.b, word_->narrow.c * (op_ == Op::ExtendMap ? 2 : 1)));
                node_.inputs.insert(node_.inputs.begin(), a());
                return;
            case Op::SetField:
                set(op_, {b(), a()});
                if (vm::is_part_name(*node_.field_name())) node_.outputs = {b()};
                return;
            case Op::GetIndex: return set(op_, {b(), c()}, {a()});
            case Op::GetIndexK:
                return set(Op::GetIndex, {b(), {.constant = vm::Value::number(word_->narrow.c)}}, {a()});
            case Op::SetIndex: return set(op_, {b(), c(), a()});
            case Op::SetIndexK: return set(Op::SetIndex, {b(), c(), k()});
            case Op::Instantiate:
            case Op::GetGlobal:
            case Op::GetStore:
            case Op::GetCapture:
            case Op::GetSelf:
            case Op::GetArguments:
            case Op::NewMap: return set(op_, {}, {a()});
            // An instruction that is not known here must not be passed over.
            default: throw std::logic_error{fmt::format("the translator does not know {}", info_of(op_).name)};
        }
    }

    const vm::Word* word_;
    Op op_;
    Node node_;
};

}  // namespace

Node decode(const vm::Word* word) { return Decoder{word}.decode(); }

}  // namespace bide::to_cpp
