#include <fmt/format.h>

#include <filesystem>
#include <functional>

#include "runtime/tooling/files.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/explore_report.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"
#include "tools/console/progress.hpp"
#include "tools/explore/search.hpp"

namespace bide::tools {
namespace {

Result<explore::Exploration> search_with_progress(const explore::Story& story, const ExploreCommand& command) {
    Progress progress;
    const auto show = [&progress](std::uint64_t states) { progress.show(fmt::format("exploring: {} states", states)); };
    return explore::search(story, {command.bounds, !command.graph.empty(), show});
}

}  // namespace

ExitCode execute(const ExploreCommand& command) {
    // With the file's name left out, the flag takes the next word for it.
    if (paths::from(command.graph).extension() == ".bide") {
        complain(fmt::format("cannot write the graph to {}: it would replace a script", command.graph));
        return ExitCode::usage;
    }
    Answers::Ask ask;
    explore::Story story{.script = {}, .play = {}, .ask = &ask};
    const Result<runner::Placement> place = place_script(command.script, story.play, std::ref(ask), std::ref(ask));
    if (!place) return refuse_script(place.error());
    if (const Status usable = check_script(command.script, *place); !usable) return refuse_script(usable.error());
    story.script = place->name;

    const Result<explore::Exploration> found = search_with_progress(story, command);
    if (!found) return refuse_script(found.error());
    command.json ? show_exploration_as_json(*found) : show_exploration(*found);
    if (!command.graph.empty()) {
        const std::string dot = story_as_dot(*found);
        const Status written = write_file(command.graph, std::vector<std::uint8_t>(dot.begin(), dot.end()));
        if (!written) return refuse_script(written.error());
    }
    return found->findings.empty() ? ExitCode::success : ExitCode::failure;
}

}  // namespace bide::tools
