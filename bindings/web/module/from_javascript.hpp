#pragma once

/// Marks a function that source/core.ts supplies.
#ifdef __EMSCRIPTEN__
#define BIDE_FROM_JAVASCRIPT(name) __attribute__((import_module("host"), import_name(name)))
#else
#define BIDE_FROM_JAVASCRIPT(name)
#endif
