// The language server: its life cycle, and which feature answers which request.
#pragma once

namespace bide::tools::lsp {

/// Serves on standard input and output until the editor says to exit, or has gone. `editor` is the id of its process,
/// or 0. Gives whether it asked for a shutdown first.
bool serve(int editor);

}  // namespace bide::tools::lsp
