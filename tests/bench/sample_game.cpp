// The section on Crypt, the sample game: a frame of its engine with 5,000 scripted NPCs in one room.
#include <fmt/format.h>

#include <chrono>
#include <stdexcept>

#include "engine/game.hpp"
#include "engine/template_reader.hpp"
#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

constexpr int villager_columns = 100;
constexpr int villager_rows = 50;
constexpr int tiles_between_villagers = 2;
constexpr int frames_to_settle = 120;
constexpr int frames_of_village = 600;

sample::Scene make_village(const std::string& data) {
    const Result<sample::Templates> templates = sample::read_templates(data + "/scripts");
    require(templates);
    sample::Scene scene;
    scene.tiles.assign(std::size_t{villager_rows} * tiles_between_villagers,
                       std::string(std::size_t{villager_columns} * tiles_between_villagers, '.'));
    sample::UuidSource uuids;
    sample::Entity villager{templates->at("villager").components};
    villager.template_name = "villager";
    for (int row = 0; row < villager_rows; ++row) {
        for (int column = 0; column < villager_columns; ++column) {
            villager.id = uuids.next();
            villager.transform = {(column + 0.5) * tiles_between_villagers, (row + 0.5) * tiles_between_villagers};
            scene.add(villager);
        }
    }
    return scene;
}

// Gives, for one frame, its seconds, the seconds of its scripts, and the strolls and greetings in it.
std::vector<double> play_village(const Bench& bench) {
    const std::string data = bench.sources + "/workloads/crypt";
    sample::Game game({.data = data, .rewind_frames = 0, .on_error = [](const Error& error) { require(error); }});
    require(game.start("village", make_village(data)));
    for (int frame = 0; frame < frames_to_settle; ++frame) require(game.frame(0));
    for (const char* count : {"strolls", "greetings"}) require(game.vm().set_global(count, 0));

    double scripts = 0;
    const auto start = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frames_of_village; ++frame) {
        require(game.frame(0));
        scripts += game.last_frame_times().scripts;
    }
    const std::chrono::duration<double> whole = std::chrono::steady_clock::now() - start;
    const double strolls = *game.vm().global("strolls")->as<double>();
    const double greetings = *game.vm().global("greetings")->as<double>();
    if (strolls == 0 || greetings == 0) throw std::runtime_error("the villagers have stood still");
    return {whole.count() / frames_of_village, scripts / frames_of_village, strolls / frames_of_village,
            greetings / frames_of_village};
}

}  // namespace

void sample_game(Bench& bench) {
    Pairs share;
    std::vector<double> numbers;
    for (int round = 0; round < bench.rounds; ++round) {
        numbers = run_apart([&] { return play_village(bench); }).numbers();
        share.add(numbers.at(1), numbers.at(0));
    }
    const double frame = median(share.theirs) * 1e3;
    bench.report({"ms for a frame of Crypt with 5,000 scripted NPCs",
                  fmt::format("{:.0f} strolls and {:.0f} greetings in a frame", numbers.at(2), numbers.at(3)), frame});
    bench.report({"scripts, in % of that frame", fmt::format("{:.2f} ms / {:.2f} ms", median(share.ours) * 1e3, frame),
                  share.ratio() * 100});
}

}  // namespace bide::bench
