#include "tests/properties/properties.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/save/save.hpp"
#include "tests/properties/program.hpp"
#include "tests/properties/streaming.hpp"

namespace bide::properties {
namespace {

constexpr TestChecks plain{};
constexpr TestChecks unoptimised{.no_optimise = true};
constexpr TestChecks collecting{.collector_stress = true};
constexpr TestChecks both{.collector_stress = true, .no_optimise = true};

std::string bytes_around(const std::string& bytes, std::size_t middle) {
    constexpr std::size_t reach = 12;
    std::string text;
    for (const char byte : bytes.substr(middle - std::min(middle, reach), 2 * reach)) {
        text += fmt::format(" {:02x}", static_cast<unsigned char>(byte));
    }
    return text;
}

void compare_saves(const std::string& property, const std::string& expected, const std::string& found) {
    if (expected == found) return;
    const auto offset = static_cast<std::size_t>(std::ranges::mismatch(expected, found).in1 - expected.begin());
    throw Violation{property, fmt::format("the saves differ at byte {}\nexpected{}\n   found{}\n", offset,
                                          bytes_around(expected, offset), bytes_around(found, offset))};
}

void compare_logs(const std::string& property, const std::vector<std::string>& expected,
                  const std::vector<std::string>& found) {
    if (expected == found) return;
    const auto [left, right] = std::ranges::mismatch(expected, found);
    throw Violation{
        property, fmt::format("the output differs at line {}\nexpected {}\n   found {}\n", left - expected.begin() + 1,
                              left == expected.end() ? "its end" : *left, right == found.end() ? "its end" : *right)};
}

std::string unpacked(const Result<std::vector<std::uint8_t>>& file) {
    must_succeed(file, "saving");
    const runtime::SaveImage image = runtime::unpack_save(*file, SIZE_MAX);
    std::string bytes(image.state.begin(), image.state.end());
    for (const auto& source : image.sources) bytes += *source;
    return bytes + std::to_string(image.header.ticks);
}

// Saves follow one another through the whole performance, each over a few ticks.
void spread_saves_over(Performance& performance, Dice& dice) {
    Vm& vm = performance.vm();
    while (vm.ticks() < ticks_to_play) {
        const std::string expected = unpacked(vm.save());
        must_succeed(vm.begin_snapshot(), "beginning a snapshot");
        const std::uint64_t pace = std::array{0U, 0U, 20U, 200U}.at(dice.below(4));
        const std::uint64_t last_tick = std::min<std::uint64_t>(vm.ticks() + 1 + dice.below(8), ticks_to_play);
        std::optional<Snapshot> taken;
        while (!taken) {
            performance.play_to(std::min(vm.ticks() + 1, last_tick));
            if (dice.below(30) == 0) must_succeed(vm.collect(), "collecting");
            if (dice.below(30) == 0) must_succeed(vm.reload(), "reloading");
            std::uint64_t slices = vm.ticks() == last_tick ? UINT64_MAX : pace;
            const auto result = vm.snapshot_while([&slices] { return slices-- > 0; });
            must_succeed(result, "a snapshot in slices");
            taken = *result;
        }
        compare_saves("a save in slices is the save of its beginning", expected, unpacked(taken->pack()));
        performance.play_to(std::min<std::uint64_t>(vm.ticks() + dice.below(3), ticks_to_play));
    }
}

void check_all(const std::string& program, std::uint64_t seed, Census* census) {
    Performance unbroken(program, seed, plain);
    unbroken.play_to(ticks_to_play);
    const std::string last_save = unbroken.saved_state();
    const auto must_end_alike = [&](Performance& other, const std::string& change) {
        other.play_to(ticks_to_play);
        compare_logs(change + " changes no output", unbroken.log(), other.log());
        compare_saves(change + " changes no later save", last_save, other.saved_state());
    };

    Performance broken(program, seed, plain);
    for (std::uint64_t tick = 0; tick <= ticks_to_play; ++tick) {
        broken.play_to(tick);
        if (census != nullptr) take_census(broken.vm(), *census);
        const std::string before = broken.saved_state();
        broken.reload(plain);
        compare_saves("a state just loaded saves the same", before, broken.saved_state());
    }
    must_end_alike(broken, "loading after every tick");
    compare_logs("loading after every tick changes no count of steps", unbroken.steps(), broken.steps());

    Dice dice(seed);
    const auto load_once = [&](TestChecks before, TestChecks after, const std::string& change) {
        Performance performance(program, seed, before);
        performance.play_to(dice.below(ticks_to_play));
        const std::string saved = performance.saved_state();
        performance.reload(after);
        compare_saves(change + " saves the same at once", saved, performance.saved_state());
        must_end_alike(performance, change);
    };
    load_once(plain, plain, "loading at one tick");

    const StreamingLogs logs = play_streaming(program, seed, seed % 3 == 0 ? both : plain, census);
    compare_logs("a stow and a restore are a pause and a resume", logs.paused, logs.stowed);

    Performance stepped(program, seed, plain);
    for (std::uint64_t tick = dice.below(8); tick <= ticks_to_play; tick += 8) {
        stepped.play_to(tick);
        const std::string before = stepped.saved_state();
        stepped.load_in_steps();
        compare_saves("a state loaded in three steps saves the same", before, stepped.saved_state());
    }
    must_end_alike(stepped, "loading in three steps");

    Performance slow(program, seed, unoptimised);
    must_end_alike(slow, "turning the optimiser off");
    compare_logs("turning the optimiser off changes no count of steps", unbroken.steps(), slow.steps());
    Performance collected(program, seed, collecting);
    must_end_alike(collected, "stressing the collector");
    compare_logs("stressing the collector changes no count of steps", unbroken.steps(), collected.steps());
    load_once(plain, both, "loading with no optimiser and a stressed collector");
    load_once(both, plain, "saving with no optimiser and a stressed collector");

    // A stressed collector makes each slice a single step, and has scripts pay for some as they run.
    for (const TestChecks way : {plain, collecting}) {
        Performance sliced(program, seed, way);
        spread_saves_over(sliced, dice);
        must_end_alike(sliced, "saving in slices");
        compare_logs("saving in slices changes no count of steps", unbroken.steps(), sliced.steps());
    }
}

void must_run_compiled(Vm& vm) {
    const Result<std::vector<ScriptExecution>> executions = vm.executions();
    must_succeed(executions, "asking what runs compiled");
    for (const auto& [script, execution] : *executions) {
        if (execution != Execution::compiled && (script != "child" || execution != Execution::mod))
            throw Violation{"every script runs compiled",
                            fmt::format("{} has {}\n", script, static_cast<int>(execution))};
    }
}

// Under a small limit the host's own call may fail, and then it must do so in both.
std::string outcome_of_tick(Performance& performance, std::uint64_t tick) try {
    performance.play_to(tick);
    return "played";
} catch (const Violation& violation) {
    return violation.property + ": " + violation.detail;
}

// With `swaps`, each tick's save goes on in the other of the interpreter and the compiled code.
void play_side_by_side(const std::string& program, std::uint64_t seed, const std::string& change, TestChecks way,
                       const Staging& staging, bool swaps) {
    Performance interpreted(program, seed, plain,
                            {.step_budget = staging.step_budget, .call_depth = staging.call_depth});
    Performance compiled(program, seed, way, staging);
    for (std::uint64_t tick = 0; tick <= ticks_to_play; ++tick) {
        const std::string expected = outcome_of_tick(interpreted, tick);
        const std::string found = outcome_of_tick(compiled, tick);
        compare_logs(change + " changes no output", interpreted.log(), compiled.log());
        compare_logs(change + " changes no count of steps", interpreted.steps(), compiled.steps());
        compare_logs(change + " changes no call of the host's", {expected}, {found});
        compare_saves(change + " changes no save", interpreted.saved_state(), compiled.saved_state());
        const bool is_compiled = !swaps || tick % 2 == 0;
        if (is_compiled) must_run_compiled(compiled.vm());
        if (swaps) compiled.reload(way, is_compiled ? nullptr : staging.compiled);
    }
}

void check_all_compiled(const std::string& program, std::uint64_t seed, const bide_compiled* compiled) {
    Dice dice(seed);
    play_side_by_side(program, seed, "compiling", plain, {compiled}, false);
    play_side_by_side(program, seed, "passing saves to compiled code and back", plain, {compiled}, true);
    play_side_by_side(program, seed, "compiling, with a stressed collector,", collecting, {compiled}, false);
    for (const std::size_t most : {30U, 300U}) {
        const std::uint64_t steps = 3 + dice.below(most);
        play_side_by_side(program, seed, fmt::format("compiling, with a budget of {} steps,", steps), plain,
                          {.compiled = compiled, .step_budget = steps}, false);
    }
    const auto depth = static_cast<std::uint32_t>(2 + dice.below(4));
    play_side_by_side(program, seed, fmt::format("compiling, with calls at most {} deep,", depth), plain,
                      {.compiled = compiled, .call_depth = depth}, false);

    Performance interpreted(program, seed, plain);
    interpreted.play_to(ticks_to_play);
    Performance sliced(program, seed, seed % 2 == 0 ? plain : collecting, {compiled});
    spread_saves_over(sliced, dice);
    compare_logs("compiling, with saves in slices, changes no output", interpreted.log(), sliced.log());
    compare_saves("compiling, with saves in slices, changes no save", interpreted.saved_state(), sliced.saved_state());
}

template <class Check>
std::optional<Violation> violation_of(Check check) {
    try {
        check();
    } catch (const Violation& violation) {
        return violation;
    } catch (const runtime::SaveFailure& failure) {
        return Violation{"saving succeeds", failure.message};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Violation> check_properties(const std::string& program, std::uint64_t seed, Census* census) {
    return violation_of([&] { check_all(program, seed, census); });
}

std::optional<Violation> check_compiled(const std::string& program, std::uint64_t seed, const bide_compiled& compiled) {
    return violation_of([&] { check_all_compiled(program, seed, &compiled); });
}

}  // namespace bide::properties
