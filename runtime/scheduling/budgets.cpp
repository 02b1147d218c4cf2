#include "runtime/scheduling/budgets.hpp"

#include <algorithm>

namespace bide::runtime {

Budgets::Budgets(vm::Machine& machine, uint64_t budget, uint64_t tick_budget)
    : meter_{machine.meter},
      budget_{static_cast<int64_t>(std::min<uint64_t>(budget, vm::Meter::unlimited))},
      tick_budget_{tick_budget},
      accounts_{1, Account{budget_}, &machine.memory} {}

uint64_t Budgets::renew() noexcept {
    if (budget_ == 0) return 0;
    switch_account(0);
    settle();
    uint64_t used = 0;
    for (const Account& account : accounts_)
        used += static_cast<uint64_t>(budget_ - std::clamp<int64_t>(account.steps, 0, budget_));
    reset(budget_);
    return used;
}

bool Budgets::draw_on_reserve(ScriptProcess& root, vm::ErrorKind error) noexcept {
    spent_ += steps_for_a_failure;
    if (budget_ == 0) return true;
    if (accounts_[account_].is_reserve) return error != vm::ErrorKind::budget;
    accounts_[account_].is_reported = true;
    if (accounts_[account_].reserve == 0) {
        const uint32_t reserve = open_account(true);
        accounts_[account_].reserve = reserve;
    }
    root.account = accounts_[account_].reserve;
    switch_account(root.account);
    return true;
}

}  // namespace bide::runtime
