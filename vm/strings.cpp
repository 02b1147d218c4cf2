#include "vm/strings.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "base/utf8.hpp"
#include "vm/hash.hpp"

namespace bide::vm {

namespace {

// Appending to a String that is not new may or may not have to copy it. In each round this much is free, for the
// scripts that add a line to a log in every tick.
constexpr uint64_t most_copied_free = uint64_t{16} << 20;
// Among many buffers with one text, a block may be compared many times. This is more than any save can hold.
constexpr uint64_t most_compared_free = uint64_t{2} << 30;

constexpr size_t block_size = StringBuffer::block_size;
static_assert(LongString::least_size <= block_size, "a short String is hashed as if it had no whole block");

constexpr size_t word_size = sizeof(uint64_t);

// How many code points begin in the word at `text`.
size_t beginnings_in(const char* text) {
    constexpr uint64_t ones = 0x0101'0101'0101'0101;
    uint64_t word = 0;
    std::memcpy(&word, text, word_size);
    return static_cast<size_t>((((~word >> 7) | (word >> 6)) & ones) * ones >> 56);
}

// The offset that lies `count` code points past `offset`.
size_t pass_code_points(std::string_view text, size_t offset, size_t count) {
    for (; text.size() - offset >= word_size; offset += word_size) {
        const size_t beginnings = beginnings_in(text.data() + offset);
        if (beginnings > count) break;
        count -= beginnings;
    }
    while (offset < text.size() && base::is_continuation(text[offset])) ++offset;
    for (; count > 0; --count) offset += base::sequence_size(text[offset]);
    return offset;
}

// `blocks` is the hash of the whole blocks that come before `rest`.
uint32_t finish_hash(uint64_t blocks, std::string_view rest) {
    const uint32_t hash = mix(blocks + hash_text(rest));
    return hash == 0 ? 1 : hash;
}

uint64_t hash_block(uint64_t earlier, std::string_view text) {
    return combine(earlier, hash_text(text.substr(0, block_size)));
}

}  // namespace

uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

void Strings::too_long() { fail(ErrorKind::memory, "a String cannot be longer than {} bytes", max_items); }

String* Strings::make(std::string_view text, size_t length) {
    String* string = make_blank(text.size(), length);
    text.copy(string->data(), text.size());
    return string;
}

String* Strings::make(std::string_view text) {
    size_t length = 0;
    size_t offset = 0;
    for (; text.size() - offset >= word_size; offset += word_size) length += beginnings_in(text.data() + offset);
    return make(text, length + base::count_code_points(text.substr(offset)));
}

String* Strings::character(const char* text) {
    const auto first = static_cast<uint8_t>(*text);
    if (first >= ascii_.size()) return make({text, base::sequence_size(*text)}, 1);
    if (ascii_[first] == nullptr) ascii_[first] = pin({text, 1});
    return ascii_[first];
}

// With no buffer, it is an empty String to the collector.
inline LongString* Strings::make_share(StringBuffer* buffer, uint64_t size, uint64_t length) {
    auto* string = heap_.make<LongString>();
    *string = {{*string, 0, static_cast<uint32_t>(size), static_cast<uint32_t>(length)}, buffer, nullptr, 0};
    if (buffer != nullptr) {
        string->flags = Cell::external;
        ++buffer->references;
    }
    return string;
}

LongString* Strings::make_long(uint64_t size, uint64_t length, uint64_t capacity) {
    if (size > max_items) too_long();
    LongString* string = make_share(nullptr, 0, 0);
    string->buffer = new (heap_.allocate_block(StringBuffer::bytes(static_cast<size_t>(capacity))))
        StringBuffer{1, static_cast<uint32_t>(size), static_cast<uint32_t>(capacity)};
    string->flags = Cell::external;
    string->size = static_cast<uint32_t>(size);
    string->length = static_cast<uint32_t>(length);
    return string;
}

String* Strings::append(String* left, std::string_view right, size_t right_length) {
    const uint64_t size = uint64_t{left->size} + right.size();
    if (size > max_items) too_long();
    if (left->has(Cell::external)) return append_to_long(static_cast<LongString&>(*left), right, right_length);
    meter_.charge_items(size);
    String* string = make_blank(size, left->length + right_length);
    char* text = string->data();
    std::memcpy(text, left->data(), left->size);
    right.copy(text + left->size, right.size());
    return string;
}

inline String* Strings::append_to_long(LongString& left, std::string_view right, size_t right_length) {
    if (right.empty()) return &left;
    // The copies that a chain of appends makes are paid for by the text that fills the room between them.
    const bool is_free =
        is_new(left) ? !left.has(Cell::extended) : (meter_.round.copied += left.size) <= most_copied_free;
    const uint64_t size = uint64_t{left.size} + right.size();
    meter_.charge_items(is_free ? right.size() : size);

    BIDE_ASSERT(left.size <= left.buffer->used, "a long String's text lies within its buffer");
    const bool is_last = left.buffer->used == left.size;
    LongString* string = nullptr;
    if (is_last && size <= left.buffer->capacity) {
        string = make_share(left.buffer, size, left.length + right_length);
        left.buffer->used = string->size;
    } else {
        // Only a second append in a row suggests a loop, and earns spare room.
        const bool is_growing = is_last && left.round != 0 && right.size() < left.size;
        string = make_long(size, left.length + right_length, is_growing ? size + size / 2 : size);
        std::memcpy(string->buffer->data(), left.buffer->data(), left.size);
    }
    right.copy(string->buffer->data() + left.size, right.size());
    left.flags |= Cell::extended;
    string->round = meter_.round.number;
    return string;
}

String* Strings::beginning_of(LongString& string, size_t size) {
    const size_t length = string.length - base::count_code_points(string.view().substr(size));
    if (size < string.buffer->capacity / 2) return make(string.view().substr(0, size), length);
    return make_share(string.buffer, size, length);
}

uint32_t Strings::hash_of(std::string_view text) {
    uint64_t blocks = 0;
    for (; text.size() >= block_size; text.remove_prefix(block_size)) blocks = hash_block(blocks, text);
    return finish_hash(blocks, text);
}

// One for each of its whole blocks.
std::span<StringBuffer::Digest> Strings::digests_of(LongString& string) {
    StringBuffer& buffer = *string.buffer;
    const std::span digests{buffer.digests(), string.size / block_size};
    for (uint32_t& count = buffer.digest_count; count < digests.size(); ++count) {
        const uint64_t earlier = count > 0 ? digests[count - 1].hash : 0;
        digests[count] = {hash_block(earlier, {buffer.data() + count * block_size, block_size}), ++last_identity_};
    }
    return digests;
}

uint32_t Strings::hash_of_long(LongString& string) {
    // At half the usual rate, so that comparing two costs what going through one does.
    if (is_new(string)) meter_.charge_items(string.size / 2);
    const std::span digests = digests_of(string);
    return finish_hash(digests.empty() ? 0 : digests.back().hash, string.view().substr(digests.size() * block_size));
}

// For two of one size. It passes over the blocks that are known to be the same, and remembers those that prove so.
bool Strings::compare_long(LongString& string, LongString& other) {
    const std::span ours = digests_of(string);
    const std::span theirs = digests_of(other);
    size_t known = ours.size();
    while (known > 0 && ours[known - 1].identity != theirs[known - 1].identity) --known;
    const size_t unknown_bytes = (ours.size() - known) * block_size;
    if (!is_new(string)) {
        meter_.round.compared += unknown_bytes;
        if (meter_.round.compared > most_compared_free) meter_.charge_items(unknown_bytes / 2);
    }
    if (string.view().substr(known * block_size) != other.view().substr(known * block_size)) return false;
    for (; known < ours.size(); ++known)
        ours[known].identity = theirs[known].identity = std::min(ours[known].identity, theirs[known].identity);
    return true;
}

template <class Matches>
String* Strings::find(uint32_t hash, size_t size, Matches matches) {
    String* found =
        table_.find(hash, [&](String* other) { return other->hash == hash && other->size == size && matches(other); });
    if (found != nullptr) heap_.revive(found);
    return found;
}

String* Strings::find_twin(String* string) {
    if (!string->has(Cell::external)) {
        if (string->hash == 0) string->hash = finish_hash(0, string->view());
        return find(string->hash, string->size, [&](String* other) { return other->view() == string->view(); });
    }
    auto& long_string = static_cast<LongString&>(*string);
    if (long_string.twin != nullptr) return long_string.twin;
    if (string->hash == 0) string->hash = hash_of_long(long_string);
    long_string.twin = find(string->hash, string->size,
                            [&](String* other) { return compare_long(long_string, static_cast<LongString&>(*other)); });
    return long_string.twin;
}

String* Strings::intern_slowly(String* string) {
    if (String* twin = find_twin(string)) return twin;
    table_.make_room();
    if (string->has(Cell::external) && is_new(static_cast<LongString&>(*string))) {
        auto* original = static_cast<LongString*>(string);
        // Whether it had a twin depends on the collector, so a Map must never give a new String back as its key.
        string = original->twin = make_share(original->buffer, original->size, original->length);
        string->hash = original->hash;
    }
    table_.insert(string);
    string->flags |= Cell::interned;
    return string;
}

String* Strings::intern(std::string_view text) {
    const uint32_t hash = hash_of(text);
    if (String* found = find(hash, text.size(), [&](String* other) { return other->view() == text; })) return found;
    String* string = make(text);
    string->hash = hash;
    table_.insert(string);
    string->flags |= Cell::interned;
    return string;
}

String* Strings::pin(std::string_view text) {
    String* string = intern(text);
    string->flags |= Cell::pinned;
    return string;
}

size_t Strings::walk_to(String* string, size_t position) {
    const std::string_view text = string->view();
    if (position == string->length) return text.size();
    if (position < StringBuffer::stride || !string->has(Cell::external)) return pass_code_points(text, 0, position);
    StringBuffer& buffer = *static_cast<LongString*>(string)->buffer;
    if (buffer.landmarks == nullptr) {
        buffer.landmarks = static_cast<uint32_t*>(heap_.allocate_block(buffer.landmark_bytes()));
        buffer.landmarks[buffer.landmark_count++] = 0;
    }
    const size_t nearest = position / StringBuffer::stride;
    BIDE_ASSERT((nearest + 1) * sizeof(uint32_t) <= buffer.landmark_bytes(), "a buffer has room for all its landmarks");
    for (uint32_t& count = buffer.landmark_count; count <= nearest; ++count) {
        buffer.landmarks[count] =
            static_cast<uint32_t>(pass_code_points(text, buffer.landmarks[count - 1], StringBuffer::stride));
    }
    return pass_code_points(text, buffer.landmarks[nearest], position % StringBuffer::stride);
}

}  // namespace bide::vm
