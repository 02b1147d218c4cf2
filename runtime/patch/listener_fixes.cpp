#include "runtime/patch/listener_fixes.hpp"

#include <algorithm>

#include "compiler/patch/listener_changes.hpp"
#include "compiler/patch/patch.hpp"
#include "compiler/resolve/evaluator.hpp"
#include "runtime/patch/pure_expressions.hpp"
#include "vm/operations.hpp"

namespace bide::runtime {

using compiler::ListenerChanges;
using compiler::ListenerSite;
using compiler::Node;
using compiler::NodeKind;
using vm::Value;

namespace {

class ListenerFixer {
public:
    ListenerFixer(const FixTarget& target, Run& run)
        : target_{target},
          machine_{target.mover.machine()},
          patches_{target.mover.patches()},
          runs_{target.scheduler.runs},
          run_{run},
          script_{*run.lineage->current},
          sites_{patches_.listeners_of(script_)},
          made_{&machine_.memory} {}

    // Tells whether the run's top-level frame is on old source.
    bool fix() {
        find_progress();
        for (const OnSite old_site : run_.made) {
            if (const ListenerSite* site = present(old_site)) note_made(*site);
        }
        fix_living();
        for (const ListenerSite& site : sites_.all) {
            if (is_missed(site)) attempt([&] { add(site); });
        }
        for (const auto& [number, listener] : run_.listeners) made_.insert(listener.site);
        run_.made = std::move(made_);
        return frame_changes_ != nullptr;
    }

private:
    // An argument that has no value, or one of the wrong type, leaves things as they are.
    template <class Action>
    static bool attempt(Action action) {
        try {
            action();
            return true;
        } catch (const vm::ScriptError&) {
            return false;
        }
    }

    OnSite place_of(const ListenerSite& site) const { return {&script_, site.offset()}; }
    bool is_behind(const Node& node) const { return node.span.end <= progress_; }

    void note_made(const ListenerSite& site) {
        made_.insert(place_of(site));
        guards_passed_.insert(site.guard);
        returns_passed_ = std::max(returns_passed_, site.returns_before);
        calls_passed_ = std::max(calls_passed_, site.calls_before);
    }

    void find_progress() {
        if (run_.stage != Run::Stage::going) return;
        vm::Frame frame{run_.process->pc, run_.process->base};
        for (uint32_t depth = run_.process->depth; depth > 1; --depth) frame = frame.caller();
        vm::Script& script = machine_.script_at(frame.pc);
        const vm::ResumePoint& point = *script.call_point_at(frame.pc);
        progress_ = point.offset;
        compiler::Patch* patch = patches_.to_current(script);
        if (patch == nullptr) return;
        frame_changes_ = &patch->listeners();
        const compiler::Match::Site* site = patch->plan(point).site;
        progress_ = site != nullptr ? site->new_node->at : frame_changes_->progress_of(point.offset);
    }

    // Null for the current version.
    const ListenerChanges* changes_since(OnSite site) const {
        compiler::Patch* patch = patches_.to_current(*site.script);
        return patch != nullptr ? &patch->listeners() : nullptr;
    }

    // What the `on` has become, or null.
    const ListenerSite* present(OnSite site) const {
        const ListenerChanges* changes = changes_since(site);
        if (changes == nullptr) return sites_.at(site.offset);
        const ListenerSite* old_site = changes->before.at(site.offset);
        const ListenerSite* twin = old_site != nullptr ? changes->twin_of(*old_site) : nullptr;
        return twin != nullptr ? sites_.at(twin->offset()) : nullptr;
    }

    // Newest first, as that is the one that the script holds if an `on` has run in both versions.
    void fix_living() {
        vm::Vector<Run::Listener> living{&machine_.memory};
        for (const auto& [number, listener] : run_.listeners) living.push_back(listener);
        std::ranges::reverse(living);
        std::pmr::unordered_set<const ListenerSite*> served{&machine_.memory};
        vm::Vector<Run::Listener> outdated{&machine_.memory};
        for (const auto& [listener, place] : living) {
            const ListenerChanges* changes = changes_since(place);
            const ListenerSite* old_site = changes != nullptr ? changes->before.at(place.offset) : nullptr;
            const ListenerSite* site = present(place);
            if (listener->is_doomed || listener->state != ScriptProcess::State::listening) continue;
            if (site == nullptr && (old_site == nullptr || changes->has_gone_into_function(*old_site))) {
                runs_.detach(*listener);
            } else if (site == nullptr) {
                cancel(*listener, place, "its `on` is deleted");
            } else if (!site->is_in_loop() && !served.insert(site).second) {
                cancel(*listener, place, "its `on` has run again");
            } else if (!site->is_in_loop() && frame_changes_ == nullptr && !is_behind(*site->call)) {
                cancel(*listener, place, "its `on` is yet to run in the new source");
                made_.erase(place_of(*site));
            } else if (old_site != nullptr) {
                outdated.push_back({listener, place});
            }
        }
        // Those that go to another event keep their order.
        for (; !outdated.empty(); outdated.pop_back()) {
            const Run::Listener& each = outdated.back();
            const ListenerChanges& changes = *changes_since(each.site);
            attempt(
                [&] { correct(*each.process, changes, *changes.before.at(each.site.offset), *present(each.site)); });
        }
    }

    // It hears nothing more, and ends in its turn, when the host can be told.
    void cancel(ScriptProcess& listener, OnSite place, std::string_view reason) {
        report(listener, ProcessFate::dropped, place, reason);
        machine_.heap.change(listener);
        runs_.detach(listener);
        listener.is_doomed = true;
        target_.scheduler.locks.ready.push_back(listener.owned);
    }

    void report(const ScriptProcess& listener, ProcessFate fate, OnSite place, std::string_view reason = {}) const {
        if (target_.report == nullptr) return;
        auto& all = target_.report->processes;
        auto found = std::ranges::lower_bound(all, listener.number, {}, &ProcessReport::number);
        if (found == all.end()) found = all.insert(found, {listener.number, fate});
        found->fate = fate;
        found->file = place.script->path;
        found->line = place.script->line_of(place.offset);
        found->reason = reason;
    }

    PureExpressions expressions(vm::Store& store) const {
        return {machine_, sites_.outline, store, run_.owner, target_.globals};
    }

    // Any old version may have set the variables.
    bool can_try(const compiler::ListenerGuard* guard) const {
        if (guard == nullptr || !guard->is_known) return guard == nullptr;
        return std::ranges::all_of(machine_.scripts_in_use(), [&](const auto& each) {
            compiler::Patch* patch = each->lineage == run_.lineage ? patches_.to_current(*each) : nullptr;
            return patch == nullptr || patch->can_try(guard);
        });
    }

    static bool holds(const compiler::ListenerGuard* guard, const PureExpressions& pure) {
        for (; guard != nullptr; guard = guard->outer) {
            if (vm::is_true(pure.value_of(*guard->condition)) != guard->wanted) return false;
        }
        return true;
    }

    void correct(ScriptProcess& listener, const ListenerChanges& changes, const ListenerSite& old_site,
                 const ListenerSite& site) {
        const PureExpressions pure = expressions(*run_.store);
        const OnSite old_place{&changes.before.outline.script, old_site.offset()};
        const bool has_new_variables = run_.store->script == &script_;
        if (has_new_variables && site.guard_print() != old_site.guard_print() && can_try(site.guard) &&
            !holds(site.guard, pure))
            return cancel(listener, old_place, "its `on` is now under a condition that does not hold");

        const auto is_corrected = [&](const Node* old_part, const Node* part) {
            return changes.differs(old_part, part) && (part == nullptr || sites_.can_work_out(site, *part));
        };
        ObjectSlot* object = listener.channel->key.object;
        vm::String* event = listener.channel->key.name();
        if (is_corrected(old_site.object, site.object))
            object = site.object != nullptr ? &pure.cell_of<ObjectSlot>(*site.object) : nullptr;
        // A constant may have changed under the same name.
        if (is_corrected(old_site.event, site.event) || compiler::evaluate_afresh(sites_.outline.unit(), *site.event))
            event = machine_.strings.intern(&pure.cell_of<vm::String>(*site.event));
        if (object != nullptr && object->is_gone()) return cancel(listener, old_place, "its new Object is gone");
        target_.scheduler.listeners.retune(listener, object, event);

        const bool is_held = listener.value.is<vm::Closure>() && listener.value.as<vm::Closure>()->function->is_held;
        if (!has_new_variables || is_held) return;
        Value function = listener.value;
        if (old_site.function->kind == NodeKind::function && site.function->kind == NodeKind::function &&
            function.is<vm::Closure>()) {
            vm::Function& fixed = *site.function->scope->function;
            auto* closure = function.as<vm::Closure>();
            if (closure->function != &fixed) closure = target_.mover.moved_closure(*closure, fixed);
            if (closure == nullptr) return;
            function = Value::of(closure);
        } else if (is_corrected(old_site.function, site.function)) {
            function = pure.value_of(*site.function);
        }
        if (function != listener.value) {
            Listeners::check_handler(function);
            report(listener, ProcessFate::moved, place_of(site));
            machine_.heap.scan(listener);
            listener.value = function;
        }
        if (old_site.handle == nullptr || (site.handle != nullptr && old_site.handle->text() != site.handle->text()))
            fill_handle(site, listener);
        runs_.attach(run_, listener, place_of(site));
    }

    void fill_handle(const ListenerSite& site, ScriptProcess& listener) const {
        if (site.handle == nullptr) return;
        Value& handle = site.handle->kind == NodeKind::global
                            ? target_.globals[machine_.global_slot(site.handle->text())]
                            : run_.store->slots[site.handle->symbol->place];
        machine_.heap.change(*run_.store);
        if (handle.is_nil()) handle = Value::of(&listener);
    }

    // Whether the run is past an `on` that it has not run, and that nothing else will.
    bool is_missed(const ListenerSite& site) const {
        if (made_.contains(place_of(site)) || !is_behind(*site.call) || !sites_.can_make(site)) return false;
        if (run_.owner != nullptr && run_.owner->is_gone()) return false;
        if (run_.stage != Run::Stage::going && site.returns_before > returns_passed_) return false;
        if (run_.stage == Run::Stage::stopped && site.calls_before > calls_passed_) return false;
        if (!guards_passed_.contains(site.guard) && !can_try(site.guard)) return false;
        if (const Node* use = sites_.next_use_of_handle(site); use != nullptr && is_behind(*use)) return false;
        if (frame_changes_ != nullptr && frame_changes_->twin_of(*frame_changes_->after.at(site.offset())) != nullptr)
            return false;
        return std::ranges::none_of(target_.scheduler.repairs, [&](const Repair& repair) {
            return repair.script == &script_ && repair.offset == site.statement->span.begin;
        });
    }

    // From what an idle run has kept.
    void remake_store() {
        remade_ = machine_.make_store(script_, run_.arguments.is_absent() ? Value::nil() : run_.arguments);
        vm::HashMap<const vm::String*, Value> kept{&machine_.memory};
        for (const auto& [name, value] : run_.variables) kept.emplace(name, runs_.if_small(value));
        for (const compiler::Symbol* variable : sites_.outline.top_level_variables()) {
            Value value = Value::absent();
            if (const auto found = kept.find(variable->name); found != kept.end()) {
                value = target_.mover.current_constant(found->second);
            } else if (const auto pattern = sites_.first_value(*variable)) {
                value = fresh_copy(machine_, *pattern, script_, *remade_);
            }
            if (value.is_absent()) {
                lost_.insert(variable);
            } else {
                remade_->slots[variable->place] = value;
            }
        }
    }

    // Null if it lacks something that the site needs.
    vm::Store* store_for(const ListenerSite& site) {
        if (run_.store == nullptr && remade_ == nullptr) {
            if (runs_.if_small(run_.arguments).is_absent() && compiler::ListenerSites::names_built_in(script_, "args"))
                return nullptr;
            remake_store();
        }
        if (remade_ == nullptr) return run_.store->script == &script_ ? run_.store : nullptr;
        if (site.handle != nullptr) lost_.erase(site.handle->symbol);
        const auto is_lost = [this](const compiler::Symbol* variable) { return lost_.contains(variable); };
        return std::ranges::none_of(sites_.variables_of(site), is_lost) ? remade_ : nullptr;
    }

    GroupState* group_for_listener() const {
        Groups& groups = target_.scheduler.groups;
        if (!target_.scheduler.locks.has_groups) return nullptr;
        if (run_.process != nullptr && run_.made.empty()) run_.group = groups.name_of(*run_.process);
        return run_.group != nullptr ? &groups.named(run_.group) : &groups.main();
    }

    void add(const ListenerSite& site) {
        vm::Store* store = store_for(site);
        if (store == nullptr) return;
        const PureExpressions pure = expressions(*store);
        if (site.guard != nullptr && !guards_passed_.contains(site.guard) && !holds(site.guard, pure)) return;
        ObjectSlot* object = site.object != nullptr ? &pure.cell_of<ObjectSlot>(*site.object) : nullptr;
        vm::String& event = pure.cell_of<vm::String>(*site.event);
        const Value function = pure.value_of(*site.function);
        Listeners::check_handler(function);
        made_.insert(place_of(site));
        // It would have ended with its Object.
        if (object != nullptr && object->is_gone()) return;
        runs_.revive(run_, *store);
        const Groups::Choice choice{target_.scheduler.groups, group_for_listener()};
        ScriptProcess& listener = target_.scheduler.listeners.make_unobserved(object, &event, function, run_.owner);
        runs_.attach(run_, listener, place_of(site));
        fill_handle(site, listener);
        if (target_.is_live) tell(target_.scheduler.services.observer, &Observer::began, listener);
        report(listener, ProcessFate::moved, place_of(site));
    }

    const FixTarget& target_;
    vm::Machine& machine_;
    Patches& patches_;
    Runs& runs_;
    Run& run_;
    vm::Script& script_;
    const compiler::ListenerSites& sites_;
    const ListenerChanges* frame_changes_ = nullptr;  // Set if the top-level frame is on old source.
    uint32_t progress_ = UINT32_MAX;                  // An offset in the current version.
    std::pmr::set<OnSite> made_;
    vm::Store* remade_ = nullptr;
    std::pmr::unordered_set<const compiler::Symbol*> lost_{&machine_.memory};  // Its variables that have no value.
    // What the `on`s that have run show of the way that the run took.
    std::pmr::unordered_set<const compiler::ListenerGuard*> guards_passed_{&machine_.memory};
    uint32_t returns_passed_ = 0;
    uint32_t calls_passed_ = 0;
};

}  // namespace

void fix_listeners(const FixTarget& target, Run& run) {
    const vm::SeparateBudget budget{target.mover.machine().meter, vm::Meter::unlimited};
    const bool stays = run.lineage->current != nullptr && ListenerFixer{target, run}.fix();
    run.is_due = stays || (run.store != nullptr && !target.scheduler.repairs.empty());
}

void Mover::fix_listeners(Scheduler& scheduler, Run& run) {
    scheduler.runs.change(run);
    runtime::fix_listeners({*this, scheduler, machine_.globals, nullptr, true}, run);
}

}  // namespace bide::runtime
