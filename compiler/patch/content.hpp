// Compares blocks, arms and functions by what is in them, in whatever order that stands.
#pragma once

#include <functional>
#include <span>

#include "compiler/patch/fingerprint.hpp"

namespace bide::compiler {

// Visits a hash for each statement, condition and pair of neighbouring words in `node`, with how many statements
// inside `node` stand round it. A short statement gives about three.
void for_each_feature(Fingerprints& prints, const Node& node,
                      const std::function<void(uint64_t feature, uint32_t depth)>& visit);

struct Content {
    explicit Content(vm::Memory& memory) : features{&memory}, effects{&memory} {}
    Content(vm::Memory& memory, Fingerprints& prints, const Node& node);

    // Both are sorted.
    vm::Vector<uint64_t> features;
    vm::Vector<uint64_t> effects;  // The exact print and the gist of each simple statement that changes state.

    size_t effects_shared_with(const Content& other) const;
    // Whether the two do much the same. Effects may be added, dropped or retuned, but not mostly put in others' place.
    bool acts_like(const Content& other) const;
};

// An old thing and a new one that may be the same, by their positions.
struct Candidate {
    uint32_t old_position;
    uint32_t new_position;
    double score;
};

// The pairs that have at least that share of their features in common.
vm::Vector<Candidate> resemblances(vm::Memory& memory, std::span<const Content> olds, std::span<const Content> news,
                                   double least);

// Those that beat every other candidate for either of their two by more than `margin`.
vm::Vector<Candidate> clear_winners(vm::Memory& memory, std::span<const Candidate> candidates, double margin);

}  // namespace bide::compiler
