// What stands behind DebugServer: who is let in, and the game as a Session's Target.
#pragma once

#include <bide/debug.hpp>
#include <bide/debug_server.hpp>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "debug/socket.hpp"

namespace bide::debug {

class Server {
public:
    Server(Socket listener, DebugOptions options);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    [[nodiscard]] std::uint16_t port() const { return listener_.port(); }
    [[nodiscard]] const std::string& token() const { return options_.token; }
    [[nodiscard]] bool has_client() const;
    [[nodiscard]] const Vm* vm() const { return vm_; }

    void poll();
    void wait_for_client();
    void set_vm(Vm* vm);
    /// It may be called at a stop, so the rest of the client goes at the next `poll`.
    void drop_client() noexcept;

private:
    class Visitor;

    void hear_everyone();
    void meet_strangers();
    Status admit(Visitor& visitor, std::string_view arguments);
    Status attach_debugger();
    bool wait_at_stop();
    void reload();
    void clear_away_client();

    Socket listener_;
    DebugOptions options_;
    Vm* vm_ = nullptr;
    std::list<Visitor> visitors_;  ///< Oldest first. All but the client are strangers.
    Visitor* client_ = nullptr;
    std::optional<Debugger> debugger_;
    bool is_reload_due_ = false;
};

}  // namespace bide::debug
