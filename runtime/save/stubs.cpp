#include <algorithm>
#include <unordered_set>

#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"
#include "vm/operations.hpp"

// What a save holds of the parcels that are out, written and read.
namespace bide::runtime {

using vm::Value;

void Writer::stowed_objects() {
    if (noticed_ != nullptr) return;
    std::vector<const ObjectSlot*> stowed;
    for (const auto& [number, parcel] : scheduler_.parcels.all()) {
        for (const Value owner : parcel.owners()) {
            if (!vm::is_gone(owner)) stowed.push_back(owner.as<ObjectSlot>());
        }
    }
    output_.count(stowed.size());
    for (const ObjectSlot* object : stowed) {
        put([object](Writer& writer) { writer.cells_.add(object); });
        output_.count(object->serial);
        output_.text(object->type->name->view());
        output_.text(object->type->root()->name->view());
        output_.count(object->pauses);
        output_.boolean(object->has(vm::Cell::frozen));
    }
}

void Reader::stowed_objects() {
    stowed_count_ = input_.length();
    for (size_t left = stowed_count_; left > 0; --left) {
        ObjectSlot& object = scheduler_->objects.restore(nullptr, 0, input_.count());
        const std::string_view name = input_.text();
        const std::string_view root = input_.text();
        if (for_inspection_) runtime_.define_class(name, nullptr);
        object.type = runtime_.find_class(name);
        if (object.type == nullptr) object.type = runtime_.find_class(root);
        object.pauses = input_.count();
        require(object.serial > 0 && object.serial <= scheduler_->objects.last_serial && object.pauses > 0 &&
                    object.pauses < largest_counter,
                "a counter is out of range");
        object.flags = input_.boolean() ? vm::Cell::stowed | vm::Cell::frozen : vm::Cell::stowed;
        cells_.push_back(Value::of(&object));
        if (object.type != nullptr) continue;
        object.type = &unmatched_class_;
        unmatched_.push_back(&object);
        report_.unmatched_objects.push_back({object.serial, std::string{name}, 0});
        if (std::ranges::count(report_.missing_classes, name) == 0) report_.missing_classes.emplace_back(name);
    }
}

void Writer::stub(const ScriptProcess& strand, SavedState state) {
    output_.code(SavedState::stub);
    output_.code(state);
    if (!strand.is_branch) {
        output_.boolean(strand.overload != 0);
        output_.boolean(strand.cancel_requested);
    }
    if (state == SavedState::branched) {
        output_.boolean(strand.value.as<Fork>()->is_race);
        output_.count(strand.value.as<Fork>()->unfinished);
    }
    if (has_value(state)) value(strand.value);
    if (state == SavedState::woken_taker) rank(strand.kept_rank);
}

void Reader::stub(ScriptProcess& strand, vm::Vector<ScriptProcess*>& unread) {
    using Block = vm::ResumePoint::Role;
    require(parcel_ == nullptr && has(FormatChange::parcels), "a process has no frames");
    const SavedState state = input_.code(SavedState::woken_taker);
    if (!strand.is_branch) {
        strand.overload = input_.boolean() ? 1 : 0;
        strand.cancel_requested = input_.boolean();
    }
    if (state == SavedState::branched)
        return branches(strand, input_.boolean() ? Block::race : Block::together, unread);
    strand.is_active = true;
    ++unplaced_;
    if (state != SavedState::listening && state != SavedState::unstarted) return wake(strand, state);
    require(!strand.is_branch && strand.overload == 0, "what has not begun is a branch, or has cleanup");
    if (state == SavedState::listening) strand.state = ScriptProcess::State::listening;
}

// It comes last, so that the cells which have been written are those that the world reaches.
void Writer::parcels() {
    const Parcels& all = scheduler_.parcels;
    output_.count(all.last_number);
    if (all.last_number == 0) return;
    output_.count(all.game);
    output_.count(all.all().size());
    for (const auto& [number, parcel] : all.all()) {
        output_.count(number);
        output_.count(parcel.hash);
        output_.count(parcel.code.size());
        for (const auto& [owner, function, point] : parcel.code) {
            script_number(*owner);
            output_.count(function->offset);
            point != nullptr ? output_.code(point->role) : output_.nil();
            if (point != nullptr) output_.count(point->offset);
        }
        output_.count(parcel.removed_mods.size());
        for (const std::string& prefix : parcel.removed_mods) output_.text(prefix);
        output_.count(parcel.owner_count);
        output_.count(parcel.outside.size());
        for (const Value each : parcel.outside) value(each);
        flush();
    }
    for (const auto& [number, parcel] : all.all()) {
        for (const Parcel::Anchor& anchor : parcel.anchors) {
            if (!all.must_stay(parcel, anchor)) continue;
            put([cell = anchor.cell](Writer& writer) {
                if (writer.cells_.contains(cell.as_cell())) return;
                writer.value(cell);
                writer.flush();
            });
        }
    }
    output_.nil();
    for (const auto& [number, parcel] : all.all())
        put([each = &parcel](Writer& writer) { writer.written_anchors(*each); });
}

// Anchors change only in the collector and in calls that finish a save first.
void Writer::written_anchors(const Parcel& parcel) {
    const auto is_written = [this](const Parcel::Anchor& anchor) { return cells_.contains(anchor.cell.as_cell()); };
    output_.count(static_cast<size_t>(std::ranges::count_if(parcel.anchors, is_written)));
    for (const Parcel::Anchor& anchor : parcel.anchors) {
        if (!is_written(anchor)) continue;
        output_.count(anchor.number);
        value(anchor.cell);
    }
}

Parcel::Code Reader::stowed_code() {
    vm::Script& script = *script_numbered(input_.count()).script;
    const vm::Function* function = index_of(script).function(input_.below(UINT32_MAX));
    require(function != nullptr, "a parcel's function is not in its script");
    if (input_.skip_nil()) return {&script, function, nullptr};
    const auto role = input_.code(vm::ResumePoint::Role::race);
    const vm::ResumePoint* point = index_of(script).point(role, input_.below(UINT32_MAX));
    require(point != nullptr, "a frame is at no resume point");
    return {&script, function, point};
}

void Reader::parcels() {
    for (const ScriptProcess* process : std::span{strands_}.first(process_count_)) {
        require(!process->is_stub() || process->is_doomed || (process->owner != nullptr && process->owner->is_stowed()),
                "a process is stowed, and its owner is not");
    }
    const auto any_cell = [this] {
        const Value found = any_value(input_.next(Unpacker::Type::marker));
        require(found.is_cell(), "a value has the wrong type");
        return found;
    };
    Parcels& all = scheduler_->parcels;
    all.last_number = input_.count();
    require(all.last_number < largest_counter, "a counter is out of range");
    all.game = all.last_number > 0 ? input_.count() : 0;
    vm::Vector<std::pair<uint64_t, Parcel>> read{&runtime_.memory};
    std::pmr::unordered_set<const vm::Cell*> owners{&runtime_.memory};
    for (uint32_t left = all.last_number > 0 ? input_.length() : 0; left > 0; --left) {
        const uint64_t number = input_.count();
        require(number > (read.empty() ? 0 : read.back().first) && number <= all.last_number,
                "parcels are out of order");
        Parcel& parcel = read.emplace_back(number, Parcel{runtime_.memory}).second;
        parcel.hash = input_.count();
        for (uint32_t places = input_.length(); places > 0; --places) parcel.code.push_back(stowed_code());
        for (uint32_t mods = input_.length(); mods > 0; --mods) parcel.removed_mods.emplace_back(input_.text());
        parcel.owner_count = input_.below(UINT32_MAX);
        for (uint32_t cells = input_.length(); cells > 0; --cells) parcel.outside.push_back(any_cell());
        flush();
        require(parcel.owner_count <= parcel.outside.size(), "a parcel lacks some of its Objects");
        for (const Value owner : parcel.owners()) {
            require(vm::is_gone(owner) || (owner.is<vm::Object>() && owner.as<vm::Object>()->is_stowed() &&
                                           owners.insert(owner.as_cell()).second),
                    "a parcel has an Object that is not stowed, or is another's");
        }
    }
    require(owners.size() == stowed_count_, "a stowed Object is in no parcel");
    while (all.last_number > 0 && !input_.skip_nil()) {
        any_cell();
        flush();
    }
    for (auto& [number, parcel] : read) {
        for (uint32_t left = input_.length(); left > 0; --left) {
            const uint32_t heap_number = input_.below(UINT32_MAX);
            require(parcel.anchors.empty() || parcel.anchors.back().number < heap_number, "anchors are out of order");
            parcel.anchors.push_back({any_cell(), 0, heap_number});
        }
        flush();
        all.add(number, std::move(parcel));
    }
}

}  // namespace bide::runtime
