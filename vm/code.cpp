#include "vm/code.hpp"

#include <algorithm>

namespace bide::vm {

namespace {

uint32_t value_at(const Vector<Run>& runs, uint32_t pc) {
    const auto after = std::ranges::upper_bound(runs, pc, {}, &Run::pc);
    return after == runs.begin() ? no_index : std::prev(after)->value;
}

}  // namespace

Function& Script::function_at(const Word* word) const {
    return **std::prev(std::ranges::upper_bound(functions_by_pc, pc_of(word), {}, &Function::first_pc));
}

uint32_t Script::cleanup_at(const Word* word) const { return value_at(cleanup_runs, pc_of(word)); }

void Script::forget_cached_structures() {
    std::ranges::fill(links, bide::compiled::Link{});
    for (const uint32_t pc : member_uses) {
        const Op op = code[pc].narrow.op;
        if (op == Op::GetSlot || op == Op::SetSlot) code[pc + 1].field.shape = FieldCache::no_shape;
    }
}

bool Script::is_in_defer_body(const Word* word) const {
    uint32_t index = cleanup_at(word);
    while (index != no_index && cleanups[index].role != Cleanup::Role::defer_body) index = cleanups[index].parent;
    return index != no_index;
}

uint32_t Script::offset_at(const Word* word) const { return value_at(offset_runs, pc_of(word)); }

uint32_t Script::local_at(const Word* word) const { return value_at(local_runs, pc_of(word)); }

const ResumePoint* Script::call_point_at(const Word* word) const {
    for (const ResumePoint& point : std::ranges::equal_range(points, pc_of(word), {}, &ResumePoint::pc)) {
        if (point.role != ResumePoint::Role::loop_head) return &point;
    }
    return nullptr;
}

uint32_t Script::line_of(uint32_t offset) const {
    return static_cast<uint32_t>(std::ranges::upper_bound(line_starts, offset) - line_starts.begin());
}

}  // namespace bide::vm
