#include "tests/faults/game.hpp"

#include "tests/faults/heap.hpp"

namespace bide::faults {

Game::Game(bool collector_stress)
    : vm({.loader = [this](std::string_view name) -> Result<Source> {
              const auto found = scripts.find(name);
              if (found == scripts.end()) return Error{"file", "no such script"};
              return Source{found->second};
          },
          .on_print = [this](std::string_view line) { log.append(line).append("|"); },
          .on_error = [this](const Error& error) { log.append("!").append(error.kind).append("|"); },
          .allocator = script_allocator(),
          .collector_stress = collector_stress}) {
    log.reserve(4096);
    vm.type<Walker>("Walker").property("steps", &Walker::steps);
    vm.function("Walk", [](Call& call, Walker& /*walker*/, int ticks) {
          return call.wait_ticks(ticks);
      }).on_skip([](Walker& /*walker*/, int /*ticks*/) { return true; });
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

}  // namespace bide::faults
