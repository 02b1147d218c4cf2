// What a debugger needs of a VM. It has no sockets and no protocol: docs/embedding/debugging.md has the library that
// does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bide/error.hpp"
#include "bide/value.hpp"

namespace bide {

class Vm;

namespace detail {
class DebuggerData;
}  // namespace detail

/// A process or a listener by its number, and then a branch by its place in each `together` or `race` on the way to it.
/// It is the same after a load.
using ThreadId = std::vector<std::uint64_t>;

struct ThreadInfo {
    ThreadId id{};
    std::string script{};    ///< The one that it began in.
    std::string function{};  ///< The same. Empty for a top level.
    std::string owner{};     ///< As `str` writes it, or empty.
    std::string waiting{};   ///< As LockInfo::text. Empty if it is running or ready.
};

struct FrameInfo {
    std::string function{};  ///< As in StackFrame.
    std::string script{};
    std::string path{};
    std::uint32_t line = 0;
    std::uint32_t column = 0;  ///< From 1, in code points.
    bool is_old = false;       ///< Its source is from before a patch. Debugger::source gives it.

    std::uint32_t utf16_column = 0;  ///< From 1, as an editor counts.
};

enum class Scope : std::uint8_t {
    locals,  ///< With the parameters and the captured variables, in the order of the source.
    store,   ///< The script's top-level variables, then `self` and `args`.
    globals  ///< Those that are not nil, by name, each with its `$`. They need no frame.
};

struct Variable {
    std::string name{};  ///< Of an item: its position, or its key as `str` writes it inside a list.
    Value value{};
    std::string text{};     ///< One short line; or the error of a property that cannot be read.
    std::string type{};     ///< What `type` gives, or an Object's class.
    std::size_t items = 0;  ///< How many Debugger::items has for it.
};

/// Something that the debugger has asked to see. The views last until the handler returns.
struct Moment {
    enum class Kind : std::uint8_t {
        statement,  ///< It is about to run. Each round of a loop comes to the loop's own line too.
        write,      ///< A script has just written the global `name`, which has no `$`.
        event,      ///< The event `name` is about to be raised, by a script or by the host.
        error       ///< Nothing will catch `error`, and the frames are still as they were where it was thrown.
    };

    Kind kind = Kind::statement;
    std::uint64_t process = 0;  ///< Or 0, if no script is running.
    std::string_view script{};
    std::uint32_t line = 0;
    bool is_first_on_line = false;  ///< Of a statement: a breakpoint is at just one in each function on a line.
    bool is_old = false;
    std::string_view name{};
    const Error* error = nullptr;
};

/// While one is attached, all scripts run in the interpreter. It lasts through loads and reloads, and changes nothing
/// that a script or a save can see, unless it is told to set or evaluate something. A VM has one at a time.
///
/// A stop is simply a handler that does not return yet. It may use the Debugger, and the VM as a native may. The
/// Debugger may also be used between ticks. Every call can fail with `usage` once the VM is gone, and with `memory`.
class Debugger {
public:
    using Handler = std::function<void(const Moment& moment)>;

    /// Errors: `usage` inside a script, or if the VM has a debugger.
    [[nodiscard]] static Result<Debugger> attach(Vm& vm, Handler handler);
    /// One that is attached to no VM.
    Debugger() noexcept;
    Debugger(Debugger&& other) noexcept;
    Debugger& operator=(Debugger&& other) noexcept;
    /// Detaches. It must not be done inside the handler.
    ~Debugger();

    // What the handler is called for, besides errors. Each replaces what it was told before.

    /// It holds for every current version of the script, even one that is compiled later.
    Status watch_lines(std::string_view script, std::vector<std::uint32_t> lines);
    /// In all scripts, old versions too.
    Status watch_every_statement(bool is_on);
    Status watch_globals(std::vector<std::string> names);
    Status watch_events(std::vector<std::string> names);

    /// The lines on which a statement begins, in order. The `}` of a function that can reach it counts as one. It
    /// compiles the script if need be. Errors: those of Vm::compile.
    [[nodiscard]] Result<std::vector<std::uint32_t>> statement_lines(std::string_view script);
    /// The name and the path of each script that has been compiled.
    [[nodiscard]] Result<std::vector<std::pair<std::string, std::string>>> scripts();

    // Looking. A frame is counted from the innermost, and only those of users' scripts count. A branch's go on through
    // its parents. Errors: `argument` for a thread or a frame that is not there.

    /// Empty if no script is running. These two are quick enough to ask at every statement.
    [[nodiscard]] ThreadId running() const;
    /// It rises by one or more with each call that the running thread makes.
    [[nodiscard]] std::size_t running_depth() const noexcept;
    [[nodiscard]] bool is_alive(const ThreadId& thread) const noexcept;

    /// Up to `count` of them from the `first`, by number, each before its branches.
    [[nodiscard]] Result<std::vector<ThreadInfo>> threads(std::size_t first, std::size_t count);
    [[nodiscard]] Result<std::size_t> thread_count();
    [[nodiscard]] Result<ThreadInfo> thread(const ThreadId& thread);
    [[nodiscard]] Result<std::vector<FrameInfo>> frames(const ThreadId& thread, std::size_t first, std::size_t count);
    [[nodiscard]] Result<std::size_t> frame_count(const ThreadId& thread);
    /// As it was compiled, so its comments are blank.
    [[nodiscard]] Result<std::string> source(const ThreadId& thread, std::size_t frame);

    [[nodiscard]] Result<std::vector<Variable>> variables(const ThreadId& thread, std::size_t frame, Scope scope);
    /// The items of a List or a Map, the fields of an instance, the parts of a Vec, or an Object's properties and
    /// `data`. The cost is that of the page.
    [[nodiscard]] Result<std::vector<Variable>> items(const Value& container, std::size_t first, std::size_t count);

    // Changing. With an empty thread there are only globals, natives and built-ins to use.

    /// An expression as that frame would work it out, or an assignment such as `hp = 3` or `$bag[0].count += 1`. It may
    /// call functions, but cannot lock, has a small budget of its own, and calls no handler. With `only_reads`, as for
    /// a hover, whatever could change the state is an error, so a run is as it would have been. Errors: `compile`, and
    /// whatever the expression throws.
    [[nodiscard]] Result<Variable> evaluate(const ThreadId& thread, std::size_t frame, std::string_view expression,
                                            bool only_reads = false);
    /// Gives the item at that position of `items` a new value.
    [[nodiscard]] Result<Variable> set_item(const Value& container, std::size_t position, const Value& value);

    /// Makes each process fail at its next statement, with no report, so that the host's call of the VM ends soon. It
    /// is for a VM that is about to be thrown away.
    void abandon() noexcept;

private:
    explicit Debugger(std::unique_ptr<detail::DebuggerData> data) noexcept;

    std::unique_ptr<detail::DebuggerData> data_;
};

}  // namespace bide
