#pragma once

#include <compare>

#include "vm/machine.hpp"

namespace bide::runtime {

struct Channel;
struct Fork;
struct ObjectSlot;
struct ScriptProcess;

// A place in a circular list, so that a process can leave any list at once and joining one cannot fail.
struct Link {
    Link* next = this;
    Link* previous = this;
    ScriptProcess* process = nullptr;

    Link() = default;
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link() = default;

    // For the head of a list, that it is empty.
    bool is_alone() const { return next == this; }

    size_t length() const {
        size_t count = 0;
        for (const Link* link = next; link != this; link = link->next) ++count;
        return count;
    }

    void unlink() {
        BIDE_ASSERT(previous->next == this && next->previous == this, "a list is linked both ways");
        previous->next = next;
        next->previous = previous;
        next = previous = this;
    }

    // Moves all of `other`'s links here.
    void splice_back(Link& other) {
        if (other.is_alone()) return;
        other.next->previous = previous;
        previous->next = other.next;
        other.previous->next = this;
        previous = other.previous;
        other.next = other.previous = &other;
    }

    // Moves `link` here from any list that it is in.
    void push_back(Link& link) {
        link.previous->next = link.next;
        link.next->previous = link.previous;
        append(link);
    }

    // The same for one that is in none.
    void append(Link& link) {
        BIDE_ASSERT(link.is_alone() || link.next->previous != &link, "a link that is appended is in no list");
        link.previous = previous;
        link.next = this;
        previous->next = &link;
        previous = &link;
    }

    // The visitor may remove the link that it is given.
    template <class Visit>
    void for_each(Visit visit) const {
        for (Link* link = next; link != this;) visit(*std::exchange(link, link->next));
    }
};

// Where a strand stands in its channel. Turns rise along it, so a save finds the order from the strands alone.
struct Turn {
    uint64_t rank = 0;
    uint32_t step = 0;  // For a listener that has no rank of its own: how far it is behind the last that has.

    auto operator<=>(const Turn&) const = default;
};

// A process, a listener, or a branch of `together` or `race`. A "strand" is any one of these, with its own frames and
// its own lock. A process in a block of branches is thus a tree of strands, of which it is the root.
struct ScriptProcess : vm::Strand {
    enum class State : uint8_t {
        ready,  // In the ready queue; or in none, if it was woken while paused.
        locked,
        sleeping,
        paused_in_ticks,  // Its sleep has stopped counting.
        paused_in_seconds,
        branched,
        listening,
        finished,
        failed,
        cancelled,
    };

    // How one that is ready goes on.
    enum class Wake : uint8_t {
        proceed,       // At `pc`.
        value,         // Its call gives `value`.
        gone,          // Its call throws `gone`.
        native_error,  // Its call throws `native`, with `value` as the message.
        fault,         // It throws on the Fault in `value`.
        unwind,        // It is being cancelled.
        take,          // Its call takes from the inbox in `value`, or locks again.
        skip,          // Its call finishes through a skip handler. It runs at once, so no save holds this.
        cancel_group,  // Its call goes on cancelling the Group in `value`, past the member numbered `kept_rank`.
    };

    State state;
    Wake wake;
    // What `is_plain` tests comes first, in a type that lets the compiler test it all at once.
    uint8_t is_branch : 1;
    uint8_t in_host_native : 1;    // Its lock was made by a native, whose handlers are due.
    uint8_t cancel_requested : 1;  // While it was active, or had its cleanup stowed.
    uint8_t is_doomed : 1;         // Its owner is gone, and `owned` is in the ready queue.
    uint8_t is_unstarted_handler : 1;
    uint8_t is_on_old_source : 1;  // It may have a frame in a superseded version, to be tried again when it locks.
    uint8_t is_paused : 1;         // By its own count or its owner's. Never set on a branch.
    uint8_t is_observed : 1;       // So it takes no shortcut past the Observer or Skips. Never set on a branch.
    bool lock_was_closed : 1;      // When its cancellation began.
    bool is_cancelling : 1;
    bool is_active : 1;   // Running, or waiting on the agenda for something that it set running.
    bool has_failed : 1;  // With an error that cannot be caught, which has been reported.
    bool is_halted : 1;   // One of its branches has locked since a cancel was requested, so no more are to start.
    bool is_awaited : 1;
    bool is_inbox : 1;
    // It runs the top level of a script, or has ended and keeps that `store`. Of a listener: a top level made it.
    bool is_start : 1;

    Link queue;  // In the ready queue, the agenda or a channel.

    // Ready: see Wake. Locked or paused in a sleep: its rank among all locks, as a Number. Branched: its Fork.
    // Listening: its function. Finished: its result. An inbox, even once it has ended: its List of payloads.
    // Failed: see Failures.
    vm::Value value;
    union {
        Channel* channel;         // Locked or listening.
        size_t sleeper_position;  // Sleeping.
        vm::Store* store;         // A start that has ended, whose functions the host may still call.
        double sleep_left;        // Paused in a sleep.
        uint64_t kept_rank;       // Woken while paused: the order of that. Else, woken to take: its lock's rank.
    };
    // While `in_host_native`: which of its native's made the lock. Of a stub: whether it has cleanup to run.
    uint32_t overload : 8;
    uint32_t account : 24;  // Whose budget it draws on, if `account_epoch` is the present one.
    uint32_t account_epoch;

    // A lock and a wake-up need nothing from here on, and so touch fewer cache lines.
    union {
        Link owned;  // In its owner's list.
        Fork* fork;  // Of a branch.
    };
    ScriptProcess* older;  // Living processes, or the living branches of one Fork, by number.
    ScriptProcess* newer;

    uint64_t starter : 48;  // The number of the process that spawned or started it, or zero.
    uint64_t group : 16;    // Its index in Groups. Zero is the main one. A branch has its root's.

    // Whether going on needs nothing but its value, and stopping nothing but its lock.
    bool is_plain() const { return is_plain_once_begun() && !is_unstarted_handler; }
    bool is_plain_once_begun() const {
        return !is_branch && !in_host_native && !cancel_requested && !is_doomed && !is_on_old_source && !is_paused &&
               !is_observed;
    }
    bool has_ended() const { return state == State::finished || state == State::failed || state == State::cancelled; }
    // Whether one that is ready needs at most its value to go on.
    bool wakes_plainly() const { return wake == Wake::proceed || wake == Wake::value; }
    bool is_paused_in_sleep() const { return state == State::paused_in_ticks || state == State::paused_in_seconds; }
    bool has_kept_wake() const { return state == State::ready && queue.is_alone() && !is_active; }
    // Its frames, or a listener's function, are in a parcel. It is paused or doomed, and never runs.
    bool is_stub() const { return stack == nullptr && !has_ended() && (state != State::listening || value.is_nil()); }
    // A cancel would have to run a defer block or a native's handler that is in a parcel.
    bool has_stowed_cleanup() const { return stack == nullptr && overload != 0 && !is_doomed; }
    // Of one that is locked or listening. A listener never runs, so it has room for this where another has its place.
    Turn turn() const {
        return state == State::listening ? Turn{spare, no_lock} : Turn{static_cast<uint64_t>(value.as_number()), 0};
    }
    void set_turn(Turn turn) {
        spare = turn.rank;
        no_lock = turn.step;
    }
    ScriptProcess& root();
    // The store that it began in. Null for a stub, an inbox, a listener that calls a native, and most that have ended.
    vm::Store* home() const {
        if (has_ended()) return is_start ? store : nullptr;
        if (is_stub()) return nullptr;
        if (state != State::listening) return vm::environment_of(vm::first_base_of(*this)).store;
        return value.is<vm::Closure>() ? value.as<vm::Closure>()->store : nullptr;
    }
};

// The branches of one `together` or `race`, or the one that runs a module's top level. They follow the header, and
// each is null once it has ended.
struct alignas(8) Fork : vm::Cell {
    static constexpr vm::Tag tag = vm::Tag::other;
    static constexpr vm::Kind cell_kind = vm::Kind::fork;

    // Once it is not `open`, the rest of the branches are cancelled and the parent goes on accordingly.
    enum class Verdict : uint8_t { open, done, fault, fatal, cancelled };

    Verdict verdict;
    bool is_race;
    uint32_t count;
    uint32_t started;
    uint32_t unfinished;
    uint32_t cancelled;  // How many have been looked at since the verdict.
    uint32_t depth;
    ScriptProcess* parent;
    ScriptProcess* root;
    vm::Fault* fault;
    ScriptProcess* oldest;  // Of the living branches.

    std::span<ScriptProcess*> branches() { return {reinterpret_cast<ScriptProcess**>(this + 1), count}; }
};

inline ScriptProcess& ScriptProcess::root() { return is_branch ? *fork->root : *this; }

// Visits a process and then its branches at every depth, each before its own. The visitor must end none of them.
template <class Visit>
void for_each_strand(ScriptProcess& root, Visit visit) {
    for (ScriptProcess* strand = &root; strand != nullptr;) {
        visit(*strand);
        const bool has_branches = strand->state == ScriptProcess::State::branched;
        ScriptProcess* next = has_branches ? strand->value.as<Fork>()->oldest : nullptr;
        for (; next == nullptr && strand != &root; strand = strand->fork->parent) next = strand->newer;
        strand = next;
    }
}

// The native in which a strand is stopped, and its arguments. For a method the first is the Object.
struct NativeCall {
    vm::Native* native;
    std::span<vm::Value> arguments;
};

// The Native or Method that a strand is stopped in. A Native that has an owner is a method of the Object in the header.
inline vm::Value callee_of(const vm::Strand& strand) {
    return strand.pc->narrow.op == vm::Op::CallNative ? vm::Value::of(strand.pc[1].as<vm::Native>())
                                                      : vm::callee_slot(vm::arguments_of(strand).data());
}

inline NativeCall native_call_of(const vm::Strand& strand) {
    const vm::Value callee = callee_of(strand);
    const std::span written = vm::arguments_of(strand);
    if (callee.is<vm::Native>() && callee.as<vm::Native>()->owner == nullptr) return {callee.as<vm::Native>(), written};
    return {callee.is<vm::Method>() ? callee.as<vm::Method>()->native : callee.as<vm::Native>(),
            {&vm::receiver_slot(written.data()), written.size() + 1}};
}

}  // namespace bide::runtime
