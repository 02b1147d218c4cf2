// The ways in which alignment finds pairs in a gap, which is what lies between two matches on either side.
#pragma once

#include "compiler/patch/alignment.hpp"

namespace bide::compiler {

struct Gap {
    struct Entry {
        const Node* node;
        Fingerprint print;
        const Node* wrapper = nullptr;  // The body that it was taken out of, to be compared with what is outside.
        bool is_barred = false;         // It had a likely match, but one that a change of state would hang on.

        // It only says something, or pauses.
        bool is_line() const { return node->kind == NodeKind::expression_statement && !print.changes_state; }
    };
    using Key = uint64_t Fingerprint::*;

    std::span<Entry> olds;
    std::span<Entry> news;

    bool is_equal_by(Key key) const;
    // Pairs off, first with first, the entries whose key is on both sides equally often and at most `most` times.
    vm::Vector<Candidate> pairs_by(vm::Memory& memory, Key key, size_t most = SIZE_MAX) const;
    // The lines that have the same id.
    vm::Vector<Candidate> pairs_by_id(vm::Memory& memory) const;
    // The entries that are equal, the lines that read much the same, and the compound statements that hold much the
    // same.
    vm::Vector<Candidate> candidates_by_content(Versions versions) const;
    // Goes through the guesses in `chain`, in which a mistake may only cost a line. Where `rivals` leave one in doubt
    // it takes the pair that repeats a line, and if a change of state hangs on it, it takes none.
    void settle_doubts(vm::Vector<Candidate>& chain, std::span<const Candidate> rivals) const;
};

// The candidates that keep their order on both sides and have the highest score together.
vm::Vector<Candidate> best_chain(vm::Memory& memory, vm::Vector<Candidate> candidates);

// All the fixed text in a statement.
vm::Text words_of(vm::Memory& memory, const Node& statement);

// A pause, or a line so short that it may well be written twice by chance.
bool is_stock(const Gap::Entry& entry);

}  // namespace bide::compiler
