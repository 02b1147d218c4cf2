#include <utility>

#include "runtime/api/core.hpp"
#include "tools/commands.hpp"
#include "tools/console.hpp"
#include "vm/disassembler.hpp"

namespace bide::tools {

ExitCode execute(const DisassembleCommand& command) {
    const Result<ScriptPlace> place = find_script(command.file, command.root);
    if (!place) return refuse_script(place.error());
    StageOptions options;
    options.vm.loader = directory(place->root);
    options.vm.optimise = !command.no_optimise;
    Stage stage(std::move(options));
    if (const Status compiled = stage.vm().compile(place->name); !compiled) return refuse_script(compiled.error());

    // Instructions change between releases, so the public headers do not offer them.
    runtime::Runtime& runtime = detail::Access::core(stage.vm())->runtime();
    write_output(vm::disassemble(runtime, runtime.scripts.get(place->name)));
    return ExitCode::success;
}

}  // namespace bide::tools
