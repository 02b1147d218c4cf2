#include "tools/commands/trace_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace bide::tools {
namespace {

constexpr std::size_t trace_block_bytes = std::size_t{64} << 10U;

}  // namespace

Status TraceFile::open(const std::string& path) {
    path_ = path;
    const int number = tooling::open_to_write(path);
    if (number < 0) {
        problem_ = errno;
        return status();
    }
    file_.emplace(number);
    trace_.emplace([this](std::string_view piece) {
        block_ += piece;
        if (block_.size() >= trace_block_bytes) write_block();
    });
    return {};
}

Status TraceFile::close() {
    trace_.reset();
    write_block();
    if (file_ && !file_->close() && problem_ == 0) problem_ = errno;
    file_.reset();
    return status();
}

void TraceFile::write_block() {
    if (file_ && problem_ == 0 && !tooling::write_all(file_->number(), std::as_bytes(std::span(block_))))
        problem_ = errno;
    block_.clear();
}

Status TraceFile::status() const {
    if (problem_ == 0) return {};
    return Error{"file", fmt::format("cannot write {}: {}", path_, std::generic_category().message(problem_))};
}

}  // namespace bide::tools
