#include "tools/lsp/disk_watch.hpp"

namespace bide::tools::lsp {

using namespace std::chrono_literals;

/// Nothing for a file so fresh that another write could leave it with the same stamp.
std::optional<DiskWatch::Stamp> DiskWatch::stamp_of(const std::filesystem::path& file) {
    const std::optional<Stamp> stamp = os::stamp_of(file);
    if (!stamp) return std::nullopt;
    // Some file systems keep the time to two seconds.
    const auto grain = stamp->changed % 1s == 0s ? 2000ms : 20ms;
    if (std::chrono::abs(std::chrono::system_clock::now().time_since_epoch() - stamp->changed) < grain)
        return std::nullopt;
    return stamp;
}

void DiskWatch::look(analysis::Workspace& workspace, Look how) {
    const auto start = std::chrono::steady_clock::now();
    if (how == Look::none || (how == Look::quick && start < next_quick_look_)) return;
    std::map<std::string, std::optional<Stamp>> stamps;
    // The search leaves out scripts that have gone, and those outside the root.
    for (const analysis::Document* document : workspace.documents()) stamps[document->name] = stamp_of(document->path);
    if (const auto paths = analysis::find_scripts(workspace.root())) {
        for (const std::filesystem::path& path : *paths) {
            const auto [stamp, is_new] =
                stamps.try_emplace(path.lexically_relative(workspace.root()).replace_extension().generic_string());
            if (is_new) stamp->second = stamp_of(path);
        }
    }
    for (const auto& [script, stamp] : stamps) {
        if (!stamp || stamp != stamps_[script]) workspace.reread(script);
    }
    stamps_ = std::move(stamps);
    // Where a look would show beside the compiling of an edit, looks get a hundredth of the time.
    const auto taken = std::chrono::steady_clock::now() - start;
    next_quick_look_ = stamps_.size() > 32 || taken > 5ms ? start + 100 * taken : start;
}

}  // namespace bide::tools::lsp
