#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compiler/patch/reason.hpp"
#include "runtime/patch/patches.hpp"

namespace bide::runtime {

using compiler::Places;

// Something that a save made under one version of a game would suffer under another.
struct Finding {
    enum class Kind : uint8_t {
        lock_stays,      // At the lock, and its new statement.
        listener_stays,  // At the function that is given to `on`, and its counterpart.
        function_stays,  // The same for any other function that a value may hold.
        missed_write,    // At the first lock after the write, and the write.
        misread_value,   // Where it is made, and where it is read.
        missed_listener,
        stale_item,
        lost_variables,
        undeclared_rename,
        deleted_field,
        deleted_struct,
        followed_function,  // Only a note, as no save suffers.
    };

    Kind kind;
    Places places;
    compiler::Reason reason;
    Places edit{};           // What is to blame. Findings with one cause have the same.
    bool is_lost = false;    // Data is lost or misread, or the fix never arrives. Otherwise it only comes late.
    uint32_t loop_line = 0;  // Of an endless loop round the lock, in which no place moves.
};

struct Versions {
    vm::Script* old_script;
    vm::Script* new_script;  // Null if it is gone.
};

// Whether a call of one of the host's natives can lock.
using CanLock = std::function<bool(const vm::Native&)>;

// The findings of a whole game, by script and line, using the rules that a load uses. All the scripts belong to the VM
// of `patches`. Throws std::bad_alloc.
std::vector<Finding> find_incompatibilities(Patches& patches, std::span<const Versions> scripts,
                                            const CanLock& can_lock);

}  // namespace bide::runtime
