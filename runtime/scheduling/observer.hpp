#pragma once

#include "base/extensions.hpp"
#include "bide/error.hpp"
#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

// Hears what the scheduler does. It must change nothing that a script or a save can see. It sets `is_observed` on the
// processes that it follows, or their locks would take shortcuts past it.
class Observer {
public:
    virtual void loaded() noexcept = 0;
    // Before the clock moves; and once the sleepers that are due are in the ready queue.
    virtual void ticking() noexcept = 0;
    virtual void ticked() noexcept = 0;

    // A process or a listener has been made.
    virtual void began(ScriptProcess& process) noexcept = 0;
    // It has moved to another group.
    virtual void entered(ScriptProcess& process) noexcept = 0;
    virtual void locked(ScriptProcess& strand) noexcept = 0;
    virtual void failed(ScriptProcess& strand, const Error& error) noexcept = 0;
    virtual void ending(ScriptProcess& strand, ScriptProcess::State how) noexcept = 0;

    // These come just before the lock opens.
    virtual void woken(ScriptProcess& strand, std::string_view cause) noexcept = 0;
    virtual void answering(ScriptProcess& holder, bool is_failure) noexcept = 0;
    virtual void giving_turn(ScriptProcess& taker, const ScriptProcess& inbox) noexcept = 0;
    virtual void cancelling(ScriptProcess& strand) noexcept = 0;
    virtual void destroying(ObjectSlot& object) noexcept = 0;

    // Does Locks::raise, and throws what that does. It is called in its place, so that other VMs need not ask.
    virtual void raise(ObjectSlot* object, vm::String* event, vm::Value payload) = 0;

protected:
    ~Observer() = default;
};

// Calls `event`, a member of Observer, if there is an observer.
template <class Event, class... Arguments>
BIDE_ALWAYS_INLINE inline void tell(Observer* observer, Event event, Arguments&&... arguments) noexcept {
    if (observer != nullptr) [[unlikely]]
        (observer->*event)(std::forward<Arguments>(arguments)...);
}

}  // namespace bide::runtime
