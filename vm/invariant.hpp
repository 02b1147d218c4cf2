#pragma once

#include <cstdio>
#include <cstdlib>

namespace bide::vm {

// Set by the Meson option `checked`. No layout may depend on it.
#ifdef BIDE_CHECKED
constexpr bool is_checked = true;
#else
constexpr bool is_checked = false;
#endif

[[noreturn]] inline void stop_at_broken_invariant(const char* place, const char* invariant) {
    static_cast<void>(std::fprintf(stderr, "%s: broken invariant: %s\n", place, invariant));
    std::abort();
}

}  // namespace bide::vm

#define BIDE_QUOTED(text) #text
#define BIDE_PLACE(line) __FILE__ ":" BIDE_QUOTED(line)

// States what the code beside it relies on, and in a checked build stops the program if that does not hold. Only a
// fault in Bide may break one: what a script, a save or a host can get wrong needs an error. In any other build the
// condition is compiled but never run, whatever the game does with `assert` and NDEBUG.
#ifdef BIDE_CHECKED
#define BIDE_ASSERT(condition, invariant) \
    ((condition) ? void() : ::bide::vm::stop_at_broken_invariant(BIDE_PLACE(__LINE__), invariant))
#else
#define BIDE_ASSERT(condition, invariant) static_cast<void>(noexcept((condition) ? invariant : nullptr))
#endif
