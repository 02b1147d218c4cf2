#include <algorithm>

#include "runtime/save/cargo.hpp"
#include "runtime/save/parcel.hpp"
#include "runtime/save/writer.hpp"
#include "vm/hash.hpp"

// Writing a parcel, and leaving stubs in its place.
namespace bide::runtime {

using vm::Value;

namespace {

bool has_armed_defer(const Runtime& runtime, const ScriptProcess& strand) {
    if (strand.state == ScriptProcess::State::ready && strand.wake == ScriptProcess::Wake::proceed) return false;
    vm::Frame frame{strand.pc, strand.base};
    for (uint32_t depth = strand.depth; depth > 0; --depth, frame = frame.caller()) {
        const vm::Script& script = runtime.script_at(frame.pc);
        for (uint32_t index = script.call_point_at(frame.pc)->live; index != vm::no_index;
             index = script.lives[index].parent) {
            if (script.lives[index].role == vm::Live::Role::defer) return true;
        }
    }
    return false;
}

void leave_stub(Runtime& runtime, ScriptProcess& process, const HasCancelHandler& has_cancel_handler) noexcept {
    Scheduler& scheduler = runtime.scheduler();
    scheduler.skips.disturb(process);
    if (process.is_start && process.stack == nullptr) scheduler.runs.detach(process);
    bool has_cleanup = false;
    for_each_strand(process, [&](ScriptProcess& strand) {
        has_cleanup = has_cleanup || has_armed_defer(runtime, strand) ||
                      (strand.in_host_native && scheduler.locks.is_closed(strand) && has_cancel_handler(strand));
        runtime.heap.scan(strand);
        runtime.release_stack(strand);
        if (strand.state != ScriptProcess::State::listening) strand.pc = nullptr;
        strand.depth = 0;
        strand.in_host_native = strand.is_on_old_source = strand.is_start = false;
        if (strand.state == ScriptProcess::State::listening) strand.value = Value::nil();
    });
    process.overload = has_cleanup ? 1 : 0;
}

}  // namespace

uint64_t hash_of_parcel(std::span<const uint8_t> bytes) {
    return vm::hash_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

bool Writer::mention_outside(Value value) {
    // What is found to be shared after it was written must stay one cell.
    if (cells_.contains(value.as_cell())) return false;
    const std::optional<uint32_t> position = cargo_->find_outside(value);
    position ? output_.marker(Marker::outside, *position) : cargo_->note_written(value, cells_.size());
    return position.has_value();
}

// The processes come first, as their stores show much of what is shared.
void Writer::write_parcel(Cargo& cargo, SaveImage& image) {
    cargo_ = &cargo;
    output_.count(cargo.owners.size());
    for (const ObjectSlot* owner : cargo.owners) output_.count(owner->pointer);
    output_.count(cargo.processes.size());
    for (const ScriptProcess* process : cargo.processes) strands_.add(process);
    for (ScriptProcess* process : cargo.processes) {
        value(Value::of(process));
        value(Value::of(process->owner));
        for_each_strand(*process, [this](ScriptProcess& each) { strand(each); });
        flush();
    }
    size_t variation_count = 0;
    for (ObjectSlot* owner : cargo.owners) {
        const auto data = scheduler_.objects.data.find(owner);
        value(data != scheduler_.objects.data.end() ? Value::of(data->second) : Value::nil());
        flush();
        variation_count += scheduler_.variations.of(owner).size();
    }
    output_.count(variation_count);
    for (const ObjectSlot* owner : cargo.owners) variations_of(owner);
    flush();
    output_.count(cargo.runs.size());
    for (const Run* each : cargo.runs) run(*each);
    for (const Description& each : descriptions_) {
        const FrameLayout& layout = each.layout;
        if (!layout.script->is_internal) cargo.parcel.code.push_back({layout.script, layout.function, layout.point});
    }
    note_scripts();
    script_table(image);
}

Bytes stow(Runtime& runtime, std::span<ObjectSlot* const> owners, const HasCancelHandler& has_cancel_handler) {
    Scheduler& scheduler = runtime.scheduler();
    Parcels& parcels = scheduler.parcels;
    Cargo cargo{runtime, owners};
    SaveImage image{.header = {save_format_version, {}, scheduler.locks.clock.ticks, scheduler.locks.clock.seconds}};
    image.is_parcel = true;
    Writer{runtime}.write_parcel(cargo, image);
    Packer address;
    address.count(parcels.last_number + 1);
    address.count(parcels.game);
    address.count(scheduler.random_state);
    image.host_data = address.finish();
    check_size(image, image.host_data.size(), runtime.options.save_size);
    Bytes bytes = pack_save(image);
    const uint64_t hash = cargo.parcel.hash = hash_of_parcel(bytes);
    cargo.parcel.outside.shrink_to_fit();
    parcels.add(parcels.last_number + 1, std::move(cargo.parcel));

    // Nothing from here on can fail.
    if (++parcels.last_number == 1) parcels.game = hash;
    for (Run* run : cargo.runs) scheduler.runs.hand_over(*run);
    for (ObjectSlot* owner : owners) {
        scheduler.pauses.pause_owned(*owner);
        scheduler.objects.stow(*owner);
        scheduler.objects.data.erase(owner);
        scheduler.variations.forget_owner(*owner);
    }
    for (ScriptProcess* process : cargo.processes) leave_stub(runtime, *process, has_cancel_handler);
    return bytes;
}

}  // namespace bide::runtime
