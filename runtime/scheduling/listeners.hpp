#pragma once

#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

class Scheduler;

// A listener stays in the channel of its event. Each raise queues a new process for its function, the handler, or else
// leaves the payload in its inbox.
class Listeners {
public:
    Listeners(Scheduler& scheduler, vm::Machine& machine) : scheduler_{scheduler}, machine_{machine} {}

    ScriptProcess& listen(ObjectSlot* object, vm::String* event, vm::Value function, vm::Object* owner);
    ScriptProcess& make_inbox(ObjectSlot* object, vm::String* event, vm::Object* owner);
    void hear(ScriptProcess& listener, vm::Value payload);

    // For patches.
    static void check_handler(vm::Value function);
    ScriptProcess& make_unobserved(ObjectSlot* object, vm::String* event, vm::Value value, vm::Object* owner);
    // Makes it listen to another event, behind those who wait for that. The name is interned.
    void retune(ScriptProcess& listener, ObjectSlot* object, vm::String* event);

private:
    ScriptProcess& make_listener(ObjectSlot* object, vm::String* event, vm::Value value, vm::Object* owner);

    Scheduler& scheduler_;
    vm::Machine& machine_;
};

}  // namespace bide::runtime
