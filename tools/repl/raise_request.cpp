#include "tools/repl/raise_request.hpp"

#include <algorithm>

#include "runtime/tooling/text.hpp"

namespace bide::tools::repl {
namespace {

/// Takes a word off the front. Spaces inside quotes do not end it.
std::string_view take_word(std::string_view& text) {
    bool in_quotes = false;
    std::size_t size = 0;
    for (; size < text.size() && (in_quotes || (text[size] != ' ' && text[size] != '\t')); ++size) {
        if (text[size] == '"') in_quotes = !in_quotes;
        if (text[size] == '\\' && size + 1 < text.size()) ++size;
    }
    const std::string_view word = text.substr(0, size);
    text = trim(text.substr(size));
    return word;
}

}  // namespace

std::string_view trim(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

Result<RaiseRequest> read_raise(std::string_view text) {
    Error misuse{"usage", "write :raise EVENT [on OBJECT] [with PAYLOAD], such as :raise Knock on door with 3"};
    const std::string_view event = take_word(text);
    if (event.empty()) return misuse;
    RaiseRequest request{event.starts_with('"') ? std::string(event) : tooling::quote(event)};
    std::string_view word = take_word(text);
    if (word == "on") {
        for (word = take_word(text); !word.empty() && word != "with"; word = take_word(text)) {
            request.object.append(request.object.empty() ? "" : " ").append(word);
        }
        if (request.object.empty()) return misuse;
    }
    if (!word.empty() && (word != "with" || text.empty())) return misuse;
    request.payload = text;
    return request;
}

}  // namespace bide::tools::repl
