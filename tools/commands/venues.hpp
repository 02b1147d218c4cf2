// Decides what each script runs against: the stage, or stand-ins for a game's natives.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "runtime/tooling/playing.hpp"
#include "tools/stage/stage.hpp"

namespace bide::tools {

class Venues {
public:
    /// `host` is the description that the command line names. If it is empty, a script's project file decides.
    explicit Venues(std::string host, Stage::Ask ask = {}, Answers::Ask stand_ins_ask = {})
        : host_(std::move(host)), ask_(std::move(ask)), stand_ins_ask_(std::move(stand_ins_ask)) {}

    /// Errors: `file` for a project file or a description that is missing or malformed.
    Result<runner::Venue> find(const std::filesystem::path& script);

private:
    Result<runner::Venue> make(const std::filesystem::path& script);

    std::string host_;
    Stage::Ask ask_;
    Answers::Ask stand_ins_ask_;
    std::map<std::filesystem::path, runner::Venue> by_folder_;
    std::map<std::string, runner::Venue> by_description_;
};

}  // namespace bide::tools
