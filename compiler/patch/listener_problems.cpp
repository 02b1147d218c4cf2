#include <algorithm>
#include <unordered_set>

#include "compiler/patch/listener_changes.hpp"
#include "compiler/patch/patch.hpp"

// What runtime/patch/listener_fixes.cpp cannot do, as far as the source shows it.
namespace bide::compiler {

namespace {

constexpr std::string_view unworkable =
    "cannot be worked out later, as it has a call, or a variable that is local or is assigned again";

// What the `on`s that both versions have can show, by having run.
struct ListenerWitnesses {
    explicit ListenerWitnesses(const ListenerChanges& changes) {
        for (const ListenerSite& site : changes.after.all) {
            if (changes.twin_of(site) == nullptr) continue;
            guards.insert(site.guard);
            returns_passed = std::max(returns_passed, site.returns_before);
        }
    }

    std::unordered_set<const ListenerGuard*> guards;
    uint32_t returns_passed = 0;
};

std::string why_not_added(const ListenerChanges& changes, const ListenerWitnesses& witnesses, const ListenerSite& site,
                          bool can_try_guard, bool is_module) {
    const ListenerSites& sites = changes.after;
    if (changes.has_come_from_function(site)) return "it was in a function, so the old listener goes on in its place";
    if (site.is_in_loop()) return "it is in a loop, whose rounds are over";
    if (site.statement == nullptr) return "it is part of a larger statement";
    if (!sites.can_make(site)) return fmt::format("an argument {}", unworkable);
    if (!can_try_guard && !witnesses.guards.contains(site.guard)) return "nothing says whether the block round it ran";
    if (site.returns_before > witnesses.returns_passed) return "a run that has ended may have returned before it";
    if (const Node* use = sites.next_use_of_handle(site);
        use != nullptr && !ListenerSites::calls_built_in(ExpressionStatement{*use}.expression(), "cancel"))
        return fmt::format("line {} uses it, and may have cancelled it", sites.outline.line_of(use->span.begin));
    if (is_module || !changes.before.all.empty()) return {};
    for (const Symbol* variable : sites.variables_of(site)) {
        if (std::ranges::count(changes.before.outline.script.shared_slots, variable->place) > 0)
            return fmt::format("a run that has ended does not keep `{}`, which a function assigns",
                               variable->name->view());
    }
    return {};
}

std::string why_not_corrected(const ListenerChanges& changes, const ListenerSite& old_site, const ListenerSite& site,
                              bool can_try_guard) {
    const auto is_stuck = [&](const Node* old_part, const Node* part) {
        return part != nullptr && changes.differs(old_part, part) && !changes.after.can_work_out(site, *part);
    };
    if (is_stuck(old_site.object, site.object)) return fmt::format("its Object {}", unworkable);
    if (is_stuck(old_site.event, site.event)) return fmt::format("its event {}", unworkable);
    const vm::Function* old_function =
        old_site.function->kind == NodeKind::function ? old_site.function->scope->function : nullptr;
    if (old_function != nullptr && old_function->is_held) return "its function must stay on old source";
    if (old_function != nullptr && site.function->kind == NodeKind::function) {
        for (const vm::Capture& capture : site.function->scope->function->captures) {
            if (std::ranges::count(old_function->captures, capture.name, &vm::Capture::name) == 0)
                return fmt::format("its function uses `{}`, which the old one did not capture", capture.name->view());
        }
    } else if (is_stuck(old_site.function, site.function)) {
        return fmt::format("its function {}", unworkable);
    }
    if (site.guard_print() != old_site.guard_print() && !can_try_guard)
        return "the condition or the loop round it has changed, and is not tried again";
    return {};
}

}  // namespace

std::vector<ListenerProblem> Patch::listener_problems(bool is_module) {
    const ListenerChanges& changes = listeners();
    const ListenerWitnesses witnesses{changes};
    std::vector<ListenerProblem> problems;
    for (const ListenerSite& site : changes.after.all) {
        const ListenerSite* twin = changes.twin_of(site);
        std::string reason = twin != nullptr ? why_not_corrected(changes, *twin, site, can_try(site.guard))
                                             : why_not_added(changes, witnesses, site, can_try(site.guard), is_module);
        // New code can run only in a store that has the new variables.
        if (reason.empty() && !is_module && (twin == nullptr || changes.differs(twin->function, site.function)))
            reason = store_plan(nullptr).reason.text;
        if (reason.empty()) continue;
        problems.push_back({twin != nullptr ? before_->line_of(twin->offset()) : 0, after_->line_of(site.offset()),
                            fmt::format("a save made after this `on` does not get {}: {}",
                                        twin != nullptr ? "the correction" : "its listener", reason)});
    }
    for (const ListenerSite& site : changes.before.all) {
        if (changes.twin_of(site) != nullptr || !changes.has_gone_into_function(site)) continue;
        problems.push_back({before_->line_of(site.offset()), 0,
                            "this `on` has gone into a function, so a save made after it keeps the old listener"});
    }
    return problems;
}

}  // namespace bide::compiler
