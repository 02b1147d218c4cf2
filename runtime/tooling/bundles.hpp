// What a bundle holds, and how it is written.
#pragma once

#include "runtime/save/bundle_file.hpp"

namespace bide::tooling {

using runtime::BundleContents;
using runtime::check_name;
using runtime::pack_bundle;
using runtime::SaveFailure;

}  // namespace bide::tooling
