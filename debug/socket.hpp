// TCP on loopback, and nowhere else. socket_posix.cpp and socket_windows.cpp each define all of it.
#pragma once

#include <bide/error.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace bide::debug {

/// Reading, writing and accepting never wait, and raise no signal. No child process inherits one.
class Socket {
public:
    Socket() = default;
    Socket(Socket&& other) noexcept : handle_(std::exchange(other.handle_, none)) {}
    Socket& operator=(Socket&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Socket();

    // Errors: `file`, with the cause alone.
    static Result<Socket> listen(std::uint16_t port);
    static Result<Socket> connect(std::uint16_t port);

    explicit operator bool() const { return handle_ != none; }
    [[nodiscard]] std::uint16_t port() const;

    /// An empty one if nobody is waiting.
    [[nodiscard]] Socket accept() const;
    // These give how many bytes were moved, which may be 0, or nothing once the connection has ended.
    [[nodiscard]] std::optional<std::size_t> receive(std::span<char> buffer) const;
    [[nodiscard]] std::optional<std::size_t> send(std::string_view bytes) const;

    // These also return when the connection ends.
    void await_input(std::chrono::milliseconds longest) const;
    void await_room(std::chrono::milliseconds longest) const;

private:
    static constexpr std::intptr_t none = -1;

    /// It is empty if the handle is none, or cannot be made to behave as above.
    static Socket adopt(std::intptr_t handle);

    std::intptr_t handle_ = none;
};

}  // namespace bide::debug
