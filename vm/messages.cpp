#include "vm/messages.hpp"

#include <algorithm>
#include <tuple>

#include "base/wording.hpp"
#include "vm/hash.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"

namespace bide::vm {

namespace {

// A message with no id becomes the one that a patch has made of it by adding an id.
const Message* with_added_id(const Message& message) {
    const Script* current = message.script->current;
    if (message.id != nullptr || current == nullptr) return &message;
    const auto found = current->messages_by_wording.find(message.wording);
    const Message* twin = found != current->messages_by_wording.end() ? found->second : nullptr;
    return twin != nullptr && twin->id != nullptr && twin->names == message.names ? twin : &message;
}

const Message* current_message(const Lineage& script, String* id) {
    if (script.current == nullptr) return nullptr;
    const auto found = script.current->messages_by_id.find(id);
    return found != script.current->messages_by_id.end() ? found->second : nullptr;
}

bool is_same_message(const Message& first, const Message& second) {
    return &first == &second || (first.id != nullptr && first.id == second.id && first.names == second.names);
}

void find_counted(Memory& memory, Message& message) {
    base::WordingParts parts{&memory};
    if (const std::string problem = base::parse_wording(message.wording->view(), parts); !problem.empty())
        fail(ErrorKind::argument, "a Text's wording is not valid: {}", problem);
    if (std::ranges::adjacent_find(message.names, std::greater_equal{}, &String::view) != message.names.end())
        fail(ErrorKind::argument, "a Text's placeholders are out of order");
    for (const base::WordingPart& part : parts) {
        if (!part.is_placeholder()) continue;
        const uint32_t position = message.position_of(part.text);
        if (position == message.names.size()) fail(ErrorKind::argument, "a Text lacks a value for its wording");
        if (part.kind == base::WordingPart::Kind::plural) message.counted.push_back(position);
    }
}

}  // namespace

uint32_t Message::position_of(std::string_view name) const {
    const auto found = std::ranges::lower_bound(names, name, {}, &String::view);
    return static_cast<uint32_t>((found != names.end() && (*found)->view() == name ? found : names.end()) -
                                 names.begin());
}

bool Message::operator<(const Message& other) const {
    return std::tie(wording, id, script, tags, names) <
           std::tie(other.wording, other.id, other.script, other.tags, other.names);
}

const Message& Messages::find(Lineage& script, std::string_view id, std::string_view wording,
                              std::span<const std::string_view> tags, std::span<const std::string_view> names) {
    Strings& strings = machine_.strings;
    const auto pinned = [&](std::span<const std::string_view> all) {
        Vector<String*> kept{&machine_.memory};
        for (const std::string_view each : all) kept.push_back(strings.pin(each));
        return kept;
    };
    Message message{&script,       id.empty() ? nullptr : strings.pin(id), strings.pin(wording), pinned(tags),
                    pinned(names), Vector<uint32_t>{&machine_.memory}};
    if (const auto known = messages_.find(message); known != messages_.end()) return *known;
    find_counted(machine_.memory, message);
    message.stand_in_id =
        strings.pin(fmt::format("#{:016x}", combine(hash_text(script.name->view()), hash_text(wording))));
    return *messages_.insert(std::move(message)).first;
}

const Message& Messages::newest(const Message& message) const {
    if (message.id == nullptr) return *with_added_id(message);
    const Message* found = current_message(*message.script, message.id);
    // It may have gone to another file.
    for (const auto& other : found == nullptr ? machine_.lineages() : std::span<const Owned<Lineage>>{}) {
        if (found == nullptr) found = current_message(*other, message.id);
    }
    const bool fits =
        found != nullptr && std::ranges::includes(message.names, found->names, {}, &String::view, &String::view);
    return fits ? *found : message;
}

Value Messages::make_text(const Message& message, std::span<const Value> values) {
    for (const uint32_t position : message.counted) {
        if (values[position].is_number()) continue;
        fail(ErrorKind::type, "a plural needs a Number, but `{}` is {}", message.names[position]->view(),
             a_type_name(values[position]));
    }
    return restore_text(message, values);
}

Value Messages::restore_text(const Message& message, std::span<const Value> values) {
    BIDE_ASSERT(values.size() == message.names.size(), "a Text has a value for each of its message's names");
    machine_.meter.charge_items(values.size());
    const Message& named = *with_added_id(message);
    uint64_t identity = named.id != nullptr ? Value::of(named.id).bits() : reinterpret_cast<uintptr_t>(&named);
    uint8_t depth = 0;
    Vector<Value> parts{&machine_.memory};
    for (const Value value : values) {
        Value part = part_of(value);
        if (part.is_number()) part = Value::foreign_number(part.as_number() + 0.0);
        if (part.is<String>()) part = Value::of(machine_.strings.intern(part.as<String>()));
        if (part.is<TextValue>()) depth = std::max(depth, part.as<TextValue>()->depth);
        identity = combine(identity, part.bits());
        parts.push_back(part);
    }
    if (depth == TextValue::deepest) fail(ErrorKind::stack, "Texts nest more than {} deep", int{depth});

    const uint32_t hash = mix(identity);
    TextValue* text = texts_.find(hash, [&](const TextValue* other) {
        return other->hash == hash && is_same_message(*other->message, named) &&
               std::ranges::equal(other->values(), parts);
    });
    if (text != nullptr) {
        machine_.heap.keep_alive(Value::of(text));
        machine_.heap.revive(text);
    } else {
        texts_.make_room();
        text = machine_.heap.make<TextValue>(sizeof(TextValue) + parts.size() * sizeof(Value));
        text->flags = Cell::interned;
        text->depth = static_cast<uint8_t>(depth + 1);
        text->hash = hash;
        text->count = static_cast<uint32_t>(parts.size());
        std::ranges::copy(parts, reinterpret_cast<Value*>(text + 1));
        texts_.insert(text);
    }
    // Whether the collector has freed one with an older wording must not show.
    text->message = &named;
    return Value::of(text);
}

Value Messages::part_of(Value value) {
    if (is_part(value)) return value;
    const InSourceLanguage untranslated{*this};
    return Value::of(interpolate(machine_, {&value, 1}));
}

bool Messages::are_equal(const TextValue& first, const TextValue& second) {
    return is_same_message(*with_added_id(*first.message), *with_added_id(*second.message)) &&
           std::ranges::equal(first.values(), second.values());
}

}  // namespace bide::vm
