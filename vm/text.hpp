#pragma once

#include <fmt/format.h>

#include "vm/machine.hpp"

// Values as text. No locale is consulted.
namespace bide::vm {

using TextBuffer = fmt::basic_memory_buffer<char, 256, std::pmr::polymorphic_allocator<char>>;

inline std::string_view view_of(const TextBuffer& buffer) { return {buffer.data(), buffer.size()}; }

constexpr size_t longest_number_text = 32;
// Writes at most `longest_number_text` bytes, and gives their end.
char* write_number(char* output, double number);

// Appends what `str` gives. It counts steps, and throws past the limit on a String's size.
void append_text(Machine& machine, TextBuffer& output, Value value);

// A value as it would stand inside a List, cut short past `limit` bytes. It is for people, and counts no steps.
std::string describe(Machine& machine, Value value, size_t limit = 60);

// Text in quotes, with its escapes.
std::string quote(std::string_view text);

// The values as text, joined.
String* interpolate(Machine& machine, std::span<const Value> parts);

}  // namespace bide::vm
