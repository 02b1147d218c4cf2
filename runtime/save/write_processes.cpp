#include <algorithm>

#include "runtime/save/writer.hpp"

// Processes and their frames.
namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;
using Role = vm::Live::Role;

namespace {

SavedState saved_state_of(const ScriptProcess& strand) {
    if (strand.state == State::branched) return SavedState::branched;
    if (strand.state == State::listening) return SavedState::listening;
    if (strand.state != State::ready) return SavedState::waiting;
    if (strand.wake == Wake::proceed) return SavedState::unstarted;
    if (strand.wake == Wake::take) return SavedState::woken_taker;
    if (strand.wake == Wake::gone) return SavedState::woken_gone;
    return strand.wake == Wake::native_error ? SavedState::woken_failed : SavedState::woken;
}

}  // namespace

// One that has left the list still leads on into it. One that is settled is either new or among the kept.
bool Writer::number_next_process() {
    if (unnumbered_ != nullptr && unnumbered_->number > last_process_) unnumbered_ = nullptr;
    ScriptProcess* next = nullptr;
    if (!kept_unnumbered_.empty() &&
        (unnumbered_ == nullptr || kept_unnumbered_.begin()->first < unnumbered_->number)) {
        next = kept_unnumbered_.extract(kept_unnumbered_.begin()).mapped();
    } else if (unnumbered_ == nullptr) {
        return false;
    } else {
        next = std::exchange(unnumbered_, unnumbered_->newer);
        if (past_.is_keeping() && runtime_.heap.is_settled(*next)) return true;
    }
    strands_.add(next);
    processes_.push_back(next);
    return true;
}

void Writer::keep_process(ScriptProcess& strand) {
    ScriptProcess& root = strand.root();
    if (!runtime_.heap.is_settled(root) && root.number <= last_process_) {
        if (root.has_ended()) return past_.keep(root);
        if (!strands_.contains(&root)) kept_unnumbered_.emplace(root.number, &root);
        kept_processes_.emplace(root.number, record([&] { process(root); }));
    }
    runtime_.heap.settle(root);
    runtime_.heap.settle(strand);
}

bool Writer::next_process() {
    if (processes_.empty()) return false;
    ScriptProcess& next = *processes_.front();
    processes_.pop_front();
    if (past_.is_keeping() && runtime_.heap.is_settled(next)) {
        BIDE_ASSERT(kept_processes_.begin()->first == next.number, "a process is kept before it changes");
        playing_ = std::move(kept_processes_.extract(kept_processes_.begin()).mapped());
    } else {
        process(next);
        past_.forget(next);
    }
    return true;
}

void Writer::process(ScriptProcess& process) {
    if (noticed_ != nullptr) {
        starter_identity(process);
    } else {
        put([number = process.number, starter = uint64_t{process.starter}](Writer& writer) {
            writer.output_.count(number - std::exchange(writer.last_number_, number));
            writer.output_.integer(static_cast<int64_t>(starter - std::exchange(writer.last_starter_, starter)));
        });
    }
    value(process.owner != nullptr ? Value::of(process.owner) : Value::nil());
    group_of(process);
    for_each_strand(process, [this](ScriptProcess& each) { strand(each); });
    flush();
}

void Writer::strand(ScriptProcess& strand) {
    if (strand.is_branch) put([branch = &strand](Writer& writer) { writer.strands_.add(branch); });
    if (cargo_ == nullptr) note_place(strand);
    const SavedState state = saved_state_of(strand);
    if (strand.is_stub()) return stub(strand, state);
    output_.code(state);
    if (state == SavedState::listening) return held_value(strand);
    if (state == SavedState::unstarted) {
        value(vm::environment_slot(strand.base));
        const std::span parameters{strand.base, vm::closure_of(strand.base).function->parameters};
        const std::span arguments{parameters.begin(), std::ranges::find(parameters, Value::absent())};
        output_.count(arguments.size());
        for (const Value argument : arguments) value(argument);
        return;
    }
    frames(strand);
    if (state == SavedState::branched) return output_.count(strand.value.as<Fork>()->unfinished);
    if (has_value(state)) value(strand.value);
    if (state == SavedState::woken_taker) rank(strand.kept_rank);
    if (!strand.in_host_native) return output_.nil();
    const vm::Instruction call = strand.pc->narrow;
    callee(strand);
    output_.count(call.b);
    for (const Value argument : vm::arguments_of(strand)) value(argument);
    output_.count(strand.overload);
}

// A method that was called with no value made for it is written as that value.
void Writer::callee(const ScriptProcess& strand) {
    const Value called = callee_of(strand);
    if (!called.is<vm::Native>() || called.as<vm::Native>()->owner == nullptr) return value(called);
    put([called, object = native_call_of(strand).arguments.front()](Writer& writer) {
        writer.cells_.skip();
        writer.introduce_method(*called.as<vm::Native>(), object);
    });
}

void Writer::frames(const ScriptProcess& strand) {
    frames_.assign(1, {strand.pc, strand.base});
    while (frames_.size() < strand.depth) frames_.push_back(frames_.back().caller());
    output_.count(frames_.size());
    std::for_each(frames_.rbegin(), frames_.rend(), [&](const vm::Frame& frame) {
        Description& found = description_at(frame.pc);
        put([each = &found](Writer& writer) { writer.description(*each); });
        const FrameLayout& layout = found.layout;
        if (noticed_ != nullptr && layout.script->name() == "<every>") return beat_identity(strand, layout, frame.base);
        value(layout.runs_in_store() ? Value::of(frame.environment().store) : vm::environment_slot(frame.base));
        for (const vm::Live& live : layout.described) slot(live, frame.base);
    });
}

Writer::Description& Writer::description_at(vm::Word* pc) {
    const auto [position, is_new] = resume_points_.add(pc);
    if (!is_new) return descriptions_[position];
    vm::Script& owner = runtime_.script_at(pc);
    descriptions_.push_back({{*std::pmr::new_delete_resource(), owner, *owner.call_point_at(pc)}});
    return descriptions_.back();
}

void Writer::description(Description& description) {
    if (description.number) return output_.count(*description.number);
    output_.count(description.number.emplace(descriptions_written_++));
    const FrameLayout& layout = description.layout;
    script_number(*layout.script);
    output_.count(layout.function->offset);
    output_.code(layout.point->role);
    output_.count(layout.point->offset);
    if (noticed_ != nullptr) return;
    output_.count(layout.described.size());
    for (const vm::Live& live : layout.described) {
        output_.code(live.role);
        output_.count(live.begin);
        if (live.role == Role::operand) output_.count(live.end);
        if (live.role == Role::variable) output_.text(live.value.as<vm::String>()->view());
    }
}

void Writer::slot(const vm::Live& live, const Value* base) {
    const Value* held = base + live.place;
    if (live.role == Role::defer) return;
    if (live.role == Role::each_position) return output_.count(held[-1].is<vm::Map>() ? 0 : held->bits());
    if (live.role != Role::each_state) return value(*held);
    if (!held[-2].is<vm::Map>()) return output_.count(held->bits());
    // The List of keys is the loop's own, and never changes.
    put([keys = held->as<vm::List>(), done = static_cast<size_t>(held[-1].bits())](Writer& writer) {
        writer.output_.count(keys->size - done);
        for (const Value key : keys->span().subspan(done)) writer.value(key);
    });
}

}  // namespace bide::runtime
