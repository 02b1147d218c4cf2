// A host with natives to allow and forbid, for the tests of mods.
#pragma once

#include "runtime/api/core.hpp"
#include "runtime/api/save_data.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {

struct ModdedGame : Host {
    explicit ModdedGame(Options options = {}) : Host(std::move(options)) {
        runtime::turn_on_verifiers(detail::Access::core(vm)->runtime());
        vm.function("Quit", [this] { note("quit"); });
        vm.function("Audio.Play", [this] { note("played"); });
        vm.constant("Audio.LOUD", 11);
        vm.function("Ask", [](Call& call) { (void)call.ticket(); }).on_cancel([this] { note("unasked"); });
        vm.fiber("Errand", {.version = 1}, [](Fiber& fiber) { return fiber.call("wait_ticks", 1); });
    }

    void confine(const SandboxOptions& options = {}, std::string_view prefix = "mods/a") {
        const Status status = vm.sandbox(prefix, options);
        EXPECT_TRUE(status) << status.error().message;
    }

    /// As `run`, for a script of that name.
    std::string run_as(const std::string& name, std::string source, const Input& args = {}) {
        scripts[name] = std::move(source);
        const Result<Process> process = vm.start(name, {}, args);
        return process ? take() : to_text(process.error());
    }

    std::string run_mod(std::string source, const Input& args = {}) {
        return run_as("mods/a/s" + std::to_string(scripts.size()), std::move(source), args);
    }

    /// All the bytes of a save, before they are compressed.
    std::string saved_text() {
        const runtime::SaveImage image = detail::take_image(*detail::Access::core(vm), {});
        std::string text(image.state.begin(), image.state.end());
        for (const runtime::SharedSource& source : image.sources) text += *source;
        return text;
    }

    void save_and_load() {
        const Result<LoadReport> report = vm.load(save(), {});
        EXPECT_TRUE(report) << report.error().message;
    }
};

}  // namespace bide::tests
