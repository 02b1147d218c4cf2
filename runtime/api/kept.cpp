// The numbers by which a host names values and tickets across a load.
#include "runtime/api/core.hpp"

namespace bide {

using detail::Core;

namespace {

vm::Value kept_value(Core& core, std::uint64_t number) {
    core.require_no_replay("call Vm::kept or Vm::release");
    const vm::Value* found = core.scheduler().kept.find(number);
    if (found == nullptr) vm::fail(vm::ErrorKind::argument, "no kept value has the number {}", number);
    return *found;
}

}  // namespace

Result<std::uint64_t> Vm::keep(const Input& value) {
    return Core::enter<Result<std::uint64_t>>(core_, [&](Core& core) {
        core.require_no_replay("call Vm::keep");
        const Value converted = core.convert(value);
        return core.scheduler().kept.keep(core.unwrap(converted), core.spent_number);
    });
}

Result<Value> Vm::kept(std::uint64_t number) {
    return Core::enter<Result<Value>>(core_, [&](Core& core) { return core.wrap(kept_value(core, number)); });
}

Status Vm::release(std::uint64_t number) {
    return Core::enter<Status>(core_, [&](Core& core) {
        kept_value(core, number);
        core.scheduler().kept.release(number);
        return Status();
    });
}

Result<std::uint64_t> Ticket::number() const {
    return detail::use_handle<Result<std::uint64_t>>(anchor_, [this](vm::Value /*nothing*/, Core* core) {
        if (core == nullptr || !pending()) throw detail::Misuse{"only a ticket that is pending has a number"};
        core->require_no_replay("call Ticket::number");
        return core->scheduler().kept.number_of(id_, core->spent_number);
    });
}

Result<Ticket> Vm::find_ticket(std::uint64_t number) {
    return Core::enter<Result<Ticket>>(core_, [&](Core& core) {
        core.require_no_replay("call Vm::find_ticket");
        const auto& tickets = core.scheduler().kept.tickets;
        const auto found = tickets.find(number);
        if (found == tickets.end()) vm::fail(vm::ErrorKind::argument, "no pending ticket has the number {}", number);
        return core.make_ticket(found->second);
    });
}

}  // namespace bide
