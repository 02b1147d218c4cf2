#pragma once

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/plurals.hpp"
#include "vm/cells.hpp"
#include "vm/pointer_table.hpp"

namespace bide::vm {

struct Lineage;

// A Text without its values. It lasts as long as the VM, and its Strings are pinned.
struct Message {
    Lineage* script;
    String* id;  // Or null.
    String* wording;
    Vector<String*> tags;
    Vector<String*> names;          // Of its placeholders, sorted. One from a save may have more than its wording uses.
    Vector<uint32_t> counted;       // The positions of those that a plural goes by.
    String* stand_in_id = nullptr;  // Made from its script and its wording.

    // What `seen` counts it under.
    String* key() const { return id != nullptr ? id : stand_in_id; }
    // The number of names if it has none such.
    uint32_t position_of(std::string_view name) const;
    bool operator<(const Message& other) const;
};

// Gives the words of messages in the current language. It runs no script.
class Translator {
public:
    struct Translation {
        std::string wording;  // It is well formed, and names only the message's placeholders.
        base::PluralRules rules;
    };

    virtual std::optional<Translation> translate(const Message& message) = 0;

protected:
    ~Translator() = default;
};

// Makes messages and Texts. Equal Texts are one cell, so they compare, and are keys, by address.
class Messages {
public:
    Messages(Machine& machine, Memory& memory) : machine_{machine}, messages_{&memory}, texts_{memory} {}

    Translator* translator = nullptr;
    base::PluralRules source_rules;

    // An empty id is none. It throws ScriptError unless the names are sorted and the wording fits them.
    const Message& find(Lineage& script, std::string_view id, std::string_view wording,
                        std::span<const std::string_view> tags, std::span<const std::string_view> names);
    // The version of it that the current scripts have, unless that needs a value which it lacks.
    const Message& newest(const Message& message) const;

    // There is one value for each name. Whatever a plural goes by must be a Number.
    Value make_text(const Message& message, std::span<const Value> values);
    // The same without that rule, which a Text that has taken a newer wording may break.
    Value restore_text(const Message& message, std::span<const Value> values);
    // What a Text keeps of a value: anything that could change becomes a String.
    Value part_of(Value value);
    static bool is_part(Value value) { return !value.is_cell() || value.is<String>() || value.is<TextValue>(); }
    // For two cells, which are equal only if one was made before a reload gave its message an id.
    static bool are_equal(const TextValue& first, const TextValue& second);

    // For the collector.
    void forget(TextValue* text) { texts_.erase(text); }

private:
    friend class HeapVerifier;

    struct StoredHash {
        uint32_t operator()(const TextValue* text) const { return text->hash; }
    };

    Machine& machine_;
    std::pmr::set<Message> messages_;
    PointerTable<TextValue, StoredHash> texts_;
};

// For a String that is kept where no translated words belong.
class InSourceLanguage {
public:
    explicit InSourceLanguage(Messages& messages)
        : messages_{messages}, translator_{std::exchange(messages.translator, nullptr)} {}
    InSourceLanguage(const InSourceLanguage&) = delete;
    InSourceLanguage& operator=(const InSourceLanguage&) = delete;
    ~InSourceLanguage() { messages_.translator = translator_; }

private:
    Messages& messages_;
    Translator* translator_;
};

}  // namespace bide::vm
