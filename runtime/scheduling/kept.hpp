#pragma once

#include <map>

#include "vm/machine.hpp"

namespace bide::runtime {

// The values and tickets that the host has named by a number. One counter serves both, so neither passes for the other.
// Each call that gives a number gives one above `spent`, the highest of the states that loads have replaced.
class Kept {
public:
    explicit Kept(vm::Machine& machine) : tickets{&machine.memory}, machine_{machine}, numbers_{&machine.memory} {}

    uint64_t last_number = 0;
    // By number, or null if there are none. As it is a Map, saves and patches treat them like any other values.
    vm::Map* values = nullptr;
    // Each pending ticket that has a number, by that.
    std::pmr::map<uint64_t, uint64_t> tickets;

    uint64_t keep(vm::Value value, uint64_t spent);
    // Null if no value has that number.
    const vm::Value* find(uint64_t number) const;
    // A value has that number.
    void release(uint64_t number);

    // The ticket is pending. It gets its number when this is first asked.
    uint64_t number_of(uint64_t ticket, uint64_t spent);
    // Gives false, having done nothing, if the ticket has a number already.
    bool name_ticket(uint64_t ticket, uint64_t number);
    void forget_ticket(uint64_t ticket) noexcept;

private:
    uint64_t next_number(uint64_t spent) const { return std::max(last_number, spent) + 1; }

    vm::Machine& machine_;
    std::pmr::map<uint64_t, uint64_t> numbers_;  // By ticket.
};

}  // namespace bide::runtime
