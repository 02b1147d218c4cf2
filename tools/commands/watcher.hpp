// `bide run --watch`: holds a run to real time, and reloads its scripts when they are edited.
#pragma once

#include <bide/bide.hpp>
#include <chrono>
#include <map>
#include <optional>
#include <string>

namespace bide::tools {

/// It compares what the loader gives, so it makes no difference how an editor replaces a file.
class Watcher {
public:
    Watcher(Loader loader, double tick_seconds);

    /// For the VM, so that the watcher learns which scripts are in use. The watcher must outlive it.
    Loader loader();

    /// Waits until the tick is due. Mistakes in an edit go to standard error, and the run goes on.
    void before_tick(Vm& vm);

private:
    using Clock = std::chrono::steady_clock;
    /// By name, and empty for a script that cannot be read.
    using Contents = std::map<std::string, std::optional<std::string>>;

    bool has_settled_edit();

    Loader loader_;
    Clock::duration tick_;
    Clock::time_point next_tick_ = Clock::now();
    Clock::time_point next_look_ = Clock::now();
    Contents known_;
    Contents edits_;  ///< What differed at the last look.
};

}  // namespace bide::tools
