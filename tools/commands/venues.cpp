#include "tools/commands/venues.hpp"

#include <fmt/format.h>

#include "tools/project/project.hpp"
#include "tools/stage/stand_ins.hpp"

namespace bide::tools {
namespace {

Result<runner::Venue> read_stand_ins(const std::string& path, const Answers::Ask& ask) {
    Result<HostDescription> description = read_host_description(path);
    if (!description) return description.error();
    const bool answers = has_menus(*description);
    const Result<TestWorldFactory> factory = make_stand_ins(std::move(*description), ask);
    if (!factory) return Error{"file", fmt::format("{}: {}", path, factory.error().message)};
    return runner::Venue{"", *factory, true, "stand-ins for " + path, answers};
}

}  // namespace

Result<runner::Venue> Venues::find(const std::filesystem::path& script) {
    if (const auto known = by_folder_.find(script.parent_path()); known != by_folder_.end()) return known->second;
    Result<runner::Venue> venue = make(script);
    if (venue) by_folder_.emplace(script.parent_path(), *venue);
    return venue;
}

Result<runner::Venue> Venues::make(const std::filesystem::path& script) {
    const Result<Project> project = find_project(script);
    if (!project) return project.error();
    const std::string& host = host_.empty() ? project->host : host_;
    if (host.empty()) {
        const auto stage = [ask = ask_](Vm& vm, const TestSetup& setup) {
            return std::make_unique<Stage>(vm, setup, ask);
        };
        return runner::Venue{project->root, stage, false, "the stage", true, project->source_language};
    }
    if (!by_description_.contains(host)) {
        Result<runner::Venue> read = read_stand_ins(host, stand_ins_ask_);
        if (!read && !host_.empty()) return read.error();
        if (!read)
            return Error{"file", fmt::format("{} ({} names it as the host)", read.error().message, project->file)};
        by_description_.emplace(host, std::move(*read));
    }
    runner::Venue venue = by_description_.at(host);
    venue.root = project->root;
    venue.source_language = project->source_language;
    return venue;
}

}  // namespace bide::tools
