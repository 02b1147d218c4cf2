#include "tests/faults/game.hpp"

#include "runtime/save/bundle_file.hpp"
#include "tests/faults/heap.hpp"

namespace bide::faults {

namespace {

// These are made before any memory is counted.
const Result<Source> sums = directory(FAULTS_FOLDER)("sums");
const SandboxOptions mod_options{
    .natives = {"Say"}, .events = {"Caught"}, .steps = 5000, .processes = 20, .memory = 1 << 14};

}  // namespace

std::vector<std::uint8_t> pack(const Files& release, const Files& earlier) {
    runtime::BundleContents contents;
    for (const auto& [name, text] : release) {
        if (name.ends_with(".po")) {
            contents.catalogues[name] = text;
        } else if (!name.starts_with("mods/")) {
            contents.add_current(name, text);
        }
    }
    for (const auto& [name, text] : earlier) contents.add_earlier(name, text);
    return runtime::pack_bundle(contents, default_bundle_size);
}

Game::Game(const Setting& setting)
    : vm({.loader = [this](std::string_view name) -> Result<Source> {
              if (name == "sums") return sums;
              const auto found = scripts.find(name);
              if (found == scripts.end()) return Error{"file", "no such script"};
              return Source{found->second};
          },
          .on_print = [this](std::string_view line) { log.append(line).append("|"); },
          .on_error = [this](const Error& error) { log.append("!").append(error.kind).append("|"); },
          .allocator = script_allocator(),
          .collector_stress = setting.collector_stress,
          .tick_budget = setting.tick_budget,
          .bundle = setting.bundle,
          .compiled = bide_compiled_scripts()}) {
    log.reserve(4096);
    heard.reserve(256);
    vm.type<Walker>("Walker").property("steps", &Walker::steps);
    vm.function("Walk", [](Call& call, Walker& /*walker*/, int ticks) {
          return call.wait_ticks(ticks);
      }).on_skip([](Walker& /*walker*/, int /*ticks*/) { return true; });
    vm.function("Say", [this](Call& call, const Value& /*speaker*/, std::string_view words) {
        heard = words;
        return call.wait_ticks(1);
    });
    vm.function("Choose", [](Call& call, const std::vector<std::string>& /*options*/) {
          return call.wait_ticks(1);
      }).on_resume([] { return 0; });
    vm.fiber("Patrol", {}, [](Fiber& fiber, const Object& who, int rounds) -> Result<int> {
        for (int round = fiber.restored(0); round != rounds; ++round) {
            if (const Status kept = fiber.checkpoint(round); !kept) return kept.error();
            if (const Result<int> seen = fiber.once([&] { return round; }); !seen) return seen;
            if (const Result<Value> walked = fiber.call("Walk", who, 2); !walked) return walked.error();
        }
        return rounds;
    });
}

ObjectStore Game::store() {
    ObjectStore all;
    for (Walker& walker : walkers) all.add(*vm.pointer(walker), walker);
    return all;
}

Status Game::confine() { return vm.sandbox("mods/fish", mod_options); }

}  // namespace bide::faults
