#if defined(_WIN32)

#if !defined(NOMINMAX)
#define NOMINMAX
#endif
#include <winsock2.h>

#include <algorithm>
#include <climits>
#include <string>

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

Error last_socket_error() {
    const int cause = WSAGetLastError();
    if (cause == WSAECONNREFUSED) return {"file", "Connection refused"};
    if (cause == WSAEADDRINUSE) return {"file", "Address already in use"};
    return {"file", "error " + std::to_string(cause) + " of Windows"};
}

std::intptr_t new_socket() {
    WSADATA library{};
    (void)WSAStartup(MAKEWORD(2, 2), &library);
    return static_cast<std::intptr_t>(
        WSASocketW(AF_INET, SOCK_STREAM, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
}

void turn_on(SOCKET handle, int level, int option) {
    const BOOL on = TRUE;
    (void)::setsockopt(handle, level, option, reinterpret_cast<const char*>(&on), sizeof on);
}

int length_for_winsock(std::size_t size) { return static_cast<int>(std::min<std::size_t>(size, INT_MAX)); }

std::optional<std::size_t> bytes_moved(int count) {
    if (count > 0) return static_cast<std::size_t>(count);
    if (count < 0 && WSAGetLastError() == WSAEWOULDBLOCK) return 0;
    return std::nullopt;
}

void await_socket(std::intptr_t handle, SHORT events, std::chrono::milliseconds longest) {
    WSAPOLLFD wanted{.fd = static_cast<SOCKET>(handle), .events = events, .revents = 0};
    (void)WSAPoll(&wanted, 1, static_cast<int>(longest.count()));
}

}  // namespace

Socket::~Socket() {
    if (*this) (void)::closesocket(static_cast<SOCKET>(handle_));
}

Socket Socket::adopt(std::intptr_t handle) {
    Socket socket;
    socket.handle_ = handle;
    u_long never_waits = 1;
    if (!socket || ::ioctlsocket(static_cast<SOCKET>(handle), FIONBIO, &never_waits) != 0) return {};
    turn_on(static_cast<SOCKET>(handle), IPPROTO_TCP, TCP_NODELAY);
    return socket;
}

Result<Socket> Socket::listen(std::uint16_t port) {
    Socket socket = adopt(new_socket());
    if (!socket) return last_socket_error();
    const auto handle = static_cast<SOCKET>(socket.handle_);
    // Otherwise another program could take the port over, and be told the token.
    turn_on(handle, SOL_SOCKET, SO_EXCLUSIVEADDRUSE);
    const sockaddr_in address = loopback_address(port);
    if (::bind(handle, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(handle, SOMAXCONN) != 0)
        return last_socket_error();
    return socket;
}

Result<Socket> Socket::connect(std::uint16_t port) {
    Socket socket;
    socket.handle_ = new_socket();
    const sockaddr_in address = loopback_address(port);
    if (!socket || ::connect(static_cast<SOCKET>(socket.handle_), reinterpret_cast<const sockaddr*>(&address),
                             sizeof address) != 0)
        return last_socket_error();
    return adopt(std::exchange(socket.handle_, none));
}

std::uint16_t Socket::port() const {
    sockaddr_in address{};
    int size = sizeof address;
    (void)::getsockname(static_cast<SOCKET>(handle_), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
}

Socket Socket::accept() const {
    return adopt(static_cast<std::intptr_t>(::accept(static_cast<SOCKET>(handle_), nullptr, nullptr)));
}

std::optional<std::size_t> Socket::receive(std::span<char> buffer) const {
    return bytes_moved(::recv(static_cast<SOCKET>(handle_), buffer.data(), length_for_winsock(buffer.size()), 0));
}

std::optional<std::size_t> Socket::send(std::string_view bytes) const {
    return bytes_moved(::send(static_cast<SOCKET>(handle_), bytes.data(), length_for_winsock(bytes.size()), 0));
}

void Socket::await_input(std::chrono::milliseconds longest) const { await_socket(handle_, POLLRDNORM, longest); }

void Socket::await_room(std::chrono::milliseconds longest) const { await_socket(handle_, POLLWRNORM, longest); }

}  // namespace bide::debug

#endif
