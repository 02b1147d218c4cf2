// One client's conversation in the Debug Adapter Protocol. It knows no socket and no stream.
#pragma once

#include <bide/debug.hpp>
#include <functional>
#include <memory>
#include <string_view>

#include "debug/framing.hpp"
#include "debug/target.hpp"

namespace bide::debug {

class Adapter;

/// It belongs to the VM's thread. A stop is a call of `notice` or `rest` that loops on Target::wait.
class Session {
public:
    /// Gets the JSON of one message, which `framed` makes ready for a stream.
    using Send = std::function<void(std::string_view body)>;

    Session(Target& target, Send send);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// Answers one message, and never blocks. A bad one gets an error.
    void receive(const Frame& frame);

    /// The handler of the target's Debugger.
    void notice(const Moment& moment);
    /// Is due between ticks, after the messages that have come. A `pause` stops here if no script is running.
    void rest();
    /// Is due when the Debugger is another, or scripts have been reloaded. It places the breakpoints anew.
    void refresh();

    /// The category is `stdout`, `stderr` or `console`.
    void output(std::string_view category, std::string_view text);
    /// Sends `exited` and `terminated`.
    void finish(int exit_code);

    /// Whether the target is open and `configurationDone` has come.
    [[nodiscard]] bool is_ready() const;

    /// For a target that replays.
    [[nodiscard]] Adapter& adapter() { return *adapter_; }

private:
    std::unique_ptr<Adapter> adapter_;
};

}  // namespace bide::debug
