#pragma once

#include <fmt/format.h>

#include "runtime/save/save.hpp"

// The numbers that docs/reference/save-format.md gives meaning to. Saves hold them, so they never change.
namespace bide::runtime {

// The type of a MessagePack extension that stands for a value on the heap. Its payload is one unsigned number.
enum class Marker : uint8_t {
    earlier = 0,
    list = 1,
    record = 2,
    table = 3,
    constant = 4,
    cell = 5,
    store = 6,
    closure = 7,
    top_level_function = 8,
    built_in = 9,
    native = 10,
    method = 11,
    gone_object = 12,
    living_process = 13,
    ended_process = 14,
    long_string = 15,
    instance = 16,
    bound_method = 17,
    vec = 18,
    text = 19,
    outside = 20,
    group = 21,
};

// The payload of Marker::constant.
enum class SavedConstant : uint8_t { copy = 0, origin_and_copy = 1, origin = 2 };

enum class SavedEnding : uint8_t { finished = 0, failed = 1, cancelled = 2 };

enum class SavedState : uint8_t {
    unstarted = 0,
    woken = 1,
    woken_gone = 2,
    woken_failed = 3,
    waiting = 4,
    branched = 5,
    listening = 6,
    woken_taker = 7,
    stub = 8,
};

constexpr bool has_value(SavedState state) {
    return state == SavedState::woken || state == SavedState::woken_failed || state == SavedState::woken_taker;
}

enum class SavedWait : uint8_t { event = 0, tick = 1, process = 2, ticket = 3, never = 4, inbox = 5 };

template <class... Arguments>
[[noreturn]] void refuse_save(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw SaveFailure{fmt::format(format, std::forward<Arguments>(arguments)...)};
}

constexpr std::string_view malformed_save = "the save is malformed: ";

// For contents that no Bide would write, behind a checksum that is right.
[[noreturn]] inline void malformed(std::string_view what) { refuse_save("{}{}", malformed_save, what); }

inline void require(bool holds, std::string_view otherwise) {
    if (!holds) malformed(otherwise);
}

}  // namespace bide::runtime
