#include "runtime/scheduling/channels.hpp"

#include <algorithm>

#include "base/extensions.hpp"

namespace bide::runtime {

Channels::~Channels() {
    for_each([this](Channel* channel) { release(*channel); });
}

void Channels::release(Channel& channel) {
    if (channel.key.object != nullptr && &channel == &channel.key.object->own_channel) {
        channel.key = {};
        return;
    }
    if (channel.key.kind != ChannelKey::Kind::tick) return heap_.release_block(&channel, sizeof(Channel));
    static_cast<TickChannel&>(channel).~TickChannel();
    heap_.release_block(&channel, sizeof(TickChannel));
}

TickChannel* Channels::take_earliest() {
    std::ranges::pop_heap(due_ticks_, std::greater{});
    Channel* channel = find(ChannelKey::tick(due_ticks_.back()));
    BIDE_ASSERT(channel != nullptr, "each tick that is due has its channel");
    due_ticks_.pop_back();
    return static_cast<TickChannel*>(channel);
}

// In line, it would crowd the registers of every lock.
BIDE_NOINLINE Channel& Channels::add(ChannelKey::Kind kind, ObjectSlot* object, uint64_t detail) {
    const ChannelKey key{kind, object, detail};
    Table& table = table_of(key);
    if (table.is_full()) {
        const size_t before = table.size();
        close_empty(table);
        // Growing unless many went keeps the search for empty ones rare.
        if (table.size() >= before / 2) table.grow();
    }
    if (key.kind == ChannelKey::Kind::tick) {
        vm::reserve_one_more(due_ticks_);
        auto* channel =
            new (heap_.allocate_block(sizeof(TickChannel))) TickChannel{{key}, vm::Vector<const void*>{table.memory()}};
        table.insert(channel);
        due_ticks_.push_back(key.detail);
        std::ranges::push_heap(due_ticks_, std::greater{});
        return *channel;
    }
    const bool has_room = object != nullptr && object->own_channel.key.name() == nullptr;
    auto* channel = new (has_room ? &object->own_channel : heap_.allocate_block(sizeof(Channel))) Channel{key};
    table.insert(channel);
    if (key.object != nullptr) {
        channel->link_of_object = &key.object->channels;
        channel->next_of_object = std::exchange(key.object->channels, channel);
        if (channel->next_of_object != nullptr) channel->next_of_object->link_of_object = &channel->next_of_object;
    }
    return *channel;
}

void Channels::close(Channel& channel) {
    BIDE_ASSERT(channel.waiters.is_alone(), "a channel is closed empty");
    table_of(channel.key).erase(&channel);
    if (Channel*& recent = recent_of(channel.key); recent == &channel) recent = nullptr;
    if (channel.link_of_object != nullptr) *channel.link_of_object = channel.next_of_object;
    if (channel.next_of_object != nullptr) channel.next_of_object->link_of_object = channel.link_of_object;
    release(channel);
}

void Channels::close_empty(const Table& table) {
    vm::Vector<Channel*> empty{table.memory()};
    table.for_each([&empty](Channel* channel) {
        if (channel->waiters.is_alone()) empty.push_back(channel);
    });
    for (Channel* channel : empty) close(*channel);
    if (&table != &ticks_) return;
    std::erase_if(due_ticks_, [this](uint64_t tick) { return find(ChannelKey::tick(tick)) == nullptr; });
    std::ranges::make_heap(due_ticks_, std::greater{});
}

}  // namespace bide::runtime
