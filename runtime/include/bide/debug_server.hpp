// Lets an editor debug a running game. It is a library of its own, `bide::debug`: see docs/embedding/debugging.md.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "bide/error.hpp"

namespace bide {

class Vm;

namespace debug {
class Server;
}  // namespace debug

struct DebugOptions {
    std::uint16_t port = 0;        ///< 0 picks a free one.
    std::string token{};           ///< Empty makes a random one. Whoever has it can call every native.
    std::string scripts_folder{};  ///< Where the editor finds the files of the scripts.
    /// Called about 60 times a second while the game waits for the client, to keep its window alive. It must not use
    /// the VM or the server. If it gives false, the client is dropped and the game runs on.
    std::function<bool()> while_waiting{};
    /// Called by `poll` after a stop, in place of Vm::reload, to take up edits. The client is shown its error.
    std::function<Status()> reload{};
};

/// Serves the Debug Adapter Protocol on loopback, to one client at a time, which must give the token. The VM has a
/// Debugger only while there is a client. It has no thread, and no exception leaves it. Never use it inside a script.
class DebugServer {
public:
    /// The VM must outlive it, or be given to `forget`.
    DebugServer(Vm& vm, DebugOptions options) noexcept;
    /// For a game that has no VM yet.
    explicit DebugServer(DebugOptions options) noexcept;
    /// Tells the client that the game has ended.
    ~DebugServer();
    DebugServer(const DebugServer&) = delete;
    DebugServer& operator=(const DebugServer&) = delete;

    /// Errors: `file` if it cannot listen on the port; `memory`. Then the other calls do nothing.
    [[nodiscard]] Status status() const { return status_; }
    [[nodiscard]] std::uint16_t port() const noexcept;
    [[nodiscard]] std::string_view token() const noexcept;
    [[nodiscard]] bool has_client() const noexcept;

    /// Call it once a frame, between ticks. It waits only while the client has paused the game.
    void poll() noexcept;
    /// Waits until a client has attached and set its breakpoints, or DebugOptions::while_waiting gives false.
    void wait_for_client() noexcept;

    /// Debugs this VM from now on, with the same client and breakpoints. Bind its natives first. After a reload of
    /// your own, give it the same VM again, so that the breakpoints find their statements.
    void hand_over(Vm& vm) noexcept;
    /// Call it before a VM is destroyed. It does nothing unless that is the one being debugged.
    void forget(const Vm& vm) noexcept;

private:
    std::unique_ptr<debug::Server> server_;
    Status status_;
};

}  // namespace bide
