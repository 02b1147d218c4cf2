// Where the answers to `Choose` come from, on the stage and with stand-ins.
#pragma once

#include <bide/testing.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bide::tools {

/// Errors: `argument` if it is past the last of that many options.
Result<std::uint64_t> checked_choice(std::uint64_t choice, std::size_t options);

class Answers {
public:
    /// Is asked once the setup's choices have run out. If it is empty the answer is 0.
    using Ask = std::function<Result<std::uint64_t>(const std::vector<std::string>& options)>;

    Answers(const TestSetup& setup, Ask ask) : setup_(setup), ask_(std::move(ask)) {}

    /// Errors: `argument` for a choice that is past the last option; those of the Ask.
    Result<std::uint64_t> next(const std::vector<Value>& options);

    std::uint64_t used = 0;   ///< Of the setup's choices. A save holds it.
    std::uint64_t asked = 0;  ///< Since the world was made or loaded.

private:
    const TestSetup& setup_;
    Ask ask_;
};

}  // namespace bide::tools
