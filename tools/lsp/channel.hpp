// The channels that the protocol has besides standard input and output.
#pragma once

#include <bide/error.hpp>
#include <cstdint>
#include <string>

namespace bide::tools::lsp {

/// Where the editor listens, if anywhere.
struct Channel {
    std::string pipe;        ///< The path of a socket or, on Windows, of a named pipe; or empty.
    std::uint16_t port = 0;  ///< On this computer, or 0.
};

/// If it names a socket, connects standard input and output to that. Errors: `file`.
Status open_channel(const Channel& channel);

}  // namespace bide::tools::lsp
