// Goes through a script once the project's globals are known, and shows each node to each family of warnings.
#pragma once

#include "tools/analysis/ledger.hpp"

namespace bide::tools::analysis {

/// A node, and what becomes of its value.
struct Site {
    enum class Use : std::uint8_t { dropped, tested, returned, assigned_to, kept };

    const Node& node;
    const Site* parent;  ///< Null for the file.
    Use use;
    bool in_try;
};

/// What a script is reviewed against.
struct Surroundings {
    const HostIndex& host;
    const Ledger& ledger;
    bool is_on_stage;
};

struct Review {
    const vm::Script& script;
    const Meanings& meanings;
    const Surroundings& project;
    const Types& types;
    std::vector<Finding>& warnings;

    void warn(std::string_view name, Span span, std::string message, std::string hint) const {
        warnings.push_back({name, span, std::move(message), std::move(hint)});
    }
    /// For a name that is none of the choices. The hint gives the nearest, or else lists them.
    void warn_among(std::string_view name, Span span, std::string message, std::string_view written,
                    const std::vector<std::string_view>& choices) const;
    /// The node's source for a message, or `...` if it is long.
    [[nodiscard]] std::string_view spelling(const Node& node) const;
    /// Whether the value surely is none of those kinds. A call that gives nil has a warning of its own.
    [[nodiscard]] bool is_never(const Node& value, Kinds wanted) const;
    /// How to make the value one of those kinds.
    [[nodiscard]] std::string conversion_hint(const Node& value, const KnownType& wanted) const;
    /// Warns if a String of that type is never the text, and tells whether it did.
    bool check_choice(Span span, const KnownType& type, std::string_view text) const;
    /// Warns, as `name`, if the host would refuse the value. `taker` is such as "argument 2 of `Move`".
    void check_fit(std::string_view name, const std::string& taker, const Node& value,
                   const TypeDescription& wanted) const;
};

/// "did you mean ...?", or empty.
std::string nearest_among(std::string_view wanted, const std::vector<std::string_view>& choices);

void review(const Node& file, const vm::Script& script, const Meanings& meanings, const Surroundings& project,
            std::vector<Finding>& warnings);

// The families, each in a file of its own.
void check_arguments(const Site& site, const Review& review);
void check_conditions(const Site& site, const Review& review);
void check_equality(const Site& site, const Review& review);
void check_idle_code(const Site& site, const Review& review);
void check_members(const Site& site, const Review& review);
void check_nil_results(const Site& site, const Review& review);
void check_operands(const Site& site, const Review& review);
void check_patterns(const Site& site, const Review& review);
void check_renames(const Node& file, const Review& review);
void check_texts(const Node& file, const Review& review);

}  // namespace bide::tools::analysis
