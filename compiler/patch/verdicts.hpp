#pragma once

#include "compiler/patch/patch.hpp"

namespace bide::compiler {

// Says of every point of a script whether a frame there moves.
class Verdicts {
public:
    explicit Verdicts(Patch& patch) : patch_{patch} {}

    Plan of_frame(const vm::ResumePoint& point) { return patch_.plan(point); }
    Reason of_store(const Plan& file_frame) { return patch_.store_plan(&file_frame).reason; }

private:
    Patch& patch_;
};

}  // namespace bide::compiler
