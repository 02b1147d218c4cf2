#include <algorithm>

#include "compiler/patch/listener_sites.hpp"
#include "compiler/resolve/evaluator.hpp"
#include "runtime/patch/late_fixes.hpp"
#include "runtime/scripts/script_cache.hpp"

namespace bide::runtime {

using compiler::ListenerSite;
using compiler::ListenerSites;
using compiler::Node;
using compiler::NodeKind;
using vm::Value;

namespace {

class RunInference {
public:
    RunInference(Mover& mover, Scheduler& scheduler)
        : machine_{mover.machine()}, patches_{mover.patches()}, scheduler_{scheduler}, runs_{scheduler.runs} {}

    void infer(std::span<const Value> cells) {
        for (const Value cell : cells) {
            if (!cell.is<vm::Store>()) continue;
            vm::Store& store = *cell.as<vm::Store>();
            const vm::Lineage& lineage = *store.script->lineage;
            if (lineage.module == &store && !lineage.module_has_run) continue;
            runs_.note_script(*store.script);
            if (lineage.module == &store) pass(store, *store.script, UINT32_MAX);
        }
        for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
            if (!process->is_start) continue;
            vm::Frame frame{process->pc, process->base};
            for (uint32_t depth = process->depth; depth > 1; --depth) frame = frame.caller();
            vm::Script& script = machine_.script_at(frame.pc);
            if (ListenerSites::names_built_in(script, "on")) runs_.of(*process);
            pass(*process->home(), script, script.offset_at(frame.pc));
        }
        for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
            if (process->state == ScriptProcess::State::listening && process->home() != nullptr) find_maker(*process);
        }
        if (started_.empty()) return;
        for (const auto& script : machine_.scripts_in_use()) {
            const auto ran = runs_.scripts.find(script->lineage);
            if (ran != runs_.scripts.end() && (script->is_superseded || ran->second.fingerprint == script->fingerprint))
                add_assigned(*script);
        }
        for (const std::string_view name : started_) note_started(name);
    }

private:
    // The top level has got that far.
    void pass(vm::Store& store, vm::Script& script, uint32_t progress) {
        if (ListenerSites::names_built_in(script, "on")) {
            for (const ListenerSite& site : patches_.listeners_of(script).all) {
                if (site.call->span.end <= progress) runs_.of(store).made.insert({&script, site.offset()});
            }
        }
        if (ListenerSites::names_built_in(script, "start") && surveyed_.insert({&script, progress}).second)
            find_starts(patches_.outline_of(script), progress);
    }

    // Only a statement of the top level itself is sure to have run, and only if no `return` can have come first.
    void find_starts(compiler::Outline& outline, uint32_t progress) {
        for (const auto& each : outline.statements) {
            if (progress == UINT32_MAX && each.node->traits().returns &&
                each.function == &outline.script.functions.front())
                return;
        }
        for (const Node& statement : *outline.file) {
            if (statement.traits().is_compound || statement.children().empty()) continue;
            const Node* call = &statement.children().back();
            const bool is_awaited = ListenerSites::calls_built_in(*call, "await");
            if (is_awaited) call = &call->children().back();
            if (!ListenerSites::calls_built_in(*call, "start") || compiler::Call{*call}.arguments().empty() ||
                (is_awaited ? statement.span.begin : call->span.end) > progress ||
                (statement.kind == NodeKind::assignment && statement.operation != compiler::TokenKind::assign))
                continue;
            const Node& name = compiler::Call{*call}.arguments().front();
            if (name.kind == NodeKind::literal && name.holds == Node::Holds::text) started_.insert(name.text());
        }
    }

    // The `on` that made it is the one that holds its function, or else the only one that could have.
    void find_maker(ScriptProcess& listener) {
        const vm::Function* function = listener.value.as<vm::Closure>()->function;
        vm::Script& script = *function->script;
        if (!ListenerSites::names_built_in(script, "on")) return;
        const ListenerSites& sites = patches_.listeners_of(script);
        const ListenerSite* maker = nullptr;
        if (function->role == vm::Function::Role::top_level) {
            maker = only_site_naming(sites, *function, listener.channel->key);
        } else if (const auto next = std::ranges::lower_bound(sites.all, function->offset, {}, &ListenerSite::offset);
                   next != sites.all.begin()) {
            const Node& written = *std::prev(next)->function;
            if (written.kind == NodeKind::function && written.scope->function == function) maker = &*std::prev(next);
        }
        if (maker == nullptr) return;
        vm::Store& store = *listener.home();
        if (runs_.find(store.run) == nullptr) {
            runs_.of(store).owner = listener.owner;
            for (const ListenerSite& site : sites.all) runs_.of(store).made.insert({&script, site.offset()});
        }
        runs_.attach(runs_.of(store), listener, {&script, maker->offset()});
    }

    static const ListenerSite* only_site_naming(const ListenerSites& sites, const vm::Function& function,
                                                const ChannelKey& key) {
        const ListenerSite* found = nullptr;
        for (const ListenerSite& site : sites.all) {
            if (site.function->kind != NodeKind::name || site.function->symbol->function != &function ||
                (site.object == nullptr) != (key.object == nullptr))
                continue;
            const Value event = compiler::evaluate_afresh(sites.outline.unit(), *site.event).value_or(Value::nil());
            if (event.is<vm::String>() && event.as<vm::String>()->view() != key.name()->view()) continue;
            if (found != nullptr || sites.inner_events.contains(sites.outline.fingerprint(*site.event).exact))
                return nullptr;
            found = &site;
        }
        return found;
    }

    // Which defaults it had is not known. One that is nil counts as new, unless saved source could have made it so.
    void note_started(std::string_view name) {
        const Result<vm::Script*> script = scheduler_.services.scripts.try_get(name);
        if (!script || runs_.scripts.contains((*script)->lineage)) return;
        if (!(*script)->defaults.empty()) add_assigned(**script);
        RanScript& ran = runs_.scripts.try_emplace((*script)->lineage, machine_.memory).first->second;
        for (const vm::GlobalDefault& each : (*script)->defaults) {
            if (assigned_.contains(machine_.global_names[each.slot]->view())) ran.defaults.insert(each.slot);
        }
    }

    void add_assigned(vm::Script& script) {
        for (const auto& each : patches_.outline_of(script).statements) {
            const Node& statement = *each.node;
            if (statement.kind == NodeKind::assignment && statement.operation == compiler::TokenKind::assign &&
                compiler::Assignment{statement}.target().kind == NodeKind::global)
                assigned_.insert(compiler::Assignment{statement}.target().text());
        }
    }

    vm::Machine& machine_;
    Patches& patches_;
    Scheduler& scheduler_;
    Runs& runs_;
    std::pmr::set<OnSite> surveyed_{&machine_.memory};
    std::pmr::set<std::string_view> started_{&machine_.memory};
    std::pmr::set<std::string_view> assigned_{&machine_.memory};
};

}  // namespace

void infer_runs(Mover& mover, Scheduler& scheduler, std::span<const Value> cells) {
    RunInference{mover, scheduler}.infer(cells);
}

}  // namespace bide::runtime
