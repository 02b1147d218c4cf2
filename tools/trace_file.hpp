// The file of `bide run --trace`.
#pragma once

#include <bide/error.hpp>
#include <bide/trace.hpp>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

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
    struct Close {
        void operator()(std::FILE* file) const { (void)std::fclose(file); }
    };

    [[nodiscard]] Status status() const;

    std::string path_;
    int problem_ = 0;
    std::unique_ptr<std::FILE, Close> file_;
    std::optional<Trace> trace_;
};

}  // namespace bide::tools
