// Fails each allocation of a traced run in turn. It is a program of its own because it replaces `operator new`.
#include <bide/bide.hpp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

namespace {

int allocations_left = -1;
bool stays_starved = false;

constexpr const char* script = R"($heard = 0;
wait_ticks(1);
for (round in 0..2) {
    var listener = on("Go", fn () { $heard += 1; });
    var waiter = spawn { lock("Go"); $heard += 10; };
    race { wait_ticks(1); together { lock("Never"); lock("Ever"); } }
    raise("Go");
    await(waiter);
    cancel(listener);
}
lock("End");
)";

/// Script memory is not what runs out here.
constexpr bide::Allocator plenty{[](void*, std::size_t size, std::size_t alignment) {
                                     return std::aligned_alloc(alignment,
                                                               (size + alignment - 1) / alignment * alignment);
                                 },
                                 [](void*, void* block, std::size_t, std::size_t) { std::free(block); }};

enum class Run : std::uint8_t { starved, not_starved, wrong };

Run play(int allocations) {
    bool has_ended = false;
    bool has_run_out = false;
    {
        bide::Trace trace([&](std::string_view piece) { has_ended = piece.ends_with("]}\n"); });
        bide::Vm vm({.loader = [](std::string_view) { return bide::Result<bide::Source>(bide::Source{script}); },
                     .trace = &trace,
                     .allocator = plenty});
        vm.start("story");
        allocations_left = allocations;
        for (int tick = 0; tick < 6; ++tick) vm.tick(0.1);
        has_run_out = std::exchange(allocations_left, -1) <= 0;
        if (*vm.global("heard")->as<int>() != 22) return Run::wrong;
    }
    if (!has_ended) return Run::wrong;
    return has_run_out ? Run::starved : Run::not_starved;
}

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    if (allocations_left != 0) {
        allocations_left -= allocations_left > 0 ? 1 : 0;
        return std::malloc(size);
    }
    if (!stays_starved) allocations_left = -1;
    return nullptr;
}

void* operator new(std::size_t size) {
    void* block = operator new(size, std::nothrow);
    return block != nullptr ? block : throw std::bad_alloc();
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

int main() {
    for (const bool for_good : {false, true}) {
        stays_starved = for_good;
        int allocations = 0;
        Run run = Run::starved;
        while (run == Run::starved) run = play(allocations++);
        if (run == Run::wrong || allocations < 100) {
            std::printf("the run with %d allocations went wrong, or was the last\n", allocations - 1);
            return 1;
        }
    }
    return 0;
}
