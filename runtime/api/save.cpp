#include "bide/save.hpp"

#include <limits>

#include "base/utf8.hpp"
#include "runtime/api/save_data.hpp"

namespace bide {

using detail::Core;
using detail::guard;
using detail::Misuse;

namespace {

void check_label(const SaveOptions& options) {
    if (!base::is_valid_utf8(options.label)) vm::fail(vm::ErrorKind::argument, "the label is not UTF-8");
}

}  // namespace

runtime::SaveImage detail::take_image(Core& core, const SaveOptions& options) {
    core.require_rest("save or snapshot");
    check_label(options);
    return runtime::take_snapshot(core.runtime(), options.label, options.host_data);
}

Result<std::vector<std::uint8_t>> Snapshot::pack() const {
    return guard<Result<runtime::Bytes>>([this] {
        if (!data_) throw Misuse{"the Snapshot is empty"};
        return runtime::pack_save(*data_);
    });
}

Result<Save> Save::open(std::span<const std::uint8_t> bytes, std::size_t size_limit) {
    return guard<Result<Save>>([&] {
        Save save;
        save.data_ = std::make_shared<detail::SaveData>(detail::SaveData{runtime::unpack_save(bytes, size_limit)});
        return save;
    });
}

Result<SaveHeader> Save::read_header(std::span<const std::uint8_t> bytes) {
    return guard<Result<SaveHeader>>([&] { return runtime::read_save_header(bytes); });
}

const SaveHeader& Save::header() const noexcept {
    static const SaveHeader none;
    return data_ ? data_->header : none;
}

std::span<const std::uint8_t> Save::host_data() const noexcept {
    return data_ ? data_->host_data : std::span<const std::uint8_t>();
}

Result<SaveContents> Save::inspect() const { return inspect({}); }

Result<SaveContents> Save::inspect(const Bundle& bundle) const {
    // The host that made the save may have allowed any depth.
    const Vm scratch({.call_depth = std::numeric_limits<std::int32_t>::max(), .bundle = bundle});
    return Core::enter<Result<SaveContents>>(detail::Access::core(scratch), [this](Core& core) {
        if (!data_) throw Misuse{"the Save is empty"};
        runtime::SaveImage room;
        return runtime::inspect_save(core.runtime(), data_->readable(room));
    });
}

Result<Snapshot> Vm::snapshot(const SaveOptions& options) {
    return Core::enter<Result<Snapshot>>(core_, [&](Core& core) {
        Snapshot snapshot;
        snapshot.data_ =
            std::make_shared<detail::SnapshotData>(detail::SnapshotData{detail::take_image(core, options)});
        return snapshot;
    });
}

Status Vm::begin_snapshot(const SaveOptions& options) {
    return Core::enter<Status>(core_, [&](Core& core) {
        core.require_rest("begin_snapshot");
        if (core.spread_save()) throw Misuse{"a snapshot is under way; finish it with snapshot_while first"};
        check_label(options);
        core.spread_save() = std::make_unique<runtime::SpreadSave>(core.runtime(), options.label, options.host_data);
        return Status();
    });
}

Result<std::optional<Snapshot>> Vm::snapshot_while(const std::function<bool()>& has_time) {
    return Core::enter<Result<std::optional<Snapshot>>>(core_, [&](Core& core) -> std::optional<Snapshot> {
        core.require_rest("snapshot_while");
        if (!has_time) throw Misuse{"snapshot_while needs a function"};
        // About fifty microseconds' worth. The smallest slices leave the most chances for a missing barrier to show.
        const std::int64_t slice = core.runtime().options.collector_stress ? 1 : 2048;
        std::unique_ptr<runtime::SpreadSave>& save = core.spread_save();
        // The host's function may itself do anything to the VM.
        const auto is_going = [&save] { return save && !save->is_over(); };
        while (is_going() && has_time() && is_going()) save->advance(slice);
        if (!save) throw Misuse{"no snapshot is under way; call begin_snapshot first"};
        if (!save->is_over()) return std::nullopt;
        const std::unique_ptr<runtime::SpreadSave> over = std::move(save);
        Snapshot snapshot;
        snapshot.data_ = std::make_shared<detail::SnapshotData>(detail::SnapshotData{over->take()});
        return snapshot;
    });
}

Result<std::vector<std::uint8_t>> Vm::save(const SaveOptions& options) {
    return guard<Result<runtime::Bytes>>([&] {
        const Result<Snapshot> taken = snapshot(options);
        return taken ? taken->pack() : taken.error();
    });
}

}  // namespace bide
