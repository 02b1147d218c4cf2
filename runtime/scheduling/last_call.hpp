#pragma once

#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

// Keeps the process and the stack of the host's latest call for its next one, so that a call which does not lock
// allocates nothing and leaves no garbage.
class LastCall {
public:
    explicit LastCall(vm::Heap& heap) : heap_{heap} {}
    LastCall(const LastCall&) = delete;
    LastCall& operator=(const LastCall&) = delete;
    ~LastCall() { forget(); }

    // Null once anything but the handle that the call gave may refer to it.
    ScriptProcess* process = nullptr;
    // Empty unless that process has finished. Its registers are not cleared, so no cycle may begin while it is kept.
    std::span<vm::Value> stack;

    // For a value that a script is about to get.
    void reveal(vm::Value value) noexcept {
        if (value == vm::Value::of(process)) [[unlikely]]
            forget();
    }
    void forget() noexcept {
        if (!stack.empty()) heap_.release_values(stack.data(), stack.size());
        stack = {};
        process = nullptr;
    }

private:
    vm::Heap& heap_;
};

}  // namespace bide::runtime
