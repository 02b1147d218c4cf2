// The warnings that one script gives by itself, and the facts from which the project decides the others.
#pragma once

#include <unordered_set>

#include "tools/analysis/meanings.hpp"

namespace bide::tools::analysis {

namespace warning = compiler::warning;

struct Mention {
    std::string_view name;
    Span span;
};

struct GlobalWrite {
    std::string_view name;
    KnownType type;
};

/// The views are of the VM's strings.
struct Facts {
    std::vector<Finding> warnings;
    std::vector<Finding> warnings_if_imported;  ///< Only then can two processes share its variables.

    std::vector<Mention> global_reads;
    std::vector<GlobalWrite> global_writes;
    bool may_quote_global = false;  ///< A text in it has a `$`.
    std::vector<Mention> waits;
    std::vector<std::string_view> raises;
    std::vector<Mention> starts;

    // Any of these may find its way to a `raise`, or to a native that raises it.
    std::unordered_set<std::string_view> texts;
    std::vector<const Node*> joined_texts;
    bool raises_anything = false;  ///< It takes an event's name from the game.

    [[nodiscard]] bool may_raise(std::string_view event) const;
};

Facts find_facts(const Node& file, const Meanings& meanings);

/// A statement that did not parse may set any global or raise any event that it names.
void add_doubtful_facts(std::span<const compiler::Token> tokens, vm::Machine& machine, Facts& facts);

}  // namespace bide::tools::analysis
