#include "runtime/testing/misspelt_marks.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "runtime/testing/expectations.hpp"

namespace bide::runner {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// Each mark's letters, and other words that people use for it.
constexpr std::pair<std::string_view, std::string_view> spellings[] = {
    {"expect", output_mark},
    {"expected", output_mark},
    {"expectoutput", output_mark},
    {"expectedoutput", output_mark},
    {"expecterror", error_mark},
    {"expectederror", error_mark},
    {"expectruntimeerror", error_mark},
    {"expectcompileerror", compile_error_mark},
    {"expectedcompileerror", compile_error_mark},
    {"expectcompilationerror", compile_error_mark},
    {"choose", choice_mark},
    {"choice", choice_mark},
};

bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }

/// The same, but for one letter added, left out, changed, or swapped with the next.
bool is_one_slip_from(std::string_view word, std::string_view wanted) {
    while (!word.empty() && !wanted.empty() && word.front() == wanted.front()) {
        word.remove_prefix(1);
        wanted.remove_prefix(1);
    }
    while (!word.empty() && !wanted.empty() && word.back() == wanted.back()) {
        word.remove_suffix(1);
        wanted.remove_suffix(1);
    }
    if (word.size() == 2 && wanted.size() == 2) return word[0] == wanted[1] && word[1] == wanted[0];
    return word.size() <= 1 && wanted.size() <= 1;
}

/// Whether what follows a mark's words fits that mark, rather than a sentence that happens to begin with them.
bool fits_mark(std::string_view mark, std::string_view rest, bool has_capital) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    rest = rest.substr(0, rest.find_last_not_of(" \t*/") + 1);
    if (mark == choice_mark) return std::ranges::none_of(rest, is_letter) && rest.find_first_of("0123456789") != none;
    if (mark == compile_error_mark) return true;
    if (rest.empty()) return mark == error_mark;
    if (rest[0] == ':') return true;
    if (has_capital && mark == output_mark) return false;
    return is_letter(rest[0]) ? std::ranges::all_of(rest, is_letter) : rest[0] != ',' && rest[0] != '.';
}

/// `text` follows the comment's opening.
std::string_view mark_near(std::string_view text) {
    // No mark has more words than this.
    constexpr int most_words = 3;
    // Bytes past ASCII take in the no-break spaces that come with pasted text.
    const auto is_gap = [](char byte) { return (byte & 0x80) != 0 || std::string_view(" \t-_*!/").find(byte) != none; };
    std::string letters;
    std::string_view nearest;
    bool has_capital = false;
    for (int word = 0; word < most_words; ++word) {
        while (!text.empty() && is_gap(text[0])) text.remove_prefix(1);
        if (text.empty() || !is_letter(text[0])) break;
        has_capital |= text[0] <= 'Z';
        for (; !text.empty() && is_letter(text[0]); text.remove_prefix(1)) letters += static_cast<char>(text[0] | 0x20);
        for (const auto& [spelling, mark] : spellings) {
            if (is_one_slip_from(letters, spelling) && fits_mark(mark, text, has_capital)) nearest = mark;
        }
    }
    return nearest;
}

std::size_t next_comment(std::string_view line, std::size_t from) {
    for (from = line.find('/', from); from != none; from = line.find('/', from + 1)) {
        if (line.substr(from, 2) == "//" || line.substr(from, 2) == "/*") break;
    }
    return from;
}

/// The first that is not inside a string, which cannot span lines.
std::size_t first_comment(std::string_view line) {
    std::vector<char> open;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const bool in_string = !open.empty() && open.back() == '"';
        if (in_string && line[at] == '\\') {
            ++at;
        } else if (line[at] == (in_string ? '"' : '}')) {
            if (!open.empty()) open.pop_back();
        } else if (line[at] == '"' || line[at] == '{') {
            open.push_back(line[at]);
        } else if (!in_string && next_comment(line.substr(at, 2), 0) == 0) {
            return at;
        }
    }
    return none;
}

}  // namespace

std::string_view misspelt_mark_in(std::string_view line) {
    // All that follows this mark is output.
    line = line.substr(0, line.find(output_mark));
    for (std::size_t start = first_comment(line); start != none;) {
        while (line.substr(start, 3) == "///") ++start;
        const std::size_t end = next_comment(line, start + 2);
        const std::string_view comment = line.substr(start, end - start);
        const bool is_right = comment.starts_with(error_mark) || comment.starts_with(compile_error_mark) ||
                              comment.starts_with(choice_mark);
        if (const std::string_view mark = is_right ? "" : mark_near(comment.substr(2)); !mark.empty()) return mark;
        start = end;
    }
    return {};
}

}  // namespace bide::runner
