#include "runtime/save/long_strings.hpp"

#include <algorithm>

#include "base/utf8.hpp"

namespace bide::runtime {

namespace {

// By bytes, but a text comes after all that begin with it. So the first to begin in some way begins no other.
bool is_earlier_text(std::string_view left, std::string_view right) {
    const int order = std::memcmp(left.data(), right.data(), std::min(left.size(), right.size()));
    return order != 0 ? order < 0 : left.size() > right.size();
}

size_t common_beginning(std::string_view left, std::string_view right) {
    constexpr size_t stride = 64;
    const size_t most = std::min(left.size(), right.size());
    size_t size = 0;
    while (most - size >= stride && std::memcmp(&left[size], &right[size], stride) == 0) size += stride;
    while (size < most && left[size] == right[size]) ++size;
    return size;
}

}  // namespace

// The mentions of each buffer, longest first. What a buffer holds past that belongs to no String of the save.
std::vector<std::span<LongStringWriter::Mention>> LongStringWriter::buffers_in_order() {
    std::ranges::sort(mentions_, [](const Mention& left, const Mention& right) {
        return left.data != right.data ? std::less{}(left.data, right.data) : left.size > right.size;
    });
    std::vector<std::span<Mention>> buffers;
    for (auto first = mentions_.begin(); first != mentions_.end(); first += std::ssize(buffers.back())) {
        const auto is_elsewhere = [&](const Mention& other) { return other.data != first->data; };
        buffers.emplace_back(first, std::find_if(first, mentions_.end(), is_elsewhere));
    }
    std::ranges::sort(buffers, is_earlier_text, [](std::span<Mention> buffer) { return buffer[0].text(); });
    return buffers;
}

// Texts that begin alike are neighbours. Their run starts at the last text that has less than that beginning in common
// with the one before it.
void LongStringWriter::find_wholes() {
    struct Start {
        size_t in_common;
        uint32_t position;
    };
    std::vector<Start> starts;  // Each has more in common than the one before.
    std::string_view previous;
    uint32_t position = 0;
    for (const std::span<Mention> buffer : buffers_in_order()) {
        const size_t in_common = common_beginning(previous, buffer[0].text());
        while (!starts.empty() && starts.back().in_common >= in_common) starts.pop_back();
        starts.push_back({in_common, position++});
        for (Mention& mention : buffer)
            mention.whole = std::prev(std::ranges::lower_bound(starts, mention.size, {}, &Start::in_common))->position;
        previous = buffer[0].text();
    }
}

void LongStringWriter::finish(Packer& table, Packer& state) {
    find_wholes();
    std::ranges::sort(mentions_, [](const Mention& left, const Mention& right) {
        return left.whole != right.whole ? left.whole < right.whole : left.size > right.size;
    });
    std::vector<const Mention*> distinct;
    for (const Mention& mention : mentions_) {
        if (distinct.empty() || distinct.back()->whole != mention.whole || distinct.back()->size != mention.size)
            distinct.push_back(&mention);
        state.close_marker(mention.marker, static_cast<uint32_t>(distinct.size() - 1));
    }
    table.count(distinct.size());
    const Mention* previous = nullptr;
    for (const Mention* string : distinct) {
        if (previous != nullptr && previous->whole == string->whole) {
            table.count(previous->size - string->size);
        } else {
            table.text(string->text());
        }
        previous = string;
    }
}

vm::Vector<vm::Value> read_long_strings(vm::Machine& machine, Unpacker& input) {
    vm::Vector<vm::Value> strings{&machine.memory};
    std::string_view whole;
    size_t in_common = 0;  // With the text before, so no String this short is cut from `whole`.
    vm::String* string = nullptr;
    for (uint32_t left = input.length(); left > 0; --left) {
        if (input.peek().type == Unpacker::Type::text) {
            const std::string_view text = input.text();
            require(text.size() >= vm::LongString::least_size, "a long String is short");
            in_common = common_beginning(whole, text);
            require(whole.empty() || (in_common < text.size() && is_earlier_text(whole, text)),
                    "long Strings are out of order");
            string = machine.strings.make(whole = text);
        } else {
            const uint64_t cut = input.count();
            if (string == nullptr || cut == 0 || cut > string->size - vm::LongString::least_size)
                malformed("a long String's size is out of range");
            const auto size = static_cast<size_t>(string->size - cut);
            require(size > in_common, "long Strings are out of order");
            require(!base::is_continuation(whole[size]), "a long String ends inside a character");
            string = machine.strings.beginning_of(static_cast<vm::LongString&>(*string), size);
        }
        strings.push_back(vm::Value::of(string));
    }
    return strings;
}

}  // namespace bide::runtime
