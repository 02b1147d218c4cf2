#include "runtime/save/writer.hpp"

// The living Objects, and what belongs to each.
namespace bide::runtime {

using vm::Value;

// Objects have no barrier. Copying them in no order takes a small part of the time that the rest does.
void Writer::note_objects() {
    scheduler_.objects.for_each([this](const ObjectSlot* object) {
        unwritten_objects_.push(
            {object->serial, object, object->type, object->pointer, object->pauses, object->has(vm::Cell::frozen)});
    });
    has_belongings_ = !scheduler_.objects.data.empty() || !scheduler_.variations.all.empty();
    if (has_belongings_) owners_.push_back(nullptr);
}

bool Writer::next_object() {
    return next_of(unwritten_objects_, [this](const LivingObject& object) {
        if (has_belongings_) owners_.push_back(object.slot);
        if (!lists_objects()) return;
        cells_.add(object.slot);
        output_.count(incidental(object.serial - std::exchange(last_serial_, object.serial)));
        const auto [number, is_new] = classes_.add(object.type);
        output_.count(number);
        if (is_new) {
            output_.text(object.type->name->view());
            output_.text(object.type->root()->name->view());
        }
        output_.count(incidental(object.pointer));
        output_.count(object.pauses);
        output_.boolean(object.is_read_only);
    });
}

void Writer::data_of(const ObjectSlot* owner) {
    const auto found = scheduler_.objects.data.find(owner);
    if (found == scheduler_.objects.data.end()) return;
    value(Value::of(owner));
    value(Value::of(found->second));
}

void Writer::keep_belongings(const ObjectSlot* owner) {
    if (!has_belongings_ || kept_belongings_.contains(owner)) return;
    kept_belongings_.emplace(owner, Belongings{record([&] { data_of(owner); }), record([&] { variations_of(owner); })});
}

bool Writer::next_belonging(Tape<Writer> Belongings::* kept_part, void (Writer::*write_part)(const ObjectSlot*)) {
    if (next_owner_ == owners_.size()) {
        next_owner_ = 0;
        flush();
        return false;
    }
    const ObjectSlot* owner = owners_[next_owner_++];
    if (const auto found = kept_belongings_.find(owner); found != kept_belongings_.end()) {
        playing_ = std::move(found->second.*kept_part);
    } else {
        (this->*write_part)(owner);
    }
    return true;
}

}  // namespace bide::runtime
