#include "runtime/api/fiber_record.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/utf8.hpp"
#include "runtime/api/printable.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"
#include "vm/vecs.hpp"

namespace bide::detail {

using runtime::Runtime;
using vm::List;
using vm::Map;

namespace {

enum Field : std::uint8_t { native_field, version_field, arguments_field, checkpoint_field, journal_field, fields };
enum EntryField : std::uint8_t { request_field, succeeded_field, answer_field, entry_fields };

void require(bool holds) {
    if (!holds) fail(vm::ErrorKind::native, "the saved journal of a fiber native is damaged");
}

List& list_in(vm::Value value, std::uint32_t fewest = 0) {
    require(value.is<List>() && value.as<List>()->size >= fewest && !value.as_cell()->has(vm::Cell::frozen));
    return *value.as<List>();
}

vm::Value list_of(Runtime& runtime, std::initializer_list<vm::Value> items) {
    return vm::Value::of(vm::make_list(runtime.heap, std::span{items.begin(), items.size()}));
}

bool is_container(vm::Value value) { return value.is<List>() || value.is<Map>(); }

std::uint32_t size_of(vm::Value container) {
    return container.is<List>() ? container.as<List>()->size : container.as<Map>()->size();
}

// Data may be of any depth, so neither this nor the comparison recurses.
vm::Value copy(Runtime& runtime, vm::Value root, bool is_received) {
    vm::HashMap<const vm::Cell*, vm::Value> copies{&runtime.memory};
    vm::Vector<vm::Value> unfilled{&runtime.memory};
    const auto copy_of = [&](vm::Value value) {
        if (is_received && vm::is_gone(value))
            return vm::Value::of(&runtime.scheduler().objects.restore(nullptr, 0, 0));
        if (!is_container(value)) return value;
        const auto [place, is_new] = copies.try_emplace(value.as_cell());
        if (is_new) {
            runtime.meter.charge_items(size_of(value));
            place->second = value.is<List>() ? vm::Value::of(vm::make_list(runtime.heap, size_of(value)))
                                             : vm::Value::of(runtime.maps.make());
            unfilled.push_back(value);
        }
        return place->second;
    };
    const vm::Value result = copy_of(root);
    while (!unfilled.empty()) {
        const vm::Value from = unfilled.back();
        unfilled.pop_back();
        const vm::Value to = copies.at(from.as_cell());
        if (from.is<List>()) {
            for (const vm::Value item : from.as<List>()->span()) vm::push(runtime.heap, *to.as<List>(), copy_of(item));
        } else {
            runtime.maps.for_each(*from.as<Map>(), [&](vm::Value key, vm::Value item) {
                runtime.maps.set(*to.as<Map>(), key, copy_of(item));
            });
        }
    }
    runtime.meter.charge(copies.size());
    return result;
}

// The shape bounds the recursion.
void show_texts_in(Runtime& runtime, vm::Value& value, const Shape& shape) {
    if (value.is<vm::TextValue>()) {
        const auto takes_it = [](const Shape* each) { return each->type == Type::string || each->type == Type::text; };
        const auto alternative = std::ranges::find_if(shape.parts, takes_it);
        if ((shape.any && alternative != shape.parts.end() ? **alternative : shape).type == Type::string)
            value = vm::Value::of(vm::interpolate(runtime, {&value, 1}));
    } else if (shape.any) {
        for (const Shape* alternative : shape.parts) show_texts_in(runtime, value, *alternative);
    } else if (value.is<List>() && shape.type == Type::list) {
        const List& list = *value.as<List>();
        for (std::uint32_t index = 0; index < list.size; ++index)
            show_texts_in(runtime, list.items[index], index < shape.parts.size() ? *shape.parts[index] : *shape.item);
    } else if (value.is<Map>() && shape.type == Type::map) {
        const Map& map = *value.as<Map>();
        runtime.maps.for_each(map, [&](vm::Value key, vm::Value /*item*/) {
            show_texts_in(runtime, *runtime.maps.find(map, key), *shape.item);
        });
    }
}

}  // namespace

vm::Value copy_data(Runtime& runtime, vm::Value value) { return copy(runtime, value, false); }

vm::Value copy_received(Runtime& runtime, vm::Value value) { return copy(runtime, value, true); }

bool is_same_data(Runtime& runtime, vm::Value first, vm::Value second) {
    std::pmr::set<std::pair<std::uint64_t, std::uint64_t>> seen{&runtime.memory};
    vm::Vector<std::pair<vm::Value, vm::Value>> unopened{&runtime.memory};
    bool is_same = true;
    const auto compare = [&](vm::Value left, vm::Value right) {
        if (left == right || (vm::is_gone(left) && vm::is_gone(right))) return;
        if (left.is_number() && right.is_number()) {
            is_same &= std::isnan(left.as_number()) && std::isnan(right.as_number());
        } else if (left.is<vm::String>() && right.is<vm::String>()) {
            is_same &= vm::equal(runtime, left, right);
        } else if (left.is<vm::Vec>() && right.is<vm::Vec>()) {
            is_same &= is_same_vec(*left.as<vm::Vec>(), *right.as<vm::Vec>());
        } else if (!is_container(left) || left.tag() != right.tag() || size_of(left) != size_of(right)) {
            is_same = false;
        } else if (seen.emplace(left.bits(), right.bits()).second) {
            runtime.meter.charge(1 + (size_of(left) / vm::Meter::items_in_a_step));
            unopened.emplace_back(left, right);
        }
    };
    compare(first, second);
    while (is_same && !unopened.empty()) {
        const vm::Value left = unopened.back().first;
        const vm::Value right = unopened.back().second;
        unopened.pop_back();
        if (left.is<List>()) {
            for (std::uint32_t index = 0; index < size_of(left); ++index)
                compare(left.as<List>()->items[index], right.as<List>()->items[index]);
        } else {
            runtime.maps.for_each(*left.as<Map>(), [&](vm::Value key, vm::Value item) {
                const vm::Value* other = runtime.maps.find(*right.as<Map>(), key);
                compare(item, other != nullptr ? *other : vm::Value::absent());
            });
        }
    }
    return is_same;
}

FiberRecord::FiberRecord(Runtime& runtime, vm::Value record) : runtime_{runtime}, fields_{list_in(record, fields)} {}

vm::Value FiberRecord::make(Runtime& runtime, vm::Native& native, std::uint32_t version,
                            std::span<const vm::Value> arguments) {
    return list_of(runtime, {vm::Value::of(&native), vm::Value::number(version),
                             copy_received(runtime, vm::Value::of(vm::make_list(runtime.heap, arguments))),
                             list_of(runtime, {}), list_of(runtime, {})});
}

void FiberRecord::show_texts(const Callable& callable) {
    const List& given = list_in(fields_.items[arguments_field]);
    for (std::uint32_t index = 0; index < std::min(given.size, callable.parameters); ++index)
        show_texts_in(runtime_, given.items[index], *callable.shapes[index]);
}

vm::Native& FiberRecord::native() const {
    require(fields_.items[native_field].is<vm::Native>());
    return *fields_.items[native_field].as<vm::Native>();
}

double FiberRecord::version() const {
    require(fields_.items[version_field].is_number());
    return fields_.items[version_field].as_number();
}

std::span<const vm::Value> FiberRecord::arguments() const { return list_in(fields_.items[arguments_field]).span(); }

List& FiberRecord::copy_arguments() const { return list_in(copy_data(runtime_, fields_.items[arguments_field])); }

vm::Value FiberRecord::checkpoint() const {
    const List& holder = list_in(fields_.items[checkpoint_field]);
    return holder.size > 0 ? holder.items[0] : vm::Value::absent();
}

void FiberRecord::set_checkpoint(vm::Value state) {
    const vm::Value holder = list_of(runtime_, {copy_data(runtime_, state)});
    runtime_.heap.write(fields_, fields_.items[journal_field], list_of(runtime_, {}));
    runtime_.heap.write(fields_, fields_.items[checkpoint_field], holder);
}

bool FiberRecord::is_over() const { return fields_.items[journal_field].is_nil(); }

void FiberRecord::end() noexcept { runtime_.heap.write(fields_, fields_.items[journal_field], vm::Value::nil()); }

List& FiberRecord::journal() const { return list_in(fields_.items[journal_field]); }

std::uint32_t FiberRecord::size() const { return journal().size; }

FiberRecord::JournalEntry FiberRecord::entry(std::uint32_t position) const {
    require(position < size());
    const vm::Value* items = list_in(journal().items[position], entry_fields).items;
    require(items[request_field].is_nil() || list_in(items[request_field]).size > 0);
    require(items[succeeded_field].is_bool() || (items[succeeded_field].is_nil() && position + 1 == size()));
    return {items[request_field], items[succeeded_field], items[answer_field]};
}

bool FiberRecord::is_waiting() const { return size() > 0 && entry(size() - 1).succeeded.is_nil(); }

void FiberRecord::add(vm::Value request) {
    vm::push(runtime_.heap, journal(),
             list_of(runtime_, {copy_data(runtime_, request), vm::Value::nil(), vm::Value::nil()}));
}

void FiberRecord::answer(vm::Value result) { set_answer(true, copy_received(runtime_, result)); }

void FiberRecord::answer(const Error& error) {
    const auto text = [this](const std::string& part) {
        return vm::Value::of(runtime_.strings.make(base::is_valid_utf8(part) ? part : printable(part)));
    };
    set_answer(false, list_of(runtime_, {text(error.kind), text(error.message)}));
}

void FiberRecord::set_answer(bool succeeded, vm::Value answer) {
    require(is_waiting());
    List& last = *journal().items[size() - 1].as<List>();
    runtime_.heap.write(last, last.items[succeeded_field], vm::Value::boolean(succeeded));
    runtime_.heap.write(last, last.items[answer_field], answer);
}

Error FiberRecord::error_of(const JournalEntry& entry) {
    const vm::Value* parts = list_in(entry.answer, 2).items;
    require(parts[0].is<vm::String>() && parts[1].is<vm::String>());
    return {std::string(parts[0].as<vm::String>()->view()), std::string(parts[1].as<vm::String>()->view())};
}

}  // namespace bide::detail
