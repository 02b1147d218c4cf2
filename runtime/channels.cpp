#include "runtime/channels.hpp"

namespace bide::runtime {

Channels::~Channels() {
    for_each([this](Channel* channel) { heap_.release_block(channel, sizeof(Channel)); });
}

Channel& Channels::add(const ChannelKey& key) {
    Table& table = table_of(key);
    if (table.is_full()) {
        const size_t before = table.size();
        close_empty(table);
        // Growing unless many went keeps the search for empty ones rare.
        if (table.size() >= before / 2) table.grow();
    }
    auto* channel = new (heap_.allocate_block(sizeof(Channel))) Channel{key};
    table.insert(channel);
    if (key.object != nullptr) {
        channel->link_of_object = &key.object->channels;
        channel->next_of_object = std::exchange(key.object->channels, channel);
        if (channel->next_of_object != nullptr) channel->next_of_object->link_of_object = &channel->next_of_object;
    }
    return *channel;
}

void Channels::close(Channel& channel) {
    table_of(channel.key).erase(&channel);
    if (channel.link_of_object != nullptr) *channel.link_of_object = channel.next_of_object;
    if (channel.next_of_object != nullptr) channel.next_of_object->link_of_object = channel.link_of_object;
    heap_.release_block(&channel, sizeof(Channel));
}

void Channels::close_empty(const Table& table) {
    vm::Vector<Channel*> empty{table.memory()};
    table.for_each([&empty](Channel* channel) {
        if (channel->waiters.is_alone()) empty.push_back(channel);
    });
    for (Channel* channel : empty) close(*channel);
}

}  // namespace bide::runtime
