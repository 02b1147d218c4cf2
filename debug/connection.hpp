// Whole messages over a Socket.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>

#include "debug/framing.hpp"
#include "debug/socket.hpp"

namespace bide::debug {

class Connection {
public:
    /// Until `trust`, it takes only a few bytes, and ends rather than wait for room.
    explicit Connection(Socket socket) : socket_(std::move(socket)) {}
    void trust() { is_trusted_ = true; }

    /// It never waits.
    std::optional<Frame> next();
    void await_input(std::chrono::milliseconds longest) const { socket_.await_input(longest); }
    /// Ends the connection if the other side has stopped reading.
    void send(std::string_view body);

    [[nodiscard]] bool is_open() const { return static_cast<bool>(socket_); }
    void close() { socket_ = {}; }

private:
    Socket socket_;
    Framer framer_;
    std::size_t untrusted_bytes_ = 0;
    bool is_trusted_ = false;
};

}  // namespace bide::debug
