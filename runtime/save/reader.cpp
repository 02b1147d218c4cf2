#include "runtime/save/reader.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/observe/describe.hpp"
#include "runtime/patch/late_fixes.hpp"
#include "runtime/patch/migration.hpp"
#include "runtime/save/long_strings.hpp"
#include "vm/text.hpp"

// The course of a load, and its small sections. The comment on Reader, in reader.hpp, tells how a load works.
namespace bide::runtime {

using vm::Value;

namespace {

constexpr size_t longest_inspected_text = 4096;

LoadReport load(Runtime& runtime, const SaveImage& image, std::span<const Rebinding> store, const LoadOptions& options,
                bool for_inspection) {
    return read_with_retry(runtime, [&] { return Reader{runtime, image, store, options, for_inspection}.load(); });
}

}  // namespace

LoadReport read_with_retry(Runtime& runtime, const std::function<LoadReport()>& attempt) {
    try {
        try {
            return attempt();
        } catch (const std::bad_alloc&) {
            // Garbage may be all that stands in the way.
            runtime.heap.collect();
        }
        return attempt();
    } catch (const vm::ScriptError& error) {
        malformed(error.message);
    }
}

LoadReport load_save(Runtime& runtime, const SaveImage& image, std::span<const Rebinding> store,
                     const LoadOptions& options) {
    return load(runtime, image, store, options, false);
}

SaveContents inspect_save(Runtime& runtime, const SaveImage& image) {
    load(runtime, image, {}, {}, true);
    SaveContents contents{.header = image.header};
    for (size_t slot = 0; slot < runtime.globals.size(); ++slot) {
        if (runtime.globals[slot].is_nil()) continue;
        contents.globals.push_back({std::string{runtime.global_names[slot]->view()},
                                    describe(runtime, runtime.globals[slot], longest_inspected_text)});
    }
    std::ranges::sort(contents.globals, {}, &GlobalInfo::name);
    for (const ObjectSlot* object : runtime.scheduler().objects.by_serial()) {
        contents.objects.push_back({object->serial, std::string{object->type->name->view()}, object->pointer});
    }
    for (ScriptProcess* process = runtime.scheduler().processes.oldest; process != nullptr; process = process->newer) {
        contents.processes.push_back(describe_process(runtime, *process));
    }
    return contents;
}

Reader::Reader(Runtime& runtime, const SaveImage& image, std::span<const Rebinding> store, const LoadOptions& options,
               bool for_inspection, const Parcel* parcel)
    : runtime_{runtime},
      image_{image},
      store_{store},
      options_{options},
      for_inspection_{for_inspection},
      parcel_{parcel},
      input_{image.state},
      scheduler_{runtime.make_scheduler()},
      set_aside_{&runtime.memory},
      scripts_before_{&runtime.memory},
      scripts_used_{&runtime.memory},
      scripts_{&runtime.memory},
      indexes_{&runtime.memory},
      functions_{&runtime.memory},
      key_sets_{&runtime.memory},
      layouts_{&runtime.memory},
      cells_{&runtime.memory},
      unfilled_{&runtime.memory},
      globals_{&runtime.memory},
      unmatched_class_{runtime.memory},
      unmatched_{&runtime.memory},
      strands_{&runtime.memory},
      stack_{&runtime.memory} {
    if (parcel != nullptr) return;
    // Whichever state loses, the collector must not look into it again, as its code may be gone.
    runtime.heap.finish_marking();
    for (const auto& script : runtime.scripts_in_use()) scripts_before_.push_back(script.get());
    std::ranges::sort(scripts_before_);
    for (const auto& lineage : runtime.lineages())
        set_aside_.push_back({lineage.get(), lineage->module, lineage->module_has_run});
}

Reader::~Reader() {
    if (!is_committed_) aliasing_.undo();
    // A store of the world's may have a function of a version that the parcel brought, so that goes with a later patch.
    if (parcel_ != nullptr) return;
    if (!is_committed_) {
        for (const auto& lineage : runtime_.lineages()) lineage->forget_module();
        for (const SetAside& aside : set_aside_) {
            aside.lineage->module = aside.module;
            aside.lineage->module_has_run = aside.module_has_run;
        }
    }
    const auto& kept = is_committed_ ? scripts_used_ : scripts_before_;
    runtime_.remove_scripts([&](const vm::Script& script) {
        return script.lineage->current != &script && !std::ranges::binary_search(kept, &script);
    });
}

LoadReport Reader::load() {
    for (const auto& lineage : runtime_.lineages()) lineage->forget_module();
    for (uint32_t left = input_.length(); left > 0; --left) script();
    std::ranges::sort(scripts_used_);
    if (has(FormatChange::long_strings)) long_strings_ = read_long_strings(runtime_, input_);
    if (has(FormatChange::runs)) known_scripts();
    renames();
    if (has(FormatChange::mods)) sandboxed_scripts();
    counters();
    objects();
    if (has(FormatChange::parcels)) stowed_objects();
    modules();
    globals();
    if (has(FormatChange::object_data)) object_data();
    if (has(FormatChange::dialogue)) seen();
    if (has(FormatChange::variations)) variations();
    if (has(FormatChange::groups)) groups();
    processes();
    directed_groups();
    queues();
    directing();
    if (has(FormatChange::kept)) kept();
    sandboxed_processes();
    repairs();
    if (has(FormatChange::runs)) runs();
    if (has(FormatChange::parcels)) parcels();
    require(input_.rest().empty(), "something follows its end");
    report_.missing_natives.assign(missing_natives_.begin(), missing_natives_.end());
    if (!for_inspection_) migrate();
    if (!options_.dry_run) commit();
    // Cut off from its old version, a kept item is not taken for what a later patch puts in its place.
    if (is_committed_ && has_kept_constants_) remove_unused_scripts(runtime_, runtime_.scheduler());
    return std::move(report_);
}

void Reader::counters() {
    scheduler_->locks.clock = {image_.header.ticks, image_.header.time, input_.real(), input_.real()};
    const Clock& clock = scheduler_->locks.clock;
    // A larger rounding error would turn the clock back, and the next save would be refused.
    require(clock.seconds >= 0 && std::isfinite(clock.seconds) && std::abs(clock.lost) <= clock.seconds * 0x1p-50,
            "its clock is not a time");
    require(clock.last_step > 0 && std::isfinite(clock.last_step), "its tick has no length");
    scheduler_->random_state = input_.count();
    scheduler_->processes.last_number = input_.count();
    last_rank_ = input_.count();
    scheduler_->objects.last_serial = input_.count();
    require(std::max({clock.ticks, scheduler_->processes.last_number, last_rank_, scheduler_->objects.last_serial}) <
                largest_counter,
            "a counter is out of range");
    process_count_ = input_.length();
    strands_.reserve(process_count_);
    while (strands_.size() < process_count_) strands_.push_back(&scheduler_->processes.make_blank());
}

void Reader::objects() {
    struct Hash {
        uint32_t operator()(const Rebinding* match) const { return vm::mix(match->previous_pointer); }
    };
    vm::PointerTable<const Rebinding, Hash> matches{runtime_.memory};
    const auto find_match = [&matches](const vm::Class* root, uint64_t pointer) {
        return matches.find(vm::mix(pointer), [&](const Rebinding* match) {
            return match->previous_pointer == pointer && match->type->root() == root;
        });
    };
    for (const Rebinding& match : store_) {
        if (find_match(match.type->root(), match.previous_pointer) != nullptr) {
            refuse_save("the object store holds the previous pointer {:#x} twice for the class {}",
                        match.previous_pointer, match.type->root()->name->view());
        }
        matches.insert(&match);
    }

    vm::Vector<std::pair<std::string_view, vm::Class*>> classes{&runtime_.memory};
    uint64_t serial = 0;
    for (uint32_t left = input_.length(); left > 0; --left) {
        const uint64_t step = input_.count();
        require(step > 0 && step <= scheduler_->objects.last_serial - serial, "serials are out of order");
        serial += step;
        const uint32_t number = input_.below(classes.size() + 1);
        if (number == classes.size()) {
            const std::string_view name = input_.text();
            const std::string_view root = input_.text();
            if (for_inspection_) runtime_.define_class(name, nullptr);
            vm::Class* type = runtime_.find_class(for_inspection_ ? name : root);
            classes.emplace_back(name, type != nullptr || for_inspection_ ? type : runtime_.find_class(name));
            if (classes.back().second == nullptr) report_.missing_classes.emplace_back(name);
        }
        const auto [name, type] = classes[number];
        const uint64_t pointer = input_.count();
        const Rebinding itself{pointer, type, pointer};
        const Rebinding* match = for_inspection_   ? &itself
                                 : type != nullptr ? find_match(type->root(), pointer)
                                                   : nullptr;
        if (match != nullptr && scheduler_->objects.find(*match->type, match->pointer) != nullptr) {
            refuse_save("the object store gives one new {} for two saved Objects", match->type->name->view());
        }
        ObjectSlot& object = scheduler_->objects.restore(match != nullptr ? match->type : nullptr,
                                                         match != nullptr ? match->pointer : 0, serial);
        object.pauses = input_.count();
        require(object.pauses < largest_counter, "a counter is out of range");
        if (has(FormatChange::read_only_objects) && input_.boolean()) object.flags |= vm::Cell::frozen;
        cells_.push_back(Value::of(&object));
        if (match != nullptr) continue;
        object.type = &unmatched_class_;
        unmatched_.push_back(&object);
        report_.unmatched_objects.push_back({serial, std::string{name}, pointer});
    }
    unmatched_class_.name = runtime_.strings.pin("Object");
}

void Reader::modules() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        auto& store = cell<vm::Store>(Marker::store);
        vm::Lineage& lineage = *store.script->lineage;
        require(lineage.module == nullptr, "a module is there twice");
        lineage.module = &store;
        lineage.module_has_run = input_.boolean();
    }
    flush();
}

void Reader::globals() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        const uint32_t slot = runtime_.global_slot(input_.text());
        const Value held = value();
        globals_.resize(std::max<size_t>(globals_.size(), slot + size_t{1}));
        globals_[slot] = held;
    }
    flush();
}

void Reader::object_data() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        const auto& object = cell<ObjectSlot>(Marker::earlier);
        const Value map = value();
        require(!object.is_gone() && map.is<vm::Map>() && !map.as_cell()->has(vm::Cell::frozen) &&
                    scheduler_->objects.data.emplace(&object, map.as<vm::Map>()).second,
                "an Object's data is not its one writable Map");
    }
    flush();
}

void Reader::repairs() {
    for (uint32_t left = input_.length(); left > 0; --left) {
        vm::Script& script = *script_numbered(input_.count()).script;
        const uint32_t offset = input_.below(UINT32_MAX);
        require(std::ranges::count(script.statement_starts, offset, &vm::Run::value) > 0,
                "a repair is at no statement");
        vm::Store& store = store_of(script);
        if (!is_refused(script)) scheduler_->repairs.push_back({&script, &store, offset});
    }
    flush();
}

bool Reader::is_refused(const vm::Script& script) const {
    return (options_.refuse_saved_source && script.is_superseded && !unedited_.contains(&script)) ||
           breaks_sandbox(script);
}

// A frame that has stayed behind only to finish a statement in an earlier language is running the game's own source.
bool Reader::runs_refused_source(ScriptProcess& process) const {
    if (process.stack == nullptr) {
        const vm::Script* script = Mods::script_of(process);
        return options_.refuse_saved_source || (script != nullptr && is_refused(*script));
    }
    bool found = false;
    for_each_strand(process, [&](const ScriptProcess& strand) {
        vm::Frame frame{strand.pc, strand.base};
        for (uint32_t depth = strand.depth; depth > 0; --depth, frame = frame.caller())
            found = found || is_refused(runtime_.script_at(frame.pc));
    });
    return found;
}

void Reader::migrate() {
    stray_constants_.settle(scheduler_->processes, cells_, globals_);
    remove_mods();
    report_.processes.reserve(process_count_);
    if (!has(FormatChange::runs)) infer_runs(runtime_.mover, *scheduler_, cells_);
    const vm::Vector<vm::Script*> patched = find_edited_scripts(*scheduler_);
    vm::Vector<vm::Script*> old_scripts{&runtime_.memory};
    for (const SavedScript& saved : scripts_) {
        if (saved.script->is_superseded && saved.script != saved.script->lineage->current)
            old_scripts.push_back(saved.script);
    }
    apply_renames(runtime_, patched, {scheduler_->runs, old_scripts, cells_, globals_}, aliasing_);
    LateFixes late_fixes{runtime_.mover, *scheduler_, patched, cells_, report_};
    Migration migration{runtime_.mover, *scheduler_, edited_, report_};
    migration.run(cells_, globals_);
    has_kept_constants_ = migration.has_kept_constants();
    globals_.resize(runtime_.globals.size());
    late_fixes.apply(globals_, false);
    scheduler_->seen.follow_added_ids(runtime_);
    std::vector<uint64_t> unwanted = options_.drop;
    std::ranges::sort(unwanted);
    for (uint32_t index = 0; index < process_count_; ++index) {
        const ProcessReport& report = report_.processes[index];
        const bool must_go = (options_.refuse_saved_source || scheduler_->mods.is_active()) &&
                             report.fate == ProcessFate::on_old_source && runs_refused_source(*strands_[index]);
        if (must_go || std::ranges::binary_search(unwanted, report.number)) migration.drop(*strands_[index]);
    }
    finish_removing_mods();
}

void Reader::commit() noexcept {
    for (ObjectSlot* object : unmatched_) {
        object->type = nullptr;
        object->flags = 0;
        Link listeners;
        scheduler_->release_dependants(*object, listeners);
        while (!listeners.is_alone())
            scheduler_->retire(*listeners.next->process, ScriptProcess::State::cancelled, Value::nil());
    }
    scheduler_->locks.last_rank = last_rank_;
    std::ranges::fill(runtime_.globals, Value::nil());
    std::ranges::copy(globals_, runtime_.globals.begin());
    for (const SavedScript& saved : scripts_) saved.script->is_refused = is_refused(*saved.script);
    mod_removal().forget_current_scripts();
    runtime_.result = Value::nil();
    runtime_.fault = nullptr;
    runtime_.replace_scheduler(std::move(scheduler_));
    is_committed_ = true;
}

}  // namespace bide::runtime
