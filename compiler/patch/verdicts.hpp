#pragma once

#include <memory>
#include <unordered_map>

#include "compiler/patch/patch.hpp"
#include "compiler/patch/suspects.hpp"

namespace bide::compiler {

// Says of every point of a script what its Plan would. A plan has a step for each variable, so all the plans of a
// function cost the square of its length. This follows the variables from point to point, and shows Patch only the one
// that stands in the way. It is right for points in any order, and quick for that of the source.
class Verdicts {
public:
    explicit Verdicts(Patch& patch);

    // Its steps are not complete.
    Plan of_frame(const vm::ResumePoint& point);
    // What `Patch::store_plan` would give as its reason.
    Reason of_store(const Plan& file_frame);

private:
    // An old variable, by its block and its name.
    using Name = std::pair<uint32_t, uint64_t>;

    // What one version of a function holds at the last point that was asked about. Both lists are outermost first.
    struct Holdings {
        std::vector<uint32_t> all;
        std::vector<const vm::Live*> others;  // Operands, the state of loops, and defers.

        // Calls `note(index, is_held)` for each variable that comes or goes.
        template <class Note>
        void go_to(const vm::Script& script, uint32_t innermost, Note note);
    };

    struct Frame {
        Holdings before;
        Holdings after;
        std::map<Name, const vm::Live*> saved;
        std::map<Name, uint32_t> wanted;
        Suspects suspects;  // By the index of the new variable.
    };

    Patch& patch_;
    std::unordered_map<const Patch*, std::unique_ptr<Verdicts>> parts_;
    Marker marker_;
    std::unordered_map<const vm::Function*, Frame> frames_;
    Suspects of_store_;  // The first new variable has the highest number.
};

}  // namespace bide::compiler
