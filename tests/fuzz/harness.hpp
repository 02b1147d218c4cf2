// What the fuzzers share. docs/reference/promises.md says what each looks for.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/testing/player.hpp"

namespace bide::fuzz {

using Bytes = std::vector<std::uint8_t>;

/// Each ends the process, which libFuzzer takes as a finding, if the promise does not hold.
void fuzz_compiler(std::string_view input);
void fuzz_running(std::string_view input);
void fuzz_loading(std::string_view input);
void fuzz_patching(std::string_view input);
void fuzz_catalogue(std::string_view input);
void fuzz_bundle(std::string_view input);
void fuzz_parcels(std::string_view input);
void fuzz_c_api(std::string_view input);

struct Target {
    std::string_view name;
    void (*run)(std::string_view input);
};

inline constexpr Target targets[] = {
    {"compiler", fuzz_compiler},   {"running", fuzz_running}, {"loading", fuzz_loading}, {"patching", fuzz_patching},
    {"catalogue", fuzz_catalogue}, {"bundle", fuzz_bundle},   {"parcels", fuzz_parcels}, {"c", fuzz_c_api}};

void expect(bool holds, std::string_view promise, std::string_view detail = {});

/// An input is the script `main`, and then others, each after a line of this and its name.
inline constexpr std::string_view script_mark = "\n//// ";
/// In `fuzz_patching`, it stands between the old scripts and the new. In `fuzz_parcels`, the items of a forged parcel
/// follow it.
inline constexpr std::string_view patch_mark = "\n====\n";

using Scripts = std::map<std::string, std::string, std::less<>>;
Scripts split_scripts(std::string_view input);

/// Plays scripts on the stage, within limits that keep each input short.
class Run {
public:
    static constexpr std::uint64_t step_budget = 5000;
    static constexpr std::size_t memory_cap = std::size_t{4} << 20U;

    explicit Run(Scripts first_scripts, TestChecks checks = {}, const Bundle& bundle = {});

    /// Stops early once a limit has been met.
    void play(int ticks);

    Scripts scripts;
    std::string transcript;
    /// What runs into a limit may do so at another place in another run.
    bool has_met_limit = false;
    runner::Player player;

private:
    runner::PlayOptions options(TestChecks checks, const Bundle& bundle);
};

bool is_limit(const Status& status);
/// False if a limit is in the way.
bool save_and_load(Run& run);
void expect_same(const Run& first, const Run& second, std::string_view promise);

/// Puts each scalar in a run of its own. It drops all from the first byte that begins no scalar.
Bytes stream_of_items(std::string_view items);
/// The body of a bundle of these scripts as a plain row of scalars, with their comments left in.
Bytes items_of_bundle(const Scripts& scripts);

/// A save's body as a plain row of MessagePack scalars, in which any change of bytes still means something.
Bytes items_of_save(std::span<const std::uint8_t> save);
/// Puts them in runs, compresses them and adds a checksum. It drops all from the first byte that begins no scalar.
Bytes save_of_items(std::string_view items, std::string_view magic = "bide-save");

/// An input for `fuzz_parcels`: the scripts, and the parcel that they lead to. It is empty if they lead to none.
std::string parcel_seed(std::string_view scripts);

}  // namespace bide::fuzz
