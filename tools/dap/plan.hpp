// What a `launch` asks for, and how its arguments come to that.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tooling/playing.hpp"

namespace bide::tools::dap {

struct Plan {
    runner::PlayOptions play{};
    runner::Placement place{};
    std::string file{};
    std::optional<Save> load{};
    LoadOptions load_options{};
    std::string save{};
    bool is_watching = false;
    std::string warnings{};
};

/// The adapter takes the options of `bide run` by having the command line read them.
struct RunRules {
    std::vector<std::string> flags{};  ///< Without their dashes.
    std::function<Result<Plan>(const std::vector<std::string>& words)> plan{};
    std::function<Result<Bundle>(const std::string& path)> open_bundle{};
    /// What did not move, in whole lines.
    std::function<std::string(const LoadReport& report)> problems_of{};
};

struct LaunchArguments {
    std::string folder{};              ///< To work in, or empty.
    std::vector<std::string> words{};  ///< For `bide run`.
    std::string program{};
    std::string inspect{};
    std::string bundle{};
};

/// Passes over the members that it does not know, as clients add their own. Errors: `argument`.
Result<LaunchArguments> read_launch_arguments(std::string_view json, const std::vector<std::string>& flags);

/// The `command` of a message, or empty.
std::string command_of(std::string_view json);

}  // namespace bide::tools::dap
