#include "bide/save.hpp"

#include <limits>

#include "base/utf8.hpp"
#include "runtime/api/save_data.hpp"
#include "runtime/language/languages.hpp"
#include "runtime/patch/migration.hpp"

namespace bide {

using detail::Core;
using detail::guard;
using detail::Misuse;

runtime::SaveImage detail::take_image(Core& core, const SaveOptions& options) {
    core.require_rest("save or snapshot");
    if (!base::is_valid_utf8(options.label)) vm::fail(vm::ErrorKind::argument, "the label is not UTF-8");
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

Result<SaveContents> Save::inspect() const {
    // The host that made the save may have allowed any depth.
    const Vm scratch({.call_depth = std::numeric_limits<std::int32_t>::max()});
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

Result<std::vector<std::uint8_t>> Vm::save(const SaveOptions& options) {
    return guard<Result<runtime::Bytes>>([&] {
        const Result<Snapshot> taken = snapshot(options);
        return taken ? taken->pack() : taken.error();
    });
}

Result<LoadReport> Vm::load(const Save& save, const ObjectStore& store, const LoadOptions& options) {
    return Core::enter<Result<LoadReport>>(core_, [&](Core& core) {
        core.require_rest("load");
        if (!save.data_) throw Misuse{"the Save is empty"};
        std::vector<runtime::Rebinding> rebindings;
        rebindings.reserve(store.matches_.size());
        for (const ObjectStore::Match& match : store.matches_) {
            if (match.type == nullptr) throw Misuse{"the ObjectStore holds a null pointer or a handle"};
            const detail::BoundClass& bound = core.class_of(match.type);
            rebindings.push_back({match.previous_pointer, bound.type, bound.to_root(match.pointer)});
        }
        core.spent_number = std::max(core.spent_number, core.scheduler().kept.last_number);
        runtime::SaveImage room;
        LoadReport report = runtime::load_save(core.runtime(), save.data_->readable(room), rebindings, options);
        if (!options.dry_run) core.make_handles_stale();
        core.runtime().heap.verify();
        if (options.dry_run) return report;
        tell(core.runtime().observer, &runtime::Observer::loaded);
        core.fibers.drop_all();
        // A fiber that is returning can still make handles to its old arguments.
        core.make_handles_stale();
        if (!report.changed_scripts.empty()) runtime::remove_unused_scripts(core.runtime(), core.runtime().scheduler());
        return report;
    });
}

Result<LoadReport> Vm::reload() {
    return Core::enter<Result<LoadReport>>(core_, [](Core& core) {
        core.require_rest("reload");
        LoadReport report = runtime::reload_scripts(core.runtime().scripts, core.runtime().mover, core.scheduler());
        core.runtime().heap.verify();
        if (core.languages != nullptr) report.changed_catalogues = core.languages->reload();
        core.report_translations();
        return report;
    });
}

}  // namespace bide
