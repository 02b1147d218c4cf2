#include "runtime/save/reader.hpp"
#include "runtime/save/writer.hpp"

// What the host has named by a number, written and read.
namespace bide::runtime {

using vm::Value;

void Writer::kept() {
    const Kept& all = scheduler_.kept;
    output_.count(incidental(all.last_number));
    output_.count(all.tickets.size());
    for (const auto& [number, ticket] : all.tickets) {
        output_.count(incidental(number));
        strand_number(*scheduler_.locks.holder_of(ticket));
    }
    if (noticed_ != nullptr && all.values != nullptr) {
        // The keys tell only how the state came about.
        runtime_.maps.for_each(*all.values, [this](Value /*number*/, Value held) { value(held); });
    } else {
        value(all.values != nullptr ? Value::of(all.values) : Value::nil());
    }
    flush();
}

void Reader::kept() {
    Kept& all = scheduler_->kept;
    all.last_number = input_.count();
    require(all.last_number < largest_counter, "a counter is out of range");
    uint64_t previous = 0;
    for (uint32_t left = input_.length(); left > 0; --left) {
        const uint64_t number = input_.count();
        require(number > std::exchange(previous, number) && number <= all.last_number,
                "the numbers of tickets are out of order");
        const ScriptProcess& holder = *strands_[input_.below(strands_.size())];
        require(holder.state == ScriptProcess::State::locked && holder.channel->key.kind == ChannelKey::Kind::ticket &&
                    all.name_ticket(holder.channel->key.detail, number),
                "a number is of no ticket, or a ticket has two");
    }
    if (input_.skip_nil()) return;
    all.values = &cell<vm::Map>(Marker::table);
    flush();
    require(!all.values->has(vm::Cell::frozen), "the kept values are a constant");
    runtime_.maps.for_each(*all.values, [&all](Value key, Value /*held*/) {
        require(key.is_number() && key.as_number() >= 1 && key.as_number() <= static_cast<double>(all.last_number),
                "a kept value has a number that was never given");
    });
}

}  // namespace bide::runtime
