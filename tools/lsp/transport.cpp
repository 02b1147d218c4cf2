#include "tools/lsp/transport.hpp"

#include <array>
#include <cerrno>
#include <cstdio>

#include "runtime/tooling/files.hpp"
#include "tools/console/console.hpp"
#include "tools/system/system.hpp"

namespace bide::tools::lsp {

bool Transport::fill() {
    if (!os::await_input(editor_)) return false;
    constexpr int standard_input = 0;
    std::array<char, 16384> piece{};
    std::ptrdiff_t count = 0;
    do {
        count = tooling::read_some(standard_input, piece.data(), piece.size());
    } while (count < 0 && errno == EINTR);
    if (count > 0) framer_.add({piece.data(), static_cast<std::size_t>(count)});
    return count > 0;
}

std::optional<Frame> Transport::read() {
    while (true) {
        if (std::optional<Frame> frame = framer_.next()) return frame;
        if (!fill()) return std::nullopt;
    }
}

bool Transport::has_input() const { return framer_.has_begun() || os::has_input(); }

void Transport::write(std::string_view body) {
    write_output(debug::framed(body));
    (void)std::fflush(stdout);
}

}  // namespace bide::tools::lsp
