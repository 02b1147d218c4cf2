// What stands behind a bide::Loading.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/api/mirror.hpp"
#include "runtime/api/save_data.hpp"

namespace bide::detail {

/// The VM shares it, so that it can take its memory back when it is destroyed first.
class LoadingData {
public:
    /// The rebindings name the VM's own classes.
    LoadingData(Core& core, std::shared_ptr<const SaveData> save, std::vector<runtime::Rebinding> rebindings,
                const LoadOptions& options);

    // These wait for one another, and may throw.
    Status read();
    Result<LoadReport> finish(Core& core);

    /// Frees all that it holds.
    void discard() noexcept;

private:
    enum class Stage : std::uint8_t { begun, reading, read, finished };

    struct Work {
        Core& core;
        Mirror mirror;
        std::shared_ptr<const SaveData> save;
        std::vector<runtime::Rebinding> rebindings;
        LoadOptions options;
        Stage stage = Stage::begun;
        Result<LoadReport> outcome = LoadReport();
    };

    /// Throws if it cannot be used any more, or not yet.
    Work& usable_work();

    /// A loader or a callback that comes back here must get an error, and not wait for itself.
    std::recursive_mutex mutex_;
    std::unique_ptr<Work> work_;
};

}  // namespace bide::detail
