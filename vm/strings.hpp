#pragma once

#include <array>

#include "vm/heap.hpp"
#include "vm/pointer_table.hpp"

namespace bide::vm {

// Makes Strings. Constants, map keys and event names are interned, so they compare by address; other Strings are
// interned only when first used as one of those, so making them needs no hash. All text given must be valid UTF-8.
//
// A load merges equal Strings and changes which are interned and which share a buffer, and steps must not show it. So
// they depend only on sizes, and on whether a String is *new*: made by appending in the Meter's present round. Hashing,
// comparing and indexing any other is free. What they find is remembered in the buffer, for all that share it, so the
// steps that wrote the text have paid for it.
class Strings {
public:
    Strings(Heap& heap, Memory& memory, Meter& meter) : heap_{heap}, meter_{meter}, table_{memory} {}

    // The caller writes the text. A short one has room up to a whole number of words.
    String* make_blank(uint64_t size, uint64_t length) {
        if (size >= LongString::least_size) return make_long(size, length, size);
        auto* string = heap_.make<String>(sizeof(String) + (static_cast<size_t>(size) + 7) / 8 * 8);
        BIDE_ASSERT(length <= size, "a String has no more code points than bytes");
        string->hash = 0;
        string->size = static_cast<uint32_t>(size);
        string->length = static_cast<uint32_t>(length);
        return string;
    }
    String* make(std::string_view text, size_t length);
    String* make(std::string_view text);
    // The String of the code point that `text` begins with.
    String* character(const char* text);
    // `left` followed by `right`. Appending to the result of an append copies only what is new.
    String* append(String* left, std::string_view right, size_t right_length);

    // The first `size` bytes, which end with a code point and are enough for a LongString. It shares the buffer, unless
    // it would then keep alive more than twice its size.
    String* beginning_of(LongString& string, size_t size);

    // What String::hash holds once it is needed.
    static uint32_t hash_of(std::string_view text);
    String* intern(std::string_view text);
    String* intern(String* string) { return string->has(Cell::interned) ? string : intern_slowly(string); }
    // Interned and never collected.
    String* pin(std::string_view text);
    // Null if no interned String has that text, which means that no Map has it as a key.
    String* find_interned(String* string) { return string->has(Cell::interned) ? string : find_twin(string); }
    // For two of one size.
    bool is_same_text(String* first, String* second) {
        BIDE_ASSERT(first->size == second->size, "only Strings of one size are compared by text");
        return first->has(Cell::external) ? intern(first) == intern(second) : first->view() == second->view();
    }

    // The byte offset of a code point, up to and including the length.
    size_t offset_of(String* string, size_t position) {
        BIDE_ASSERT(position <= string->length, "a position lies within its String");
        return string->is_ascii() ? position : walk_to(string, position);
    }

    // For the collector.
    void forget(String* string) { table_.erase(string); }

    [[noreturn]] static void too_long();

private:
    friend class HeapVerifier;

    struct StoredHash {
        uint32_t operator()(const String* string) const { return string->hash; }
    };

    LongString* make_long(uint64_t size, uint64_t length, uint64_t capacity);
    LongString* make_share(StringBuffer* buffer, uint64_t size, uint64_t length);
    String* append_to_long(LongString& left, std::string_view right, size_t right_length);
    bool is_new(const LongString& string) const { return string.round == meter_.round.number; }
    std::span<StringBuffer::Digest> digests_of(LongString& string);
    uint32_t hash_of_long(LongString& string);
    bool compare_long(LongString& string, LongString& other);
    template <class Matches>
    String* find(uint32_t hash, size_t size, Matches matches);
    String* find_twin(String* string);
    String* intern_slowly(String* string);
    size_t walk_to(String* string, size_t position);

    Heap& heap_;
    Meter& meter_;
    PointerTable<String, StoredHash> table_;
    std::array<String*, 128> ascii_{};
    uint64_t last_identity_ = 0;
};

}  // namespace bide::vm
