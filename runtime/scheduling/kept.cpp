#include "runtime/scheduling/kept.hpp"

namespace bide::runtime {

using vm::Value;

uint64_t Kept::keep(Value value, uint64_t spent) {
    vm::Map* map = values != nullptr ? values : machine_.maps.make_table(1);
    machine_.maps.set(*map, Value::number(static_cast<double>(next_number(spent))), value);
    values = map;
    return last_number = next_number(spent);
}

const Value* Kept::find(uint64_t number) const {
    if (values == nullptr || number > last_number) return nullptr;
    return machine_.maps.find(*values, Value::number(static_cast<double>(number)));
}

void Kept::release(uint64_t number) {
    machine_.maps.remove(*values, Value::number(static_cast<double>(number)));
    if (values->size() == 0) values = nullptr;
}

uint64_t Kept::number_of(uint64_t ticket, uint64_t spent) {
    if (name_ticket(ticket, next_number(spent))) last_number = next_number(spent);
    return numbers_.at(ticket);
}

bool Kept::name_ticket(uint64_t ticket, uint64_t number) {
    if (!numbers_.try_emplace(ticket, number).second) return false;
    try {
        tickets.emplace(number, ticket);
    } catch (...) {
        numbers_.erase(ticket);
        throw;
    }
    return true;
}

void Kept::forget_ticket(uint64_t ticket) noexcept {
    const auto found = numbers_.find(ticket);
    if (found == numbers_.end()) return;
    tickets.erase(found->second);
    numbers_.erase(found);
}

}  // namespace bide::runtime
