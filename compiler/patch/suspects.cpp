#include "compiler/patch/suspects.hpp"

#include <algorithm>

namespace bide::compiler {

void Suspects::add(uint32_t number, Marks marks) {
    all_[number].marks = std::move(marks);
    awake_.insert(number);
}

void Suspects::remove(uint32_t number) {
    if (!all_.contains(number)) return;
    wake(number);
    awake_.erase(number);
    all_.erase(number);
}

void Suspects::wake(uint32_t number) {
    const Span rest = all_.at(number).rest;
    by_begin_.erase({rest.begin, number});
    by_end_.erase({rest.end, number});
    awake_.insert(number);
}

uint32_t Suspects::find(const Match::Site& site, const std::function<bool(uint32_t)>& is_obstacle) {
    const uint32_t begin = site.new_statement->span.begin;
    const uint32_t end = site.new_node->span.end;
    while (!by_end_.empty() && by_end_.begin()->first <= end) wake(by_end_.begin()->second);
    while (!by_begin_.empty() && by_begin_.rbegin()->first > begin) wake(by_begin_.rbegin()->second);
    for (auto each = awake_.end(); each != awake_.begin();) {
        const uint32_t number = *--each;
        if (is_obstacle(number)) return number;
        auto& [marks, rest] = all_.at(number);
        const auto next = std::ranges::lower_bound(marks, begin);
        if (next != marks.end() && *next <= end) continue;
        rest = {next != marks.begin() ? *std::prev(next) + 1 : 0, next != marks.end() ? *next : UINT32_MAX};
        by_begin_.emplace(rest.begin, number);
        by_end_.emplace(rest.end, number);
        each = awake_.erase(each);
    }
    return none;
}

Marker::Marker(const Outline& outline) : outline_{outline} {
    for (const Outline::Statement& each : outline.statements) {
        if (each.node->traits().is_loop) loops_.push_back({each.node->span});
    }
    std::ranges::sort(loops_, {}, [](const Loop& loop) { return loop.span.begin; });
    for (uint32_t index = 1; index < loops_.size(); ++index)
        loops_[index].outer = loop_round(loops_[index].span.begin, index - 1);
}

uint32_t Marker::loop_round(uint32_t offset, uint32_t index) const {
    while (index != vm::no_index && loops_[index].span.end <= offset) index = loops_[index].outer;
    return index;
}

Suspects::Marks Marker::marks_of(const Symbol& variable) const {
    Suspects::Marks marks;
    for (const Outline::Use& use : outline_.uses_of(variable)) {
        marks.push_back(use.offset);
        if (use.statement != nullptr) marks.push_back(use.statement->span.end);
        const auto later =
            std::ranges::upper_bound(loops_, use.offset, {}, [](const Loop& loop) { return loop.span.begin; });
        if (later == loops_.begin()) continue;
        const auto last = static_cast<uint32_t>(later - loops_.begin() - 1);
        for (uint32_t index = loop_round(use.offset, last); index != vm::no_index; index = loops_[index].outer)
            marks.insert(marks.end(), {loops_[index].span.begin, loops_[index].span.end});
    }
    std::ranges::sort(marks);
    return marks;
}

}  // namespace bide::compiler
