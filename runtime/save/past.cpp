#include "runtime/save/past.hpp"

#include <algorithm>

#include "runtime/scheduling/inboxes.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

bool is_read_by_pages(const vm::Cell& cell) { return cell.kind == vm::Kind::list || cell.kind == vm::Kind::map; }

}  // namespace

std::span<const Value> Past::present_row(vm::Cell& cell) const {
    if (cell.kind == vm::Kind::list) return static_cast<vm::List&>(cell).span();
    if (cell.kind == vm::Kind::map) {
        const auto& map = static_cast<vm::Map&>(cell);
        if (map.is_record()) return {map.values, map.fields};
        return {reinterpret_cast<const Value*>(map.table->entries()), size_t{map.table->used} * 2};
    }
    if (cell.kind == vm::Kind::store) return {static_cast<vm::Store&>(cell).slots, static_cast<vm::Store&>(cell).count};
    if (cell.kind == vm::Kind::instance) return machine_.structs.fields_of(static_cast<vm::Instance&>(cell));
    if (cell.kind == vm::Kind::box) return {&static_cast<vm::Box&>(cell).value, 1};
    return {};
}

Outline Past::present_outline(vm::Cell& cell) const {
    Outline outline;
    outline.size = outline.length = static_cast<uint32_t>(present_row(cell).size());
    if (cell.kind == vm::Kind::map) {
        const auto& map = static_cast<vm::Map&>(cell);
        outline.size = map.size();
        if (map.is_record()) outline.shape = &machine_.maps.shape_of(map);
    } else if (cell.kind == vm::Kind::store) {
        outline.script = static_cast<vm::Store&>(cell).script;
        outline.run = static_cast<vm::Store&>(cell).run;
    } else if (cell.kind == vm::Kind::closure) {
        outline.function = static_cast<vm::Closure&>(cell).function;
    } else if (cell.kind == vm::Kind::process) {
        outline.size = count_taken(static_cast<ScriptProcess&>(cell));
    }
    return outline;
}

std::span<const Value> Past::row(vm::Cell& cell, uint32_t from) const {
    const Copy* copy = find(cell);
    const std::span<const Value> whole = copy != nullptr && copy->pages.empty() ? copy->row : present_row(cell);
    const size_t length = copy != nullptr ? copy->outline.length : whole.size();
    const size_t page = from / page_length;
    const size_t end = is_read_by_pages(cell) ? std::min(length, (page + 1) * page_length) : length;
    if (from < end && copy != nullptr && !copy->pages.empty() && !copy->pages[page].empty())
        return std::span{copy->pages[page]}.subspan(from % page_length);
    return from < end ? whole.subspan(from, end - from) : std::span<const Value>{};
}

Past::Copy& Past::copy_of(vm::Cell& cell) {
    const auto [entry, is_new] = copies_.try_emplace(&cell);
    Copy& copy = entry->second;
    if (!is_new) return copy;
    copy.outline = present_outline(cell);
    if (is_read_by_pages(cell) && copy.outline.length > page_length) {
        copy.pages.resize((copy.outline.length + page_length - 1) / page_length);
        has_pages_ = true;
    } else {
        const std::span whole = present_row(cell);
        copy.row.assign(whole.begin(), whole.end());
        machine_.heap.settle(cell);
    }
    return copy;
}

void Past::keep_page(vm::Cell& cell, Copy& copy, size_t page) {
    if (page >= copy.pages.size() || !copy.pages[page].empty()) return;
    const std::span values = row(cell, static_cast<uint32_t>(page * page_length));
    copy.pages[page].assign(values.begin(), values.end());
}

void Past::keep(vm::Cell& cell) {
    Copy& copy = copy_of(cell);
    for (size_t page = 0; page < copy.pages.size(); ++page) keep_page(cell, copy, page);
    machine_.heap.settle(cell);
}

void Past::keep_part(vm::Cell& cell, std::span<const Value> part) {
    Copy& copy = copy_of(cell);
    if (copy.pages.empty()) return;
    for (const Value& slot : part)
        keep_page(cell, copy, static_cast<size_t>(&slot - present_row(cell).data()) / page_length);
}

void Past::settle(vm::Cell& cell) {
    if (find(cell) != nullptr) copies_.erase(&cell);
    machine_.heap.settle(cell);
}

}  // namespace bide::runtime
