// The entry that libFuzzer calls. BIDE_FUZZ names the target, or is `seeds` to turn a folder of inputs for `running`
// into inputs for `loading`, `parcels` and `bundle`.
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "tests/fuzz/harness.hpp"

namespace {

using namespace bide;

void (*chosen_target)(std::string_view input) = nullptr;

void write_saves(const std::filesystem::path& scripts, const std::filesystem::path& saves) {
    for (const auto& entry : std::filesystem::directory_iterator(scripts)) {
        const fuzz::Bytes input = *read_file(entry.path());
        fuzz::Run run(fuzz::split_scripts(std::string(input.begin(), input.end())));
        if (!run.player.start("main")) continue;
        for (int tick = 0; tick < 3 && !run.has_met_limit && !run.player.vm().processes()->empty();
             ++tick, run.play(1)) {
            const Result<fuzz::Bytes> save = run.player.save();
            const std::string name = fmt::format("{}-{}", entry.path().filename().string(), tick);
            if (save) fuzz::expect(write_file(saves / name, fuzz::items_of_save(*save)).ok(), "a seed can be written");
        }
    }
}

void write_parcels(const std::filesystem::path& scripts, const std::filesystem::path& parcels) {
    for (const auto& entry : std::filesystem::directory_iterator(scripts)) {
        const fuzz::Bytes input = *read_file(entry.path());
        const std::string seed = fuzz::parcel_seed(std::string(input.begin(), input.end()));
        if (seed.empty()) continue;
        fuzz::expect(write_file(parcels / entry.path().filename(), fuzz::Bytes(seed.begin(), seed.end())).ok(),
                     "a seed can be written");
    }
}

void write_bundles(const std::filesystem::path& scripts, const std::filesystem::path& bundles) {
    for (const auto& entry : std::filesystem::directory_iterator(scripts)) {
        const fuzz::Bytes input = *read_file(entry.path());
        const fuzz::Bytes items = fuzz::items_of_bundle(fuzz::split_scripts(std::string(input.begin(), input.end())));
        fuzz::expect(write_file(bundles / entry.path().filename(), items).ok(), "a seed can be written");
    }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    const char* variable = std::getenv("BIDE_FUZZ");
    const std::string_view name = variable != nullptr ? variable : "";
    if (name == "seeds" && *count == 3) {
        write_saves((*arguments)[1], (*arguments)[2]);
        write_bundles((*arguments)[1], std::filesystem::path((*arguments)[2]).replace_filename("bundle"));
        write_parcels((*arguments)[1], std::filesystem::path((*arguments)[2]).replace_filename("parcels"));
        std::exit(0);
    }
    for (const fuzz::Target& target : fuzz::targets) {
        if (target.name == name) chosen_target = target.run;
    }
    fuzz::expect(chosen_target != nullptr, "BIDE_FUZZ names a target of tests/fuzz/harness.hpp", name);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    fuzz::console().clear();
    chosen_target({reinterpret_cast<const char*>(data), size});
    return 0;
}
// NOLINTEND(readability-identifier-naming)
