#pragma once

#include "runtime/save/packer.hpp"
#include "runtime/save/unpacker.hpp"

// A save's table of long Strings. Those that share a buffer are beginnings of one another, and may hold far more text
// than there is memory. So only a String that begins no other is written out, and the rest are cut from those.
// The table follows from the texts alone, whichever of them happen to share, and its cost from the buffers alone.
namespace bide::runtime {

class LongStringWriter {
public:
    // Writes the String's marker, whose number is known only at the end.
    void mention(vm::String& string, Packer& state) {
        mentions_.push_back({string.data(), string.size, 0, state.open_marker(Marker::long_string)});
    }
    // Writes the table, and each marker's number.
    void finish(Packer& table, Packer& state);

private:
    struct Mention {
        const char* data;
        uint32_t size;
        uint32_t whole;  // The position, in order, of the first buffer whose text begins with it.
        size_t marker;

        std::string_view text() const { return {data, size}; }
    };

    std::vector<std::span<Mention>> buffers_in_order();
    void find_wholes();

    std::vector<Mention> mentions_;
};

// By number.
vm::Vector<vm::Value> read_long_strings(vm::Machine& machine, Unpacker& input);

}  // namespace bide::runtime
