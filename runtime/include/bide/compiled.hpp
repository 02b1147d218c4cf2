// Scripts that `bide native` has compiled ahead of time. See docs/embedding/compiled.md.
#pragma once

#include <cstdint>
#include <string>

extern "C" {
struct bide_compiled;  // NOLINT(readability-identifier-naming): C has it too.

/// The output of `bide native` defines this, unless `--name` gave it another name. It is for Options::compiled.
const bide_compiled* bide_compiled_scripts();
}

namespace bide {

/// Whether a script runs compiled, or else why the interpreter runs it.
enum class Execution : std::uint8_t {
    compiled,         ///< What is worth compiling of it, which may be nothing.
    not_compiled,     ///< Options::compiled has no script of that name.
    differs,          ///< Its source, a constant that it imports or the natives that it calls are not those compiled.
    other_runtime,    ///< Another version of Bide made the code.
    inexact,          ///< The C++ compiler was allowed to change the results of arithmetic.
    mod,              ///< It is in a sandbox.
    awaits_old_code,  ///< Code from before a patch may still call it in the old way.
    debugged,         ///< A Debugger is attached.
};

struct ScriptExecution {
    std::string script{};
    Execution execution = Execution::not_compiled;
};

}  // namespace bide
