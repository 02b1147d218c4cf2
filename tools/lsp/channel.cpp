#include "tools/lsp/channel.hpp"

#include "tools/system/system.hpp"

namespace bide::tools::lsp {

Status open_channel(const Channel& channel) {
    if (channel.port != 0) return os::connect_to_port(channel.port);
    return channel.pipe.empty() ? Status() : os::connect_to_pipe(channel.pipe);
}

}  // namespace bide::tools::lsp
