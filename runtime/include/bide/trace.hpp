// A timeline of processes and their locks, which Perfetto opens. See docs/writing/tracing.md.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "bide/detail/core.hpp"

namespace bide {

namespace runtime {
class Timeline;
}

/// One file in Chrome's trace-event format. Give it to a VM in Options::trace. It follows one VM at a time, whichever
/// last ran a script or loaded, so it goes on when a game loads into a new VM. All must be on one thread.
/// It takes no script memory, and if the C++ heap runs out it leaves events out.
class Trace {
public:
    /// `write` gets the file in pieces, to put end to end. It must not call the VM. Once it throws, it gets no more.
    explicit Trace(std::function<void(std::string_view piece)> write) noexcept;
    /// Writes the locks that are still closed, and the end of the file. A VM that outlives it goes on untraced.
    ~Trace();
    Trace(const Trace&) = delete;
    Trace& operator=(const Trace&) = delete;

private:
    friend class detail::Core;

    std::shared_ptr<runtime::Timeline> timeline_;
};

}  // namespace bide
