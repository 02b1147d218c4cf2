#include "tools/trace_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace bide::tools {

Status TraceFile::open(const std::string& path) {
    path_ = path;
    file_.reset(std::fopen(path.c_str(), "wb"));
    if (!file_) {
        problem_ = errno;
        return status();
    }
    trace_.emplace([this](std::string_view piece) {
        if (problem_ == 0 && std::fwrite(piece.data(), 1, piece.size(), file_.get()) != piece.size()) problem_ = errno;
    });
    return {};
}

Status TraceFile::close() {
    trace_.reset();
    if (file_ && std::fclose(file_.release()) != 0 && problem_ == 0) problem_ = errno;
    return status();
}

Status TraceFile::status() const {
    if (problem_ == 0) return {};
    return Error{"file", fmt::format("cannot write {}: {}", path_, std::generic_category().message(problem_))};
}

}  // namespace bide::tools
