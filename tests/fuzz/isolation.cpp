// Stands in for tools/system and tools/dap/attach.cpp, which the fuzzer does not link. So no input can run a program,
// load a library or open a socket.
#include "tests/fuzz/harness.hpp"
#include "tools/dap/attach.hpp"
#include "tools/system/system.hpp"

namespace bide::tools {

bool os::is_terminal(std::FILE* /*stream*/) { return false; }
std::uint16_t os::terminal_width() { return 0; }
bool os::is_running(int /*process*/) { return false; }

void os::write_text(std::FILE* /*stream*/, std::string_view text) { fuzz::console() += text; }

std::optional<os::Stamp> os::stamp_of(const std::filesystem::path& file) {
    // With no time in it, an input does the same on each run.
    std::error_code problem;
    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file, problem));
    return problem ? std::nullopt : std::optional(Stamp{.size = size});
}

// NOLINTBEGIN(readability-convert-member-functions-to-static): attach.hpp declares them.
void dap::Relay::note_request(const debug::Frame& /*frame*/) {}
Status dap::Relay::connect(std::string_view /*arguments*/) { return Error{"file", "there is no game"}; }
void dap::Relay::run(lsp::Transport& /*client*/) {}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace bide::tools
