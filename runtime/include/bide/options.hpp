// What a host lends to a VM: memory, scripts, a console and limits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bide/bundle.hpp"
#include "bide/compiled.hpp"
#include "bide/error.hpp"

namespace bide {

class Process;
class Trace;

inline constexpr std::size_t default_save_size = std::size_t{1} << 30U;

/// Where all script memory comes from. Set both functions, or neither for the C++ heap. The context must outlive the
/// VM, which gives every block back by the time it is destroyed. A Loading uses it too, on whichever thread has that.
struct Allocator {
    /// Gives a block aligned to `alignment`, a power of two, or null. Null is a `memory` error, and the VM goes on.
    void* (*allocate)(void* context, std::size_t size, std::size_t alignment) = nullptr;
    /// Takes a block back, with the size and alignment that it was asked for with.
    void (*deallocate)(void* context, void* block, std::size_t size, std::size_t alignment) = nullptr;
    void* context = nullptr;
};

/// A script as it is stored.
struct Source {
    std::string bytes{};  ///< Undecoded. The compiler reads byte-order marks and line ends itself.
    std::string path{};   ///< What diagnostics and traces call the file. If it is empty they use the script's name.
};

/// Finds a script by its name, such as `npc/guard`: no extension, and already checked to hold no `.`, `..` or `\`
/// part. The message of an Error should say why there is no such script. A loader must not call the VM.
/// After Vm::set_language it is also asked for catalogues, whose names do have their extension: `locale/pt-BR.po`.
using Loader = std::function<Result<Source>(std::string_view name)>;

/// A Text that is to be shown, for a host that keeps its own translations.
struct TranslationRequest {
    std::string_view language{};
    std::string_view id{};  ///< Or empty.
    std::string_view script{};
    std::string_view wording{};  ///< In the source language, as a msgid has it.
};

/// What the scripts of a mod may do, for Vm::sandbox. In each list, `*` stands for all.
struct SandboxOptions {
    std::vector<std::string> natives{};  ///< Natives, constants and namespaces: `Say`, `Audio.Play`, `Audio`.
    std::vector<std::string> classes{};  ///< Those whose members it may use, or single members: `Actor.health`.
    std::vector<std::string> scripts{};  ///< Prefixes of those that it may import and start, besides its own.
    std::vector<std::string> events{};   ///< Those that it may raise for all to hear. Any other reaches only itself.
    bool shares_globals = false;         ///< Whether it has the game's globals and `data`, or globals of its own.

    std::uint64_t steps = 0;      ///< For all its processes in one tick, or 0 for Options::step_budget.
    std::uint32_t processes = 0;  ///< Living processes and listeners, or 0 for no quota.
    std::size_t memory = 0;       ///< Bytes that it may hold, or 0 for no quota.
};

/// A callback may use the VM as a native may. What it is passed lives until it returns.
struct Options {
    Loader loader{};  ///< Without one, only a bundle's scripts can be found.

    /// Gets each line of `print`, without a newline.
    std::function<void(std::string_view line)> on_print{};
    /// Gets each uncaught script error. It also gets each `usage` error, so a result that the host ignores hides no
    /// mistake. A call on a stale handle has no VM to tell.
    std::function<void(const Error& error)> on_error{};
    /// Gets each process as it finishes, fails or is cancelled.
    std::function<void(const Process& process)> on_end{};
    /// Records every lock, and who opened it. It need only be alive as the VM is made. See trace.hpp.
    Trace* trace = nullptr;

    Allocator allocator{};
    std::size_t memory_cap = 0;  ///< Bytes of script memory, or 0 for no cap.

    std::uint64_t seed = 0;                     ///< For `random`.
    std::uint64_t step_budget = 10'000'000;     ///< Steps for one process in one tick, or 0 for no budget.
    std::uint32_t call_depth = 100'000;         ///< How deep calls, spawns and branches may nest.
    std::size_t save_size = default_save_size;  ///< A save that would unpack to more bytes is not made.

    /// Bytes of C++ stack for each fiber native under way, rounded up to 64 KiB. Stacks are not script memory.
    std::size_t fiber_stack_size = std::size_t{256} << 10U;
    std::uint32_t fiber_limit = 4096;  ///< How many may be under way. One more is a `stack` error.

    /// A `choose` then passes its function a `[text, is_on_offer]` for every option, so that the game can grey some
    /// out. The answer is a position in that List.
    bool list_every_option = false;

    bool optimise = true;           ///< Changes speed alone: scripts and saves cannot tell.
    bool collector_stress = false;  ///< Collects at every chance. It is very slow, and meant for tests.

    std::string source_language = "en";  ///< That of the scripts' own words, for their plurals.
    /// If it is set, no catalogue is read. It gives a wording, as a msgstr has it, or nothing. It is asked for `pt-BR`
    /// and then for `pt` each time that a Text is shown, and must not call the VM.
    std::function<std::optional<std::string>(const TranslationRequest& request)> translate{};

    /// Steps for all processes in one tick, or 0 for no budget. Once they are spent, no further process begins its
    /// turn, and the rest of the queue goes first in the next tick. The turn under way is bounded by `step_budget`.
    std::uint64_t tick_budget = 0;

    /// Scripts and catalogues come from here first, and then from the loader. A save holds only the hashes of the
    /// bundle's scripts, and a load runs no source that the game does not have.
    Bundle bundle{};

    /// What `bide_compiled_scripts()` gives. A script runs as that code only if it is just what that was made from.
    const bide_compiled* compiled = nullptr;
};

}  // namespace bide
