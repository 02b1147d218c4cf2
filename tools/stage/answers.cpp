#include "tools/stage/answers.hpp"

#include <fmt/format.h>

namespace bide::tools {

Result<std::uint64_t> checked_choice(std::uint64_t choice, std::size_t options) {
    if (choice < options) return choice;
    return Error{"argument",
                 fmt::format("the choice {} is past the last of {} options, which count from 0", choice, options)};
}

Result<std::uint64_t> Answers::next(const std::vector<Value>& options) {
    ++asked;
    if (used < setup_.choices.size()) return checked_choice(setup_.choices[used++], options.size());
    if (!ask_ || options.empty()) return std::uint64_t{0};
    std::vector<std::string> texts;
    texts.reserve(options.size());
    for (const Value& option : options) {
        Result<std::string> text = option.text();
        if (!text) return text.error();
        texts.push_back(std::move(*text));
    }
    return ask_(texts);
}

}  // namespace bide::tools
