// Finds what has changed on disk, for an editor that does not say.
#pragma once

#include <chrono>

#include "tools/analysis/workspace.hpp"
#include "tools/system/system.hpp"

namespace bide::tools::lsp {

/// How hard to look for changes on disk that the editor has not told of.
enum class Look : std::uint8_t {
    none,
    quick,  ///< For what happens at each key: a large root is looked at only now and then.
    thorough,
};

class DiskWatch {
public:
    /// Has the workspace read again each script that was made, changed or removed since the last look.
    void look(analysis::Workspace& workspace, Look how);

private:
    using Stamp = os::Stamp;

    static std::optional<Stamp> stamp_of(const std::filesystem::path& file);

    std::map<std::string, std::optional<Stamp>> stamps_;  ///< By script.
    std::chrono::steady_clock::time_point next_quick_look_;
};

}  // namespace bide::tools::lsp
