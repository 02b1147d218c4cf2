// A small host for the tests of the embedding API, with its scripts in memory.
#pragma once

#include <gtest/gtest.h>

#include <bide/bide.hpp>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bide::tests {

struct Actor {
    int health = 10;

    int hurt(int damage) { return health -= damage; }
};

struct Prop {
    int weight = 1;
};

struct Host {
    explicit Host(Options options = {}) : vm(complete(std::move(options))) {
        vm.type<Actor>("Actor").property("health", &Actor::health).method("Hurt", &Actor::hurt);
        vm.type<Prop>("Prop").read_only("weight", &Prop::weight);
    }

    Result<Process> start(std::string source, const Input& owner = {}, const Input& args = {}) {
        const std::string name = "script" + std::to_string(scripts.size());
        scripts[name] = std::move(source);
        return vm.start(name, owner, args);
    }

    /// Starts a script, and gives what `take` does.
    std::string run(std::string source, const Input& owner = {}, const Input& args = {}) {
        const Result<Process> process = start(std::move(source), owner, args);
        return process ? take() : to_text(process.error());
    }

    std::string tick() {
        const Status ticked = vm.tick(1.0 / 60);
        return ticked ? take() : to_text(ticked.error());
    }

    /// The lines printed since the last call, and the errors as `!kind`, joined by `|`.
    std::string take() { return std::exchange(log, {}); }

    Save save() {
        const auto bytes = vm.save();
        EXPECT_TRUE(bytes) << bytes.error().message;
        return *Save::open(*bytes);
    }

    void note(std::string_view line) { log.append(log.empty() ? "" : "|").append(line); }

    Options complete(Options options) {
        options.loader = [this](std::string_view name) -> Result<Source> {
            const auto found = scripts.find(std::string(name));
            if (found == scripts.end()) return Error{"file", "it is not in the pack"};
            return Source{found->second, "pack/" + found->first};
        };
        options.on_print = [this](std::string_view line) { note(line); };
        options.on_error = [this](const Error& error) {
            note("!" + error.kind);
            last_error = error;
        };
        return options;
    }

    std::map<std::string, std::string> scripts;
    std::string log;
    Error last_error;
    Vm vm;
};

inline testing::AssertionResult mentions(const std::string& text, std::string_view part) {
    if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << '"' << text << "\" does not mention \"" << part << '"';
}

inline testing::AssertionResult fails(const Status& status, std::string_view kind, std::string_view part = {}) {
    if (status) return testing::AssertionFailure() << "it succeeded";
    if (status.error().kind != kind) return testing::AssertionFailure() << to_text(status.error());
    return mentions(status.error().message, part);
}

inline std::uint64_t address(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }

}  // namespace bide::tests
