// What stands behind a bide::Snapshot and a bide::Save.
#pragma once

#include "runtime/api/core.hpp"
#include "runtime/save/save.hpp"

namespace bide::detail {

struct SnapshotData : runtime::SaveImage {};
struct SaveData : runtime::SaveImage {};

/// Throws if the VM is not at rest, or the label is not UTF-8.
runtime::SaveImage take_image(Core& core, const SaveOptions& options);

}  // namespace bide::detail
