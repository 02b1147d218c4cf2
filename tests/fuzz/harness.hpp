// What the fuzzers share. docs/reference/promises.md says what each looks for.
#pragma once

#include <array>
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
void fuzz_messages(std::string_view input);
void fuzz_sheets(std::string_view input);
void fuzz_lsp(std::string_view input);
void fuzz_dap(std::string_view input);
void fuzz_tools(std::string_view input);
void fuzz_descriptions(std::string_view input);

struct Target {
    std::string_view name;
    void (*run)(std::string_view input);
};

inline constexpr Target targets[] = {{"compiler", fuzz_compiler},
                                     {"running", fuzz_running},
                                     {"loading", fuzz_loading},
                                     {"patching", fuzz_patching},
                                     {"catalogue", fuzz_catalogue},
                                     {"bundle", fuzz_bundle},
                                     {"parcels", fuzz_parcels},
                                     {"c", fuzz_c_api},
                                     {"messages", fuzz_messages},
                                     {"sheets", fuzz_sheets},
                                     {"lsp", fuzz_lsp},
                                     {"dap", fuzz_dap},
                                     {"tools", fuzz_tools},
                                     {"descriptions", fuzz_descriptions}};

void expect(bool holds, std::string_view promise, std::string_view detail = {});

/// An input is the script `main`, and then others, each after a line of this and its name.
inline constexpr std::string_view script_mark = "\n//// ";
/// It stands between the parts of an input, such as the old scripts and the new.
inline constexpr std::string_view patch_mark = "\n====\n";

/// The last part has all the rest, and those that are missing are empty.
template <std::size_t count>
std::array<std::string_view, count> split_parts(std::string_view input, std::string_view mark = patch_mark) {
    std::array<std::string_view, count> parts;
    for (std::string_view& part : parts) {
        part = &part == &parts.back() ? input : input.substr(0, input.find(mark));
        input.remove_prefix(std::min(part.size() + mark.size(), input.size()));
    }
    return parts;
}

std::string without_any_blanks(std::string_view text);

/// What the tools have written to either stream for this input.
std::string& console();

using Scripts = std::map<std::string, std::string, std::less<>>;
Scripts split_scripts(std::string_view input);

/// Plays scripts on the stage, within limits that keep each input short. With a script `mod/a`, `mod` is a sandbox.
class Run {
public:
    static constexpr std::uint64_t step_budget = 5000;
    static constexpr std::size_t memory_cap = std::size_t{4} << 20U;

    explicit Run(Scripts first_scripts, TestChecks checks = {}, const Bundle& bundle = {});

    /// Stops early once a limit has been met.
    void play(int ticks);
    /// For another Player of the same scripts and transcript.
    runner::PlayOptions options(TestChecks checks = {}, const Bundle& bundle = {});

    Scripts scripts;
    std::string transcript;
    /// What runs into a limit may do so at another place in another run.
    bool has_met_limit = false;
    runner::Player player;
};

/// Each process has a budget of its own, so a crowd of them may fairly take long.
bool is_crowded(Vm& vm);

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
