#include "tools/playground/engine/exploring.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include "tools/explore/search.hpp"
#include "tools/playground/engine/performance.hpp"

namespace bide::tools::playground {
namespace {

constexpr std::size_t most_listed = 1000;
constexpr std::size_t most_explored_bytes = std::size_t{256} << 20U;

template <class T>
std::span<const T> listed(const std::vector<T>& all) {
    return {all.data(), std::min(all.size(), most_listed)};
}

const char* kind_of_finding(explore::Landmark::Kind kind) {
    switch (kind) {
        case explore::Landmark::Kind::failed_assert: return "assert";
        case explore::Landmark::Kind::deadlock: return "deadlock";
        case explore::Landmark::Kind::loop: return "loop";
        default: return "error";
    }
}

Json path_to(const explore::Landmark& landmark) {
    return {{"seed", landmark.path->seed}, {"choices", landmark.path->choices}};
}

}  // namespace

Json explore_story(const Files& files, const std::string& file, double seconds) {
    Answers::Ask ask;
    explore::Story story{script_name(files, file), play_options(files), &ask};
    story.play.venue.factory = [&ask](Vm& vm, const TestSetup& setup) {
        return std::make_unique<Stage>(vm, setup, std::ref(ask));
    };
    // To the search, 0 seconds is no bound.
    const explore::Exploration found = insist(explore::search(
        story, {.bounds = {.seconds = std::max(seconds, 0.001)}, .most_snapshot_bytes = most_explored_bytes}));

    Json findings = Json::array();
    for (const std::uint32_t position : listed(found.findings)) {
        const explore::Landmark& finding = found.landmarks[position];
        const StackFrame place = finding.error.trace.empty() ? StackFrame() : finding.error.trace.front();
        findings.push_back({{"kind", kind_of_finding(finding.kind)},
                            {"message", shortened(finding.error.message)},
                            {"place", place_json(place.file, place.line)},
                            {"path", path_to(finding)}});
    }
    Json endings = Json::array();
    for (const std::uint32_t position : listed(found.endings)) {
        const explore::Landmark& ending = found.landmarks[position];
        endings.push_back({{"text", shortened(ending.text)}, {"path", path_to(ending)}});
    }
    Json unreached = Json::array();
    for (const explore::Unreached& each : listed(found.unreached))
        unreached.push_back({{"source", shortened(each.source)}, {"place", place_json(each.file, each.line)}});
    return {{"states", found.states},
            {"isWhole", !found.bound},
            {"findings", std::move(findings)},
            {"endings", std::move(endings)},
            {"unreached", std::move(unreached)}};
}

}  // namespace bide::tools::playground
