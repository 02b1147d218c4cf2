// Loading a save, and hot reload.
#include "runtime/api/save_data.hpp"
#include "runtime/language/languages.hpp"
#include "runtime/patch/migration.hpp"

namespace bide {

using detail::Core;
using detail::Misuse;

std::vector<runtime::Rebinding> Core::rebindings_of(const ObjectStore& store) const {
    std::vector<runtime::Rebinding> rebindings;
    rebindings.reserve(store.matches_.size());
    for (const ObjectStore::Match& match : store.matches_) {
        if (match.type == nullptr) throw Misuse{"the ObjectStore holds a null pointer or a handle"};
        const detail::BoundClass& bound = class_of(match.type);
        rebindings.push_back({match.previous_pointer, bound.type, bound.to_root(match.pointer)});
    }
    return rebindings;
}

Result<LoadReport> Vm::load(const Save& save, const ObjectStore& store, const LoadOptions& options) {
    return Core::enter<Result<LoadReport>>(core_, [&](Core& core) {
        core.require_rest("load");
        if (!save.data_) throw Misuse{"the Save is empty"};
        const std::vector<runtime::Rebinding> rebindings = core.rebindings_of(store);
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
