#include "tools/playground/engine/scene.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "runtime/tooling/json_string.hpp"
#include "tools/playground/engine/waiting.hpp"

namespace bide::tools::playground {
namespace {

constexpr std::size_t most_sprites = 20'000;
constexpr std::size_t most_speeches = 20;
constexpr std::size_t most_waiters = 100;

// In the order of Performance::State.
constexpr std::array state_names{"running", "ended", "stuck", "failed"};

template <class Whole>
void write_whole(std::string& json, Whole number) {
    const fmt::format_int digits(number);
    json.append(digits.data(), digits.size());
}

/// In hundredths, which are far quicker to write.
void write_coordinate(std::string& json, double coordinate) {
    if (std::abs(coordinate) >= 1e7) {
        json += fmt::format("{}", coordinate);
        return;
    }
    write_whole(json, std::lround(coordinate * 100));
    json += "e-2";
}

void write_name(std::string& json, std::string_view name) {
    json += tooling::json_string(shortened(name, longest_name));
}

int heading_of(const Sprite& sprite) {
    if (!sprite.moving) return 0;
    return sprite.target_x < sprite.x ? -1 : 1;
}

/// There may be thousands in each frame, so it makes no tree.
void write_sprites(std::string& json, Performance& performance) {
    const std::vector<const Sprite*> sprites = performance.stage().sprites(most_sprites);
    const auto write_list = [&](const char* opening, const auto& write) {
        json += opening;
        for (const Sprite* sprite : sprites) {
            if (sprite != sprites.front()) json += ',';
            write(*sprite);
        }
        json += ']';
    };
    Vm& vm = performance.vm();
    write_list(R"({"number":[)", [&](const Sprite& sprite) { write_whole(json, vm.object(sprite)->serial()); });
    write_list(R"(,"name":[)", [&](const Sprite& sprite) { write_name(json, sprite.name); });
    write_list(R"(,"animation":[)", [&](const Sprite& sprite) { write_name(json, sprite.animation); });
    write_list(R"(,"x":[)", [&](const Sprite& sprite) { write_coordinate(json, sprite.x); });
    write_list(R"(,"y":[)", [&](const Sprite& sprite) { write_coordinate(json, sprite.y); });
    write_list(R"(,"heading":[)", [&](const Sprite& sprite) { write_whole(json, heading_of(sprite)); });
    json += '}';
}

Json speeches_in(const tooling::Census& census) {
    Json speeches = Json::array();
    for (const std::vector<Value>& arguments : census.lines) {
        const Value& speaker = arguments.at(0);
        speeches.push_back({{"sprite", speaker.type() == Type::object ? Json(speaker.as<Object>()->serial()) : Json()},
                            {"speaker", speaker.type() == Type::null ? "" : words_of(speaker, longest_name)},
                            {"text", words_of(arguments.at(1), longest_text)}});
    }
    return speeches;
}

Json waiters_in(const tooling::Census& census) {
    Json waiters = Json::array();
    for (const tooling::Crowd& crowd : census.crowds) {
        const std::string file = crowd.script.empty() ? "" : path_of_script(crowd.script);
        waiters.push_back({{"count", crowd.count},
                           {"number", crowd.number},
                           {"name", crowd.is_listener ? "listener" : process_name(crowd.function, file)},
                           {"waitsFor", awaited_by(crowd)},
                           {"isBranch", crowd.is_branch},
                           {"isPaused", crowd.is_paused},
                           {"isOnOldSource", crowd.is_on_old_source},
                           {"place", place_json(file, crowd.line)}});
    }
    return waiters;
}

}  // namespace

std::string scene_of(const Session& session) {
    Performance& performance = session.performance();
    // With no script memory left there is no census, and the rest is still worth showing.
    const tooling::Census census = *tooling::take_census(performance.vm(), most_waiters, most_speeches);
    const std::vector<std::string>* menu = session.menu();
    std::string json = text_of(
        {{"tick", session.tick()},
         {"earliest", session.earliest()},
         {"latest", session.latest()},
         {"state", menu != nullptr ? "choosing" : state_names.at(static_cast<std::size_t>(performance.state()))},
         {"spriteCount", performance.stage().sprite_count()},
         {"speeches", speeches_in(census)},
         {"menu", menu != nullptr ? Json(*menu) : Json::array()},
         {"output", session.transcript().shown_at(session.tick())},
         {"processCount", census.processes},
         {"waiters", waiters_in(census)}});
    json.back() = ',';
    json += R"("sprites":)";
    write_sprites(json, performance);
    json += '}';
    return json;
}

}  // namespace bide::tools::playground
