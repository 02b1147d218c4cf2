// From the script or the root that a command names, to a world and a loader.
#pragma once

#include <string>

#include "tools/commands/commands.hpp"
#include "tools/stage/stage.hpp"

namespace bide::tools {

/// Gives `options` the script's venue and loader. The file itself need not exist. Errors: `file`.
Result<runner::Placement> place_script(const ScriptFlags& script, runner::PlayOptions& options, Stage::Ask ask = {},
                                       Answers::Ask stand_ins_ask = {});

/// The same for all the scripts of a root.
Status place_root(const std::string& root, const std::string& host, runner::PlayOptions& options,
                  const std::string& bundle = {});

/// Errors: `file`.
Result<Bundle> open_bundle(const std::string& path);

/// Errors: `file`, unless it is there and is no folder.
Status check_file(const std::string& file);

/// Errors: `file`, unless the file is there and may be run.
Status check_script(const ScriptFlags& script, const runner::Placement& place);

/// Tells why a script cannot be found or compiled.
ExitCode refuse_script(const Error& error);

}  // namespace bide::tools
