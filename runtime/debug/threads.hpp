#pragma once

#include <functional>
#include <vector>

#include "bide/debug.hpp"
#include "runtime/runtime.hpp"

// Strands and their frames, as a debugger names them.
namespace bide::runtime {

// A frame of a user's script. It is good until a script next runs.
struct UserFrame {
    ScriptProcess* strand;
    vm::Script* script;
    vm::Frame frame;
};

// Visits them from the innermost, on through the parents of a branch, for as long as `visit` gives true.
void for_each_user_frame(Runtime& runtime, ScriptProcess& strand, const std::function<bool(const UserFrame&)>& visit);
// An `argument` error if there is none.
UserFrame user_frame_at(Runtime& runtime, ScriptProcess& strand, size_t position);
// `offset` is where in the source it stands.
FrameInfo describe_frame(const UserFrame& frame, uint32_t offset);

ThreadId thread_id_of(const ScriptProcess& strand);
ThreadInfo describe_thread(Runtime& runtime, ScriptProcess& strand);

// Finds a strand without going through them all. It keeps none alive.
class ThreadIndex {
public:
    // Or null.
    ScriptProcess* find(Runtime& runtime, const ThreadId& thread);
    // An `argument` error if there is none.
    ScriptProcess& get(Runtime& runtime, const ThreadId& thread);
    // It must be called before any process that it has seen can be freed.
    void clear() noexcept { seen_.clear(); }

private:
    // The cell of a call that has ended may be used again, under another number.
    struct Seen {
        uint64_t number;
        ScriptProcess* process;
    };

    ScriptProcess* find_root(Runtime& runtime, uint64_t number);

    std::vector<Seen> seen_;  // By number.
};

}  // namespace bide::runtime
