// What most of the game's files read. Only the option `precompile` brings this in.
#include <algorithm>
#include <bide/bide.hpp>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>
