// The parts of the test runner with which the commands find, play and test scripts.
#pragma once

#include "runtime/testing/expectations.hpp"
#include "runtime/testing/place.hpp"
#include "runtime/testing/player.hpp"
#include "runtime/testing/suite.hpp"
