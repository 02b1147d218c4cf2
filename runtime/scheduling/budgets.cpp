#include <algorithm>

#include "runtime/runtime.hpp"
#include "runtime/scheduling/scheduler.hpp"

// Step budgets. In a tick, a process and all that it causes draw on one account. The meter holds the steps of the
// account in use.
namespace bide::runtime {

using vm::ErrorKind;

uint32_t Scheduler::open_account(bool is_reserve) noexcept {
    try {
        accounts_.push_back({budget_, 0, is_reserve});
        return static_cast<uint32_t>(accounts_.size() - 1);
    } catch (const std::bad_alloc&) {
        // With no memory for more, processes share the first.
        return 0;
    }
}

void Scheduler::charge_to(ScriptProcess& root) noexcept {
    if (root.account_epoch != epoch_ || root.account >= accounts_.size()) {
        root.account = open_account(false);
        root.account_epoch = epoch_;
    }
    switch_account(root.account);
}

uint64_t Scheduler::renew_budgets() noexcept {
    if (budget_ == 0) return 0;
    switch_account(0);
    accounts_[0].steps = runtime_.meter.remaining();
    uint64_t used = 0;
    for (const Account& account : accounts_)
        used += static_cast<uint64_t>(budget_ - std::clamp<int64_t>(account.steps, 0, budget_));
    accounts_.resize(1);
    accounts_[0] = {budget_, 0, true};
    runtime_.meter.set(budget_);
    ++epoch_;
    return used;
}

void Scheduler::switch_account(uint32_t account) noexcept {
    if (account == account_) return;
    accounts_[account_].steps = runtime_.meter.remaining();
    account_ = account;
    runtime_.meter.set(accounts_[account].steps);
}

// Reports the error, and tells whether there is budget for the defer blocks.
bool Scheduler::recover_from_fatal(ScriptProcess& process) noexcept {
    const bool is_budget = runtime_.fatal.kind == ErrorKind::budget;
    process.has_failed = process.is_cancelling = true;
    runtime_.report_fatal(process);
    if (budget_ == 0) return true;
    if (accounts_[account_].is_reserve) return !is_budget;
    accounts_[account_].is_reported = true;
    if (accounts_[account_].reserve == 0) {
        const uint32_t reserve = open_account(true);
        accounts_[account_].reserve = reserve;
    }
    process.root().account = accounts_[account_].reserve;
    switch_account(process.root().account);
    return true;
}

}  // namespace bide::runtime
