#include "bide/bundle.hpp"

#include "runtime/api/core.hpp"
#include "runtime/save/bundle_file.hpp"

namespace bide {

Result<Bundle> Bundle::open(std::span<const std::uint8_t> bytes, std::size_t size_limit) {
    return detail::guard<Result<Bundle>>([&]() -> Result<Bundle> {
        try {
            Bundle bundle;
            bundle.contents_ =
                std::make_shared<const runtime::BundleContents>(runtime::unpack_bundle(bytes, size_limit));
            return bundle;
        } catch (runtime::SaveFailure& failure) {
            return Error{"bundle", std::move(failure.message)};
        }
    });
}

}  // namespace bide
