#include "base/wording.hpp"

#include <algorithm>
#include <charconv>

#include "base/numbers.hpp"
#include "base/plurals.hpp"
#include "base/utf8.hpp"

namespace bide::base {

namespace {

class WordingParser {
public:
    WordingParser(std::string_view wording, WordingParts& parts) : rest_{wording}, parts_{parts} {}

    std::string run() {
        if (words({}, 0) && !rest_.empty()) refuse("a `}` closes nothing; write `\\}` for a brace");
        return std::move(problem_);
    }

private:
    using Kind = WordingPart::Kind;

    // The last two are the marks of direction, with which a translator into Arabic or Hebrew keeps the braces in order.
    static constexpr std::string_view blanks[] = {" ", "\t", "\r", "\n", "\xE2\x80\x8E", "\xE2\x80\x8F"};

    // That of the blank that the text begins with, or 0.
    static size_t blank_size(std::string_view text) {
        for (const std::string_view blank : blanks) {
            if (text.starts_with(blank)) return blank.size();
        }
        return 0;
    }

    bool refuse(std::string problem) {
        problem_ = std::move(problem);
        return false;
    }

    std::string_view take(size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        return taken;
    }
    void skip_blanks() {
        while (const size_t size = blank_size(rest_)) take(size);
    }
    std::string_view take_word() {
        skip_blanks();
        const std::string_view run = rest_.substr(0, rest_.find_first_of("{},"));
        size_t size = 0;
        while (size < run.size() && blank_size(run.substr(size)) == 0) ++size;
        return take(size);
    }
    bool accept(char mark) {
        skip_blanks();
        return rest_.starts_with(mark) && !take(1).empty();
    }
    uint32_t here() const { return static_cast<uint32_t>(parts_.size()); }

    // Up to a `}` or the end. `counted` names what a `#` stands for, if anything.
    bool words(std::string_view counted, uint32_t depth) {
        while (!rest_.empty() && rest_.front() != '}') {
            const std::string_view plain = take(rest_.find_first_of(counted.empty() ? "{}\\" : "{}\\#"));
            if (!plain.empty()) {
                parts_.push_back({Kind::words, plain});
            } else if (const char mark = take(1).front(); mark == '#') {
                parts_.push_back({Kind::value, counted});
            } else if (!(mark == '{' ? placeholder(depth) : escape())) {
                return false;
            }
        }
        return true;
    }

    bool escape() {
        constexpr std::string_view written = "nrt\"`\\{}#";
        constexpr std::string_view meant = "\n\r\t\"`\\{}#";
        if (const size_t found = rest_.empty() ? std::string_view::npos : written.find(take(1).front());
            found != std::string_view::npos) {
            parts_.push_back({Kind::escape, {}, static_cast<uint32_t>(meant[found])});
            return true;
        }
        uint32_t point = 0;
        if (rest_.starts_with('{') && *(rest_.data() - 1) == 'u') {
            const char* end = rest_.data() + rest_.size();
            const auto [stop, fault] = std::from_chars(rest_.data() + 1, end, point, 16);
            if (fault == std::errc{} && stop != end && *stop == '}' && is_scalar_value(point)) {
                take(static_cast<size_t>(stop + 1 - rest_.data()));
                parts_.push_back({Kind::escape, {}, point});
                return true;
            }
        }
        return refuse("a `\\` begins no escape; write `\\\\` for a backslash");
    }

    // A name is the source of an expression, so a comma in brackets or in quotes does not end it.
    std::string_view take_name() {
        skip_blanks();
        size_t size = 0;
        bool is_quoted = false;
        for (int brackets = 0; size < rest_.size() && rest_[size] != '{' && rest_[size] != '}'; ++size) {
            const char mark = rest_[size];
            if (mark == '"') is_quoted = !is_quoted;
            if (is_quoted) {
                size += mark == '\\' ? 1 : 0;
            } else if (mark == ',' && brackets == 0) {
                break;
            } else {
                brackets += int{mark == '(' || mark == '['} - int{mark == ')' || mark == ']'};
            }
        }
        const std::string_view name = take(size);
        size_t end = 0;
        for (size_t at = 0; at < name.size();) {
            const size_t blank = blank_size(name.substr(at));
            at += std::max<size_t>(blank, 1);
            if (blank == 0) end = at;
        }
        return name.substr(0, end);
    }

    bool placeholder(uint32_t depth) {
        const std::string_view name = take_name();
        if (name.empty()) return refuse("a `{` names no placeholder; write `\\{` for a brace");
        if (accept('}')) {
            parts_.push_back({Kind::value, name});
            return true;
        }
        if (!accept(',')) return refuse("a `{` is never closed; write `\\{` for a brace");
        const std::string_view sort = take_word();
        if ((sort != "plural" && sort != "select") || !accept(','))
            return refuse("only `plural,` or `select,` can follow a placeholder's name");
        if (depth == deepest_arms) return refuse("`plural` and `select` nest too deep");
        return arms(name, sort == "plural", depth + 1);
    }

    bool arms(std::string_view name, bool is_plural, uint32_t depth) {
        const uint32_t choice = here();
        parts_.push_back({is_plural ? Kind::plural : Kind::select, name});
        bool has_other = false;
        while (!accept('}')) {
            const std::string_view key = take_word();
            if (key.empty() || !accept('{')) return refuse("expected an arm such as `other {...}`, or a `}`");
            if (is_plural && !is_plural_category(key) && !exact_number_of(key))
                return refuse("a plural's arms are zero, one, two, few, many, other, and those such as =0");
            has_other |= key == "other";
            const uint32_t arm = here();
            parts_.push_back({Kind::arm, key});
            if (!words(is_plural ? name : "", depth)) return false;
            if (!accept('}')) return refuse("an arm is never closed");
            parts_.push_back({Kind::end_of_arm});
            parts_[arm].next = here();
        }
        parts_[choice].next = here();
        for (uint32_t arm = choice + 1; arm != here(); arm = parts_[arm].next)
            parts_[parts_[arm].next - 1].next = here();
        return has_other || refuse("a `plural` or a `select` has no arm `other`");
    }

    std::string_view rest_;
    WordingParts& parts_;
    std::string problem_;
};

}  // namespace

std::string parse_wording(std::string_view wording, WordingParts& parts) {
    parts.clear();
    return WordingParser{wording, parts}.run();
}

std::optional<double> exact_number_of(std::string_view key) {
    if (!key.starts_with('=')) return std::nullopt;
    const bool is_negative = key.starts_with("=-");
    const std::optional<double> number = parse_number(key.substr(is_negative ? 2 : 1));
    return number && is_negative ? -*number : number;
}

}  // namespace bide::base
