#include "tests/properties/census.hpp"

#include <array>

#include "runtime/api/save_data.hpp"
#include "runtime/save/frame_layout.hpp"
#include "runtime/save/unpacker.hpp"

namespace bide::properties {
namespace {

using runtime::ChannelKey;
using runtime::ScriptProcess;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;

// These three are in the order of the format's numbers.
constexpr std::array marker_names{
    "a shared value", "a List",           "a record",
    "a table",        "a constant",       "a captured variable",
    "a local store",  "a closure",        "a top-level function",
    "a built-in",     "a native",         "a method",
    "a gone Object",  "a living Process", "an ended Process",
    "a long String",  "an instance",      "a bound method",
    "a Vec",          "a Text",           "what only a parcel has",
    "a Group",
};
constexpr std::array slot_names{
    "a local variable",         "an operand",        "a range's cursor",       "a range's bound",
    "what a loop goes through", "a loop's position", "a loop's further state", "an armed defer",
};
constexpr std::array point_names{"a call", "a together", "a race"};

bool is_woken(const ScriptProcess& strand, Wake wake) { return strand.state == State::ready && strand.wake == wake; }

bool waits_for(const ScriptProcess& strand, ChannelKey::Kind kind) {
    return strand.state == State::locked && strand.channel->key.kind == kind;
}

std::map<std::string_view, bool> kinds_of(const ScriptProcess& strand) {
    using Kind = ChannelKey::Kind;
    const bool waits_for_ever = waits_for(strand, Kind::tick) && strand.channel->key.detail == ChannelKey::never;
    const ScriptProcess* parent = strand.is_branch ? strand.fork->parent : nullptr;
    return {
        {"a process that has not begun", is_woken(strand, Wake::proceed)},
        {"a process woken with a result", is_woken(strand, Wake::value)},
        {"a process woken by a gone Object", is_woken(strand, Wake::gone)},
        {"a process woken by a failed ticket", is_woken(strand, Wake::native_error)},
        {"a process woken to take", is_woken(strand, Wake::take)},
        {"a lock on a global event", waits_for(strand, Kind::event) && strand.channel->key.object == nullptr},
        {"a lock on an Object's event", waits_for(strand, Kind::event) && strand.channel->key.object != nullptr},
        {"a lock on a tick", waits_for(strand, Kind::tick) && !waits_for_ever},
        {"a lock on nothing", waits_for_ever},
        {"a lock on a process", waits_for(strand, Kind::process)},
        {"a lock on a ticket", waits_for(strand, Kind::ticket)},
        {"a lock on an inbox", waits_for(strand, Kind::inbox)},
        {"a lock in a native", strand.in_host_native},
        {"a group's lock on a tick", waits_for(strand, Kind::tick) && strand.group != 0},
        {"a group's sleeper", strand.state == State::sleeping && strand.group != 0},
        {"a sleeper", strand.state == State::sleeping},
        {"a listener", strand.state == State::listening && !strand.is_inbox},
        {"a listener of a top level", strand.state == State::listening && strand.is_start},
        {"an inbox with payloads", strand.is_inbox && strand.value.as<vm::List>()->size > 0},
        {"a branch of a branch", parent != nullptr && parent->is_branch},
        {"a process with an owner", strand.owner != nullptr},
        {"a process whose owner is gone", strand.is_doomed},
        {"a wake-up kept by a pause", strand.has_kept_wake()},
        {"a paused sleep in ticks", strand.state == State::paused_in_ticks},
        {"a paused sleep in seconds", strand.state == State::paused_in_seconds},
    };
}

void count_frames(runtime::Runtime& runtime, const ScriptProcess& strand, Census& census) {
    if (strand.state == State::listening || is_woken(strand, Wake::proceed)) return;
    vm::Frame frame{strand.pc, strand.base};
    for (std::uint32_t left = strand.depth; left > 0; --left) {
        vm::Script& script = runtime.script_at(frame.pc);
        const runtime::FrameLayout layout(runtime.memory, script, *script.call_point_at(frame.pc));
        if (script.name().starts_with("<fiber")) ++census.at("a fiber native under way");
        if (script.name() == "<every>") ++census.at("a beat of every");
        if (script.name() == "<map>") ++census.at("a map under way");
        ++census[point_names.at(static_cast<std::size_t>(layout.point->role))];
        for (const vm::Live& live : layout.described) {
            ++census[slot_names.at(static_cast<std::size_t>(live.role))];
            if (live.holds == vm::Live::Holds::list) ++census.at("a long literal under way");
            if (live.holds == vm::Live::Holds::offers) ++census.at("a menu");
            if (live.role != vm::Live::Role::each_state) continue;
            const vm::Value subject = frame.base[live.place - 2];
            if (subject.is<vm::Map>()) ++census.at("a loop over a Map");
            if (subject.is<vm::String>()) ++census.at("a loop over a String");
        }
        if (left > 1) frame = frame.caller();
    }
}

void count_markers(runtime::Bytes state, Census& census) {
    // No state holds a binary, so a run of one shows where it ends.
    state.insert(state.end(), {0x91, 0xC4, 0});
    using Type = runtime::Unpacker::Type;
    runtime::Unpacker input(state);
    for (auto item = input.next(); item.type != Type::binary; item = input.next()) {
        if (item.type == Type::marker) ++census[marker_names.at(static_cast<std::size_t>(item.marker))];
    }
}

}  // namespace

Census empty_census() {
    Census census;
    for (const char* name : marker_names) census[name] = 0;
    census.erase(marker_names.at(static_cast<std::size_t>(runtime::Marker::outside)));
    for (const char* name : slot_names) census[name] = 0;
    for (const char* name : point_names) census[name] = 0;
    for (const char* name : {"the data of an Object", "a beat of every", "a map under way", "a line that was said"})
        census[name] = 0;
    for (const char* name : {"a variation", "a menu", "a kept value", "a numbered ticket"}) census[name] = 0;
    for (const char* name :
         {"a long literal under way", "a loop over a Map", "a loop over a String", "a skip", "a fiber native under way",
          "nested pauses", "a paused owner", "a rounding error in the clock", "an idle run"}) {
        census[name] = 0;
    }
    for (const char* name : {"an anchor", "a stub with branches", "a stub with a wake-up", "a listener's stub"})
        census[name] = 0;
    for (const char* name : {"a paused group", "a scaled group", "a skipped group", "a wake-up kept by a group"})
        census[name] = 0;
    return census;
}

void take_census_of_parcels(Vm& vm, Census& census) {
    const runtime::Scheduler& scheduler = detail::Access::core(vm)->scheduler();
    for (const auto& [number, parcel] : scheduler.parcels.all()) {
        if (parcel.stage == runtime::Parcel::Stage::settled) census.at("an anchor") += parcel.anchors.size();
    }
    for (const ScriptProcess* process = scheduler.processes.oldest; process != nullptr; process = process->newer) {
        if (!process->is_stub()) continue;
        census.at("a stub with branches") += process->state == ScriptProcess::State::branched ? 1 : 0;
        census.at("a stub with a wake-up") += process->has_kept_wake() ? 1 : 0;
        census.at("a listener's stub") += process->state == ScriptProcess::State::listening ? 1 : 0;
    }
}

void take_census(Vm& vm, Census& census) {
    detail::Core& core = *detail::Access::core(vm);
    runtime::Scheduler& scheduler = core.runtime().scheduler();
    count_markers(detail::take_image(core, {}).state, census);
    for (ScriptProcess* process = scheduler.processes.oldest; process != nullptr; process = process->newer) {
        if (scheduler.pauses.count_of(*process) > 1) ++census.at("nested pauses");
        runtime::for_each_strand(*process, [&](const ScriptProcess& strand) {
            for (const auto& [kind, holds] : kinds_of(strand)) census[kind] += holds ? 1 : 0;
            count_frames(core.runtime(), strand, census);
        });
    }
    for (const runtime::ObjectSlot* object : scheduler.objects.by_serial()) {
        if (object->pauses > 0) ++census.at("a paused owner");
    }
    for (const auto& [number, run] : scheduler.runs.all()) census.at("an idle run") += run.store == nullptr ? 1 : 0;
    census.at("the data of an Object") += scheduler.objects.data.size();
    census.at("a line that was said") += scheduler.seen.all().size();
    census.at("a variation") += scheduler.variations.all.size();
    census.at("a kept value") += scheduler.kept.values != nullptr ? 1 : 0;
    census.at("a numbered ticket") += scheduler.kept.tickets.size();
    for (const runtime::GroupState* group : scheduler.groups.in_order()) {
        census.at("a paused group") += group->is_paused() ? 1 : 0;
        census.at("a scaled group") += group->clock.scale != 1 ? 1 : 0;
        census.at("a wake-up kept by a group") += group->held.length();
    }
    census.at("a skipped group") += scheduler.skips.groups().size();
    census.at("a skip") += scheduler.skips.named().size();
    if (scheduler.locks.clock.lost != 0) ++census.at("a rounding error in the clock");
}

}  // namespace bide::properties
