// What every test of the sample game reads. Only the option `precompile` brings this in.
#include <gtest/gtest.h>

#include <bide/bide.hpp>
#include <filesystem>
#include <fstream>
