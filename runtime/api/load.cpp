// Loading a save, at once or in three steps, and hot reload.
#include "runtime/api/loading_data.hpp"
#include "runtime/language/languages.hpp"
#include "runtime/patch/migration.hpp"

namespace bide {

using detail::Core;
using detail::LoadingData;
using detail::Misuse;

std::vector<runtime::Rebinding> Core::rebindings_of(const ObjectStore& store) const {
    std::vector<runtime::Rebinding> rebindings;
    rebindings.reserve(store.matches_.size());
    const detail::BoundClass* bound = nullptr;
    for (const ObjectStore::Match& match : store.matches_) {
        if (match.type == nullptr) throw Misuse{"the ObjectStore holds a null pointer or a handle"};
        if (bound == nullptr || bound->key != match.type) bound = &class_of(match.type);
        rebindings.push_back({match.previous_pointer, bound->type, bound->to_root(match.pointer)});
    }
    return rebindings;
}

namespace {

const detail::BoundClass& class_behind(const runtime::Rebinding& rebinding) {
    return *static_cast<const detail::BoundClass*>(rebinding.type->data);
}

/// Comes before the state is replaced, in either way.
void prepare_to_replace(Core& core) {
    core.spent_number = std::max(core.spent_number, core.scheduler().kept.last_number);
}

void drop_handles_and_fibers(Core& core) noexcept {
    core.make_handles_stale();
    core.fibers.drop_all();
    // A fiber that is returning can still make handles to its old arguments.
    core.make_handles_stale();
}

LoadReport load_at_once(Core& core, const detail::SaveData& save, std::span<const runtime::Rebinding> rebindings,
                        const LoadOptions& options) {
    prepare_to_replace(core);
    runtime::SaveImage room;
    LoadReport report = runtime::load_save(core.runtime(), save.readable(room), rebindings, options);
    if (!options.dry_run) core.make_handles_stale();
    core.runtime().heap.verify();
    if (options.dry_run) return report;
    tell(core.runtime().observer, &runtime::Observer::loaded);
    drop_handles_and_fibers(core);
    if (!report.changed_scripts.empty()) runtime::remove_unused_scripts(core.runtime(), core.runtime().scheduler());
    return report;
}

}  // namespace

Result<LoadReport> Vm::load(const Save& save, const ObjectStore& store, const LoadOptions& options) {
    return Core::enter<Result<LoadReport>>(core_, [&](Core& core) {
        core.require_rest("load");
        core.runtime().heap.finish_save();
        if (!save.data_) throw Misuse{"the Save is empty"};
        for (const std::string& prefix : options.removed_mods) detail::checked_prefix(prefix);
        return load_at_once(core, *save.data_, core.rebindings_of(store), options);
    });
}

LoadingData::LoadingData(Core& core, std::shared_ptr<const SaveData> save, std::vector<runtime::Rebinding> rebindings,
                         const LoadOptions& options)
    : work_(new Work{core, Mirror(core), std::move(save), std::move(rebindings), options}) {
    for (runtime::Rebinding& each : work_->rebindings) each.type = work_->mirror.class_of(class_behind(each));
}

LoadingData::Work& LoadingData::usable_work() {
    if (work_ == nullptr) throw Misuse{"the Loading's VM has been destroyed"};
    if (work_->stage == Stage::reading) throw Misuse{"a Loading cannot be used inside the loader that it has called"};
    if (work_->stage == Stage::finished) throw Misuse{"the Loading has been finished already"};
    return *work_;
}

Status LoadingData::read() {
    const std::lock_guard lock(mutex_);
    Work& work = usable_work();
    if (work.stage == Stage::read) return work.outcome;
    work.stage = Stage::reading;
    work.outcome = guard<Result<LoadReport>>([&work] {
        runtime::Runtime& aside = work.mirror.prepare();
        runtime::SaveImage room;
        LoadReport report = runtime::load_save(aside, work.save->readable(room), work.rebindings, work.options);
        if (work.options.dry_run) return report;
        if (!report.changed_scripts.empty()) runtime::remove_unused_scripts(aside, aside.scheduler());
        // The collector would otherwise owe the first ticks a whole cycle.
        aside.heap.collect();
        return report;
    });
    work.stage = Stage::read;
    return work.outcome;
}

Result<LoadReport> LoadingData::finish(Core& core) {
    const std::lock_guard lock(mutex_);
    Work& work = usable_work();
    if (&work.core != &core) throw Misuse{"the Loading belongs to another VM"};
    const Status was_read = read();
    work.stage = Stage::finished;
    if (!was_read) return std::move(work.outcome);
    if (work.mirror.is_current(work.options.removed_mods)) {
        if (work.options.dry_run) return std::move(work.outcome);
        prepare_to_replace(core);
        // Fibers return before the swap, as none of the old heap's values may reach the new one. They run the host's
        // code, which may bind.
        const std::uint64_t revision = core.revision;
        drop_handles_and_fibers(core);
        if (core.revision == revision) {
            work.mirror.swap_in();
            tell(core.runtime().observer, &runtime::Observer::loaded);
            return std::move(work.outcome);
        }
    }
    for (runtime::Rebinding& each : work.rebindings) each.type = class_behind(each).type;
    return load_at_once(core, *work.save, work.rebindings, work.options);
}

void LoadingData::discard() noexcept {
    const std::lock_guard lock(mutex_);
    work_.reset();
}

Result<Loading> Vm::begin_load(const Save& save, const ObjectStore& store, const LoadOptions& options) {
    return Core::enter<Result<Loading>>(core_, [&](Core& core) {
        core.require_no_loader("begin_load");
        if (!save.data_) throw Misuse{"the Save is empty"};
        for (const std::string& prefix : options.removed_mods) detail::checked_prefix(prefix);
        std::erase_if(core.loadings, [](const auto& earlier) { return earlier.use_count() == 1; });
        const std::shared_ptr<LoadingData> data = core.loadings.emplace_back(
            std::make_shared<LoadingData>(core, save.data_, core.rebindings_of(store), options));
        // The host's copies have a count of their own, so that the last of them does the freeing.
        Loading loading;
        loading.data_ = {data.get(), [data](LoadingData* /*same*/) { data->discard(); }};
        return loading;
    });
}

Status Loading::read() const {
    return detail::guard<Status>([this] {
        if (!data_) throw Misuse{"the Loading is empty"};
        return data_->read();
    });
}

Result<LoadReport> Vm::finish_load(const Loading& loading) {
    return Core::enter<Result<LoadReport>>(core_, [&](Core& core) {
        core.require_rest("finish_load");
        core.runtime().heap.finish_save();
        // A callback may drop the host's.
        const std::shared_ptr<LoadingData> data = loading.data_;
        if (!data) throw Misuse{"the Loading is empty"};
        return data->finish(core);
    });
}

Result<LoadReport> Vm::reload() {
    return Core::enter<Result<LoadReport>>(core_, [](Core& core) {
        core.require_rest("reload");
        core.runtime().heap.finish_save();
        LoadReport report = runtime::reload_scripts(core.runtime().scripts, core.runtime().mover, core.scheduler());
        core.runtime().heap.verify();
        if (core.languages != nullptr) report.changed_catalogues = core.languages->reload();
        core.report_translations();
        return report;
    });
}

}  // namespace bide
