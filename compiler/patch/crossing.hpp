#pragma once

#include "compiler/patch/match.hpp"

namespace bide::compiler {

// The statements that a patch takes from one side of a resume point to the other.
class Crossings {
public:
    Crossings(vm::Memory& memory, const Match& match);

    // A statement of the new version that was on the other side of the point in the old one, or null.
    const Node* at(const Match::Site& site) const;

private:
    // Where the statements with one fingerprint stand, of those that alignment did not find unchanged in their place.
    struct Strays {
        vm::Vector<const Node*> olds;
        vm::Vector<const Node*> news;
    };

    std::pmr::monotonic_buffer_resource arena_;
    vm::Vector<Strays> strays_;
};

}  // namespace bide::compiler
