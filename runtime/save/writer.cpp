#include "runtime/save/writer.hpp"

#include <algorithm>

#include "runtime/observe/describe.hpp"

// The sections of the state, and processes.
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

size_t length_of(const Link& list) {
    size_t length = 0;
    list.for_each([&length](const Link& /*link*/) { ++length; });
    return length;
}

}  // namespace

SaveImage take_snapshot(const Runtime& runtime, std::string_view label, std::span<const uint8_t> host_data) {
    const Clock& clock = runtime.scheduler().locks.clock;
    SaveImage image{.header = {save_format_version, std::string{label}, clock.ticks, clock.seconds}};
    Writer{runtime}.write(image);
    check_size(image, host_data.size(), runtime.options.save_size);
    image.host_data.assign(host_data.begin(), host_data.end());
    return image;
}

void Writer::number_processes() {
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer)
        strands_.add(process);
}

void Writer::write(SaveImage& image) {
    number_processes();
    output_.real(scheduler_.locks.clock.lost);
    output_.real(scheduler_.locks.clock.last_step);
    output_.count(scheduler_.random_state);
    output_.count(scheduler_.processes.last_number);
    output_.count(scheduler_.locks.last_rank);
    output_.count(scheduler_.objects.last_serial);
    output_.count(strands_.size());
    objects();
    stowed_objects();
    living_state();
    repairs();
    runs();
    parcels();
    script_table(image);
}

// The sections that an identity has too.
void Writer::living_state() {
    modules();
    globals();
    object_data();
    seen();
    variations();
    processes();
    queues();
    directing();
    kept();
}

void Writer::objects() {
    const auto living = scheduler_.objects.by_serial();
    Numbering classes;
    output_.count(living.size());
    uint64_t serial = 0;
    for (const ObjectSlot* object : living) {
        cells_.add(object);
        output_.count(incidental(object->serial - std::exchange(serial, object->serial)));
        const auto [number, is_new] = classes.add(object->type);
        output_.count(number);
        if (is_new) {
            output_.text(object->type->name->view());
            output_.text(object->type->root()->name->view());
        }
        output_.count(incidental(object->pointer));
        output_.count(object->pauses);
        output_.boolean(object->has(vm::Cell::frozen));
    }
}

void Writer::modules() {
    std::vector<const vm::Lineage*> found;
    for (const auto& lineage : runtime_.lineages()) {
        if (lineage->module != nullptr) found.push_back(lineage.get());
    }
    std::ranges::sort(found, {}, [](const vm::Lineage* lineage) { return lineage->name->view(); });
    output_.count(found.size());
    for (const vm::Lineage* lineage : found) {
        value(Value::of(lineage->module));
        output_.boolean(lineage->module_has_run);
    }
    flush();
}

void Writer::globals() {
    std::vector<uint32_t> slots;
    for (uint32_t slot = 0; slot < runtime_.globals.size(); ++slot) {
        if (!runtime_.globals[slot].is_nil()) slots.push_back(slot);
    }
    std::ranges::sort(slots, {}, [this](uint32_t slot) { return runtime_.global_names[slot]->view(); });
    output_.count(slots.size());
    for (const uint32_t slot : slots) {
        output_.text(runtime_.global_names[slot]->view());
        value(runtime_.globals[slot]);
    }
    flush();
}

void Writer::object_data() {
    const auto& all = scheduler_.objects.data;
    std::vector<std::pair<const ObjectSlot*, vm::Map*>> entries{all.begin(), all.end()};
    std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first->serial; });
    output_.count(entries.size());
    for (const auto& [object, map] : entries) {
        value(Value::of(object));
        value(Value::of(map));
    }
    flush();
}

void Writer::processes() {
    uint64_t number = 0;
    uint64_t starter = 0;
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
        if (noticed_ != nullptr) {
            starter_identity(*process);
        } else {
            output_.count(process->number - std::exchange(number, process->number));
            output_.integer(
                static_cast<int64_t>(process->starter - std::exchange(starter, uint64_t{process->starter})));
        }
        value(process->owner != nullptr ? Value::of(process->owner) : Value::nil());
        for_each_strand(*process, [this](ScriptProcess& each) { strand(each); });
        flush();
    }
}

void Writer::strand(const ScriptProcess& strand) {
    if (strand.is_branch) strands_.add(&strand);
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
    const Value& object = native_call_of(strand).arguments.front();
    cells_.add(&object);
    introduce_method(*called.as<vm::Native>(), object);
}

void Writer::frames(const ScriptProcess& strand) {
    frames_.assign(1, {strand.pc, strand.base});
    while (frames_.size() < strand.depth) frames_.push_back(frames_.back().caller());
    output_.count(frames_.size());
    std::for_each(frames_.rbegin(), frames_.rend(), [this](const vm::Frame& frame) {
        const FrameLayout& layout = description(frame.pc);
        if (noticed_ != nullptr && layout.script->name() == "<every>") return beat_identity(layout, frame.base);
        value(layout.runs_in_store() ? Value::of(frame.environment().store) : vm::environment_slot(frame.base));
        for (const vm::Live& live : layout.described) slot(live, frame.base);
    });
}

const FrameLayout& Writer::description(vm::Word* pc) {
    const auto [number, is_new] = descriptions_.add(pc);
    output_.count(number);
    if (!is_new) return layouts_[number];
    vm::Script& owner = runtime_.script_at(pc);
    const FrameLayout& layout =
        layouts_.emplace_back(*std::pmr::new_delete_resource(), owner, *owner.call_point_at(pc));
    output_.count(script(owner));
    output_.count(layout.function->offset);
    output_.code(layout.point->role);
    output_.count(layout.point->offset);
    if (noticed_ != nullptr) return layout;
    output_.count(layout.described.size());
    for (const vm::Live& live : layout.described) {
        output_.code(live.role);
        output_.count(live.begin);
        if (live.role == Role::operand) output_.count(live.end);
        if (live.role == Role::variable) output_.text(live.value.as<vm::String>()->view());
    }
    return layout;
}

void Writer::slot(const vm::Live& live, const Value* base) {
    const Value* held = base + live.place;
    if (live.role == Role::defer) return;
    if (live.role == Role::each_position) return output_.count(held[-1].is<vm::Map>() ? 0 : held->bits());
    if (live.role != Role::each_state) return value(*held);
    if (!held[-2].is<vm::Map>()) return output_.count(held->bits());
    const std::span remaining = held->as<vm::List>()->span().subspan(static_cast<size_t>(held[-1].bits()));
    output_.count(remaining.size());
    for (const Value key : remaining) value(key);
}

// As a difference, since neighbours in a queue are often neighbours by number.
void Writer::reference(const ScriptProcess& strand) {
    const uint32_t number = number_of(strand);
    output_.integer(int64_t{number} - std::exchange(last_referred_, number));
}

void Writer::queues() {
    output_.count(length_of(scheduler_.locks.ready));
    scheduler_.locks.ready.for_each([this](const Link& link) {
        reference(*link.process);
        output_.boolean(&link != &link.process->queue);
    });

    std::vector<std::pair<uint32_t, const Channel*>> channels;
    scheduler_.locks.channels.for_each([&](const Channel* each) {
        if (!each->waiters.is_alone()) channels.emplace_back(number_of(*each->waiters.next->process), each);
    });
    std::ranges::sort(channels);
    output_.count(channels.size());
    for (const auto& [first, each] : channels) channel(*each);

    std::vector<Sleeper> sleepers{scheduler_.locks.sleepers.all().begin(), scheduler_.locks.sleepers.all().end()};
    std::ranges::sort(sleepers, &Sleeper::is_before);
    output_.count(sleepers.size());
    for (const Sleeper& sleeper : sleepers) {
        reference(*sleeper.process);
        rank(sleeper.rank);
        noticed_ != nullptr ? time_left(sleeper.deadline) : output_.real(sleeper.deadline);
    }
}

void Writer::rank(uint64_t rank) {
    if (noticed_ != nullptr) return ranks_.push_back(rank);
    output_.integer(static_cast<int64_t>(rank - std::exchange(last_rank_, rank)));
}

void Writer::directing() {
    output_.count(scheduler_.skips.named().size());
    for (const auto& [number, process] : scheduler_.skips.named()) reference(*process);

    std::vector<const ScriptProcess*> paused;
    std::vector<const ScriptProcess*> woken;
    std::vector<const ScriptProcess*> sleepers;
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
        if (scheduler_.pauses.count_of(*process) > 0) paused.push_back(process);
        if (!process->is_paused && !process->is_doomed) continue;
        for_each_strand(*process, [&](const ScriptProcess& strand) {
            if (strand.has_kept_wake()) woken.push_back(&strand);
            if (strand.is_paused_in_sleep()) sleepers.push_back(&strand);
        });
    }
    output_.count(paused.size());
    for (const ScriptProcess* process : paused) {
        reference(*process);
        output_.count(scheduler_.pauses.count_of(*process));
    }
    output_.count(woken.size());
    for (const ScriptProcess* strand : woken) {
        reference(*strand);
        rank(strand->kept_rank);
    }
    output_.count(sleepers.size());
    for (const ScriptProcess* strand : sleepers) {
        reference(*strand);
        rank(scheduler_.locks.rank_of(*strand));
        output_.boolean(strand->state == State::paused_in_ticks);
        noticed_ != nullptr ? time_left(scheduler_.locks.clock.seconds + strand->sleep_left)
                            : output_.real(strand->sleep_left);
    }
}

void Writer::repairs() {
    output_.count(scheduler_.repairs.size());
    for (const Repair& repair : scheduler_.repairs) {
        output_.count(script(*repair.script));
        output_.count(repair.offset);
        value(Value::of(repair.store));
    }
    flush();
}

void Writer::channel(const Channel& channel) {
    const ChannelKey& key = channel.key;
    switch (key.kind) {
        case ChannelKey::Kind::event:
            output_.code(SavedWait::event);
            value(key.object != nullptr ? Value::of(key.object) : Value::nil());
            value(Value::of(key.name()));
            break;
        case ChannelKey::Kind::tick:
            output_.code(key.detail == ChannelKey::never ? SavedWait::never : SavedWait::tick);
            if (key.detail != ChannelKey::never) output_.count(key.detail - scheduler_.locks.clock.ticks);
            break;
        case ChannelKey::Kind::process:
        case ChannelKey::Kind::inbox:
            output_.code(key.kind == ChannelKey::Kind::inbox ? SavedWait::inbox : SavedWait::process);
            output_.count(number_of(*key.awaited()));
            break;
        case ChannelKey::Kind::ticket: output_.code(SavedWait::ticket); break;
    }
    output_.count(length_of(channel.waiters));
    channel.waiters.for_each([&](const Link& link) {
        reference(*link.process);
        if (link.process->state == State::locked) rank(scheduler_.locks.rank_of(*link.process));
    });
}

}  // namespace bide::runtime
