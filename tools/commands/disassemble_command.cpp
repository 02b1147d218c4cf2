#include <utility>

#include "runtime/api/core.hpp"
#include "tools/commands/commands.hpp"
#include "tools/console/console.hpp"
#include "vm/disassembler.hpp"

namespace bide::tools {

ExitCode execute(const DisassembleCommand& command) {
    runner::PlayOptions options{.checks = {.no_optimise = command.no_optimise}};
    const Result<runner::Place> place = place_script(command.script, options);
    if (!place) return refuse_script(place.error());
    if (const Status usable = check_script(command.script, *place); !usable) return refuse_script(usable.error());
    runner::Player player(std::move(options));
    if (const Status compiled = player.compile(place->name); !compiled) return refuse_script(compiled.error());

    // Instructions change between releases, so the public headers do not offer them.
    runtime::Runtime& runtime = detail::Access::core(player.vm())->runtime();
    write_output(vm::disassemble(runtime, runtime.scripts.get(place->name)));
    return ExitCode::success;
}

}  // namespace bide::tools
