#include "tools/lsp/channel.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace bide::tools::lsp {
namespace {

template <class Address>
Status connect_to_editor(int family, const Address& address, std::string_view name) {
    const int connection = ::socket(family, SOCK_STREAM, 0);
    if (connection < 0 || ::connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::dup2(connection, STDIN_FILENO) < 0 || ::dup2(connection, STDOUT_FILENO) < 0) {
        return Error{"file", fmt::format("cannot connect to {}: {}", name, std::strerror(errno))};
    }
    return {};
}

}  // namespace

Status open_channel(const Channel& channel) {
    if (channel.port != 0) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(channel.port);
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return connect_to_editor(AF_INET, address, fmt::format("port {}", channel.port));
    }
    if (channel.pipe.empty()) return {};
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (channel.pipe.size() >= sizeof address.sun_path)
        return Error{"file", fmt::format("cannot connect to {}: the path is too long for a socket", channel.pipe)};
    channel.pipe.copy(address.sun_path, channel.pipe.size());
    return connect_to_editor(AF_UNIX, address, channel.pipe);
}

}  // namespace bide::tools::lsp
