#include "runtime/scheduling/budgets.hpp"

#include <algorithm>

#include "runtime/scheduling/mods.hpp"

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
    for (const Account& account : accounts_) {
        const int64_t budget = budget_of(account.sandbox);
        used += static_cast<uint64_t>(budget - std::clamp<int64_t>(account.steps, 0, budget));
    }
    reset(budget_);
    return used;
}

bool Budgets::draw_on_reserve(ScriptProcess& root, vm::ErrorKind error) noexcept {
    spent_ += steps_for_a_failure;
    if (budget_ == 0) return true;
    if (accounts_[account_].sandbox != 0) accounts_[account_].is_reported = true;
    if (accounts_[account_].is_reserve) return error != vm::ErrorKind::budget;
    accounts_[account_].is_reported = true;
    if (accounts_[account_].reserve == 0) {
        const uint16_t sandbox = accounts_[account_].sandbox;
        const uint32_t reserve = open_account({budget_of(sandbox), 0, true, false, sandbox});
        accounts_[account_].reserve = reserve;
    }
    root.account = accounts_[account_].reserve;
    switch_account(root.account);
    return true;
}

int64_t Budgets::budget_of(uint16_t sandbox) const {
    const uint64_t quota = sandbox != 0 ? mods_->sandboxes[sandbox].options.steps : 0;
    return quota != 0 ? static_cast<int64_t>(std::min<uint64_t>(quota, vm::Meter::unlimited)) : budget_;
}

void Budgets::charge_among_mods(ScriptProcess& root) noexcept {
    const uint16_t sandbox = mods_->sandbox_of(root);
    const bool keeps_account = has_account(root) && accounts_[root.account].sandbox == sandbox;
    if (sandbox == 0) {
        if (!keeps_account) give_account(root, open_account({budget_}));
        return switch_account(root.account);
    }
    Mods::Usage& usage = mods_->usage_of(sandbox);
    if (std::exchange(usage.epoch, epoch_) != epoch_) {
        usage.account = open_account({budget_of(sandbox), 0, false, false, sandbox});
        usage.empty_account = 0;
    }
    // One that there is no room for fails at its first step, so that whoever caused it need not.
    const bool is_unstarted = root.state == ScriptProcess::State::ready && root.wake == ScriptProcess::Wake::proceed;
    if (is_unstarted && !mods_->has_room(sandbox, 0)) {
        if (usage.empty_account == 0) usage.empty_account = open_account({-1, 0, true, false, sandbox});
        give_account(root, usage.empty_account);
    } else if (!keeps_account) {
        give_account(root, usage.account);
    }
    switch_account(root.account);
    mods_->begin_turn();
}

void Budgets::tell_mods() noexcept { mods_->attend(accounts_[account_].sandbox); }

void Budgets::explain(vm::ScriptError& error) const noexcept try {
    const uint16_t sandbox = accounts_[account_].sandbox;
    if (sandbox == 0 || error.kind != vm::ErrorKind::budget || meter_.remaining() >= 0) return;
    error.message =
        account_ == mods_->usage_of(sandbox).empty_account
            ? mods_->describe_crowding(sandbox)
            : mods_->describe_quota(sandbox, static_cast<uint64_t>(budget_of(sandbox)), "steps in one tick");
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it keeps the general words.
}

}  // namespace bide::runtime
