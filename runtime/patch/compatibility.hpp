#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/patch/patches.hpp"

namespace bide::runtime {

// Something that a save made under one version of a script would suffer under another.
struct Finding {
    enum class Kind : uint8_t { stays_on_old_source, missed_global_write };

    Kind kind;
    uint32_t old_line;  // Of the lock. For a missed write, of the first lock after it.
    uint32_t new_line;  // Of the lock's statement or of the write; 0 if the statement has no match.
    std::string reason;
};

// Whether a call of one of the host's natives can lock.
using CanLock = std::function<bool(const vm::Native&)>;

// The findings for every lock of `old_script`, by line, using the plans that a load uses. Both scripts belong to
// the VM of `patches` and have the same name; `new_script` is null if it is gone. Throws std::bad_alloc.
std::vector<Finding> find_incompatibilities(Patches& patches, vm::Script& old_script, vm::Script* new_script,
                                            bool is_module, const CanLock& can_lock);

}  // namespace bide::runtime
