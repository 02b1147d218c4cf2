// What stands behind a bide::Snapshot and a bide::Save.
#pragma once

#include "runtime/api/core.hpp"
#include "runtime/save/save.hpp"

namespace bide::detail {

struct SnapshotData : runtime::SaveImage {};

struct SaveData : runtime::SaveImage {
    /// For an entry of a History. It leaves no spare capacity, and the header and the host data stay as they are.
    void compress_state();

    /// What a load or an inspection reads: this itself, or else a copy in `room` with the state expanded.
    const runtime::SaveImage& readable(runtime::SaveImage& room) const;

    std::size_t expanded_size = 0;  ///< Of the state, or 0 if it is not compressed.
};

/// Throws if the VM is not at rest, or the label is not UTF-8.
runtime::SaveImage take_image(Core& core, const SaveOptions& options);

}  // namespace bide::detail
