#if !defined(_WIN32)

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "debug/socket.hpp"

namespace bide::debug {
namespace {

sockaddr_in loopback_address(std::uint16_t port) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return address;
}

Error last_socket_error() { return {"file", std::generic_category().message(errno)}; }

void turn_on(int handle, int level, int option) {
    const int on = 1;
    (void)::setsockopt(handle, level, option, &on, sizeof on);
}

std::optional<std::size_t> bytes_moved(ssize_t count) {
    if (count > 0) return static_cast<std::size_t>(count);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
    return std::nullopt;
}

void await_socket(std::intptr_t handle, decltype(pollfd::events) events, std::chrono::milliseconds longest) {
    pollfd wanted{.fd = static_cast<int>(handle), .events = events, .revents = 0};
    (void)::poll(&wanted, 1, static_cast<int>(longest.count()));
}

}  // namespace

Socket::~Socket() {
    if (*this) (void)::close(static_cast<int>(handle_));
}

Socket Socket::adopt(std::intptr_t handle) {
    Socket socket;
    socket.handle_ = handle;
    const int file = static_cast<int>(handle);
    if (!socket || ::fcntl(file, F_SETFD, FD_CLOEXEC) != 0 || ::fcntl(file, F_SETFL, O_NONBLOCK) != 0) return {};
    turn_on(file, IPPROTO_TCP, TCP_NODELAY);
    return socket;
}

Result<Socket> Socket::listen(std::uint16_t port) {
    Socket socket = adopt(::socket(AF_INET, SOCK_STREAM, 0));
    if (!socket) return last_socket_error();
    const int file = static_cast<int>(socket.handle_);
    // A game that is started again gets its port back at once.
    turn_on(file, SOL_SOCKET, SO_REUSEADDR);
    const sockaddr_in address = loopback_address(port);
    if (::bind(file, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(file, SOMAXCONN) != 0)
        return last_socket_error();
    return socket;
}

Result<Socket> Socket::connect(std::uint16_t port) {
    Socket socket;
    socket.handle_ = ::socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in address = loopback_address(port);
    if (!socket ||
        ::connect(static_cast<int>(socket.handle_), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return last_socket_error();
    return adopt(std::exchange(socket.handle_, none));
}

std::uint16_t Socket::port() const {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    (void)::getsockname(static_cast<int>(handle_), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
}

Socket Socket::accept() const { return adopt(::accept(static_cast<int>(handle_), nullptr, nullptr)); }

std::optional<std::size_t> Socket::receive(std::span<char> buffer) const {
    return bytes_moved(::recv(static_cast<int>(handle_), buffer.data(), buffer.size(), 0));
}

std::optional<std::size_t> Socket::send(std::string_view bytes) const {
    return bytes_moved(::send(static_cast<int>(handle_), bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

void Socket::await_input(std::chrono::milliseconds longest) const { await_socket(handle_, POLLIN, longest); }

void Socket::await_room(std::chrono::milliseconds longest) const { await_socket(handle_, POLLOUT, longest); }

}  // namespace bide::debug

#endif
