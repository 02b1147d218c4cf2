#pragma once

#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

class Mods;

// Step budgets. In a round, which is a tick or another call of the host's, a process and all that it causes draw on
// one account. The machine's meter holds the steps of the account in use. Account zero stands for no cause.
// All the processes of a mod draw on one account, and no other process does.
class Budgets {
public:
    // A process is some 256 bytes to set up. Counting them stops a storm of spawns or handlers before it fills memory.
    static constexpr uint64_t steps_for_a_process = 4;

    // What these two cost counts against the tick alone.
    static constexpr uint64_t steps_for_a_turn = 4;
    static constexpr uint64_t steps_for_a_failure = 64;

    // While it lasts, whatever runs draws on `steps` alone, and no account or tick is the worse for it.
    class Aside {
    public:
        Aside(Budgets& budgets, int64_t steps)
            : budgets_{budgets},
              budget_{std::exchange(budgets.budget_, 0)},
              spent_{budgets.spent_},
              steps_{budgets.meter_, steps} {}
        Aside(const Aside&) = delete;
        Aside& operator=(const Aside&) = delete;
        ~Aside() {
            budgets_.budget_ = budget_;
            budgets_.spent_ = spent_;
        }

    private:
        Budgets& budgets_;
        int64_t budget_;
        uint64_t spent_;
        vm::SeparateBudget steps_;
    };

    // Zero is no budget.
    Budgets(vm::Machine& machine, uint64_t budget, uint64_t tick_budget);

    uint64_t unbudgeted_steps = 0;  // All that have been taken, if there is no budget. For benchmarks and tests.

    void begin_round() noexcept {
        meter_.begin_round();
        reset(budget_ != 0 ? budget_ : vm::Meter::unlimited);
    }
    // `begin_round` and `charge_to` in one. A round of one call usually follows another, which has left it room.
    void begin_round_for(ScriptProcess& root) noexcept {
        if (accounts_.size() != 2 || mods_ != nullptr) [[unlikely]] {
            begin_round();
            if (is_limited()) charge_to(root);
            return;
        }
        meter_.begin_round();
        accounts_[0] = {budget_, 0, true};
        accounts_[1] = {budget_};
        meter_.set(budget_);
        ++epoch_;
        give_account(root, account_ = 1);
    }
    void end_round() noexcept {
        if (budget_ == 0) unbudgeted_steps += static_cast<uint64_t>(vm::Meter::unlimited - meter_.remaining());
        meter_.set(vm::Meter::unlimited);
    }
    // Gives every process a new budget, as a tick does, and tells the steps used before. Nothing may be running.
    uint64_t renew() noexcept;

    bool has_tick_budget() const { return tick_budget_ != 0; }
    void renew_tick() noexcept { spent_ = -unsettled(); }
    bool is_tick_spent() const { return tick_budget_ != 0 && spent_ + unsettled() >= tick_budget_; }
    // One that is paused is set aside for nothing, so that a paused crowd cannot hold up the rest.
    void count_turn() noexcept { spent_ += steps_for_a_turn; }

    uint32_t account() const { return account_; }
    void switch_account(uint32_t account) noexcept {
        enter_account(account);
        if (mods_ != nullptr) [[unlikely]]
            tell_mods();
    }
    // The game has sandboxes. Nothing may be running.
    void heed(Mods& mods) noexcept {
        mods_ = &mods;
        if (budget_ == 0) budget_ = vm::Meter::unlimited;
    }
    // A new process draws on the account of its cause.
    void share_with(ScriptProcess& process) const noexcept {
        process.account = account_;
        process.account_epoch = account_ != 0 ? epoch_ : 0;
    }
    bool is_limited() const { return budget_ != 0; }
    // For a process that is about to run, if there is a budget.
    void charge_to(ScriptProcess& root) noexcept {
        if (mods_ != nullptr) [[unlikely]]
            return charge_among_mods(root);
        if (!has_account(root)) give_account(root, open_account({budget_}));
        enter_account(root.account);
    }
    // Has the error of a budget that a mod has spent name the mod and its quota.
    void explain(vm::ScriptError& error) const noexcept;

    // Whether the account in use is spent, and the host has heard of that.
    bool is_spent_and_reported() const {
        return budget_ != 0 && accounts_[account_].is_reported && meter_.remaining() < 0;
    }
    // If not, that will not hold once `charge_to` has been given the process, in a game with no mods.
    bool is_reported(const ScriptProcess& root) const {
        return has_account(root) && accounts_[root.account].is_reported;
    }
    // The running process has met an error that cannot be caught. Tells whether there is budget for its defer blocks.
    bool draw_on_reserve(ScriptProcess& root, vm::ErrorKind error) noexcept;

private:
    // What is left of one budget in this round.
    struct Account {
        int64_t steps;
        uint32_t reserve = 0;  // The account that its defer blocks draw on once it has failed.
        bool is_reserve = false;
        bool is_reported = false;
        uint16_t sandbox = 0;
    };

    bool has_account(const ScriptProcess& root) const {
        return root.account_epoch == epoch_ && root.account < accounts_.size();
    }
    void give_account(ScriptProcess& root, uint32_t account) const noexcept {
        root.account = account;
        root.account_epoch = epoch_;
    }
    void enter_account(uint32_t account) noexcept {
        if (account == account_) return;
        settle();
        account_ = account;
        meter_.set(accounts_[account].steps);
    }
    int64_t budget_of(uint16_t sandbox) const;
    void charge_among_mods(ScriptProcess& root) noexcept;
    void tell_mods() noexcept;
    uint64_t unsettled() const { return static_cast<uint64_t>(accounts_[account_].steps - meter_.remaining()); }
    void settle() noexcept {
        spent_ += unsettled();
        accounts_[account_].steps = meter_.remaining();
    }
    void reset(int64_t steps) noexcept {
        accounts_.resize(1);
        accounts_[0] = {steps, 0, true};
        meter_.set(steps);
        ++epoch_;
    }
    uint32_t open_account(Account account) noexcept {
        try {
            accounts_.push_back(account);
            return static_cast<uint32_t>(accounts_.size() - 1);
        } catch (const std::bad_alloc&) {
            // With no memory for more, processes share the first.
            return 0;
        }
    }

    vm::Meter& meter_;
    int64_t budget_;
    uint64_t tick_budget_;
    uint64_t spent_ = 0;  // Of the tick budget, up to the last time that an account was settled.
    vm::Vector<Account> accounts_;
    uint32_t account_ = 0;
    uint32_t epoch_ = 1;
    Mods* mods_ = nullptr;
};

}  // namespace bide::runtime
