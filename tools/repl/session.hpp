// The world behind the repl, and the names that have been declared in it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/tooling/playing.hpp"
#include "tools/repl/translator.hpp"

namespace bide::tools::repl {

class Session {
public:
    struct Started {
        Process process;
        Translation::Ending ending{};
    };

    /// Give the player a world before anything else is used.
    explicit Session(runner::PlayOptions options);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    [[nodiscard]] runner::Player& player() { return player_; }
    [[nodiscard]] Vm& vm() { return player_.vm(); }

    /// Runs an input as a new process, up to its first lock. Errors: `compile`, and then nothing has changed.
    Result<Started> start(const std::string& text);
    Status tick();

    /// The declared names go into the save, and come back from it. A failure changes nothing.
    Status save(const std::string& path);
    Result<LoadReport> load(const std::string& path);

    /// As it would stand in a List, and cut short if it is huge.
    std::string describe(const Value& value);
    /// Those that are not nil, by name.
    std::map<std::string, Value> globals();
    /// Errors: `gone`.
    Result<Value> find_object(std::uint64_t serial);

private:
    runner::PlayOptions with_inputs(runner::PlayOptions options);
    Status write_names();
    void read_names();

    Names names_;
    std::uint64_t inputs_ = 0;
    /// What the VM may load besides files: the modules of all inputs, and the statements of the one that is starting.
    std::map<std::string, std::string> sources_;
    double tick_seconds_;
    runner::Player player_;
};

}  // namespace bide::tools::repl
