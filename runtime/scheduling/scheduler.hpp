#pragma once

#include "runtime/scheduling/channels.hpp"
#include "runtime/scheduling/objects.hpp"
#include "runtime/scheduling/pauses.hpp"
#include "runtime/scheduling/skips.hpp"

namespace bide::runtime {

class Runtime;

// Game time. The sum is compensated, so sixty sixtieths make one second however long the game has run.
struct Clock {
    // A deadline this near counts as reached, or rounding would make `wait(1)` a tick late.
    static constexpr double tolerance = 1e-7;

    uint64_t ticks = 0;
    double seconds = 0;
    double lost = 0;
    double last_step = 1.0 / 60;  // That was above zero. It is the length of a tick in a skip.

    void advance(double step) {
        ++ticks;
        if (step > 0) last_step = step;
        const double corrected = step - lost;
        const double sum = seconds + corrected;
        lost = (sum - seconds) - corrected;
        seconds = sum;
    }
};

// A process in `wait`.
struct Sleeper {
    double deadline;
    uint64_t rank;
    ScriptProcess* process;

    bool is_before(const Sleeper& other) const {
        return deadline < other.deadline || (deadline == other.deadline && rank < other.rank);
    }
};

// A top-level statement that a patch has added, and that a store which is past it must still run.
struct Repair {
    vm::Script* script;
    vm::Store* store;
    uint32_t offset;
};

uint32_t count_payloads(ScriptProcess& inbox);
// Leaves just the payloads in its List.
void drop_taken_payloads(ScriptProcess& inbox);

// All the script state that is not plain data: processes, what they wait for, Objects and the clock. A load builds a
// new one beside the old and then swaps them.
//
// A spawn, a branch or a cancellation runs before its cause goes on, but not by recursion: the cause goes on the
// agenda, a stack of processes linked through themselves, and the loop in `drive` takes it up again. So nesting needs
// no C++ stack, and cancelling needs no memory.
//
// Members throw vm::ScriptError and std::bad_alloc unless they say otherwise.
class Scheduler {
public:
    // How deep natives and scripts may call each other, which does use the C++ stack.
    static constexpr uint32_t deepest_reentry = 200;

    // A process is some 256 bytes to set up. Counting them stops a storm of spawns or handlers before it fills memory.
    static constexpr uint64_t steps_for_a_process = 4;

    explicit Scheduler(Runtime& runtime);

    Objects objects;
    Channels channels;
    Pauses pauses;
    Skips skips;
    Clock clock;
    uint64_t random_state = 0;
    uint64_t last_number = 0;
    uint64_t last_rank = 0;
    uint64_t unbudgeted_steps = 0;  // All that have been taken, if there is no budget. For benchmarks and tests.
    Link ready;                     // Of `queue` links, and the `owned` links of doomed processes.
    vm::Vector<Repair> repairs;     // They run before anything else does.
    ScriptProcess* oldest = nullptr;
    ScriptProcess* newest = nullptr;

    // The process or branch whose native or handler is running, or null.
    ScriptProcess* running() const { return running_; }
    // Whether the caller was called by the scheduler, as a native, a handler or a callback is.
    bool is_busy() const { return reentry_ > 0; }

    // Making processes. None of these runs it.
    ScriptProcess& make_call(vm::Value callee, std::span<const vm::Value> arguments, vm::Object* owner);
    ScriptProcess& make_start(vm::Script& script, vm::Object* owner, vm::Value arguments);
    // The top level of a module that has not run.
    ScriptProcess& make_import(vm::Script& module);
    ScriptProcess& listen(ObjectSlot* object, vm::String* event, vm::Value function, vm::Object* owner);
    ScriptProcess& make_inbox(ObjectSlot* object, vm::String* event, vm::Object* owner);

    // For built-ins, which return what these give.
    void check_nesting() const;
    // `make_call` and `run_child` in one, for a closure that is given all its arguments.
    vm::Value spawn(vm::Closure& closure, std::span<const vm::Value> arguments, vm::Object* owner);
    vm::Value run_child(ScriptProcess& child);
    vm::Value run_branches(std::span<const vm::Value> closures, bool is_race);
    // One branch for each round. Their arguments follow one another.
    vm::Value run_rounds(vm::Closure& body, std::span<const vm::Value> arguments, bool is_race);
    // Gives the oldest payload, or else locks and gives Value::suspended().
    vm::Value take(ScriptProcess& inbox, uint64_t earlier_rank = 0);
    vm::Value run_module(vm::Script& module);
    vm::Value cancel_from_script(ScriptProcess& target);

    // For the host, inside a native or not. Call `check_reentry` before making the process to run.
    void check_reentry() const;
    void run_now(ScriptProcess& process) noexcept;
    void cancel_now(ScriptProcess& target);
    // For the host, when not busy.
    void tick(double seconds) noexcept;
    void run_ready() noexcept;
    bool can_wake();

    // Locking the running process. The native then returns Value::suspended(), or else calls `unlock`.
    void check_can_lock() const {
        if (running_->no_lock > 0) [[unlikely]]
            refuse_lock();
    }
    void lock(const ChannelKey& key) {
        check_can_lock();
        join(*running_, channels.open(key));
    }
    inline void lock_on_event(ObjectSlot* object, vm::String* event);
    void sleep_ticks(double count);
    void sleep_seconds(double seconds);
    // Gives the ticket's number, which this VM never gives again.
    uint64_t lock_on_ticket();
    // What a built-in returns once it has locked. Where it can, it hands the interpreter the next process directly.
    inline vm::Value yield() noexcept;
    // Ends the running process, whose first frame has returned, and yields. Gives nil, having done nothing, unless it
    // is a plain one.
    vm::Value finish_running() noexcept;
    // Takes it off its lock, or out of the ready queue.
    void unlock(ScriptProcess& process) noexcept;

    // Opening locks. These only queue.
    inline void raise(ObjectSlot* object, vm::String* event, vm::Value payload);
    // Whether a process is still held by its lock.
    bool is_closed(const ScriptProcess& process) const;
    // The process that holds a pending ticket, or null.
    ScriptProcess* holder_of(uint64_t ticket) const;
    void wake(ScriptProcess& process, ScriptProcess::Wake how, vm::Value value) noexcept {
        unlock(process);
        make_ready(process, how, value);
    }
    // They are living, and all are gone before the host hears of any listener's end.
    void destroy(std::span<ObjectSlot* const> dying) noexcept;

    // For Pauses and Skips.
    uint64_t rank_of(const ScriptProcess& closed) const;
    bool is_still_in(const ScriptProcess& strand, uint64_t rank) const {
        return is_closed(strand) && rank_of(strand) == rank;
    }
    std::optional<Sleep> sleep_of(ScriptProcess& strand) const;
    // In place of the sleep that it is in, counting or not.
    void put_to_sleep(ScriptProcess& strand, bool is_in_ticks, double left);
    // Gives every process a new budget, as a tick does, and tells the steps used before. Nothing may be running.
    uint64_t renew_budgets() noexcept;
    // Going through branches costs a script steps, though it fails only at its next one.
    void count_visit(uint64_t count = 1) noexcept {
        if (running_ != nullptr) machine_.meter.steps -= static_cast<int64_t>(count);
    }
    void drain_ready() noexcept;

    // For saves, which also use the members above.
    ScriptProcess& make_blank();
    Group& make_group(ScriptProcess& parent, uint32_t count, bool is_race);
    ScriptProcess& make_branch(Group& group, uint32_t position);
    void enlist(ScriptProcess& process);
    void join(ScriptProcess& process, Channel& channel) noexcept {
        if (channel.key.kind == ChannelKey::Kind::tick && channel.key.detail != ChannelKey::never) ++tick_sleepers_;
        if (channel.key.kind == ChannelKey::Kind::process) channel.key.awaited()->is_awaited = true;
        process.state = ScriptProcess::State::locked;
        process.value = vm::Value::number(static_cast<double>(static_cast<int64_t>(++last_rank)));
        process.channel = &channel;
        channel.waiters.append(process.queue);
    }
    void add_sleeper(ScriptProcess& process, double deadline, uint64_t rank);
    std::span<const Sleeper> sleepers() const { return sleepers_; }
    // All of `destroy` but the ending of listeners, which it leaves in `listeners`.
    void release_dependants(ObjectSlot& object, Link& listeners) noexcept;
    // Ends a process or a listener without telling the host.
    void retire(ScriptProcess& process, ScriptProcess::State how, vm::Value result) noexcept;

    // For the collector.
    void mark_roots();
    bool mark_next_root();
    size_t trace(vm::Cell& cell);

private:
    // One entry from the host, with an agenda of its own. The outermost begins a new round of budgets.
    class Drive {
    public:
        explicit Drive(Scheduler& scheduler);
        Drive(const Drive&) = delete;
        Drive& operator=(const Drive&) = delete;
        ~Drive();

        Link agenda;
        Drive* outer;
        ScriptProcess* caller;
        bool runs_ready_queue = false;

    private:
        Scheduler& scheduler_;
        uint32_t account_;
    };

    // What is left of one budget in this tick.
    struct Account {
        int64_t steps;
        uint32_t reserve = 0;  // The account that its defer blocks draw on once it has failed.
        bool is_reserve = false;
        bool is_reported = false;
    };

    ScriptProcess& make_process(vm::Function& function, vm::Environment& environment,
                                std::span<const vm::Value> arguments, vm::Object* owner);
    ScriptProcess& make_listener(ObjectSlot* object, vm::String* event, vm::Value value, vm::Object* owner);
    void add_branch(Group& group, vm::Function& function, vm::Environment& environment,
                    std::span<const vm::Value> arguments = {});
    vm::Value run_group(Group& group);
    vm::Value set_aside_running(vm::Value result);

    void push(ScriptProcess& process) noexcept;
    void drain_agenda() noexcept;
    void keep_wake(ScriptProcess& strand) noexcept;
    void advance(ScriptProcess& first) noexcept;
    void run_repairs() noexcept;
    bool advance_group(ScriptProcess& parent) noexcept;
    vm::Stop resume(ScriptProcess& process) noexcept;
    vm::Stop resume_slowly(ScriptProcess& process) noexcept;
    bool recover_from_fatal(ScriptProcess& process) noexcept;
    void rest(ScriptProcess& process) noexcept;
    void end(ScriptProcess& process, vm::Stop stop) noexcept;
    void end_branch(ScriptProcess& branch, vm::Stop stop) noexcept;
    bool request_cancel(ScriptProcess& target) noexcept;
    void begin_cancel(ScriptProcess& process) noexcept;

    uint32_t open_account(bool is_reserve) noexcept;
    void charge_to(ScriptProcess& root) noexcept;
    void switch_account(uint32_t account) noexcept;

    // For one whose lock, if it has one, is a channel that needs no bookkeeping.
    void make_ready(ScriptProcess& process, ScriptProcess::Wake how, vm::Value value) noexcept {
        process.state = ScriptProcess::State::ready;
        process.wake = how;
        process.value = value;
        ready.push_back(process.queue);
    }
    [[gnu::always_inline]] void fetch_sleeper() noexcept {
        if (unfetched_.empty()) return;
        for (const int offset : {0, 64, 128}) __builtin_prefetch(static_cast<const char*>(unfetched_.front()) + offset);
        unfetched_ = unfetched_.subspan(1);
    }
    inline ScriptProcess& next_ready() noexcept;
    inline vm::Value switch_to(ScriptProcess& next) noexcept;
    [[noreturn]] static void refuse_lock();
    [[noreturn]] static void refuse_gone(std::string_view action);
    void raise_to_all(Channel& channel, vm::Value payload);
    void wake_all(Channel& channel, vm::Value payload) noexcept;
    void queue_handler(ScriptProcess& listener, vm::Value payload);
    void keep_payload(ScriptProcess& inbox, vm::Value payload);
    void wake_taker(ScriptProcess& inbox) noexcept;
    void give_turn(ScriptProcess& taker, ScriptProcess& inbox) noexcept;
    void return_to_line(ScriptProcess& taker, uint64_t rank) noexcept;
    void leave_line(const ScriptProcess& taker) noexcept;
    void close_inbox(ScriptProcess& inbox) noexcept;
    double deadline_after(double seconds) const;
    void place_sleeper(size_t position, Sleeper sleeper) noexcept;
    void remove_sleeper(size_t position) noexcept;

    Runtime& runtime_;
    vm::Machine& machine_;  // The same, for the inline members, to which Runtime is incomplete.
    ScriptProcess* running_ = nullptr;
    Drive* drive_ = nullptr;
    uint32_t reentry_ = 0;
    uint32_t nesting_ = 0;          // Processes on all agendas.
    vm::Vector<Sleeper> sleepers_;  // A binary heap.
    size_t tick_sleepers_ = 0;
    // Takers that have gone back into a line, by inbox and rank, from which the next to do so finds its place.
    std::pmr::map<std::pair<uint64_t, uint64_t>, ScriptProcess*> returned_takers_;
    std::span<const void* const> unfetched_;  // Of this tick's sleepers.
    ScriptProcess* unmarked_ = nullptr;

    int64_t budget_;  // Zero for none.
    vm::Vector<Account> accounts_;
    uint32_t account_ = 0;
    uint32_t epoch_ = 1;
};

void Scheduler::lock_on_event(ObjectSlot* object, vm::String* event) {
    if (object != nullptr && object->is_gone()) [[unlikely]]
        refuse_gone("lock on");
    lock(ChannelKey::event(object, machine_.strings.intern(event)));
}

void Scheduler::raise(ObjectSlot* object, vm::String* event, vm::Value payload) {
    const vm::String* name = machine_.strings.find_interned(event);
    Channel* channel = name != nullptr ? channels.find(ChannelKey::event(object, name)) : nullptr;
    if (channel == nullptr || channel->waiters.is_alone()) return;
    const Link& first = *channel->waiters.next;
    if (&first == channel->waiters.previous && first.process->state == ScriptProcess::State::locked) [[likely]] {
        make_ready(*first.process, ScriptProcess::Wake::value, payload);
    } else {
        raise_to_all(*channel, payload);
    }
}

ScriptProcess& Scheduler::next_ready() noexcept {
    // A crowd does not fit the processor's caches, so this asks early for the stack of one that is further back.
    if (const Link& second = *ready.next->next; second.process != nullptr) {
        if (const ScriptProcess* later = second.next->next->process) {
            __builtin_prefetch(later->base);
            __builtin_prefetch(later->stack);
        }
    }
    ScriptProcess& process = *ready.next->process;
    // A tick moves its sleepers here all at once, without visiting them.
    if (process.state == ScriptProcess::State::locked && ready.next == &process.queue) {
        fetch_sleeper();
        --tick_sleepers_;
        process.state = ScriptProcess::State::ready;
        process.wake = ScriptProcess::Wake::value;
        process.value = vm::Value::nil();
    }
    return process;
}

vm::Value Scheduler::switch_to(ScriptProcess& next) noexcept {
    next.is_active = true;
    machine_.current = running_ = &next;
    if (budget_ != 0) charge_to(next);
    machine_.heap.scan(next);
    if (next.wake == ScriptProcess::Wake::value)
        vm::Machine::deliver(next, std::exchange(next.value, vm::Value::nil()));
    return vm::Value::switched();
}

// It takes the step that `drain_agenda` or `drain_ready` would take next, if that is a plain one.
vm::Value Scheduler::yield() noexcept {
    const Link& agenda = drive_->agenda;
    const bool from_agenda = !agenda.is_alone();
    if (!running_->is_plain() || (!from_agenda && (ready.is_alone() || !drive_->runs_ready_queue)))
        return vm::Value::suspended();
    ScriptProcess& next = from_agenda ? *agenda.previous->process : next_ready();
    if (!next.is_plain() || next.state != ScriptProcess::State::ready || next.wake > ScriptProcess::Wake::value) {
        return vm::Value::suspended();
    }
    running_->is_active = false;
    next.queue.unlink();
    nesting_ -= from_agenda ? 1 : 0;
    return switch_to(next);
}

}  // namespace bide::runtime
