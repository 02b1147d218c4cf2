#pragma once

#include "runtime/save/save.hpp"

// Bundles, as docs/reference/bundle-format.md describes them. Both throw SaveFailure and std::bad_alloc.
namespace bide::runtime {

Bytes pack_bundle(const BundleContents& contents, size_t size_limit);
BundleContents unpack_bundle(std::span<const uint8_t> file, size_t size_limit);

}  // namespace bide::runtime
