// What stand-ins need to check their arguments as real natives do, and to work with the natives of tests.
#pragma once

#include "runtime/api/arguments.hpp"
#include "runtime/testing/test_natives.hpp"
