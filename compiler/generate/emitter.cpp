#include "compiler/generate/emitter.hpp"

namespace bide::compiler {

namespace {

// Many exits through many defer blocks could otherwise make code grow with the square of the source.
constexpr size_t most_words = size_t{1} << 26;

}  // namespace

void Emitter::begin_function(vm::Function& function) {
    function_ = &function;
    function.first_pc = pc();
    script_.functions_by_pc.push_back(&function);
    locate(function.offset);
    set_cleanup(vm::no_index);
    emit(vm::Op::CatchUp);
}

void Emitter::finish() {
    script_.code.shrink_to_fit();
    for (vm::Function* function : script_.functions_by_pc) {
        function->entry = &script_.code[function->first_pc + 1];
        function->captures = std::span{script_.captures}.subspan(function->first_capture, function->capture_count);
    }
}

Register Emitter::take_register() {
    if (top_ == UINT16_MAX) throw TooLarge{offset_};
    function_->frame_size = std::max(function_->frame_size, top_ + 1);
    return static_cast<Register>(top_++);
}

void Emitter::begin_instruction() {
    if (script_.code.size() > most_words) throw TooLarge{offset_};
    auto& runs = script_.offset_runs;
    if (runs.empty() || runs.back().value != offset_) runs.push_back({pc(), offset_});
    auto& locals = script_.local_runs;
    if ((locals.empty() ? vm::no_index : locals.back().value) != local_) locals.push_back({pc(), local_});
}

void Emitter::begin_statement(uint32_t offset, vm::Statement::Role role) {
    drop_empty_statement();
    script_.statements.push_back({pc(), offset, role});
}

void Emitter::drop_empty_statement() {
    if (!script_.statements.empty() && script_.statements.back().pc == pc()) script_.statements.pop_back();
}

void Emitter::add_local(vm::String* name, Register place, bool is_boxed, bool is_cursor) {
    script_.locals.push_back({name, local_, place, is_boxed, is_cursor});
    local_ = static_cast<uint32_t>(script_.locals.size() - 1);
}

void Emitter::emit(vm::Op op, uint32_t a, uint32_t b, uint32_t c) {
    begin_instruction();
    BIDE_ASSERT(std::max({a, b, c}) <= UINT16_MAX, "an operand fits its sixteen bits");
    script_.code.emplace_back().narrow = {op, false, static_cast<uint16_t>(a), static_cast<uint16_t>(b),
                                          static_cast<uint16_t>(c)};
}

void Emitter::emit_wide(vm::Op op, Register a, int32_t wide) {
    begin_instruction();
    script_.code.emplace_back().wide = {op, false, a, wide};
}

void Emitter::jump(vm::Op op, Register a, Label& label) {
    emit_wide(op, a, std::exchange(label.last_jump, static_cast<int32_t>(pc())));
}

void Emitter::place(Label& label) {
    while (label.last_jump >= 0) {
        result_ = {0, Register{}};
        BIDE_ASSERT(static_cast<uint32_t>(label.last_jump) < pc(), "a jump that waits for its label has been written");
        const int32_t distance = static_cast<int32_t>(pc()) - label.last_jump;
        label.last_jump = std::exchange(script_.code[static_cast<size_t>(label.last_jump)].wide.wide, distance);
    }
}

void Emitter::resume_point(vm::ResumePoint::Role role, uint32_t offset) {
    for (; recorded_ < held_.size(); ++recorded_) {
        Held& held = held_[recorded_];
        BIDE_ASSERT(held.live.place < function_->frame_size || held.live.role == vm::Live::Role::defer,
                    "what a frame holds is in one of its registers");
        held.live.parent = recorded_ > 0 ? held_[recorded_ - 1].index : vm::no_index;
        held.index = static_cast<uint32_t>(script_.lives.size());
        script_.lives.push_back(held.live);
    }
    BIDE_ASSERT(script_.points.empty() || script_.points.back().pc <= pc(),
                "resume points are in the order of the code");
    script_.points.push_back({pc(), offset, held_.empty() ? vm::no_index : held_.back().index, role});
}

uint32_t Emitter::open_cleanup(vm::Cleanup::Role role, Register place, uint32_t target) {
    script_.cleanups.push_back({cleanup_, role, place, target});
    set_cleanup(static_cast<uint32_t>(script_.cleanups.size() - 1));
    return cleanup_;
}

void Emitter::set_cleanup(uint32_t index) {
    BIDE_ASSERT(index == vm::no_index || index < script_.cleanups.size(), "a cleanup is opened before it covers code");
    if (std::exchange(cleanup_, index) != index) script_.cleanup_runs.push_back({pc(), index});
}

}  // namespace bide::compiler
