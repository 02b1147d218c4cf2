// A game's scripts as they ship. docs/embedding/shipping.md is the guide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "bide/error.hpp"

namespace bide {

namespace runtime {
class BundleContents;
}  // namespace runtime

inline constexpr std::size_t default_bundle_size = std::size_t{256} << 20U;

/// What `bide pack` makes: the scripts and catalogues of a release, and the scripts of earlier ones. It is for
/// Options::bundle. It never changes, owns its bytes, is cheap to copy, and may be shared by VMs on any threads.
class Bundle {
public:
    /// Errors: `bundle` if it is cut, damaged, foreign or newer, or unpacks to more than `size_limit` bytes; `memory`.
    [[nodiscard]] static Result<Bundle> open(std::span<const std::uint8_t> bytes,
                                             std::size_t size_limit = default_bundle_size);

private:
    friend class runtime::BundleContents;

    std::shared_ptr<const runtime::BundleContents> contents_;
};

}  // namespace bide
