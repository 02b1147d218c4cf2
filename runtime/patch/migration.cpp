#include "runtime/patch/migration.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "compiler/patch/listener_changes.hpp"
#include "compiler/patch/patch.hpp"
#include "runtime/patch/instance_migration.hpp"
#include "runtime/patch/late_fixes.hpp"
#include "runtime/patch/relinking.hpp"
#include "runtime/patch/renaming.hpp"
#include "runtime/patch/substitution.hpp"
#include "runtime/patch/variation_migration.hpp"

namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

namespace {

bool is_unstarted(const ScriptProcess& process) {
    return process.state == State::ready && process.wake == ScriptProcess::Wake::proceed;
}

bool is_old(Value function) {
    return function.is<vm::Closure>() && function.as<vm::Closure>()->function->script->is_superseded;
}

}  // namespace

Value waiting_function(const ScriptProcess& process) {
    if (process.is_stub()) return Value::nil();
    if (process.state == State::listening) return process.value;
    return is_unstarted(process) ? vm::environment_slot(process.base) : Value::nil();
}

bool Migration::is_edited(const vm::Script& script) const {
    return std::ranges::find(edited_, &script) != edited_.end();
}

void Migration::run(std::span<const Value> cells, std::span<Value> globals) {
    const bool has_old_code =
        std::ranges::any_of(machine_.scripts_in_use(), [](const auto& script) { return script->is_superseded; });
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
        const bool waits_in_old = has_old_code && is_old(waiting_function(*process));
        report_.processes.push_back({process->number, waits_in_old ? ProcessFate::moved : ProcessFate::unchanged});
        if (waits_in_old && is_unstarted(*process)) {
            // It begins through its old entry, which passes it on. The closure may move meanwhile, so it gets its own.
            auto& closure = vm::closure_of(process->base);
            vm::environment_slot(process->base) = Value::of(mover_.moved_closure(closure, *closure.function));
            process->pc = closure.function->entry;
        }
    }
    if (!has_old_code) return;
    mover_.keeps_constants = holds_any(cells);
    Substitution constants{machine_, [this](Value constant) { return current_constant(constant); }};
    const auto unshare = [](Mover* mover) { mover->shared_substitution = nullptr; };
    const std::unique_ptr<Mover, decltype(unshare)> sharing{&mover_};
    mover_.shared_substitution = &constants;
    upgrade_stores(cells);
    auto report = report_.processes.begin();
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer)
        move_process(*process, *report++);
    move_closures(cells);
    migrate_instances(machine_, cells, report_);
    report = report_.processes.begin();
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer, ++report) {
        if (const Value function = waiting_function(*process); report->fate == ProcessFate::moved && !function.is_nil())
            report_function(function, *report);
    }
    if (!scheduler_.variations.all.empty())
        migrate_variations(
            mover_.patches(), scheduler_.variations,
            std::ranges::count(report_.processes, ProcessFate::on_old_source, &ProcessReport::fate) > 0 ||
                std::ranges::any_of(cells, is_old));

    if (std::ranges::all_of(edited_, [](const vm::Script* script) { return script->parts.empty(); })) return;
    constants.in_state(scheduler_.processes, cells, globals);
}

// Whether some table is in dispute, and some frame or function stays that may read it.
bool Migration::holds_any(std::span<const Value> cells) {
    const bool keeps_any = std::ranges::any_of(machine_.scripts_in_use(), [this](const auto& script) {
        const compiler::Patch* patch = mover_.patches().to_current(*script);
        return patch != nullptr && patch->keeps_any();
    });
    if (!keeps_any) return false;
    // With no point, it is the function of a value.
    const auto stays = [this](const vm::Function& function, const vm::ResumePoint* point) {
        compiler::Patch* patch = mover_.patches().to_current(*function.script);
        if (patch == nullptr) return function.script->is_superseded;
        if (point == nullptr)
            return function.role == vm::Function::Role::nested ? !patch->check_value(function).empty()
                                                               : function.is_held;
        const compiler::Plan& plan = patch->plan(*point);
        if (!plan.moves()) return true;
        if (function.role == vm::Function::Role::file) return !patch->store_plan(&plan).reason.empty();
        return function.role != vm::Function::Role::branch && function.runs_in_closure() &&
               !patch->check_captures(function).empty();
    };
    bool holds = std::ranges::any_of(
        cells, [&](Value cell) { return cell.is<vm::Closure>() && stays(*cell.as<vm::Closure>()->function, nullptr); });
    for (const auto& [number, parcel] : scheduler_.parcels.all()) {
        for (const auto& [script, function, point] : parcel.code)
            holds = holds || stays(point != nullptr ? script->function_at(&script->code[point->pc]) : *function, point);
    }
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
        if (!waiting_function(*process).is_nil()) continue;
        for_each_strand(*process, [&](const ScriptProcess& strand) {
            vm::Frame frame{strand.pc, strand.base};
            for (uint32_t depth = strand.depth; depth > 0 && !holds; --depth, frame = frame.caller()) {
                vm::Script& script = machine_.script_at(frame.pc);
                holds = script.is_superseded && stays(script.function_at(frame.pc), script.call_point_at(frame.pc));
            }
        });
    }
    return holds;
}

// Where a store's top-level frame stands says which of its new variables are still to come, so those frames go first.
void Migration::upgrade_stores(std::span<const Value> cells) {
    vm::Vector<const vm::Script*> repaired{&machine_.memory};
    vm::Vector<vm::Store*> stores{&machine_.memory};
    for (const Value cell : cells) {
        if (cell.is<vm::Store>() && cell.as<vm::Store>()->script->is_superseded) stores.push_back(cell.as<vm::Store>());
    }
    // An import is repaired before its importers, whose statements may call it.
    std::ranges::sort(stores, {}, [](const vm::Store* store) {
        const vm::Lineage& lineage = *store->script->lineage;
        return std::tuple{lineage.module != store, lineage.current != nullptr ? lineage.current->import_depth : 0,
                          lineage.name->view()};
    });
    queued_before_ = scheduler_.repairs.size();
    for (vm::Store* store : stores) queue_repairs(*store, repaired);

    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
        if (process->is_stub()) continue;
        if (!waiting_function(*process).is_nil() || !vm::environment_slot(vm::first_base_of(*process)).is<vm::Store>())
            continue;
        vm::Frame frame{process->pc, process->base};
        for (uint32_t depth = process->depth; depth > 1; --depth) frame = frame.caller();
        vm::Script& script = machine_.script_at(frame.pc);
        compiler::Patch* patch = script.function_at(frame.pc).role == vm::Function::Role::file
                                     ? mover_.patches().to_current(script)
                                     : nullptr;
        const compiler::Plan* plan = patch != nullptr ? &patch->plan(*script.call_point_at(frame.pc)) : nullptr;
        if (plan != nullptr && plan->moves()) mover_.upgrade_store(*frame.environment().store, patch, plan);
    }
    for (vm::Store* store : stores) mover_.upgrade_store(*store);
}

void Migration::queue_repairs(vm::Store& store, vm::Vector<const vm::Script*>& repaired) {
    vm::Script& script = *store.script;
    const bool is_module = script.lineage->module == &store;
    compiler::Patch* patch = is_edited(script) ? mover_.patches().to_current(script) : nullptr;
    if (patch == nullptr || (is_module && !script.lineage->module_has_run) || std::ranges::count(repaired, &script) > 0)
        return;
    repaired.push_back(&script);
    for (const uint32_t offset : patch->repairs(is_module)) {
        // A reload that ran out of memory may have queued it.
        const auto is_same = [&](const Repair& each) {
            return each.script == &patch->target() && each.offset == offset;
        };
        if (std::ranges::none_of(std::span{scheduler_.repairs}.first(queued_before_), is_same))
            scheduler_.repairs.push_back({&patch->target(), &store, offset});
    }
}

void Migration::move_process(ScriptProcess& process, ProcessReport& report) {
    if (process.is_stub() || !waiting_function(process).is_nil()) return;
    for_each_strand(process, [&](ScriptProcess& strand) {
        // So that a frame which stays is given a closure of its own.
        strand.is_on_old_source = false;
        const Verdict verdict = mover_.move_frames(strand);
        if (verdict.unnamed_event != nullptr) report.unnamed_event = verdict.unnamed_event->view();
        if (verdict.script == nullptr || (report.fate == ProcessFate::on_old_source && !verdict.has_stayed)) return;
        report.fate = verdict.has_stayed ? ProcessFate::on_old_source : ProcessFate::moved;
        report.file = verdict.script->path;
        report.line = verdict.line;
        report.reason = verdict.reason;
    });
}

void Migration::move_closures(std::span<const Value> cells) {
    for (const Value cell : cells) {
        auto* closure = cell.is<vm::Closure>() ? cell.as<vm::Closure>() : nullptr;
        if (closure == nullptr || closure->store == nullptr || closure->function->role != vm::Function::Role::nested)
            continue;
        vm::Script& script = *closure->function->script;
        if (closure->store->script != script.lineage->current || !is_edited(script)) continue;
        vm::Function* function = mover_.patches().to_current(script)->counterpart(*closure->function);
        if (closure->function->is_held) continue;
        // It captures no more than it did, so it can change where it is, and keep its identity.
        if (vm::Closure* moved = function != nullptr ? mover_.moved_closure(*closure, *function) : nullptr) {
            closure->function = function;
            closure->store = moved->store;
            closure->count = moved->count;
            std::copy_n(moved->captures(), moved->count, closure->captures());
        }
    }
}

void Migration::report_function(Value function, ProcessReport& report) {
    auto& closure = *function.as<vm::Closure>();
    const vm::Function* place = closure.function;
    if (is_old(function)) {
        compiler::Patch* patch = mover_.patches().to_current(*place->script);
        const std::string_view refusal = mover_.upgrade_store(*closure.store);
        const bool is_unmatched = patch != nullptr && patch->counterpart(*place) == nullptr;
        const vm::Function* heir = is_unmatched ? patch->listeners().heir_of(*place) : nullptr;
        if (heir == nullptr) report.reason = patch != nullptr ? patch->check_value(*place).text : missing_script_reason;
        if (report.reason.empty()) report.reason = refusal;
        if (patch != nullptr && report.reason.empty()) place = heir != nullptr ? heir : patch->counterpart(*place);
    }
    report.fate = report.reason.empty() ? ProcessFate::moved : ProcessFate::on_old_source;
    report.file = place->script->path;
    report.line = place->script->line_of(place->offset);
}

Value Migration::current_constant(Value constant) {
    const vm::Cell* cell = constant.as_cell();
    if (!cell->has(vm::Cell::has_origin) || !is_edited(*machine_.origins.at(cell).script)) return constant;
    const Value found = mover_.current_constant(constant);
    has_kept_constants_ |= found == constant;
    return found;
}

void Migration::drop(ScriptProcess& process) {
    scheduler_.drop(process);
    std::ranges::lower_bound(report_.processes, process.number, {}, &ProcessReport::number)->fate =
        ProcessFate::dropped;
}

namespace {

vm::Vector<Value> all_cells(vm::Machine& machine) {
    machine.heap.collect();
    vm::Vector<Value> cells{&machine.memory};
    machine.heap.visit_cells([&cells](vm::Cell* cell) {
        switch (cell->kind) {
            case vm::Kind::list: cells.push_back(Value::of(static_cast<vm::List*>(cell))); break;
            case vm::Kind::map: cells.push_back(Value::of(static_cast<vm::Map*>(cell))); break;
            case vm::Kind::closure: cells.push_back(Value::of(static_cast<vm::Closure*>(cell))); break;
            // These share a tag.
            case vm::Kind::instance:
            case vm::Kind::bound_method:
            case vm::Kind::box:
            case vm::Kind::store:
            case vm::Kind::process: cells.push_back(Value::of(static_cast<vm::Box*>(cell))); break;
            // These hold no constant and no code.
            case vm::Kind::free:
            case vm::Kind::string:
            case vm::Kind::object:
            case vm::Kind::native:
            case vm::Kind::method:
            case vm::Kind::fault:
            case vm::Kind::vec:
            case vm::Kind::text:
            case vm::Kind::group:
            case vm::Kind::fork: break;
        }
    });
    // What keeps a script's own constants alive must go on doing so.
    std::pmr::unordered_set<const vm::Cell*> roots{&machine.memory};
    for (const auto& script : machine.scripts_in_use()) roots.insert(script->roots);
    std::erase_if(cells, [&roots](Value cell) { return cell.is<vm::List>() && roots.contains(cell.as_cell()); });
    return cells;
}

// A constant that names a function has a slot in each store, and the next version's can have it.
void free_slots_of_constants(vm::Machine& machine, std::span<const Value> cells,
                             const std::function<bool(const vm::Script&)>& is_unused) {
    vm::HashMap<vm::Lineage*, vm::Vector<uint32_t>> freed{&machine.memory};
    for (const auto& script : machine.scripts_in_use()) {
        for (const vm::ConstantPart& part :
             is_unused(*script) ? std::span{script->parts} : std::span<vm::ConstantPart>{}) {
            if (part.value_slot != vm::no_index) freed[script->lineage].push_back(part.value_slot);
        }
    }
    for (const auto& [lineage, slots] : freed) lineage->spare_slots.reserve(lineage->spare_slots.size() + slots.size());
    for (const Value cell : cells) {
        vm::Store* store = cell.is<vm::Store>() ? cell.as<vm::Store>() : nullptr;
        const auto found = store != nullptr ? freed.find(store->script->lineage) : freed.end();
        if (found == freed.end()) continue;
        for (const uint32_t slot : found->second) {
            if (slot < store->count) store->slots[slot] = Value::nil();
        }
    }
    for (const auto& [lineage, slots] : freed)
        lineage->spare_slots.insert(lineage->spare_slots.end(), slots.begin(), slots.end());
}

}  // namespace

void remove_unused_scripts(vm::Machine& machine, const Scheduler& scheduler) noexcept try {
    std::pmr::unordered_set<const vm::Script*> used{&machine.memory};
    const vm::Vector<Value> cells = all_cells(machine);
    for (const Value cell : cells) {
        if (cell.is<vm::Store>()) used.insert(cell.as<vm::Store>()->script);
        if (cell.is<vm::Closure>() && cell.as<vm::Closure>()->store != nullptr)
            used.insert(cell.as<vm::Closure>()->function->script);
        if (cell.is<vm::Instance>()) used.insert(machine.structs.structure_of(*cell.as<vm::Instance>()).script);
        if (cell.is<vm::BoundMethod>()) used.insert(cell.as<vm::BoundMethod>()->function->script);
        if (!cell.is<ScriptProcess>() || cell.as<ScriptProcess>()->stack == nullptr) continue;
        const ScriptProcess& strand = *cell.as<ScriptProcess>();
        vm::Frame frame{strand.pc, strand.base};
        for (uint32_t depth = strand.depth; depth > 0; --depth, frame = frame.caller())
            used.insert(&machine.script_at(frame.pc));
    }
    for (const auto& [key, memory] : scheduler.variations.all) {
        if (key.place.script != nullptr) used.insert(key.place.script);
    }
    for (const auto& [number, parcel] : scheduler.parcels.all()) {
        for (const Parcel::Code& code : parcel.code) used.insert(code.script);
    }
    for (const Repair& repair : scheduler.repairs) used.insert(repair.script);
    for (const auto& [number, run] : scheduler.runs.all()) {
        for (const OnSite site : run.made) used.insert(site.script);
    }
    for (vm::Vector<const vm::Script*> waiting{used.begin(), used.end(), &machine.memory}; !waiting.empty();) {
        const vm::Script* script = waiting.back();
        waiting.pop_back();
        for (const vm::Import& import : script->imports) {
            if (used.insert(import.script).second) waiting.push_back(import.script);
        }
        for (const vm::Script* witness : script->witnesses) {
            if (used.insert(witness).second) waiting.push_back(witness);
        }
    }
    const auto is_unused = [&used](const vm::Script& script) {
        return script.lineage->current != &script && !used.contains(&script);
    };
    free_slots_of_constants(machine, cells, is_unused);
    machine.remove_scripts(is_unused);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): they go with the next patch.
}

LoadReport reload_scripts(ScriptCache& scripts, Mover& mover, Scheduler& scheduler) {
    vm::Machine& machine = mover.machine();
    LoadReport report;
    machine.result = Value::nil();
    machine.fault = nullptr;
    Relinker relinker{machine, *scripts.intrinsics().import};
    const vm::Vector<vm::Script*> edited =
        scripts.refresh(report, relinker, [&](const Relinker& done) { return find_affected(mover.patches(), done); });
    note_relinked(scheduler.runs, relinker);
    const vm::Vector<vm::Script*> patched = find_edited_scripts(scheduler);
    const vm::Vector<Value> cells = edited.empty() && patched.empty() ? vm::Vector<Value>{} : all_cells(machine);
    machine.heap.finish_marking();
    vm::Vector<vm::Script*> old_scripts{&machine.memory};
    for (const auto& script : machine.scripts_in_use()) {
        if (script->is_superseded && script.get() != script->lineage->current) old_scripts.push_back(script.get());
    }
    Aliasing aliasing{mover.patches()};
    apply_renames(machine, patched, {scheduler.runs, old_scripts, cells, machine.globals}, aliasing);
    LateFixes late_fixes{mover, scheduler, patched, cells, report};
    Migration{mover, scheduler, edited, report}.run(cells, machine.globals);
    report_relinked(machine, scheduler, relinker, report);
    late_fixes.apply(machine.globals, true);
    scheduler.seen.follow_added_ids(machine);
    for (vm::Script* script : edited) script->awaits_migration = false;
    if (!edited.empty()) remove_unused_scripts(machine, scheduler);
    return report;
}

}  // namespace bide::runtime
