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

/// To a global, or to a field.
struct Write {
    std::string_view name;
    KnownType type;
};

/// Stands for the name of a field in `x[key]`, which may be any.
inline constexpr std::string_view computed_field = "[]";

/// The views are of the VM's strings.
struct Facts {
    std::vector<Finding> warnings;
    std::vector<Finding> warnings_if_imported;  ///< Only then can two processes share its variables.

    std::vector<Mention> global_reads;
    std::vector<Write> global_writes;
    bool may_quote_global = false;  ///< A text in it has a `$`.
    std::vector<Mention> waits;
    std::vector<std::string_view> raises;
    std::vector<Mention> starts;
    std::vector<Mention> asked_ids;  ///< By `seen`.
    std::vector<Mention> ids;        ///< These are views of the source.

    std::vector<Write> field_writes;
    std::vector<Mention> field_uses;  ///< Each name once.
    std::vector<std::string_view> structs;
    std::vector<Mention> type_tests;
    std::set<std::pair<std::string_view, std::string_view>>
        borrowed;  ///< The script and name of each imported function.

    // Any of these may find its way to a `raise`, or to a native that raises it.
    std::unordered_set<std::string_view> texts;
    std::vector<const Node*> joined_texts;
    bool raises_anything = false;  ///< It takes an event's name from the game.

    [[nodiscard]] bool may_raise(std::string_view event) const;
};

Facts find_facts(const Node& file, const Meanings& meanings);

/// A statement that did not parse may set any global or field, or raise any event, that it names.
void add_doubtful_facts(const compiler::Tree& tree, vm::Machine& machine, Facts& facts);

}  // namespace bide::tools::analysis
