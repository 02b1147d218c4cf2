// What every test file reads. Only the option `precompile` brings this in.
#include <gtest/gtest.h>

#include <bide/bide.hpp>

#include "vm/precompiled/common.hpp"
