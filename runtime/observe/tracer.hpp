#pragma once

#include <memory>
#include <unordered_map>

#include "bide/error.hpp"
#include "runtime/observe/timeline.hpp"
#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

class Runtime;

// Tells a Timeline what one VM's scheduler does. It changes nothing that a script or a save can see.
class Tracer {
public:
    explicit Tracer(std::shared_ptr<Timeline> timeline) : timeline_{std::move(timeline)} {}
    // Before all else.
    void attach(Runtime& runtime) noexcept { runtime_ = &runtime; }

    void loaded() noexcept;
    // Before the clock moves; and once the sleepers that are due are in the ready queue.
    void ticking() noexcept;
    void ticked() noexcept;

    // A process or a listener has been made.
    void began(ScriptProcess& process) noexcept;
    void locked(ScriptProcess& strand) noexcept;
    void failed(ScriptProcess& strand, const Error& error) noexcept;
    void ending(ScriptProcess& strand, ScriptProcess::State how) noexcept;

    // These come just before the lock opens.
    void woken(ScriptProcess& strand, std::string_view cause) noexcept;
    void answering(ScriptProcess& holder, bool is_failure) noexcept;
    void giving_turn(ScriptProcess& taker, const ScriptProcess& inbox) noexcept;
    void cancelling(ScriptProcess& strand) noexcept;
    void destroying(ObjectSlot& object) noexcept;

    // Does Scheduler::raise, and throws what that does.
    void raise(ObjectSlot* object, vm::String* event, vm::Value payload);

private:
    struct Cause {
        std::string text;
        std::optional<Timeline::Mark> mark{};
    };

    template <class Body>
    void record(Body body) noexcept;
    void take_over() noexcept;
    Timeline::Track& track_of(ScriptProcess& strand);
    void open_lock(ScriptProcess& strand);
    // Marks what the running script does, or else the host.
    Cause act(std::string_view category, std::string_view name, Details details = {});
    void wake(ScriptProcess& strand, const Cause& cause);
    void mark_effect(ScriptProcess& strand, std::string_view category, std::string_view name, const Cause& cause);
    Cause note_raise(ObjectSlot* object, vm::String* event, vm::Value payload);

    Runtime* runtime_ = nullptr;
    std::shared_ptr<Timeline> timeline_;
    uint64_t follower_ = 0;
    std::unordered_map<const ScriptProcess*, Timeline::Track*> tracks_;  // Of living strands.
    std::optional<Cause> raise_;                                         // That is under way.
};

}  // namespace bide::runtime
