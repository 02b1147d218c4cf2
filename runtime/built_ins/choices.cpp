#include <cmath>

#include "runtime/built_ins/built_ins.hpp"
#include "runtime/patch/variation_migration.hpp"
#include "vm/offers.hpp"
#include "vm/text.hpp"

// What `choose`, `once`, `sequence`, `cycle` and `shuffle` call. compiler::ChoiceIntrinsics has their arguments.
namespace bide::runtime {

using vm::Offers;
using vm::Value;

namespace {

// From the script and the key, which begin at that argument.
Variations::Key variation_key(Invocation call, uint32_t first) {
    Runtime& runtime = call.runtime;
    auto* owner = static_cast<ObjectSlot*>(runtime.current->owner);
    const Value key = call[first + 1];
    if (key.is<vm::String>()) return {owner, {.id = runtime.strings.pin(key.as<vm::String>()->view())}};
    auto* script = reinterpret_cast<vm::Script*>(static_cast<uintptr_t>(call[first].bits()));
    return {owner,
            current_place(runtime.patches, {.script = script, .offset = static_cast<uint32_t>(key.as_number())})};
}

template <uint32_t (Variations::*Next)(const Variations::Key&, uint32_t)>
Value next_in_turn(Invocation call) {
    Variations& variations = call.runtime.scheduler().variations;
    return Value::number((variations.*Next)(variation_key(call, 0), static_cast<uint32_t>(call.number(2))));
}

Value next_at_random(Invocation call) {
    Scheduler& scheduler = call.runtime.scheduler();
    // If memory runs out, the call is made again with the same dice.
    uint64_t state = scheduler.random_state;
    const uint32_t position = scheduler.variations.next_in_shuffle(
        variation_key(call, 0), static_cast<uint32_t>(call.number(2)), next_random(state));
    scheduler.random_state = state;
    return Value::number(position);
}

Value offer_option(Invocation call) {
    Runtime& runtime = call.runtime;
    // With two variables, the first is a Map's key, but only a position in anything else.
    const Value item = call[2].is_nil() || call[2].is<vm::Map>() ? call[3] : call[4];
    const bool is_on_offer = !call[1].is_nil() && (call.count == 5 || !runtime.scheduler().variations.is_chosen(
                                                                          variation_key(call, 5), item));
    if (!is_on_offer && !runtime.options.list_every_option) return Value::boolean(false);
    vm::List& offers = call.list(0);
    reserve(runtime.heap, offers, uint64_t{offers.size} + Offers::entry_size);
    for (const Value part : {is_on_offer ? call[1] : Value::nil(), item, call[3], call[4]})
        push(runtime.heap, offers, part);
    return Value::boolean(true);
}

std::span<const Value> entry_of_offers(const vm::List& offers, uint32_t line) {
    return offers.span().subspan(size_t{line} * Offers::entry_size, Offers::entry_size);
}

Value shown_menu(Invocation call) {
    Runtime& runtime = call.runtime;
    const vm::List& offers = call.list(0);
    const uint32_t lines = offers.size / Offers::entry_size;
    vm::List* menu = make_list(runtime.heap, lines);
    bool offers_any = false;
    for (uint32_t line = 0; line < lines; ++line) {
        const std::span entry = entry_of_offers(offers, line);
        const bool is_on_offer = !entry[Offers::position].is_nil();
        const Value pair[] = {entry[Offers::text], Value::boolean(is_on_offer)};
        push(runtime.heap, *menu,
             runtime.options.list_every_option ? Value::of(make_list(runtime.heap, pair)) : pair[0]);
        offers_any |= is_on_offer;
    }
    return offers_any ? Value::of(menu) : Value::nil();
}

Value picked_entry(Invocation call) {
    const vm::List& offers = call.list(0);
    const uint32_t lines = offers.size / Offers::entry_size;
    if (!call[1].is_number()) {
        fail(vm::ErrorKind::type, "the answer to a `choose` must be the position of an option, but it is {}",
             vm::a_type_name(call[1]));
    }
    const double answer = call[1].as_number();
    if (answer < 0 || answer >= lines || answer != std::floor(answer)) {
        fail(vm::ErrorKind::index, "the answer to this `choose` must be a whole Number from 0 to {}, but it is {}",
             int64_t{lines} - 1, vm::describe(call.runtime, call[1]));
    }
    const std::span entry = entry_of_offers(offers, static_cast<uint32_t>(answer));
    if (entry[Offers::position].is_nil())
        fail(vm::ErrorKind::index, "the answer to this `choose` is {}, but that option is not on offer",
             static_cast<uint32_t>(answer));
    return Value::of(make_list(call.runtime.heap, entry));
}

Value remember_option(Invocation call) {
    call.runtime.scheduler().variations.note_chosen(variation_key(call, 0), call.list(2).items[Offers::item]);
    return Value::nil();
}

}  // namespace

void define_choice_intrinsics(Runtime& runtime) {
    runtime.intrinsics.choices = {
        .sequence = make_built_in(runtime, {"sequence", entry_of<next_in_turn<&Variations::next_in_sequence>>, {3, 3}}),
        .cycle = make_built_in(runtime, {"cycle", entry_of<next_in_turn<&Variations::next_in_cycle>>, {3, 3}}),
        .shuffle = make_built_in(runtime, {"shuffle block", entry_of<next_at_random>, {3, 3}}),
        .offer = make_built_in(runtime, {"choose offer", entry_of<offer_option>, {5, 7}}),
        .menu = make_built_in(runtime, {"choose menu", entry_of<shown_menu>, {1, 1}}),
        .pick = make_built_in(runtime, {"choose pick", entry_of<picked_entry>, {2, 2}}),
        .remember = make_built_in(runtime, {"choose once", entry_of<remember_option>, {3, 3}}),
    };
}

}  // namespace bide::runtime
