#include "bide/trace.hpp"

#include "runtime/observe/timeline.hpp"

namespace bide {

Trace::Trace(std::function<void(std::string_view piece)> write) noexcept {
    runtime::quietly([&] { timeline_ = std::make_shared<runtime::Timeline>(std::move(write)); });
}

Trace::~Trace() {
    if (timeline_) timeline_->finish();
}

}  // namespace bide
