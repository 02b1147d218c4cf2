#include "runtime/save/writer.hpp"

// The queues, and directing. Only the ready queue is read as a list. The others may change long before their turn, so
// they are put together from what each strand tells of its place as it is written.
namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

void Writer::strand_number(const ScriptProcess& strand) {
    put([named = &strand](Writer& writer) { writer.output_.count(writer.number_of(*named)); });
}

void Writer::reference(const ScriptProcess& strand) {
    put([named = &strand](Writer& writer) { writer.reference(writer.number_of(*named)); });
}

// As a difference, since neighbours in a queue are often neighbours by number.
void Writer::reference(uint32_t number) { output_.integer(int64_t{number} - std::exchange(last_referred_, number)); }

void Writer::rank(uint64_t rank) {
    if (noticed_ != nullptr) return ranks_.push_back(rank);
    put([rank](Writer& writer) {
        writer.output_.integer(static_cast<int64_t>(rank - std::exchange(writer.last_rank_, rank)));
    });
}

void Writer::note_place(ScriptProcess& strand) {
    if (strand.state == State::locked || strand.state == State::listening) {
        note_waiter(strand);
    } else if (strand.state == State::sleeping) {
        Sleeper sleeper = scheduler_.locks.sleepers_of(strand).of(strand);
        if (noticed_ != nullptr) sleeper.deadline -= first_reading_of(strand).seconds;
        put([sleeper](Writer& writer) {
            writer.sleepers_.push({sleeper.deadline, sleeper.rank, writer.number_of(*sleeper.process)});
        });
    } else if (strand.has_kept_wake()) {
        put([woken = &strand, order = strand.kept_rank](Writer& writer) {
            writer.held_wakes_.emplace_back(writer.number_of(*woken), order);
        });
    } else if (strand.is_paused_in_sleep()) {
        put([sleep = Sleep{&strand, strand.state == State::paused_in_ticks, strand.sleep_left,
                           scheduler_.locks.rank_of(strand)}](Writer& writer) {
            writer.held_sleeps_.push_back(sleep);
        });
    }
    if (const uint64_t count = scheduler_.pauses.count_of(strand); count > 0) {
        put([paused = &strand, count](Writer& writer) {
            writer.pauses_.emplace_back(writer.number_of(*paused), count);
        });
    }
}

// A channel that still has a waiter from when the save began has been open ever since, so its address stands for it.
void Writer::note_waiter(const ScriptProcess& strand) {
    ChannelKey key = strand.channel->key;
    if (key.kind == ChannelKey::Kind::tick && key.detail != ChannelKey::never)
        key.detail -= first_reading_of(strand).ticks;
    put([waiter = &strand, address = strand.channel, key, turn = strand.turn(),
         is_locked = strand.state == State::locked](Writer& writer) {
        const auto [number, is_new] = writer.channel_numbers_.add(address);
        if (is_new) writer.channels_.push_back({key.object, key.detail, key.kind});
        ++writer.channels_[number].waiters;
        writer.waiters_.push({turn.rank, turn.step, number, writer.number_of(*waiter), is_locked});
    });
}

void Writer::ready_queue() {
    output_.count(scheduler_.locks.ready.length());
    scheduler_.locks.ready.for_each([this](const Link& link) {
        reference(*link.process);
        output_.boolean(&link != &link.process->queue);
    });
}

bool Writer::next_waiter() {
    return next_of(waiters_, [this](const Waiter& waiter) {
        if (waiter.channel == channels_written_) {
            channel(channels_.front());
            channels_.pop_front();
            ++channels_written_;
        }
        reference(waiter.strand);
        if (waiter.is_locked) rank(waiter.rank);
    });
}

void Writer::channel(const Awaited& awaited) {
    const ChannelKey key{awaited.kind, awaited.object, awaited.detail};
    switch (key.kind) {
        case ChannelKey::Kind::event:
            output_.code(SavedWait::event);
            value(key.object != nullptr ? Value::of(key.object) : Value::nil());
            value(Value::of(key.name()));
            break;
        case ChannelKey::Kind::tick:
            output_.code(key.detail == ChannelKey::never ? SavedWait::never : SavedWait::tick);
            if (key.detail != ChannelKey::never) output_.count(key.detail);
            break;
        case ChannelKey::Kind::process:
        case ChannelKey::Kind::inbox:
            output_.code(key.kind == ChannelKey::Kind::inbox ? SavedWait::inbox : SavedWait::process);
            strand_number(*key.awaited());
            break;
        case ChannelKey::Kind::ticket: output_.code(SavedWait::ticket); break;
    }
    output_.count(awaited.waiters);
}

bool Writer::next_sleeper() {
    return next_of(sleepers_, [this](const Deadline& sleeper) {
        reference(sleeper.strand);
        rank(sleeper.rank);
        noticed_ != nullptr ? time_left(sleeper.deadline) : output_.real(sleeper.deadline);
    });
}

void Writer::skips() {
    output_.count(scheduler_.skips.named().size());
    for (const auto& [number, named] : scheduler_.skips.named()) reference(*named);
}

bool Writer::next_pause() {
    return next_of(pauses_, [this](const std::pair<uint32_t, uint64_t>& paused) {
        reference(paused.first);
        output_.count(paused.second);
    });
}

bool Writer::next_held_wake() {
    return next_of(held_wakes_, [this](const std::pair<uint32_t, uint64_t>& woken) {
        reference(woken.first);
        rank(woken.second);
    });
}

bool Writer::next_held_sleep() {
    return next_of(held_sleeps_, [this](const Sleep& sleep) {
        reference(*sleep.strand);
        rank(sleep.rank);
        output_.boolean(sleep.is_in_ticks);
        noticed_ != nullptr ? time_left(sleep.left) : output_.real(sleep.left);
    });
}

}  // namespace bide::runtime
