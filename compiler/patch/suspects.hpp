#pragma once

#include <functional>
#include <set>

#include "compiler/patch/match.hpp"

namespace bide::compiler {

// The variables that may keep a frame behind, as it is tried at one site after another. Whether one does depends only
// on where the site is among its *marks*: its mentions, and the bounds of the statements and loops round those. So a
// variable that was no obstacle is not asked again until a site reaches a mark.
class Suspects {
public:
    using Marks = std::vector<uint32_t>;  // Sorted.
    static constexpr uint32_t none = vm::no_index;

    void add(uint32_t number, Marks marks);
    void remove(uint32_t number);
    // The highest number for which `is_obstacle` holds at the site, or `none`.
    uint32_t find(const Match::Site& site, const std::function<bool(uint32_t)>& is_obstacle);

private:
    struct Suspect {
        Marks marks;
        Span rest{};  // While it is not awake, the stretch between two marks in which it is no obstacle.
    };

    void wake(uint32_t number);

    std::map<uint32_t, Suspect> all_;
    std::set<uint32_t> awake_;
    // The others, by each end of their rest.
    std::set<std::pair<uint32_t, uint32_t>> by_begin_;
    std::set<std::pair<uint32_t, uint32_t>> by_end_;
};

// Works out the marks of the variables of one script.
class Marker {
public:
    explicit Marker(const Outline& outline);

    Suspects::Marks marks_of(const Symbol& variable) const;

private:
    struct Loop {
        Span span;
        uint32_t outer = vm::no_index;
    };

    // The innermost of loop `index` and those round it that holds the offset.
    uint32_t loop_round(uint32_t offset, uint32_t index) const;

    const Outline& outline_;
    std::vector<Loop> loops_;  // By where they begin.
};

}  // namespace bide::compiler
