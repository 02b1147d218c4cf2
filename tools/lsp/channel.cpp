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
    const int channel = ::socket(family, SOCK_STREAM, 0);
    if (channel < 0 || ::connect(channel, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::dup2(channel, STDIN_FILENO) < 0 || ::dup2(channel, STDOUT_FILENO) < 0) {
        return Error{"file", fmt::format("cannot connect to {}: {}", name, std::strerror(errno))};
    }
    return {};
}

}  // namespace

Status open_channel(const LspCommand& command) {
    if (command.port != 0) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(command.port);
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return connect_to_editor(AF_INET, address, fmt::format("port {}", command.port));
    }
    if (command.pipe.empty()) return {};
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (command.pipe.size() >= sizeof address.sun_path)
        return Error{"file", fmt::format("cannot connect to {}: the path is too long for a socket", command.pipe)};
    command.pipe.copy(address.sun_path, command.pipe.size());
    return connect_to_editor(AF_UNIX, address, command.pipe);
}

}  // namespace bide::tools::lsp
