// What the source of a story tells: what its scripts can notice, and which of their lines have not been reached.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/tooling/costs.hpp"
#include "runtime/tooling/probe.hpp"
#include "tools/explore/exploration.hpp"

namespace bide::tools::explore {

class Reading {
public:
    /// Where every VM of the search counts its statements.
    tooling::Tally tally;
    tooling::Noticed noticed;

    /// Reads the scripts that it has not met. Tells whether they notice more than those before them.
    bool add(const std::vector<tooling::CompiledScript>& scripts);

    /// Whether a statement has run for the first time since the last call.
    bool has_reached_more();
    /// By file and line.
    [[nodiscard]] std::vector<Unreached> unreached() const;

private:
    struct Statement {
        const std::uint64_t* count;
        Unreached description;
    };

    void read(const tooling::CompiledScript& script);

    std::map<std::string, std::vector<Statement>, std::less<>> files_;
    std::vector<const std::uint64_t*> zero_counts_;
};

}  // namespace bide::tools::explore
