#include "tools/commands/commands.hpp"
#include "tools/console/console.hpp"
#include "tools/lsp/server.hpp"

namespace bide::tools {

ExitCode execute(const LspCommand& command) {
    if (const Status opened = lsp::open_channel(command.channel); !opened) {
        complain(opened.error().message);
        return ExitCode::failure;
    }
    return lsp::serve(command.editor) ? ExitCode::success : ExitCode::failure;
}

}  // namespace bide::tools
