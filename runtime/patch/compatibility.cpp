#include "runtime/patch/compatibility.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "compiler/patch/flow/disputes.hpp"
#include "compiler/patch/patch.hpp"
#include "runtime/patch/mover.hpp"

namespace bide::runtime {

using compiler::Node;
using compiler::NodeKind;
using vm::Op;

namespace {

// Which calls a save can stand in. A call of a value may be of anything.
class LockingCalls {
public:
    LockingCalls(const vm::Script& script, const CanLock& can_lock) : can_lock_{can_lock} {
        std::vector<const vm::Script*> scripts{&script};
        for (size_t index = 0; index < scripts.size(); ++index) {
            for (const vm::Import& import : scripts[index]->imports) {
                if (std::ranges::count(scripts, import.script) == 0) scripts.push_back(import.script);
            }
        }
        // A call is looked at again only when the function that it names is found to lock.
        using Site = std::pair<const vm::Script*, const vm::ResumePoint*>;
        std::vector<Site> waiting;
        std::map<const vm::Function*, std::vector<Site>> calls;
        for (const vm::Script* each : scripts) {
            for (const vm::ResumePoint& point : each->points) {
                waiting.emplace_back(each, &point);
                if (const vm::Function* callee = named_by(&each->code[point.pc]))
                    calls[callee].push_back(waiting.back());
            }
        }
        while (!waiting.empty()) {
            const auto [each, point] = waiting.back();
            waiting.pop_back();
            const vm::Function* caller = &each->function_at(&each->code[point->pc]);
            if (at(*each, *point) && locking_.insert(caller).second)
                waiting.insert(waiting.end(), calls[caller].begin(), calls[caller].end());
        }
    }

    bool at(const vm::Script& script, const vm::ResumePoint& point) const {
        const vm::Word* pc = &script.code[point.pc];
        if (point.role == vm::ResumePoint::Role::loop_head || script.is_in_defer_body(pc)) return false;
        if (const vm::Function* callee = named_by(pc)) return locking_.contains(callee);
        return pc->narrow.op == Op::Call || pc[1].as<vm::Native>()->origin == vm::Native::Origin::built_in ||
               can_lock_(*pc[1].as<vm::Native>());
    }

private:
    static const vm::Function* named_by(const vm::Word* pc) {
        const bool is_named = pc->narrow.op == Op::CallFunction || pc->narrow.op == Op::CallModule;
        return is_named ? pc[1].as<vm::Function>() : nullptr;
    }

    const CanLock& can_lock_;
    std::set<const vm::Function*> locking_;
};

const Node* written_global(const Node& statement) {
    const Node* target = statement.kind == NodeKind::assignment ? &compiler::Assignment{statement}.target() : nullptr;
    while (target != nullptr && (target->kind == NodeKind::field || target->kind == NodeKind::index))
        target = &compiler::MemberAccess{*target}.container();
    return target != nullptr && target->kind == NodeKind::global ? target : nullptr;
}

// A write is missed by a save at a later lock of the function that it is in, or by any save if it is at the top level
// of a module, unless it is one of those that a load runs.
void find_missed_writes(compiler::Patch& patch, const std::vector<const compiler::Plan*>& moving, bool is_module,
                        std::vector<Finding>& findings) {
    const compiler::Match& match = patch.match();
    const auto repairs = patch.repairs(is_module);
    for (const auto& [statement, print, function] : match.after.statements) {
        const Node* global = written_global(*statement);
        const uint32_t offset = statement->span.begin;
        if (global == nullptr || match.is_unchanged(*statement) || std::ranges::count(repairs, offset) > 0) continue;
        const compiler::Plan* first = nullptr;
        for (const compiler::Plan* plan : moving) {
            const bool is_later = plan->function == function && plan->site->new_statement->span.begin > offset;
            if (is_later && (first == nullptr || plan->old_line < first->old_line)) first = plan;
        }
        if (first == nullptr && !(is_module && function->role == vm::Function::Role::file)) continue;
        findings.push_back({Finding::Kind::missed_global_write, first != nullptr ? first->old_line : 0,
                            match.after.line_of(offset),
                            fmt::format("a save made after this point misses the new write to ${}", global->text())});
    }
}

}  // namespace

std::vector<Finding> find_incompatibilities(Patches& patches, vm::Script& old_script, vm::Script* new_script,
                                            bool is_module, const CanLock& can_lock) {
    std::vector<Finding> findings;
    if (new_script != nullptr && new_script->fingerprint == old_script.fingerprint) return findings;
    compiler::Patch* patch = new_script != nullptr ? &patches.between(old_script, *new_script) : nullptr;
    if (patch != nullptr && !patch->is_judged()) patches.judge({&patch, 1});
    const LockingCalls locks{old_script, can_lock};
    std::vector<const vm::ResumePoint*> points;
    for (const vm::ResumePoint& point : old_script.points) {
        if (locks.at(old_script, point)) points.push_back(&point);
    }
    const auto function_of = [&](const vm::ResumePoint& point) -> const vm::Function& {
        return old_script.function_at(&old_script.code[point.pc]);
    };

    std::vector<const compiler::Plan*> moving;
    for (const vm::ResumePoint* point : points) {
        const uint32_t line = old_script.line_of(point->offset);
        if (patch == nullptr) {
            findings.emplace_back(Finding{Finding::Kind::stays_on_old_source, line}).reason = missing_script_reason;
            continue;
        }
        const compiler::Plan& plan = patch->plan(*point);
        const vm::Function& function = function_of(*point);
        std::string reason = plan.reason.text;
        // A function may be running while its store's top level is anywhere, or has ended.
        if (reason.empty() && !is_module)
            reason = patch->store_plan(function.role == vm::Function::Role::file ? &plan : nullptr).reason.text;
        for (const vm::Capture& capture : reason.empty() && function.role != vm::Function::Role::branch
                                              ? plan.function->captures
                                              : std::span<const vm::Capture>{}) {
            if (std::ranges::count(function.captures, capture.name, &vm::Capture::name) == 0) {
                reason = missing_capture_reason;
            }
        }
        if (reason.empty()) {
            moving.push_back(&plan);
        } else {
            findings.push_back({Finding::Kind::stays_on_old_source, line, plan.new_line, std::move(reason)});
        }
    }
    if (patch != nullptr) find_missed_writes(*patch, moving, is_module, findings);
    std::ranges::sort(findings, {}, [](const Finding& each) {
        return std::tie(each.old_line, each.kind, each.new_line, each.reason);
    });
    return findings;
}

}  // namespace bide::runtime
