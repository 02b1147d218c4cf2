// What a Session debugs: a launched script, an opened save or a running game.
#pragma once

#include <bide/debug.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bide::debug {

/// Tells which statements may end a step. It is asked at each one that runs.
using StatementTest = std::function<bool(Debugger& debugger, const Moment& moment)>;

/// Something that the client has done to the state, in a form that a replay can do again.
using Change = std::function<void(Debugger& debugger)>;

class Target {
public:
    enum class Kind : std::uint8_t {
        launched,  ///< It can also restart and go back. The Session watches every statement for it.
        save,      ///< It is stopped from the start, and never runs.
        game
    };

    Target() = default;
    Target(const Target&) = delete;
    Target& operator=(const Target&) = delete;
    virtual ~Target() = default;

    /// Takes the request `launch`, `attach` or `restart`, with its arguments as JSON. Its error fails the request.
    virtual Result<Kind> open(std::string_view request, std::string_view arguments) = 0;

    /// Null while there is none. Its handler calls Session::notice.
    virtual Debugger* debugger() = 0;

    /// The name of the script in that file, or empty.
    virtual std::string script_at(const std::string& path) = 0;
    /// The absolute path of a script's file, given the path from its loader. Empty if the client could not open it, and
    /// then its source is served.
    virtual std::string path_of(const std::string& script, const std::string& path) = 0;
    /// Whether a script's file has an edit that the VM has not taken in.
    virtual bool is_edited(const std::string& /*script*/) { return false; }
    /// The lines on which a statement begins, of a file for which there is no Debugger yet.
    virtual Result<std::vector<std::uint32_t>> preview_lines(const std::string& /*path*/) {
        return Error{"usage", "nothing is being debugged yet"};
    }

    /// Blocks until it has given the Session something more to receive. False if the client has gone.
    virtual bool wait() = 0;
    /// Gives the Session what has come, without blocking. It is called now and then from a long run of statements.
    virtual void poll() {}

    /// A stop has ended. Edits are to be reloaded once the VM is at rest, and then Session::refresh is due.
    virtual void go_on() {}
    /// The client has sent `terminate`, or else `disconnect`. The Session stops no more.
    virtual void end(bool is_disconnect) = 0;

    // Only for Kind::launched.

    /// Stops again at the last statement that passed the test; or with none, where a breakpoint or an error last would.
    virtual void go_back(StatementTest /*test*/) {}
    virtual void remember(Change /*change*/) {}
};

}  // namespace bide::debug
