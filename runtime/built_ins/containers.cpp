#include <algorithm>

#include "runtime/built_ins/built_ins.hpp"
#include "vm/utf8.hpp"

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
    call.runtime.heap.overwrite(list.items[list.size - 1]);
    return list.items[--list.size];
}

Value insert(Invocation call) {
    List& list = call.writable_list(0);
    const uint32_t position = checked_position(call[1], uint64_t{list.size} + 1, call[0]);
    call.runtime.meter.charge_items(list.size - position);
    reserve(call.runtime.heap, list, uint64_t{list.size} + 1);
    call.runtime.heap.overwrite_all(list.span().subspan(position));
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
    call.runtime.heap.overwrite(item);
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
    const List& list = call.writable_list(0);
    call.runtime.meter.charge_items(list.size);
    call.runtime.heap.overwrite_all(list.span());
    std::ranges::reverse(list.span());
    return Value::nil();
}

// std::stable_sort would take its buffer from outside the VM's allocator.
template <class Less>
void merge_sort(Runtime& runtime, const List& list, Less less) {
    vm::Vector<Value> from{list.items, list.items + list.size, &runtime.memory};
    vm::Vector<Value> to{list.size, &runtime.memory};
    for (size_t width = 1; width < from.size(); width *= 2, from.swap(to)) {
        runtime.meter.charge_items(from.size());
        const auto at = [&](size_t position) { return from.data() + std::min(position, from.size()); };
        for (size_t start = 0; start < from.size(); start += 2 * width) {
            std::merge(at(start), at(start + width), at(start + width), at(start + 2 * width), to.data() + start, less);
        }
    }
    runtime.heap.overwrite_all(list.span());
    std::ranges::copy(from, list.items);
}

Value sort(Invocation call) {
    const List& list = call.writable_list(0);
    if (!call[1].is_nil()) {
        vm::check_call(call.function(1), 2);
        call.arguments[-vm::frame_header] = Value::of(&call.runtime.scripts.merge_sort());
        return Value::forwarded();
    }
    call.runtime.meter.charge_items(list.size);
    if (std::ranges::all_of(list.span(), &Value::is_number)) {
        merge_sort(call.runtime, list, [](Value left, Value right) {
            // NaN goes last, so that the order is total.
            return left.as_number() < right.as_number() ||
                   (std::isnan(right.as_number()) && !std::isnan(left.as_number()));
        });
    } else if (std::ranges::all_of(list.span(), &Value::is<String>)) {
        merge_sort(call.runtime, list, [&](Value left, Value right) { return less(call.runtime, left, right, false); });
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
    const Map& map = call.map(0);
    call.runtime.meter.charge_items(map.size());
    List* list = make_list(call.runtime.heap, map.size());
    call.runtime.maps.for_each(map, [list](Value /*key*/, Value value) { list->items[list->size++] = value; });
    return Value::of(list);
}

Value remove(Invocation call) {
    Map& map = call.map(0);
    check_writable(call[0]);
    const Value removed = call.runtime.maps.remove(map, call[1]);
    return removed.is_absent() ? Value::nil() : removed;
}

size_t clamped_position(Invocation call, uint32_t index, uint32_t length) {
    const double position = call.number(index);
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

// A position, or -1.
double search(Invocation call, std::string_view wanted) {
    if (call[0].is<List>()) {
        const std::span items = call.list(0).span();
        const auto found = std::ranges::find_if(items, [&](Value item) { return equal(call.runtime, item, call[1]); });
        call.runtime.meter.charge_items(static_cast<uint64_t>(found - items.begin()));
        return found == items.end() ? -1 : static_cast<double>(found - items.begin());
    }
    auto& string = call.cell<String>(0, wanted);
    const size_t offset = find_text(call.runtime.meter, string.view(), call.string(1).view());
    if (offset == std::string_view::npos) return -1;
    return static_cast<double>(string.is_ascii() ? offset : vm::count_code_points(string.view().substr(0, offset)));
}

Value index_of(Invocation call) { return Value::number(search(call, "a List or a String")); }

Value has(Invocation call) {
    if (call[0].is<Map>()) return Value::boolean(call.runtime.maps.find(call.map(0), call[1]) != nullptr);
    return Value::boolean(search(call, "a Map, a List or a String") >= 0);
}

}  // namespace

void define_container_built_ins(Runtime& runtime) {
    define_built_ins(runtime, {
                                  {"push", entry_of<push>, 2, 2},
                                  {"pop", entry_of<pop>, 1, 1},
                                  {"insert", entry_of<insert>, 3, 3},
                                  {"remove_at", entry_of<remove_at>, 2, 2},
                                  {"filled", entry_of<filled>, 2, 2},
                                  {"reverse", entry_of<reverse>, 1, 1},
                                  {"sort", entry_of<sort>, 1, 2},
                                  {"keys", entry_of<keys>, 1, 1},
                                  {"values", entry_of<values>, 1, 1},
                                  {"remove", entry_of<remove>, 2, 2},
                                  {"slice", entry_of<slice>, 2, 3},
                                  {"index_of", entry_of<index_of>, 2, 2},
                                  {"has", entry_of<has>, 2, 2},
                              });
}

}  // namespace bide::runtime
