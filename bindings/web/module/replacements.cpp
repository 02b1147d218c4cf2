// These take the place of large parts of the C and C++ libraries. Above all, libc++ writes a double from over 100 kB of
// tables that do not compress, and JavaScript has the same digits already.
#include <charconv>
#include <cstdlib>

#include "from_javascript.hpp"

extern "C" {
/// These two write a finite number that is not negative, and give the end of it.
BIDE_FROM_JAVASCRIPT("shortest") char* host_shortest(char* first, double number, int is_fixed);
BIDE_FROM_JAVASCRIPT("fixed") char* host_fixed(char* first, double number, int places);
BIDE_FROM_JAVASCRIPT("parse") double host_parse(const char* digits);
}

// The linter reads this file with other libraries, which declare these otherwise.
#ifdef __EMSCRIPTEN__

// Bide always gives room enough, and asks for places only below 2^53 and never of an exact half.
std::to_chars_result std::to_chars(char* first, char* /*last*/, double number, chars_format format) {
    return {host_shortest(first, number, format == chars_format::fixed ? 1 : 0), errc{}};
}

std::to_chars_result std::to_chars(char* first, char* /*last*/, double number, chars_format /*format*/, int places) {
    return {host_fixed(first, number, places), errc{}};
}

// It passes only digits that it has checked.
extern "C" double strtod(const char* digits, char** /*end*/) { return host_parse(digits); }

// There is nowhere to print why.
extern "C" void abort_message(const char* /*format*/, ...) { __builtin_trap(); }

#endif
