// The file of `bide run --trace`.
#pragma once

#include <bide/error.hpp>
#include <bide/trace.hpp>
#include <optional>
#include <string>

#include "runtime/tooling/files.hpp"

namespace bide::tools {

/// It is written as the run goes, since a long trace need not fit in memory.
class TraceFile {
public:
    /// Errors: `file`.
    Status open(const std::string& path);
    /// Null unless it is open.
    Trace* trace() { return trace_ ? &*trace_ : nullptr; }
    /// Errors: `file`, if any of it was lost.
    Status close();

private:
    void write_block();
    [[nodiscard]] Status status() const;

    std::string path_;
    int problem_ = 0;
    std::optional<tooling::Descriptor> file_;
    std::string block_;  ///< A FILE would drop its buffer when a signal cuts a write short.
    std::optional<Trace> trace_;
};

}  // namespace bide::tools
