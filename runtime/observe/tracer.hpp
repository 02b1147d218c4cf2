#pragma once

#include <memory>
#include <unordered_map>

#include "bide/error.hpp"
#include "runtime/observe/timeline.hpp"
#include "runtime/scheduling/observer.hpp"

namespace bide::runtime {

class Runtime;

// Tells a Timeline what one VM's scheduler does.
class Tracer final : public Observer {
public:
    explicit Tracer(std::shared_ptr<Timeline> timeline) : timeline_{std::move(timeline)} {}
    // Before all else.
    void attach(Runtime& runtime) noexcept { runtime_ = &runtime; }

    void loaded() noexcept override;
    void ticking() noexcept override;
    void ticked() noexcept override;
    void began(ScriptProcess& process) noexcept override;
    void entered(ScriptProcess& process) noexcept override;
    void locked(ScriptProcess& strand) noexcept override;
    void failed(ScriptProcess& strand, const Error& error) noexcept override;
    void ending(ScriptProcess& strand, ScriptProcess::State how) noexcept override;
    void woken(ScriptProcess& strand, std::string_view cause) noexcept override;
    void answering(ScriptProcess& holder, bool is_failure) noexcept override;
    void giving_turn(ScriptProcess& taker, const ScriptProcess& inbox) noexcept override;
    void cancelling(ScriptProcess& strand) noexcept override;
    void destroying(ObjectSlot& object) noexcept override;
    void raise(ObjectSlot* object, vm::String* event, vm::Value payload) override;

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
