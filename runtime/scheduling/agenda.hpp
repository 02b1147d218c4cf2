#pragma once

#include "runtime/scheduling/process.hpp"
#include "vm/errors.hpp"

namespace bide::runtime {

// The strands that wait for something that they have set running, as a stack that is linked through themselves.
class Agenda {
public:
    // How deep natives and scripts may call each other, which does use the C++ stack.
    static constexpr uint32_t deepest_reentry = 200;

    // Each entry from the host has a page of its own, and returns when that is empty.
    struct Page {
        Link strands;
        Page* outer = nullptr;
        ScriptProcess* caller = nullptr;  // Whose native made the entry, or null.
        bool runs_ready_queue = false;
    };

    void open(Page& page) noexcept {
        page.outer = std::exchange(page_, &page);
        ++reentry_;
    }
    void close() noexcept {
        page_ = page_->outer;
        --reentry_;
    }
    // The innermost, or null.
    Page* page() const { return page_; }
    // Call it before making a process for the host to run.
    void check_reentry() const {
        if (reentry_ > deepest_reentry)
            fail(vm::ErrorKind::stack, "natives and scripts call each other more than {} deep", deepest_reentry);
    }

    // How many strands are on all pages.
    uint32_t nesting() const { return nesting_; }
    // These are about the innermost page.
    bool is_empty() const { return page_->strands.is_alone(); }
    ScriptProcess& top() const { return *page_->strands.previous->process; }
    void push(ScriptProcess& strand) noexcept {
        strand.is_active = true;
        ++nesting_;
        page_->strands.append(strand.queue);
    }
    void remove(ScriptProcess& strand) noexcept {
        strand.queue.unlink();
        --nesting_;
    }

private:
    Page* page_ = nullptr;
    uint32_t reentry_ = 0;
    uint32_t nesting_ = 0;
};

}  // namespace bide::runtime
