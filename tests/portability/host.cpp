// The stage and a fiber native behind a small main, which is cheap to build for another platform. See `run`.
#include <fmt/format.h>
#include <msgpack.h>

#include <algorithm>
#include <array>
#include <bide/fiber.hpp>
#include <bide/files.hpp>
#include <cstdlib>
#include <map>
#include <memory>

#include "runtime/save/save.hpp"
#include "runtime/testing/expectations.hpp"
#include "runtime/testing/place.hpp"
#include "runtime/testing/player.hpp"
#include "tests/portability/nesting.hpp"
#include "tools/stage/stage.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

namespace {

using bide::runner::Player;
using Bytes = std::vector<std::uint8_t>;

constexpr std::array<std::uint64_t, 5> ticks_to_save_at{0, 1, 7, 45, 200};
constexpr std::uint64_t last_tick = 2000;

/// Only the other platforms have it, so their compiled code is held to this one's interpreter.
const bide_compiled* compiled_scripts() {
#ifdef BIDE_HAS_COMPILED_SCRIPTS
    return bide_compiled_scripts();
#else
    return nullptr;
#endif
}

void insist(const bide::Status& status) {
    if (status) return;
    fmt::print(stderr, "{}", bide::to_text(status.error()));
    std::exit(2);  // NOLINT(concurrency-mt-unsafe)
}

template <class T>
T must(bide::Result<T> result) {
    if (!result) insist(result.error());
    return std::move(*result);
}

#ifndef BIDE_NO_FIBERS
/// Walks through the stops, and gives the mean of their distances, which lies on its own stack across each lock.
bide::Result<double> tour(bide::Fiber& fiber, const bide::Object& walker, const std::vector<double>& stops) {
    double mean = 0;
    for (const double stop : stops) {
        if (const auto moved = fiber.call("Move", walker, stop, 0); !moved) return moved.error();
        if (stop < 0) throw std::runtime_error("off the map");
        mean += stop / static_cast<double>(stops.size());
    }
    return mean;
}
#endif

std::unique_ptr<bide::TestWorld> make_world(bide::Vm& vm, const bide::TestSetup& setup) {
    auto stage = std::make_unique<bide::tools::Stage>(vm, setup, nullptr);
#ifndef BIDE_NO_FIBERS
    vm.fiber("Tour", {.version = 1}, tour);
#endif
    return stage;
}

bide::runner::PlayOptions options_for(const bide::runner::Placement& place, std::string& output) {
    bide::runner::PlayOptions options{.venue = {"", make_world}, .ticks = last_tick};
    options.choices = must(bide::runner::read_expectations(must(place.loader(place.name)).bytes)).choices;
    options.vm.loader = place.loader;
    options.vm.compiled = compiled_scripts();
    options.vm.on_print = [&output](std::string_view line) { output.append(line).append("\n"); };
    options.vm.on_error = [&output](const bide::Error& error) { output += bide::to_text(error); };
    return options;
}

std::string packed(std::uint64_t count) {
    std::string bytes;
    msgpack_packer packer{&bytes, [](void* target, const char* data, std::size_t size) {
                              static_cast<std::string*>(target)->append(data, size);
                              return 0;
                          }};
    msgpack_pack_uint64(&packer, count);
    return bytes;
}

/// The file itself if it holds no Object. Or else what it unpacks to, with each serial in place of its pointer.
Bytes without_pointers(const Bytes& file) {
    const std::vector<bide::ObjectInfo> objects = must(must(bide::Save::open(file)).inspect()).objects;
    if (objects.empty()) return file;
    const bide::runtime::SaveImage image = bide::runtime::unpack_save(file, bide::default_save_size);
    std::string text = fmt::format("{} {} {}\n", image.header.label, image.header.ticks, image.header.time);
    for (const auto& source : image.sources) text += *source;
    text.append(image.state.begin(), image.state.end()).append(image.host_data.begin(), image.host_data.end());
    for (const bide::ObjectInfo& object : objects) {
        const std::string pointer = packed(object.pointer);
        for (std::size_t at = text.find(pointer); at != std::string::npos; at = text.find(pointer, at)) {
            text.replace(at, pointer.size(), packed(object.serial));
        }
    }
    return {text.begin(), text.end()};
}

std::string file_for(const std::string& folder, std::string script, std::uint64_t tick, std::string_view extension) {
    std::ranges::replace(script, '/', '-');
    return fmt::format("{}/{}-{}.{}", folder, script, tick, extension);
}

void print_rest(const std::string& script, std::uint64_t tick, std::string_view output, Player& player) {
    fmt::print("== {} from tick {} to tick {}\n{}", script, tick, player.vm().ticks(), output);
}

/// Plays the script unbroken, saves on the way, and prints what followed each save.
void save_along(const std::string& folder, const std::string& script) {
    const bide::runner::Placement place = bide::runner::place_of(script, "");
    std::string output;
    std::map<std::uint64_t, std::size_t> printed_before;
    bide::runner::PlayOptions options = options_for(place, output);
    options.before_tick = [&](Player& player) {
        const std::uint64_t tick = player.vm().ticks();
        if (!std::ranges::binary_search(ticks_to_save_at, tick)) return;
        const Bytes file = must(player.save());
        insist(bide::write_file(file_for(folder, script, tick, "save"), file));
        insist(bide::write_file(file_for(folder, script, tick, "bytes"), without_pointers(file)));
        printed_before[tick] = output.size();
    };
    Player player(std::move(options));
    if (const bide::Status started = player.start(place.name); !started) {
        if (started.error().diagnostics.empty()) insist(started);
        return;
    }
    insist(player.play());
    for (const auto& [tick, size] : printed_before) print_rest(script, tick, output.substr(size), player);
}

/// Goes on from each of those saves, and prints the same.
void finish_each(const std::string& folder, const std::string& script) {
    for (const std::uint64_t tick : ticks_to_save_at) {
        const bide::Result<Bytes> file = bide::read_file(file_for(folder, script, tick, "save"));
        if (!file) return;
        std::string output;
        bide::runner::PlayOptions options = options_for(bide::runner::place_of(script, ""), output);
        options.ticks = last_tick - tick;
        Player player(std::move(options));
        must(player.load(*file, {.refuse_saved_source = true}));
        insist(player.play());
        print_rest(script, tick, output, player);
    }
}

bool runs_compiled(const std::string& script) {
    const bide::runner::Placement place = bide::runner::place_of(script, "");
    std::string output;
    Player player(options_for(place, output));
    insist(player.compile(place.name));
    return must(player.vm().executions()).front().execution == bide::Execution::compiled;
}

/// Whether any of many blocks has a tag in the top byte of its address, as a test that relies on that must know.
bool has_tags() {
    std::array<std::unique_ptr<int>, 64> blocks;
    return std::ranges::any_of(blocks, [](std::unique_ptr<int>& block) {
        block = std::make_unique<int>();
        return std::uint64_t{reinterpret_cast<std::uintptr_t>(block.get())} >> 56U != 0;
    });
}

}  // namespace

int main(int count, char** values) try {
#ifdef _WIN32
    // What is printed is compared byte for byte.
    (void)_setmode(_fileno(stdout), _O_BINARY);
#endif
    const std::vector<std::string> words(values + 1, values + count);
    if (words.size() > 1 && words[0] == "test") {
        const bide::TestOptions options{.paths = {words.begin() + 1, words.end()}, .compiled = compiled_scripts()};
        return must(bide::run_tests(options, make_world)).failed == 0 ? 0 : 1;
    }
    if (words.size() > 1 && words[0] == "is-compiled")
        return std::all_of(words.begin() + 1, words.end(), runs_compiled) ? 0 : 1;
    if (words.size() == 1 && words[0] == "has-tags") return has_tags() ? 0 : 1;
    if (words.size() == 1 && words[0] == "nest") {
        bide::tests::nest_to_the_limits();
        return 0;
    }
    if (words.size() > 2 && (words[0] == "save" || words[0] == "finish")) {
        const auto play = words[0] == "save" ? save_along : finish_each;
        for (const std::string& script : std::span(words).subspan(2)) play(words[1], script);
        return 0;
    }
    fmt::print(stderr,
               "usage: portable-host test PATH... | is-compiled SCRIPT... | save FOLDER SCRIPT... | finish FOLDER "
               "SCRIPT... | nest | has-tags\n");
    return 2;
} catch (...) {
    (void)std::fputs("portable-host: an exception ended the run\n", stderr);
    return 2;
}
