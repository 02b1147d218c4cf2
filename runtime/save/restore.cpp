#include <algorithm>
#include <set>

#include "runtime/patch/late_fixes.hpp"
#include "runtime/patch/migration.hpp"
#include "runtime/save/long_strings.hpp"
#include "runtime/save/parcel.hpp"
#include "runtime/save/reader.hpp"
#include "vm/operations.hpp"

namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

// Reads a parcel into a Scheduler of its own, in which each process has a *twin* that holds its frames. That is
// migrated as a whole state would be. Once nothing can fail, each stub takes the frames of its twin.
class ParcelReader final : Reader {
public:
    ParcelReader(Runtime& runtime, const SaveImage& image, std::span<const Rebinding> store, const LoadOptions& options,
                 uint64_t number)
        : Reader{runtime, image, store, options, false, &runtime.scheduler().parcels.all().at(number)},
          world_{runtime.scheduler()},
          number_{number} {
        scheduler_->runs.number_after(world_.runs);
        last_rank_ = largest_counter;
    }
    ~ParcelReader() { world_.runs.number_after(scheduler_->runs); }

    LoadReport restore();

private:
    struct Twins {
        ScriptProcess* stub;
        ScriptProcess* twin;
    };

    void tables();
    void owners();
    void twins();
    void pair_strands(ScriptProcess& stub, ScriptProcess& twin);
    void owned_data();
    void remove_mods_from_parcel();
    void migrate_parcel();
    void drop_unwanted();
    void make_room();
    void enrol_in_new_sandboxes();
    void put_in_place() noexcept;
    void finish() noexcept;

    Scheduler& world_;
    uint64_t number_;
    bool is_patched_ = false;
    vm::Vector<vm::Script*> patched_{&runtime_.memory};
    vm::Vector<vm::Script*> old_scripts_{&runtime_.memory};   // Those that are to follow renames.
    vm::Vector<ObjectSlot*> owners_{&runtime_.memory};        // Those that are not gone.
    vm::Vector<const Rebinding*> matches_{&runtime_.memory};  // For each of those, or null.
    vm::Vector<ScriptProcess*> stubs_{&runtime_.memory};      // For each process, as in `strands_`.
    vm::Vector<Twins> pairs_{&runtime_.memory};               // Branches too.
    vm::Vector<uint64_t> due_runs_{&runtime_.memory};
};

Value Reader::outside(uint64_t position) {
    require(parcel_ != nullptr && position < parcel_->outside.size(), "a reference leads nowhere");
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): `require` has thrown if there is none.
    const Value found = parcel_->outside[static_cast<size_t>(position)];
    if (found.is<vm::Store>()) shared_.emplace(found.as_cell(), nullptr);
    return found;
}

Value Reader::anchor_or(size_t number, Value copy) {
    const auto anchor = std::ranges::lower_bound(parcel_->anchors, number, {}, &Parcel::Anchor::number);
    if (anchor == parcel_->anchors.end() || anchor->number != number) return copy;
    // The world's is a husk.
    if (copy.is<vm::Store>() && mod_removal().takes(copy.as<vm::Store>()->script->name())) return copy;
    require(anchor->cell.as_cell()->kind == copy.as_cell()->kind, "a shared value has the wrong type");
    if (copy.is<vm::Store>() || copy.is<vm::Closure>()) shared_.emplace(anchor->cell.as_cell(), copy.as_cell());
    return anchor->cell;
}

LoadReport ParcelReader::restore() {
    tables();
    owners();
    twins();
    owned_data();
    variations();
    for (const auto& [key, memory] : scheduler_->variations.all)
        require(key.owner != nullptr, "a variation is no Object's");
    std::erase_if(scheduler_->variations.all, [](const auto& entry) { return entry.first.owner->is_gone(); });
    runs();
    require(input_.rest().empty(), "something follows its end");
    report_.missing_natives.assign(missing_natives_.begin(), missing_natives_.end());
    for (uint32_t index = 0; index < process_count_; ++index) {
        if (stubs_[index] == nullptr) scheduler_->retire(*strands_[index], State::cancelled, Value::nil());
    }
    const bool has_removed_mods = std::ranges::any_of(
        scripts_, [this](const SavedScript& saved) { return mod_removal().takes(saved.script->name()); });
    if (has_removed_mods) remove_mods_from_parcel();
    migrate_parcel();
    drop_unwanted();
    report_removed_processes();
    if (options_.dry_run) return std::move(report_);
    make_room();
    enrol_in_new_sandboxes();
    world_.pauses.resume_all_owned(owners_);
    put_in_place();
    finish();
    if (has_removed_mods) remove_unused_scripts(runtime_, world_);
    return std::move(report_);
}

void ParcelReader::tables() {
    for (uint32_t left = input_.length(); left > 0; --left) script();
    std::ranges::sort(scripts_used_);
    long_strings_ = read_long_strings(runtime_, input_);
    known_scripts();
    for (const SavedScript& saved : scripts_) {
        const bool is_old = saved.script->is_superseded && saved.script != saved.script->lineage->current;
        is_patched_ |= is_old && !saved.script->is_internal;
        if (is_old && takes_aliases(*saved.script)) old_scripts_.push_back(saved.script);
    }
    renames();
    sandboxed_scripts();
    std::erase_if(scheduler_->runs.scripts,
                  [this](const auto& ran) { return mod_removal().takes(ran.first->name->view()); });
    patched_ = find_edited_scripts(*scheduler_);
    is_patched_ |= !patched_.empty();
    // A migration has no barrier. This may settle the parcel, so it comes before any anchor is used.
    if (is_patched_) runtime_.heap.finish_marking();
}

void ParcelReader::owners() {
    std::pmr::map<std::pair<const vm::Class*, uint64_t>, const Rebinding*> by_previous{&runtime_.memory};
    for (const Rebinding& match : store_) {
        if (!by_previous.try_emplace({match.type->root(), match.previous_pointer}, &match).second) {
            refuse_save("the object store holds the previous pointer {:#x} twice for the class {}",
                        match.previous_pointer, match.type->root()->name->view());
        }
    }
    std::pmr::set<std::pair<const vm::Class*, uint64_t>> taken{&runtime_.memory};
    require(input_.count() == parcel_->owner_count, "its Objects are not those that were stowed");
    for (const Value each : parcel_->owners()) {
        const uint64_t pointer = input_.count();
        if (vm::is_gone(each)) continue;
        ObjectSlot& owner = *owners_.emplace_back(each.as<ObjectSlot>());
        const auto found = by_previous.find({owner.type->root(), pointer});
        const Rebinding* match = matches_.emplace_back(found != by_previous.end() ? found->second : nullptr);
        if (match == nullptr) {
            unmatched_.push_back(&owner);
            report_.unmatched_objects.push_back({owner.serial, std::string{owner.type->name->view()}, pointer});
        } else if (const ObjectSlot* known = world_.objects.find(*match->type, match->pointer)) {
            refuse_save(
                "the new object for <{} {}> is <{} {}> already; restore the parcel before the VM is shown that object",
                owner.type->name->view(), owner.serial, known->type->name->view(), known->serial);
        } else if (!taken.emplace(match->type->root(), match->pointer).second) {
            refuse_save("the object store gives one new {} for two stowed Objects", match->type->name->view());
        }
    }
}

void ParcelReader::twins() {
    process_count_ = input_.length();
    while (strands_.size() < process_count_) strands_.push_back(&scheduler_->processes.make_blank());
    vm::Vector<ScriptProcess*> unread{&runtime_.memory};
    for (uint32_t index = 0; index < process_count_; ++index) {
        ScriptProcess& twin = *strands_[index];
        auto& stub = cell<ScriptProcess>(Marker::outside);
        require(index == 0 || stub.number > strands_[index - 1]->number, "processes are out of order");
        twin.number = stub.number;
        // With no owner yet, so that it joins none of the world's lists.
        scheduler_->processes.enlist(twin);
        twin.owner = &cell<vm::Object>(Marker::outside);
        strands(twin, unread);
        require(!twin.is_inbox, "it holds an inbox");
        // It may have been cancelled meanwhile, or have lost its owner.
        const bool is_wanted = !stub.has_ended() && !stub.is_doomed;
        stubs_.push_back(is_wanted ? &stub : nullptr);
        if (is_wanted) pair_strands(stub, twin);
    }
    size_t stub_count = 0;
    for (const ObjectSlot* owner : owners_) {
        owner->owned.for_each([&](const Link& link) {
            if (!link.process->is_stub()) return;
            ++stub_count;
            const auto twins = std::span{strands_}.first(process_count_);
            const auto twin = std::ranges::lower_bound(twins, link.process->number, {}, &ScriptProcess::number);
            require(twin != twins.end() && stubs_[static_cast<size_t>(twin - twins.begin())] == link.process,
                    "it lacks a process that was stowed");
        });
    }
    require(stub_count + static_cast<size_t>(std::ranges::count(stubs_, nullptr)) == stubs_.size(),
            "it holds a process that was not stowed with it");
}

// A stub may have been woken since, but nothing can have changed its shape.
void ParcelReader::pair_strands(ScriptProcess& stub, ScriptProcess& twin) {
    const auto shape_of = [](const ScriptProcess& strand) {
        const Fork* fork = strand.state == State::branched ? strand.value.as<Fork>() : nullptr;
        return std::tuple{strand.state == State::listening,
                          strand.state == State::ready && strand.wake == ScriptProcess::Wake::proceed,
                          fork != nullptr ? fork->unfinished : 0};
    };
    constexpr std::string_view misfit = "a process does not fit its stub";
    require(stub.is_stub() && stub.owner == twin.owner, misfit);
    size_t next = pairs_.size();
    for_each_strand(stub, [this](ScriptProcess& strand) { pairs_.push_back({&strand, nullptr}); });
    for_each_strand(twin, [&](ScriptProcess& strand) {
        require(next < pairs_.size() && shape_of(*pairs_[next].stub) == shape_of(strand), misfit);
        const ScriptProcess& own = *pairs_[next].stub;
        pairs_[next++].twin = &strand;
        const bool is_locked = own.state == State::locked;
        require(!is_locked || own.channel->key.kind != ChannelKey::Kind::ticket || strand.in_host_native, misfit);
        // A migration asks only what event it is locked on.
        if (strand.state == State::locked && is_locked) strand.channel = own.channel;
        if (strand.state == State::locked && !is_locked) strand.state = State::paused_in_ticks;
    });
    require(next == pairs_.size(), misfit);
}

void ParcelReader::owned_data() {
    for (const Value owner : parcel_->owners()) {
        const Value map = value();
        flush();
        if (map.is_nil()) continue;
        require(map.is<vm::Map>() && !map.as_cell()->has(vm::Cell::frozen), "an Object's data is no writable Map");
        if (!vm::is_gone(owner)) scheduler_->objects.data.emplace(owner.as<ObjectSlot>(), map.as<vm::Map>());
    }
}

void ParcelReader::remove_mods_from_parcel() {
    ModRemoval removal = mod_removal();
    runtime_.heap.finish_marking();
    for (ScriptProcess* twin : removal.find_processes()) {
        removed_processes_.push_back(twin);
        scheduler_->retire(*twin, State::cancelled, Value::nil());
    }
    for (const auto& [husk, blank] : blank_stores_) {
        if (blank != nullptr) cells_.push_back(Value::of(blank));
    }
    removal.cut_off_parcel(cells_);
    std::erase_if(edited_, [&](const vm::Script* script) { return removal.takes(script->name()); });
}

// The world has moved its own cells, and seen to its globals.
void ParcelReader::migrate_parcel() {
    for (const Parcel::Anchor& anchor : parcel_->anchors) {
        if (anchor.number < cells_.size()) cells_[anchor.number] = Value::nil();
    }
    // An old version may have variables that the world's stores have not met.
    const auto grow_shared_stores = [this] {
        for (const auto& [cell, copy] : shared_) {
            if (cell->kind == vm::Kind::store) runtime_.grow_store(*static_cast<vm::Store*>(cell));
        }
    };
    grow_shared_stores();
    stray_constants_.settle(scheduler_->processes, cells_, {});
    if (!is_patched_) {
        for (const ScriptProcess* twin = scheduler_->processes.oldest; twin != nullptr; twin = twin->newer)
            report_.processes.push_back({twin->number, ProcessFate::unchanged});
        return;
    }
    vm::Vector<vm::Script*> renaming{patched_, &runtime_.memory};
    for (const auto& [lineage, ran] : world_.runs.scripts) {
        if (lineage->current != nullptr && !lineage->current->renames.empty()) renaming.push_back(lineage->current);
    }
    std::ranges::sort(renaming);
    renaming.erase(std::unique(renaming.begin(), renaming.end()), renaming.end());
    apply_renames(runtime_, renaming, {scheduler_->runs, old_scripts_, cells_, globals_}, aliasing_);
    grow_shared_stores();
    // So that no default is run twice.
    for (const SavedScript& saved : scripts_)
        scheduler_->runs.scripts.try_emplace(saved.script->lineage, runtime_.memory);
    for (auto& [lineage, ran] : scheduler_->runs.scripts) {
        if (const auto known = world_.runs.scripts.find(lineage); known != world_.runs.scripts.end())
            ran.defaults = known->second.defaults;
    }
    LateFixes late_fixes{runtime_.mover, *scheduler_, patched_, cells_, report_};
    const auto keep_on = [kept = runtime_.mover.keeps_constants](Mover* mover) { mover->keeps_constants |= kept; };
    const std::unique_ptr<Mover, decltype(keep_on)> keeping{&runtime_.mover, keep_on};
    Migration{runtime_.mover, *scheduler_, edited_, report_}.run(cells_, {});
    late_fixes.queue_defaults();
    std::erase_if(scheduler_->repairs, [this](const Repair& repair) { return is_refused(*repair.script); });
}

void ParcelReader::drop_unwanted() {
    std::vector<uint64_t> unwanted = options_.drop;
    std::ranges::sort(unwanted);
    auto report = report_.processes.begin();
    for (ScriptProcess* twin : std::span{strands_}.first(process_count_)) {
        if (twin->has_ended()) continue;
        const bool must_go = (options_.refuse_saved_source || world_.mods.is_active()) &&
                             report->fate == ProcessFate::on_old_source && runs_refused_source(*twin);
        if (must_go || std::ranges::binary_search(unwanted, twin->number)) {
            report->fate = ProcessFate::dropped;
            scheduler_->retire(*twin, State::cancelled, Value::nil());
        }
        ++report;
    }
}

void ParcelReader::make_room() {
    world_.objects.make_room(owners_.size());
    reserve_more(world_.objects.data, scheduler_->objects.data.size());
    world_.runs.make_room_for(scheduler_->runs);
    world_.repairs.reserve(world_.repairs.size() + scheduler_->repairs.size());
    for (const auto& [number, run] : scheduler_->runs.all()) {
        if (run.is_due) due_runs_.push_back(number);
    }
}

// A script may have been given its sandbox since, which a load could not tell from a stub.
void ParcelReader::enrol_in_new_sandboxes() {
    for (uint32_t index = 0; index < process_count_ && world_.mods.is_active(); ++index) {
        const ScriptProcess& twin = *strands_[index];
        if (!twin.has_ended() && !were_sandboxed_.contains(Mods::script_of(twin)))
            world_.mods.enrol(*stubs_[index], world_.mods.sandbox_for(twin));
    }
}

void ParcelReader::put_in_place() noexcept {
    // The collector may have passed the stubs, and would not find these through them.
    for (const Parcel::Anchor& anchor : parcel_->anchors) runtime_.heap.keep_alive(anchor.cell);
    const auto twins = std::span{strands_}.first(process_count_);
    world_.runs.take_over(scheduler_->runs, [this](const ScriptProcess& twin) -> ScriptProcess& {
        const auto first = strands_.begin();
        const auto found =
            std::ranges::lower_bound(first, first + process_count_, twin.number, {}, &ScriptProcess::number);
        return *stubs_[static_cast<size_t>(found - first)];
    });
    for (const auto& [stub, twin] : pairs_) {
        if (twin->root().has_ended()) continue;
        std::swap(static_cast<vm::Strand&>(*stub).flags, twin->flags);
        stub->stack = std::exchange(twin->stack, nullptr);
        stub->base = twin->base;
        stub->limit = twin->limit;
        if (stub->stack != nullptr) stub->pc = twin->pc;
        stub->depth = twin->depth;
        stub->overload = twin->overload;
        stub->in_host_native = twin->in_host_native;
        stub->is_on_old_source = twin->is_on_old_source;
        stub->is_start = twin->is_start;
        stub->is_unstarted_handler = twin->is_unstarted_handler;
        if (stub->state == State::listening) stub->value = twin->value;
    }
    for (uint32_t index = 0; index < process_count_; ++index) {
        ScriptProcess* process = stubs_[index];
        if (process == nullptr || (!process->cancel_requested && !twins[index]->has_ended())) continue;
        process->cancel_requested = false;
        process->is_doomed = true;
        world_.locks.ready.push_back(process->owned);
    }
    for (size_t index = 0; index < owners_.size(); ++index) {
        if (const Rebinding* match = matches_[index])
            world_.objects.rebind(*owners_[index], *match->type, match->pointer);
    }
    world_.objects.data.merge(scheduler_->objects.data);
    world_.variations.all.merge(scheduler_->variations.all);
    world_.repairs.insert(world_.repairs.end(), scheduler_->repairs.begin(), scheduler_->repairs.end());
    for (const SavedScript& saved : scripts_) saved.script->is_refused |= is_refused(*saved.script);
    world_.parcels.remove(number_);
    is_committed_ = true;
}

// This comes last, as the host hears of the listeners that end.
void ParcelReader::finish() noexcept {
    try {
        for (const uint64_t number : due_runs_) {
            Run* run = world_.runs.find(number);
            if (run == nullptr) continue;
            fix_listeners({runtime_.mover, world_, runtime_.globals, &report_, true}, *run);
            world_.runs.tidy(*run);
        }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): they stay due.
    }
    world_.destroy(unmatched_);
}

namespace {

// Gives the number of the parcel, if it is one that is out.
uint64_t recognise(const Parcels& parcels, std::span<const uint8_t> bytes, const SaveImage& image) {
    Unpacker address{image.host_data};
    const uint64_t number = address.count();
    const uint64_t hash = hash_of_parcel(bytes);
    const uint64_t game = number == 1 ? hash : address.count();
    const auto found = parcels.all().find(number);
    if (found != parcels.all().end() && found->second.hash == hash) return number;
    if (parcels.last_number == 0)
        refuse_save("the parcel is from another game, or was stowed after this game was saved");
    if (game != parcels.game) refuse_save("the parcel is from another game");
    if (number > parcels.last_number || found != parcels.all().end())
        refuse_save("the parcel was stowed after this game was saved");
    refuse_save("the parcel has been restored or abandoned already");
}

}  // namespace

LoadReport restore(Runtime& runtime, std::span<const uint8_t> bytes, std::span<const Rebinding> store,
                   const LoadOptions& options) {
    const SaveImage image = unpack_save(bytes, runtime.options.save_size, true);
    const uint64_t number = recognise(runtime.scheduler().parcels, bytes, image);
    require(format_has(image.header.version, FormatChange::parcels), "its version has no parcels");
    return read_with_retry(runtime, [&] { return ParcelReader{runtime, image, store, options, number}.restore(); });
}

void abandon(Runtime& runtime, std::span<const uint8_t> bytes) {
    Scheduler& scheduler = runtime.scheduler();
    const uint64_t number = recognise(scheduler.parcels, bytes, unpack_save(bytes, runtime.options.save_size, true));
    std::vector<ObjectSlot*> owners;
    for (const Value owner : scheduler.parcels.all().at(number).owners()) {
        if (!vm::is_gone(owner)) owners.push_back(owner.as<ObjectSlot>());
    }
    scheduler.parcels.remove(number);
    scheduler.destroy(owners);
}

}  // namespace bide::runtime
