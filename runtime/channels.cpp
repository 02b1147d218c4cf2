#include "runtime/channels.hpp"

namespace bide::runtime {

Channels::~Channels() {
    table_.for_each([this](Channel* channel) { heap_.release_block(channel, sizeof(Channel)); });
}

Channel& Channels::add(const ChannelKey& key) {
    if (table_.is_full()) {
        const size_t before = table_.size();
        close_empty();
        // Growing unless many went keeps the search for empty ones rare.
        if (table_.size() >= before / 2) table_.grow();
    }
    auto* channel = new (heap_.allocate_block(sizeof(Channel))) Channel{key};
    table_.insert(channel);
    if (key.object != nullptr) {
        channel->link_of_object = &key.object->channels;
        channel->next_of_object = std::exchange(key.object->channels, channel);
        if (channel->next_of_object != nullptr) channel->next_of_object->link_of_object = &channel->next_of_object;
    }
    return *channel;
}

void Channels::close(Channel& channel) {
    table_.erase(&channel);
    if (channel.link_of_object != nullptr) *channel.link_of_object = channel.next_of_object;
    if (channel.next_of_object != nullptr) channel.next_of_object->link_of_object = channel.link_of_object;
    heap_.release_block(&channel, sizeof(Channel));
}

void Channels::close_empty() {
    vm::Vector<Channel*> empty{table_.memory()};
    table_.for_each([&empty](Channel* channel) {
        if (channel->waiters.is_alone()) empty.push_back(channel);
    });
    for (Channel* channel : empty) close(*channel);
}

}  // namespace bide::runtime
