#include <bit>

#include "vm/machine.hpp"
#include "vm/operations.hpp"

// Errors and cancellation: leaving frames through their catch and defer blocks.
namespace bide::vm {

namespace {

// Making an error costs far more than a loop round, and a loop of them must still meet the budget soon.
constexpr int64_t steps_for_an_error = 64;

// When a crowd of processes has filled memory, a whole collection for each that runs out would hang the host.
bool is_worth_collecting(uint32_t shortages, size_t heap_size) {
    constexpr uint32_t always = 4;
    constexpr size_t cheap_bytes = size_t{256} << 20;
    const bool is_power_of_sixteen = std::has_single_bit(shortages) && std::countr_zero(shortages) % 4 == 0;
    return shortages <= always || heap_size <= cheap_bytes / shortages || is_power_of_sixteen;
}

bool can_call_again(Value callee) {
    return callee.is<Closure>() || callee.is<BoundMethod>() || (callee.is<Native>() && callee.as<Native>()->can_retry);
}

// Whether the instruction has had no effect if it runs out of memory.
bool can_retry(const Strand& strand) {
    const Word* pc = strand.pc;
    switch (pc->narrow.op) {
        case Op::CallNative: return pc[1].as<Native>()->can_retry;
        case Op::Call: {
            // What a second try would call. A native that has passed the call on is no longer in `a`.
            const Value callee = strand.base[pc[1].bits];
            return can_call_again(callee);
        }
        case Op::CallMethod:
            return strand.base[pc->narrow.a].is<Instance>() || can_call_again(strand.base[pc->narrow.a]);
        case Op::CatchUp: return false;
        case Op::GetCallee:
        case Op::GetField:
        case Op::SetField:
        case Op::GetIndex:
        case Op::GetIndexK:
        case Op::SetIndex:
        case Op::SetIndexK: return !strand.base[pc->narrow.b].is<Object>();
        default: return true;
    }
}

}  // namespace

// With no fault in flight, the strand is being cancelled.
Machine::Outcome Machine::unwind(Strand& strand, Fault* in_flight) {
    for (;;) {
        Script& script = script_at(strand.pc);
        if (in_flight != nullptr && !std::exchange(in_flight->rethrown, false) && !script.is_internal) {
            in_flight->pass(strand.pc);
        }
        for (uint32_t index = script.cleanup_at(strand.pc); index != no_index; index = script.cleanups[index].parent) {
            const Cleanup& cleanup = script.cleanups[index];
            Value* place = strand.base + cleanup.place;
            switch (cleanup.role) {
                case Cleanup::Role::try_block:
                    if (in_flight == nullptr) break;
                    *place = in_flight->value;
                    strand.pc = &script.code[cleanup.target];
                    return Outcome::pending;
                case Cleanup::Role::armed_defer:
                    place[0] = Value::absent();
                    place[1] = in_flight != nullptr ? Value::of(in_flight) : Value::nil();
                    ++strand.no_lock;
                    strand.pc = &script.code[cleanup.target];
                    return Outcome::pending;
                case Cleanup::Role::defer_body:
                    BIDE_ASSERT(strand.no_lock > 0, "a strand cannot lock while it is in a defer block");
                    --strand.no_lock;
                    if (in_flight != nullptr && place[0].is_absent() && place[1].is_nil()) {
                        hooks->report(strand, *in_flight);
                        in_flight = nullptr;
                    }
                    break;
            }
        }
        if (strand.depth == 1) return in_flight != nullptr ? Outcome::failed : Outcome::unwound;
        const Frame caller = Frame{strand.pc, strand.base}.caller();
        strand.pc = caller.pc;
        strand.base = caller.base;
        --strand.depth;
    }
}

// Garbage may be all that stands in the way, so collect and let the instruction try once more.
bool Machine::recover_memory(Strand& strand, const Word*& retried, int64_t& retried_at) {
    const bool may_repeat = can_retry(strand);
    const size_t before = heap.used();
    if (!is_worth_collecting(++shortages, before)) return false;
    heap.collect();
    if (heap.used() < before - before / 8) --shortages;
    const auto now = static_cast<int64_t>(heap.used());
    if (!may_repeat || (retried == strand.pc && now >= retried_at)) return false;
    retried = strand.pc;
    retried_at = now;
    // A script that hovers at the cap pays for these collections.
    meter.steps -= now / static_cast<int64_t>(Meter::items_in_a_step * sizeof(Value));
    if (debugger != nullptr) debugger->retrying(strand);
    return true;
}

Stop Machine::run_current(Action action) {
    Outcome next = action == Action::proceed       ? Outcome::pending
                   : action == Action::raise_fault ? Outcome::raise_fault
                                                   : Outcome::unwind;
    const Word* retried = nullptr;
    int64_t retried_at = 0;
    for (;;) {
        try {
            try {
                if (next == Outcome::pending) next = interpret();
            } catch (ScriptError& error) {
                if (error.is_fatal()) {
                    fatal = std::move(error);
                    return Stop::fatal;
                }
                const auto steps_for_its_text = static_cast<int64_t>(error.message.size() / Meter::items_in_a_step);
                meter.steps -= steps_for_an_error + steps_for_its_text;
                fault = make_fault(make_error(error.kind, error.message));
                if (!error.detail.empty()) {
                    const SeparateBudget free{meter, Meter::unlimited};
                    fault->detail = strings.make(error.detail);
                }
                next = Outcome::raise_fault;
            }
        } catch (const std::bad_alloc&) {
            if (recover_memory(*current, retried, retried_at)) continue;
            // Short enough to need no allocation.
            fatal = {ErrorKind::memory, "out of memory"};
            return Stop::fatal;
        }
        switch (next) {
            case Outcome::suspended: return Stop::suspended;
            case Outcome::returned: return Stop::returned;
            case Outcome::failed: return Stop::failed;
            case Outcome::unwound: return Stop::unwound;
            case Outcome::raise_fault:
                if (debugger != nullptr) debugger->throwing(*current);
                next = unwind(*current, fault);
                break;
            case Outcome::unwind: next = unwind(*current, nullptr); break;
            case Outcome::pending: break;
        }
    }
}

}  // namespace bide::vm
