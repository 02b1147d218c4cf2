#pragma once

#include "runtime/scheduling/process.hpp"
#include "vm/pointer_table.hpp"

namespace bide::runtime {

// One thing that can be waited for. It is hashed by address alone, so an empty channel whose name has been collected
// is harmless.
struct ChannelKey {
    enum class Kind : uint8_t { event, tick, process, ticket, inbox };

    static constexpr uint64_t never = UINT64_MAX;

    Kind kind;
    ObjectSlot* object;  // Of an event, or null.
    uint64_t detail;

    // `name` is interned.
    static ChannelKey event(ObjectSlot* object, const vm::String* name) {
        return {Kind::event, object, reinterpret_cast<uintptr_t>(name)};
    }
    static ChannelKey tick(uint64_t due) { return {Kind::tick, nullptr, due}; }
    static ChannelKey end_of(const ScriptProcess& process) {
        return {Kind::process, nullptr, reinterpret_cast<uintptr_t>(&process)};
    }
    static ChannelKey payload_of(const ScriptProcess& inbox) {
        return {Kind::inbox, nullptr, reinterpret_cast<uintptr_t>(&inbox)};
    }
    static ChannelKey ticket(uint64_t number) { return {Kind::ticket, nullptr, number}; }

    vm::String* name() const { return reinterpret_cast<vm::String*>(static_cast<uintptr_t>(detail)); }
    ScriptProcess* awaited() const { return reinterpret_cast<ScriptProcess*>(static_cast<uintptr_t>(detail)); }
    uint32_t hash() const { return vm::mix(detail + uint64_t{reinterpret_cast<uintptr_t>(object)} * 0x10001); }
    bool operator==(const ChannelKey&) const = default;
};

// The locks and listeners on one key, in the order they were made.
struct Channel {
    ChannelKey key;
    Channel* next_of_object = nullptr;
    // The last to join, unless that was a listener. It may have left since, and so be gone.
    ScriptProcess* last_locked = nullptr;
    Link waiters;
    Channel** link_of_object = nullptr;
};

// An Object with what waits on it and what it owns.
struct ObjectSlot : vm::Object {
    Channel* channels;
    // Room for one of them, which saves a raise a cache miss. While it is not in use, its key has no name.
    Channel own_channel;
    Link owned;
    uint64_t pauses;  // Of all that it owns.
};

// The channel of one tick. A crowd's sleepers have left the processor's caches by then, and a list gives their
// addresses only one miss at a time, so they are also kept in a row. It is a hint: no address in it is followed.
struct TickChannel : Channel {
    vm::Vector<const void*> addresses;
};

// Finds a channel in constant time. Empty ones are kept, as most are used again, until the table needs their room.
class Channels {
public:
    explicit Channels(vm::Machine& machine)
        : heap_{machine.heap}, ticks_{machine.memory}, others_{machine.memory}, due_ticks_{&machine.memory} {}
    Channels(const Channels&) = delete;
    Channels& operator=(const Channels&) = delete;
    ~Channels();

    Channel* find(const ChannelKey& key) const {
        if (Channel* channel = glance_for(key)) return channel;
        return is_glance_enough(key) ? nullptr : search(key.kind, key.object, key.detail);
    }
    // As much of `find` as needs no table.
    BIDE_ALWAYS_INLINE Channel* glance_for(const ChannelKey& key) const {
        if (key.object == nullptr) {
            Channel* recent = recent_of(key);
            if (recent != nullptr && recent->key.detail == key.detail && recent->key.kind == key.kind) [[likely]]
                return recent;
            return nullptr;
        }
        if (key.object->own_channel.key.detail == key.detail) [[likely]]
            return &key.object->own_channel;
        Channel* newest = key.object->channels;
        return newest != nullptr && newest->key.detail == key.detail ? newest : nullptr;
    }
    // Whether there is no channel if a glance shows none. Most Objects have one or two.
    static bool is_glance_enough(const ChannelKey& key) {
        if (key.object == nullptr) return false;
        const Channel* second = key.object->channels != nullptr ? key.object->channels->next_of_object : nullptr;
        return second == nullptr || (second == &key.object->own_channel && second->next_of_object == nullptr);
    }
    Channel& open(const ChannelKey& key) {
        Channel* found = find(key);
        return found != nullptr ? *found : add(key.kind, key.object, key.detail);
    }
    // The channel of a tick that has just come, or null. The caller closes it.
    TickChannel* take_due(uint64_t tick) {
        return !due_ticks_.empty() && due_ticks_.front() <= tick ? take_earliest() : nullptr;
    }
    // It must be empty.
    void close(Channel& channel);

    template <class Visit>
    void for_each(Visit visit) const {
        ticks_.for_each(visit);
        others_.for_each(visit);
    }

private:
    struct Hash {
        uint32_t operator()(const Channel* channel) const { return channel->key.hash(); }
    };

    using Table = vm::PointerTable<Channel, Hash>;

    // These take a key in parts, so that the callers' quick paths keep it in registers.
    inline Channel* search(ChannelKey::Kind kind, ObjectSlot* object, uint64_t detail) const;
    Channel& add(ChannelKey::Kind kind, ObjectSlot* object, uint64_t detail);
    Channel*& recent_of(const ChannelKey& key) const {
        return recent_[(key.kind == ChannelKey::Kind::tick ? key.detail : key.detail >> 3) % recent_.size()];
    }
    Table& table_of(const ChannelKey& key) { return key.kind == ChannelKey::Kind::tick ? ticks_ : others_; }
    void close_empty(const Table& table);
    void release(Channel& channel);
    TickChannel* take_earliest();

    vm::Heap& heap_;
    Table ticks_;
    Table others_;
    mutable std::array<Channel*, 256> recent_{};  // Of those with no Object.
    // A heap of the keys in `ticks_`. Asking a large table for each new tick would miss the cache.
    vm::Vector<uint64_t> due_ticks_;
};

Channel* Channels::search(ChannelKey::Kind kind, ObjectSlot* object, uint64_t detail) const {
    const ChannelKey key{kind, object, detail};
    const Table& table = kind == ChannelKey::Kind::tick ? ticks_ : others_;
    Channel* found = table.find(key.hash(), [&](const Channel* channel) { return channel->key == key; });
    if (found != nullptr && object == nullptr) recent_of(key) = found;
    return found;
}

}  // namespace bide::runtime
