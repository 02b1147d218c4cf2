#pragma once

#include "vm/text.hpp"

namespace bide::vm {

// Appends a Text in the current language. It counts steps, and throws past the limit on a String's size.
void append_shown(Machine& machine, TextBuffer& output, const TextValue& text);

// The same for people: it counts no steps, and stops soon after `limit` bytes.
void append_glimpse(Machine& machine, TextBuffer& output, const TextValue& text, size_t limit);

}  // namespace bide::vm
