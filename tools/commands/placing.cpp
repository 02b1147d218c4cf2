#include "tools/commands/placing.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "runtime/tooling/bundles.hpp"
#include "runtime/tooling/files.hpp"
#include "tools/commands/venues.hpp"
#include "tools/console/console.hpp"

namespace bide::tools {

namespace fs = std::filesystem;

namespace {

/// The scripts beside the file are not read, so that what runs is what ships.
Status place_in_bundle(const ScriptFlags& script, runner::Placement& place, Options& options) {
    const Result<Bundle> bundle = open_bundle(script.bundle);
    if (!bundle) return bundle.error();
    options.bundle = *bundle;
    std::string name = script.file;
    if (name.ends_with(".bide")) name = paths::from(name).replace_extension().generic_string();
    if (!check_file(script.file) || tooling::BundleContents::of(*bundle)->load(name)) place.name = name;
    place.loader = [](std::string_view /*name*/) -> Result<Source> { return Error{"file", "it is not in the bundle"}; };
    if (!script.root.empty()) place.loader = directory(script.root);
    return {};
}

}  // namespace

Result<Bundle> open_bundle(const std::string& path) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(path);
    if (!bytes) return bytes.error();
    Result<Bundle> bundle = Bundle::open(*bytes);
    if (!bundle) return Error{"file", fmt::format("cannot open {}: {}", path, bundle.error().message)};
    return bundle;
}

Status check_file(const std::string& file) {
    std::error_code problem;
    const fs::file_status status = fs::status(paths::from(file), problem);
    if (problem) return Error{"file", fmt::format("cannot run {}: {}", file, problem.message())};
    if (fs::is_directory(status)) return Error{"file", fmt::format("cannot run {}: it is a folder", file)};
    return {};
}

Result<runner::Placement> place_script(const ScriptFlags& script, runner::PlayOptions& options, Stage::Ask ask,
                                       Answers::Ask stand_ins_ask) {
    if (const Status rooted = runner::check_root(script.root); !rooted) return rooted.error();
    Venues venues(script.host, std::move(ask), std::move(stand_ins_ask));
    Result<runner::Venue> venue = venues.find(paths::from(script.file));
    if (!venue) return venue.error();
    options.venue = std::move(*venue);
    if (!script.root.empty()) options.venue.root = script.root;
    runner::Placement place = runner::place_of(paths::from(script.file), options.venue.root);
    if (!script.bundle.empty()) {
        if (const Status placed = place_in_bundle(script, place, options.vm); !placed) return placed.error();
    }
    options.vm.loader = place.loader;
    return place;
}

Status place_root(const std::string& root, const std::string& host, runner::PlayOptions& options,
                  const std::string& bundle) {
    // Only the file's folder counts, as the place where the search for a project file starts.
    return place_script({(paths::from(root) / "any.bide").string(), root, host, bundle}, options);
}

Status check_script(const ScriptFlags& script, const runner::Placement& place) {
    if (!script.bundle.empty()) return {};
    if (Status present = check_file(script.file); !present) return present;
    if (paths::from(script.file).extension() != ".bide") {
        return Error{"file", fmt::format("cannot run {}: a script's name must end in .bide", script.file)};
    }
    if (script.root.empty() || place.is_inside_root) return {};
    return Error{"file", fmt::format("cannot run {}: it is not inside the root {}", script.file, script.root)};
}

ExitCode refuse_script(const Error& error) {
    if (error.diagnostics.empty()) {
        complain(error.message);
    } else {
        show_error(error);
    }
    return ExitCode::usage;
}

}  // namespace bide::tools
