#pragma once

#include "runtime/scheduling/process.hpp"
#include "runtime/scripts/sandboxes.hpp"

namespace bide::runtime {

class Scheduler;

// Which processes belong to which sandbox, and what each has used of its quotas. What code may name goes by the script
// that it is in, and quotas go by the process that runs it. A game with no sandbox gets no further than `is_active`.
//
// Memory is counted as a mod's turns allocate. Only when that could have passed the quota is it measured.
class Mods final : private vm::AllocationWatch {
public:
    // While it lives, new processes and listeners belong to that sandbox. With zero, each goes by its function.
    class Sponsor {
    public:
        Sponsor(Mods& mods, uint16_t sandbox) : mods_{mods}, outer_{std::exchange(mods.sponsor_, sandbox)} {}
        Sponsor(const Sponsor&) = delete;
        Sponsor& operator=(const Sponsor&) = delete;
        ~Sponsor() { mods_.sponsor_ = outer_; }

    private:
        Mods& mods_;
        uint16_t outer_;
    };

    struct Usage {
        size_t processes = 0;
        bool is_closing = false;  // It is being removed, so it may begin nothing.
        // For Budgets: the account of all its processes in that epoch, and of those that there is no room for.
        uint32_t epoch = 0;
        uint32_t account = 0;
        uint32_t empty_account = 0;
        int64_t allowance = 0;  // The bytes that it may allocate before it is measured.
        uint64_t failures = 0;  // For memory, since it was last found to be within its quota.
    };

    Mods(Scheduler& scheduler, vm::Machine& machine, const Sandboxes& settings);

    const Sandboxes& sandboxes;

    void reserve(size_t count) { usage_.reserve(count); }
    // After a change to the sandboxes. It cannot fail if room for them is reserved.
    void update();
    bool is_active() const { return is_active_; }
    Usage& usage_of(uint16_t sandbox) { return usage_[sandbox - 1]; }
    const vm::HashMap<const ScriptProcess*, uint16_t>& members() const { return members_; }

    uint16_t sandbox_of(const ScriptProcess& process) const { return is_active_ ? look_up(process) : 0; }
    // That of the code which has called the native under way.
    uint16_t sandbox_of_caller() const;
    // That of what the running strand would make.
    uint16_t sandbox_of_maker() const;
    // The script of the function that a process began in, or that a listener calls. Null for a native or a stub.
    static const vm::Script* script_of(const ScriptProcess& process);

    // For a new process that has its frame, or a new listener that has its function.
    uint16_t sandbox_for(const ScriptProcess& process) const;
    void enrol(const ScriptProcess& process, uint16_t sandbox);
    void remove(const ScriptProcess& process) noexcept;
    bool has_room(uint16_t sandbox, size_t more) const;
    // As in: the mod "mods/a" ran past its quota of 100 processes.
    std::string describe_quota(uint16_t sandbox, uint64_t quota, std::string_view unit) const;
    std::string describe_crowding(uint16_t sandbox) const;

    // From now on, memory is allocated for that sandbox.
    void attend(uint16_t sandbox) noexcept;
    // A mod that holds too much fails at the first step of each turn.
    void begin_turn() noexcept;

private:
    friend class SchedulerVerifier;

    uint16_t look_up(const ScriptProcess& process) const;
    void watch() noexcept;
    void before_collector() noexcept override;
    void after_collector() override;

    Scheduler& scheduler_;
    vm::Machine& machine_;
    bool is_active_ = false;
    uint16_t sponsor_ = 0;
    uint16_t watched_ = 0;
    size_t used_before_ = 0;
    vm::Vector<Usage> usage_;
    vm::HashMap<const ScriptProcess*, uint16_t> members_;
};

}  // namespace bide::runtime
