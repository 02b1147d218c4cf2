#include <algorithm>
#include <cmath>

#include "base/utf8.hpp"
#include "runtime/save/reader.hpp"
#include "vm/constants.hpp"
#include "vm/operations.hpp"

// Processes, their frames and their queues. Until a strand has its place in a queue, `is_active` is set on it.
namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;
using Role = vm::Live::Role;
using Point = vm::ResumePoint::Role;

void Reader::processes() {
    vm::Vector<ScriptProcess*> unread{&runtime_.memory};
    uint64_t number = 0;
    uint64_t starter = 0;
    for (uint32_t index = 0; index < process_count_; ++index) {
        ScriptProcess& process = *strands_[index];
        const uint64_t step = input_.count();
        require(step > 0 && step <= scheduler_->processes.last_number - number, "processes are out of order");
        process.number = number += step;
        process.starter = starter += static_cast<uint64_t>(input_.integer());
        require(starter < number, "a process is older than its starter");
        if (!input_.skip_nil()) process.owner = &cell<vm::Object>(Marker::gone_object);
        scheduler_->processes.enlist(process);
        GroupState* group = groups_.empty() ? nullptr : groups_[input_.below(groups_.size())];
        strands(process, unread);
        if (group != nullptr) scheduler_->groups.restore(process, *group);
    }
}

void Reader::strands(ScriptProcess& process, vm::Vector<ScriptProcess*>& unread) {
    strand(process, unread);
    while (!unread.empty()) {
        ScriptProcess& branch = *strands_.emplace_back(unread.back());
        unread.pop_back();
        strand(branch, unread);
        require(branch.is_stub() == process.is_stub(), "only a part of a process is stowed");
    }
    flush();
}

void Reader::strand(ScriptProcess& strand, vm::Vector<ScriptProcess*>& unread) {
    const SavedState state = input_.code(SavedState::stub);
    if (state == SavedState::stub) return stub(strand, unread);
    if (state == SavedState::branched) return branches(strand, frames(strand).point->role, unread);
    strand.is_active = true;
    ++unplaced_;
    if (state == SavedState::listening || state == SavedState::unstarted) {
        require(!strand.is_branch, "a branch has not begun");
        if (state == SavedState::unstarted) return unstarted(strand);
        strand.state = State::listening;
        strand.value = value();
        if (!vm::is_function(strand.value)) accept_inbox(strand);
        return;
    }
    require(frames(strand).point->role == Point::call, "a process is locked outside a call");
    wake(strand, state);
    if (!input_.skip_nil()) native_call(strand);
}

void Reader::wake(ScriptProcess& strand, SavedState state) {
    if (state == SavedState::waiting) strand.state = State::locked;
    strand.wake = state == SavedState::woken_gone     ? Wake::gone
                  : state == SavedState::woken_failed ? Wake::native_error
                  : state == SavedState::woken_taker  ? Wake::take
                                                      : Wake::value;
    if (has_value(state)) strand.value = value();
    require(state != SavedState::woken_taker || strand.value.is<ScriptProcess>(), "a taker has no inbox");
    if (state == SavedState::woken_taker) strand.kept_rank = rank();
    require(state != SavedState::woken_failed || strand.value.is<vm::String>(), "an error has no message");
}

void Reader::accept_inbox(ScriptProcess& process) {
    require(process.value.is<vm::List>() && !process.value.as_cell()->has(vm::Cell::frozen),
            "a listener has no function, and is no inbox");
    process.is_inbox = true;
}

void Reader::unstarted(ScriptProcess& strand) {
    const Value callee = value();
    require(callee.is<vm::Closure>(), "a process has no function");
    const uint32_t count = input_.length();
    stack_.clear();
    while (stack_.size() < count) stack_.push_back(value());
    auto& closure = *callee.as<vm::Closure>();
    // A patch may have changed a top-level function's parameters since its handler was queued.
    stack_.resize(std::clamp<size_t>(count, closure.function->required, closure.function->parameters));
    count_stack(closure.function->frame_size);
    runtime_.begin(strand, *closure.function, closure, stack_);
    strand.is_unstarted_handler = true;
}

// A frame may be far larger than its description, so their total has a limit of its own.
void Reader::count_stack(size_t slots) {
    stack_slots_ += slots;
    if (stack_slots_ / 2 > runtime_.options.save_size / sizeof(Value) + (1U << 20)) {
        refuse_save("the save's processes need more memory than the limit on a save's size allows");
    }
}

// Gives the innermost frame's layout.
const FrameLayout& Reader::frames(ScriptProcess& strand) {
    strand.depth = input_.length();
    require(strand.depth > 0, "a process has no frames");
    stack_.clear();
    const FrameLayout* layout = nullptr;
    size_t base = vm::first_base_offset;
    for (uint32_t left = strand.depth; left > 0; --left) {
        const vm::Word* call = layout != nullptr ? layout->pc : runtime_.first_call();
        if (layout != nullptr) {
            require(layout->point->role == Point::call, "a frame is called from no call");
            base += vm::callee_offset(call);
        }
        layout = &description();
        if (left == strand.depth)
            strand.is_start = !strand.is_branch && layout->function->role == vm::Function::Role::file;
        if (const size_t end = base + layout->function->frame_size; end > stack_.size()) {
            count_stack(end - stack_.size());
            stack_.resize(end);
        }
        vm::Environment* environment = nullptr;
        if (layout->runs_in_store()) {
            environment = &store_of(*layout->script);
        } else {
            auto* closure = &cell<vm::Closure>(Marker::closure);
            // A patch may have moved the world's on, while this frame was in a parcel.
            if (closure->function != layout->function && shared_.contains(closure))
                closure = static_cast<vm::Closure*>(shared_.at(closure));
            require(closure->function == layout->function, "a frame runs another function's closure");
            environment = closure;
        }
        Value* registers = stack_.data() + base;
        vm::environment_slot(registers) = value_of(*environment);
        vm::set_call(registers, call);
        for (const vm::Live& live : layout->described) slot(live, registers);
        for (const vm::Live& live : layout->remade) {
            registers[live.place] = live.role == Role::pattern
                                        ? instantiate(runtime_, live.value, *layout->script, *environment->store)
                                        : live.value;
        }
    }
    runtime_.allocate_stack(strand, stack_.size());
    std::ranges::copy(stack_, strand.stack);
    strand.base = strand.stack + base;
    strand.pc = layout->pc;
    return *layout;
}

void Reader::slot(const vm::Live& live, Value* base) {
    Value* held = base + live.place;
    if (live.role == Role::defer) return;
    if (live.role == Role::each_position) {
        *held = Value::raw(input_.below(uint64_t{vm::max_items} + 1));
    } else if (live.role == Role::each_state && held[-2].is<vm::Map>()) {
        const uint32_t count = input_.length();
        vm::List* keys = make_list(runtime_.heap, count);
        for (; keys->size < count; ++keys->size) keys->items[keys->size] = value();
        *held = Value::of(keys);
        require(held[-1] == Value::raw(0), "a loop over a Map has a position");
    } else if (live.role == Role::each_state) {
        require(held[-2].is<vm::String>() || held[-2].is<vm::List>(), "a loop has nothing to go through");
        const std::string_view text = held[-2].is<vm::String>() ? held[-2].as<vm::String>()->view() : "";
        const uint32_t offset = input_.below(text.size() + 1);
        require(offset == text.size() || !base::is_continuation(text[offset]), "a loop is inside a character");
        *held = Value::raw(offset);
    } else if (live.holds == vm::Live::Holds::box) {
        *held = Value::of(&cell<vm::Box>(Marker::cell));
    } else {
        *held = value();
        if (live.holds == vm::Live::Holds::anything) return;
        const bool fits = live.holds == vm::Live::Holds::map ? held->is<vm::Map>() : held->is<vm::List>();
        require(fits && !held->as_cell()->has(vm::Cell::frozen), "a literal under way is of the wrong type");
    }
}

void Reader::branches(ScriptProcess& parent, Point block, vm::Vector<ScriptProcess*>& unread) {
    require(block != Point::call, "branches belong to no block");
    const uint32_t count = input_.length();
    require(count > 0, "a block has no branches");
    Fork& fork = scheduler_->processes.make_fork(parent, count, block == Point::race);
    fork.started = fork.unfinished = count;
    parent.state = State::branched;
    parent.value = Value::of(&fork);
    for (uint32_t position = count; position-- > 0;)
        unread.push_back(&scheduler_->processes.make_branch(fork, position));
}

void Reader::native_call(ScriptProcess& strand) {
    const vm::Instruction call = strand.pc->narrow;
    const Value callee = value();
    const bool is_named = call.op == vm::Op::CallNative && callee == Value::of(strand.pc[1].as<vm::Native>());
    const bool is_value = calls_a_value(call.op) && (callee.is<vm::Native>() || callee.is<vm::Method>());
    require((is_named || is_value) && input_.count() == call.b, "a lock does not fit its call");
    const std::span arguments = vm::arguments_of(strand);
    vm::callee_slot(arguments.data()) = callee;
    if (callee.is<vm::Method>()) vm::receiver_slot(arguments.data()) = Value::of(callee.as<vm::Method>()->object);
    for (Value& argument : arguments) argument = value();
    strand.overload = has(FormatChange::overloads) ? input_.below(UINT8_MAX + 1) : 0;
    strand.in_host_native = true;
}

ScriptProcess& Reader::reference() {
    last_referred_ += static_cast<uint64_t>(input_.integer());
    require(last_referred_ < strands_.size(), "a queue holds no process");
    return *strands_[static_cast<size_t>(last_referred_)];
}

uint64_t Reader::rank() {
    previous_rank_ += static_cast<uint64_t>(input_.integer());
    require(previous_rank_ > 0 && previous_rank_ <= last_rank_, "a rank is out of range");
    return previous_rank_;
}

void Reader::place(ScriptProcess& strand, State state) {
    require(strand.is_active && strand.state == state, "a process is in the wrong queue, or in two");
    strand.is_active = false;
    --unplaced_;
}

void Reader::queues() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        ScriptProcess& strand = reference();
        if (input_.boolean()) {
            require(!strand.is_branch, "a branch is queued to be cancelled");
            strand.is_doomed = true;
            scheduler_->locks.ready.push_back(strand.owned);
        } else {
            place(strand, State::ready);
            scheduler_->locks.ready.push_back(strand.queue);
        }
    }
    for (uint32_t left = input_.length(); left > 0; --left) channel();
    for (uint32_t left = input_.length(); left > 0; --left) {
        ScriptProcess& strand = reference();
        place(strand, State::locked);
        const uint64_t order = rank();
        const double deadline = input_.real();
        require(!std::isnan(deadline), "a deadline is not a time");
        scheduler_->locks.join_sleepers(strand, deadline, order);
    }
}

void Reader::directing() {
    const auto process = [this]() -> ScriptProcess& {
        ScriptProcess& found = reference();
        require(!found.is_branch, "a branch is skipped or paused by itself");
        return found;
    };
    const auto paused_strand = [this](State state) -> ScriptProcess& {
        ScriptProcess& found = reference();
        require(found.root().is_paused || found.root().is_doomed, "a process is held, but not paused");
        place(found, state);
        return found;
    };
    for (uint32_t left = input_.length(); left > 0; --left) scheduler_->skips.begin(process());
    for (uint32_t left = input_.length(); left > 0; --left) {
        ScriptProcess& paused = process();
        const uint64_t count = input_.count();
        require(count > 0 && count < largest_counter && scheduler_->pauses.count_of(paused) == 0,
                "a count of pauses is out of range");
        scheduler_->pauses.restore(paused, count);
    }
    for (uint32_t left = input_.length(); left > 0; --left) {
        ScriptProcess& strand = paused_strand(State::ready);
        strand.kept_rank = rank();
    }
    for (uint32_t left = input_.length(); left > 0; --left) {
        ScriptProcess& strand = paused_strand(State::locked);
        strand.value = Value::number(static_cast<double>(rank()));
        const bool is_in_ticks = input_.boolean();
        strand.state = is_in_ticks ? State::paused_in_ticks : State::paused_in_seconds;
        strand.sleep_left = input_.real();
        require(std::isfinite(strand.sleep_left) && (!is_in_ticks || strand.sleep_left <= 0x1p62),
                "a sleep has no length");
    }
    require(unplaced_ == 0, "a process is in no queue");
}

ChannelKey Reader::channel_key(SavedWait kind) {
    switch (kind) {
        case SavedWait::event: {
            ObjectSlot* object = input_.skip_nil() ? nullptr : &cell<ObjectSlot>(Marker::earlier);
            const Value name = value();
            require(name.is<vm::String>() && (object == nullptr || !object->is_gone()), "a lock is on no event");
            return ChannelKey::event(object, runtime_.strings.intern(name.as<vm::String>()));
        }
        case SavedWait::process: return ChannelKey::end_of(*strands_[input_.below(process_count_)]);
        case SavedWait::inbox: {
            const ScriptProcess& inbox = *strands_[input_.below(process_count_)];
            require(inbox.is_inbox, "a taker has no inbox");
            return ChannelKey::payload_of(inbox);
        }
        case SavedWait::ticket: return ChannelKey::ticket(++runtime_.last_ticket);
        default: return ChannelKey::tick(ChannelKey::never);
    }
}

void Reader::tick_channel() {
    const uint64_t ticks = input_.count();
    require(ticks > 0 && ticks <= uint64_t{1} << 62, "a sleep has ended already");
    for (uint32_t left = input_.length(); left > 0; --left) {
        ScriptProcess& strand = reference();
        place(strand, State::locked);
        scheduler_->locks.join_tick(strand, ticks);
        strand.value = Value::number(static_cast<double>(rank()));
        const ScriptProcess* before = strand.queue.previous->process;
        require(before == nullptr || before->turn() < strand.turn(), "a channel's locks are out of order");
    }
}

void Reader::channel() {
    const SavedWait kind = input_.code(SavedWait::inbox);
    if (kind == SavedWait::tick) return tick_channel();
    const ChannelKey key = channel_key(kind);
    Channel& channel = scheduler_->locks.channels.open(key);
    const uint32_t count = input_.length();
    const bool is_ticket = key.kind == ChannelKey::Kind::ticket;
    require(!is_ticket || count == 1, "a ticket has no one holder");
    for (uint32_t left = count; left > 0; --left) {
        ScriptProcess& strand = reference();
        if (strand.state == State::listening && key.kind == ChannelKey::Kind::event) {
            place(strand, State::listening);
            scheduler_->locks.add_listener(strand, channel);
            continue;
        }
        place(strand, State::locked);
        require(!is_ticket || strand.in_host_native || strand.is_stub(), "a ticket belongs to no native");
        const ScriptProcess* before = channel.waiters.previous->process;
        scheduler_->locks.join(strand, channel);
        strand.value = Value::number(static_cast<double>(rank()));
        require(before == nullptr || before->turn() < strand.turn(), "a channel's locks are out of order");
    }
}

}  // namespace bide::runtime
