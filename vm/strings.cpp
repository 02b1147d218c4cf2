#include "vm/strings.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "vm/hash.hpp"
#include "vm/utf8.hpp"

namespace bide::vm {

namespace {

// Below this, copying is cheaper than sharing a buffer.
constexpr size_t shortest_shared = 256;

uint32_t hash_of(std::string_view text) {
    const uint32_t hash = mix(hash_text(text));
    return hash == 0 ? 1 : hash;
}

}  // namespace

uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

void Strings::too_long() { fail(ErrorKind::memory, "a String cannot be longer than {} bytes", max_items); }

String* Strings::make(std::string_view text, size_t length) {
    String* string = make_blank(text.size(), length);
    text.copy(reinterpret_cast<char*>(string + 1), text.size());
    return string;
}

String* Strings::make(std::string_view text) { return make(text, count_code_points(text)); }

String* Strings::character(const char* text) {
    const auto first = static_cast<uint8_t>(*text);
    if (first >= ascii_.size()) return make({text, sequence_size(*text)}, 1);
    if (ascii_[first] == nullptr) ascii_[first] = pin({text, 1});
    return ascii_[first];
}

String* Strings::append(String* left, std::string_view right, size_t right_length) {
    const uint64_t size = uint64_t{left->size} + right.size();
    if (size > max_items) too_long();
    if (left->size < shortest_shared) {
        meter_.charge_items(size);
        String* string = make_blank(size, left->length + right_length);
        char* text = reinterpret_cast<char*>(string + 1);
        std::memcpy(text, left->data(), left->size);
        right.copy(text + left->size, right.size());
        return string;
    }
    StringBuffer* buffer = left->has(Cell::external) ? left->buffer() : nullptr;
    const bool is_last = buffer != nullptr && buffer->used == left->size;
    const bool fits = is_last && size <= buffer->capacity;
    meter_.charge_items(fits ? right.size() : size);
    String* string = make_blank(sizeof(StringBuffer*), 0);
    if (!fits) {
        // Only a second append in a row suggests a loop, and earns spare room.
        const uint64_t capacity = is_last && right.size() < left->size ? size + size / 2 : size;
        buffer = new (heap_.allocate_block(sizeof(StringBuffer) + capacity))
            StringBuffer{0, left->size, static_cast<uint32_t>(capacity)};
        std::memcpy(buffer->data(), left->data(), left->size);
    }
    right.copy(buffer->data() + left->size, right.size());
    buffer->used = static_cast<uint32_t>(size);
    ++buffer->references;
    string->flags = Cell::external;
    string->buffer() = buffer;
    string->size = buffer->used;
    string->length = static_cast<uint32_t>(left->length + right_length);
    return string;
}

String* Strings::find(std::string_view text, uint32_t hash) {
    String* found = table_.find(hash, [&](String* other) { return other->hash == hash && other->view() == text; });
    if (found != nullptr) heap_.revive(found);
    return found;
}

String* Strings::find_twin(String* string) {
    meter_.charge_items(string->size);
    if (string->hash == 0) string->hash = hash_of(string->view());
    return find(string->view(), string->hash);
}

String* Strings::intern_slowly(String* string) {
    if (String* twin = find_twin(string)) return twin;
    table_.insert(string);
    string->flags |= Cell::interned;
    return string;
}

String* Strings::intern(std::string_view text) {
    const uint32_t hash = hash_of(text);
    if (String* found = find(text, hash)) return found;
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
    size_t at = 0;
    size_t offset = 0;
    const auto distance = [position](size_t from) { return std::max(from, position) - std::min(from, position); };
    if (distance(string->length) < position) {
        at = string->length;
        offset = string->size;
    }
    if (walked_ == string && distance(walked_position_) < distance(at)) {
        at = walked_position_;
        offset = walked_offset_;
    }
    meter_.charge_items(distance(at));
    const char* text = string->data();
    for (; at < position; ++at) offset += sequence_size(text[offset]);
    for (; at > position; --at) {
        --offset;
        while (is_continuation(text[offset])) --offset;
    }
    walked_ = string;
    walked_position_ = position;
    walked_offset_ = offset;
    return offset;
}

}  // namespace bide::vm
