#include <utility>

#include "runtime/tooling/inspection.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"

namespace bide::tools {

ExitCode execute(const DisassembleCommand& command) {
    runner::PlayOptions options{.checks = {.no_optimise = command.no_optimise}};
    const Result<runner::Placement> place = place_script(command.script, options);
    if (!place) return refuse_script(place.error());
    if (const Status usable = check_script(command.script, *place); !usable) return refuse_script(usable.error());
    runner::Player player(std::move(options));
    if (const Status compiled = player.compile(place->name); !compiled) return refuse_script(compiled.error());

    write_output(tooling::disassemble(player.vm(), place->name));
    return ExitCode::success;
}

}  // namespace bide::tools
