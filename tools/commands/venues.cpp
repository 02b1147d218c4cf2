#include "tools/commands/venues.hpp"

#include <fmt/format.h>

#include "tools/project/project.hpp"
#include "tools/stage/stand_ins.hpp"

namespace bide::tools {
namespace {

Result<TestWorldFactory> read_stand_ins(const std::string& path) {
    Result<HostDescription> description = read_host_description(path);
    if (!description) return description.error();
    Result<TestWorldFactory> factory = make_stand_ins(std::move(*description));
    return factory ? factory : Error{"file", fmt::format("{}: {}", path, factory.error().message)};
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
        return runner::Venue{project->root, stage, false, "the stage"};
    }
    if (!by_description_.contains(host)) {
        Result<TestWorldFactory> factory = read_stand_ins(host);
        if (!factory && !host_.empty()) return factory.error();
        if (!factory)
            return Error{"file", fmt::format("{} ({} names it as the host)", factory.error().message, project->file)};
        by_description_.emplace(host, std::move(*factory));
    }
    return runner::Venue{project->root, by_description_.at(host), true, "stand-ins for " + host};
}

}  // namespace bide::tools
