#include <algorithm>

#include "base/utf8.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "vm/constants.hpp"

// Built-ins for Lists and Maps, and those that take Strings as well.
namespace bide::runtime {

using vm::ErrorKind;
using vm::List;
using vm::Map;
using vm::String;
using vm::Value;

namespace {

Value push(Invocation call) {
    vm::push(call.runtime.heap, call.writable_list(0), call[1]);
    return Value::nil();
}

Value pop(Invocation call) {
    List& list = call.writable_list(0);
    if (list.size == 0) fail(ErrorKind::index, "pop: the List is empty");
    call.runtime.heap.overwrite(list, list.items[list.size - 1]);
    return list.items[--list.size];
}

Value insert(Invocation call) {
    List& list = call.writable_list(0);
    const uint32_t position = checked_position(call[1], uint64_t{list.size} + 1, call[0]);
    call.runtime.meter.charge_items(list.size - position);
    reserve(call.runtime.heap, list, uint64_t{list.size} + 1);
    call.runtime.heap.overwrite_all(list, list.span().subspan(position));
    std::copy_backward(list.items + position, list.items + list.size, list.items + list.size + 1);
    list.items[position] = call[2];
    ++list.size;
    return Value::nil();
}

Value remove_at(Invocation call) {
    List& list = call.writable_list(0);
    const uint32_t position = checked_position(call[1], list.size, call[0]);
    call.runtime.meter.charge_items(list.size - position);
    const Value item = list.items[position];
    call.runtime.heap.change(list);
    call.runtime.heap.overwrite(list, list.items[position]);
    std::copy(list.items + position + 1, list.items + list.size, list.items + position);
    --list.size;
    return item;
}

Value filled(Invocation call) {
    const double count = call.number(0);
    if (count < 0 || count != std::floor(count)) call.refuse("the count must be whole and not negative");
    if (count > vm::max_items) fail(ErrorKind::memory, "a List cannot hold more than {} items", vm::max_items);
    const auto size = static_cast<uint32_t>(count);
    call.runtime.meter.charge_items(size);
    List* list = make_list(call.runtime.heap, size);
    std::fill_n(list->items, size, call[1]);
    list->size = size;
    return Value::of(list);
}

Value reverse(Invocation call) {
    List& list = call.writable_list(0);
    call.runtime.meter.charge_items(list.size);
    call.runtime.heap.overwrite_all(list, list.span());
    std::ranges::reverse(list.span());
    return Value::nil();
}

// It picks with no branch, as the order is as good as random.
template <class Item, class Less>
void merge_runs(const Item* left, const Item* middle, const Item* end, Item* output, Less less) {
    const Item* right = middle;
    while (left != middle && right != end) {
        const bool takes_right = less(*right, *left);
        *output++ = *(takes_right ? right : left);
        right += static_cast<ptrdiff_t>(takes_right);
        left += static_cast<ptrdiff_t>(!takes_right);
    }
    std::copy(right, end, std::copy(left, middle, output));
}

// An item, and a whole number that gives its order, or the order of its beginning.
struct Ranked {
    uint64_t rank;
    Value item;
};

// NaN goes last, so that the order is total.
uint64_t rank_of_number(Value number) {
    if (std::isnan(number.as_number())) return UINT64_MAX;
    const auto bits = std::bit_cast<uint64_t>(number.as_number() + 0.0);
    return bits >> 63 != 0 ? ~bits : bits | uint64_t{1} << 63;
}

// Names often begin alike, as in "guard 12". Looking further than this would have to cost steps.
size_t shared_beginning(std::span<const Value> strings) {
    std::string_view shared = strings.empty() ? "" : strings.front().as<String>()->view().substr(0, 48);
    for (const Value string : strings)
        shared = {shared.begin(), std::ranges::mismatch(shared, string.as<String>()->view()).in1};
    return shared.size();
}

uint64_t rank_of_text(std::string_view text) {
    uint64_t rank = 0;
    for (size_t index = 0; index < sizeof rank; ++index)
        rank = rank << 8 | (index < text.size() ? static_cast<uint8_t>(text[index]) : 0U);
    return rank;
}

// std::stable_sort would take its buffer from outside the VM's allocator.
template <class Rank, class Less>
void merge_sort(Runtime& runtime, List& list, Rank rank_of, Less less) {
    const size_t size = list.size;
    vm::Vector<Ranked> both{size * 2, &runtime.memory};
    Ranked* from = both.data();
    Ranked* to = from + size;
    std::ranges::transform(list.span(), from, [&](Value item) { return Ranked{rank_of(item), item}; });
    for (size_t width = 1; width < size; width *= 2, std::swap(from, to)) {
        runtime.meter.charge_items(size);
        const auto at = [&](size_t position) { return from + std::min(position, size); };
        for (size_t start = 0; start < size; start += 2 * width)
            merge_runs(at(start), at(start + width), at(start + 2 * width), to + start, less);
    }
    runtime.heap.overwrite_all(list, list.span());
    std::transform(from, from + size, list.items, [](const Ranked& ranked) { return ranked.item; });
}

Value sort(Invocation call) {
    List& list = call.writable_list(0);
    if (!call[1].is_nil()) {
        vm::check_call(call.function(1), 2);
        return call.forward_to(call.runtime.scripts.helper_of(call.native));
    }
    call.runtime.meter.charge_items(list.size);
    if (std::ranges::all_of(list.span(), &Value::is_number)) {
        merge_sort(call.runtime, list, rank_of_number,
                   [](const Ranked& left, const Ranked& right) { return left.rank < right.rank; });
    } else if (std::ranges::all_of(list.span(), &Value::is<String>)) {
        const size_t shared = shared_beginning(list.span());
        const auto rank_of = [shared](Value item) { return rank_of_text(item.as<String>()->view().substr(shared)); };
        merge_sort(call.runtime, list, rank_of, [&](const Ranked& left, const Ranked& right) {
            return left.rank != right.rank ? left.rank < right.rank : less(call.runtime, left.item, right.item, false);
        });
    } else {
        fail(ErrorKind::type, "sort: with no callback, the items must be all Numbers or all Strings");
    }
    return Value::nil();
}

Value keys(Invocation call) {
    call.runtime.meter.charge_items(call.map(0).size());
    return Value::of(call.runtime.maps.keys(call.map(0)));
}

Value values(Invocation call) {
    call.runtime.meter.charge_items(call.map(0).size());
    return Value::of(call.runtime.maps.values(call.map(0)));
}

Value remove(Invocation call) {
    Map& map = call.map(0);
    check_writable(call[0]);
    const Value removed = call.runtime.maps.remove(map, key_in(call.runtime, map, call[1]));
    return removed.is_absent() ? Value::nil() : removed;
}

size_t clamped_position(Invocation call, uint32_t index, uint32_t length) {
    const double position = call.number(index);
    if (position >= 0 && position <= length && static_cast<uint32_t>(position) == position) [[likely]]
        return static_cast<uint32_t>(position);
    if (position != std::floor(position))
        fail(ErrorKind::index, "slice: argument {} is not a whole position", index + 1);
    return static_cast<size_t>(std::clamp<double>(position < 0 ? position + length : position, 0, length));
}

Value slice(Invocation call) {
    const bool is_list = call[0].is<List>();
    const uint32_t length = is_list ? call.list(0).size : call.cell<String>(0, "a List or a String").length;
    const size_t from = clamped_position(call, 1, length);
    const size_t to = std::max(from, call.count > 2 ? clamped_position(call, 2, length) : length);
    call.runtime.meter.charge_items(to - from);
    if (is_list) return Value::of(make_list(call.runtime.heap, call.list(0).span().subspan(from, to - from)));
    vm::Strings& strings = call.runtime.strings;
    String& string = call.string(0);
    const size_t begin = strings.offset_of(&string, from);
    return Value::of(strings.make({string.data() + begin, strings.offset_of(&string, to) - begin}, to - from));
}

// What `equal` would find. Most items are ruled out with no call.
std::span<Value>::iterator find_item(Runtime& runtime, std::span<Value> items, Value wanted) {
    if (wanted.is<String>()) {
        const uint32_t size = wanted.as<String>()->size;
        const char first = size > 0 ? *wanted.as<String>()->data() : '\0';
        const char last = size > 0 ? wanted.as<String>()->view().back() : '\0';
        return std::ranges::find_if(items, [&](Value item) {
            if (!item.is<String>() || item.as<String>()->size != size) return false;
            const std::string_view text = item.as<String>()->view();
            return size == 0 || (text.back() == last && text.front() == first && equal(runtime, item, wanted));
        });
    }
    const bool is_nothing = vm::equals_nil(wanted) || wanted.as_number() == 0;
    if (!is_nothing && wanted.tag() != vm::Tag::other && !is_constant_part(wanted) &&
        !(wanted.is_number() && std::isnan(wanted.as_number())))
        return std::find(items.begin(), items.end(), wanted);
    return std::ranges::find_if(items, [&](Value item) {
        if (item.is_number() && item.as_number() != 0) return false;
        return equal(runtime, item, wanted);
    });
}

// A position, or -1.
double search(Invocation call, std::string_view wanted) {
    if (call[0].is<List>()) {
        const std::span items = call.list(0).span();
        const auto found = find_item(call.runtime, items, call[1]);
        call.runtime.meter.charge_items(static_cast<uint64_t>(found - items.begin()));
        return found == items.end() ? -1 : static_cast<double>(found - items.begin());
    }
    auto& string = call.cell<String>(0, wanted);
    const size_t offset = find_text(call.runtime.meter, string.view(), call.string(1).view());
    if (offset == std::string_view::npos) return -1;
    return static_cast<double>(string.is_ascii() ? offset : base::count_code_points(string.view().substr(0, offset)));
}

Value index_of(Invocation call) { return Value::number(search(call, "a List or a String")); }

Value has(Invocation call) {
    if (!call[0].is<Map>()) return Value::boolean(search(call, "a Map, a List or a String") >= 0);
    const Map& map = call.map(0);
    return Value::boolean(call.runtime.maps.find(map, key_in(call.runtime, map, call[1])) != nullptr);
}

// `has`, with errors that speak of the operator.
Value is_in(Invocation call) {
    if (call[0].is<String>() && !call[1].is<String>())
        fail(ErrorKind::type, "only a String can be `in` a String, but got {}", vm::a_type_name(call[1]));
    if (!call[0].is<Map>() && !call[0].is<List>() && !call[0].is<String>())
        fail(ErrorKind::type, "`in` looks in a Map, a List or a String, but got {}", vm::a_type_name(call[0]));
    return has(call);
}

}  // namespace

vm::Native* make_membership_test(Runtime& runtime) { return make_built_in(runtime, {"in", entry_of<is_in>, {2, 2}}); }

void define_container_built_ins(Runtime& runtime) {
    define_built_ins(runtime, {BIDE_LIST_BUILT_INS(BIDE_BUILT_IN)});
    define_built_ins(runtime, {BIDE_MAP_BUILT_INS(BIDE_BUILT_IN)});
    define_built_ins(runtime, {BIDE_SEQUENCE_BUILT_INS(BIDE_BUILT_IN)});
}

}  // namespace bide::runtime
