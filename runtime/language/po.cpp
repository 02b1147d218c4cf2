#include "runtime/language/po.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/utf8.hpp"
#include "compiler/syntax/source_text.hpp"

namespace bide::runtime {

namespace {

std::string_view without_indent(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t\f\v"), text.size()));
}

class PoReader {
public:
    PoFile run(std::string_view bytes) {
        while (!bytes.empty()) {
            const size_t end = std::min(bytes.find_first_of("\r\n"), bytes.size());
            ++line_;
            read_line(without_indent(bytes.substr(0, end)));
            bytes.remove_prefix(end);
            bytes.remove_prefix(bytes.starts_with("\r\n") ? 2 : std::min<size_t>(bytes.size(), 1));
        }
        if (stage_ == Stage::comments) file_.last_comments = entry_.comments;
        end_entry();
        return std::move(file_);
    }

private:
    enum class Stage : uint8_t { comments, context, source, translation };

    void spoil(uint32_t line, std::string message) {
        if (!std::exchange(is_spoilt_, true)) file_.problems.push_back({line, std::move(message)});
    }

    void end_entry() {
        if (stage_ == Stage::context || stage_ == Stage::source) spoil(entry_.line, "this entry has no msgstr");
        if (stage_ == Stage::translation && !is_spoilt_) file_.entries.push_back(std::move(entry_));
        entry_ = {};
        stage_ = Stage::comments;
        is_spoilt_ = false;
    }

    void read_line(std::string_view line) {
        const bool is_obsolete = line.starts_with("#~") && !line.starts_with("#~|");
        if (is_obsolete) line = without_indent(line.substr(2));
        const bool follows_gap = std::exchange(is_in_gap_, line.empty());
        if (line.empty()) return;
        if (line.starts_with('#')) {
            if (stage_ == Stage::translation) end_entry();
            entry_.comments.emplace_back(line);
            entry_.is_fuzzy |= find_fuzzy_flag(line) != std::string_view::npos;
            return;
        }
        const std::string_view word = line.substr(0, line.find_first_of(" \t\""));
        // What stands apart from a whole entry does not spoil it.
        if (follows_gap && stage_ == Stage::translation && !word.empty() && !word.starts_with("msg")) end_entry();
        if (!word.empty()) keyword(word);
        entry_.is_obsolete |= is_obsolete;
        if (stage_ == Stage::comments) {
            file_.problems.push_back({line_, "expected msgctxt, msgid or a comment"});
        } else if (!word.empty() && without_indent(line.substr(word.size())).empty()) {
            return;
        } else {
            strings(without_indent(line.substr(word.size())), stage_ == Stage::context  ? *entry_.context
                                                              : stage_ == Stage::source ? entry_.source
                                                                                        : entry_.translation);
        }
    }

    void keyword(std::string_view word) {
        if (word == "msgctxt" || word == "msgid") {
            const Stage next = word == "msgid" ? Stage::source : Stage::context;
            if (stage_ >= next) end_entry();
            if (stage_ == Stage::comments) entry_.line = line_;
            if (next == Stage::context) entry_.context.emplace();
            stage_ = next;
        } else if (stage_ == Stage::comments) {
            return;
        } else if (word == "msgid_plural" || word.starts_with("msgstr[")) {
            spoil(line_, "a plural belongs in the msgstr, as in {n, plural, one {...} other {...}}");
            stage_ = Stage::translation;
        } else if (word == "msgstr") {
            if (std::exchange(stage_, Stage::translation) != Stage::source) spoil(line_, "this msgstr has no msgid");
        } else {
            spoil(line_, "expected msgctxt, msgid, msgstr, a string in quotes or a comment");
        }
    }

    void strings(std::string_view rest, std::string& output) {
        while (!rest.empty() && !rest.starts_with('#')) {
            if (!rest.starts_with('"'))
                return spoil(line_, "expected a string in quotes; write \\\" for a quote inside one");
            for (rest.remove_prefix(1); !rest.starts_with('"');) {
                if (rest.empty()) return spoil(line_, "this string has no closing quote");
                const char byte = rest.front();
                rest.remove_prefix(1);
                output += byte == '\\' && !rest.empty() ? escape(rest) : byte;
            }
            rest = without_indent(rest.substr(1));
        }
    }

    char escape(std::string_view& rest) {
        constexpr std::string_view written = "ntrabfv\\\"'?";
        constexpr std::string_view meant = "\n\t\r\a\b\f\v\\\"'?";
        if (const size_t found = written.find(rest.front()); found != std::string_view::npos) {
            rest.remove_prefix(1);
            return meant[found];
        }
        const bool is_hexadecimal = rest.starts_with('x');
        uint8_t byte = 0;
        const auto [stop, fault] =
            std::from_chars(rest.data() + (is_hexadecimal ? 1 : 0), rest.data() + std::min<size_t>(rest.size(), 3),
                            byte, is_hexadecimal ? 16 : 8);
        if (fault != std::errc{}) spoil(line_, "unknown escape; write \\\\ for a backslash, and so \\\\{ for a brace");
        rest.remove_prefix(static_cast<size_t>(stop - rest.data()));
        return static_cast<char>(byte);
    }

    PoFile file_;
    PoEntry entry_;
    Stage stage_ = Stage::comments;
    bool is_in_gap_ = false;  // The last line was empty.
    bool is_spoilt_ = false;
    uint32_t line_ = 0;
};

// In small letters, with no dashes.
std::string charset_of(const PoFile& file) {
    constexpr std::string_view key = "charset=";
    const auto header = std::ranges::find_if(file.entries, &PoEntry::is_header);
    const size_t start = header != file.entries.end() ? header->translation.find(key) : std::string::npos;
    std::string charset;
    if (start == std::string::npos) return charset;
    const std::string_view rest = without_indent(std::string_view{header->translation}.substr(start + key.size()));
    for (const char letter : rest.substr(0, rest.find_first_of(" ;\r\n"))) {
        if (letter != '-' && letter != '_') charset += static_cast<char>(letter | ' ');
    }
    return charset;
}

// Tells whether it could be made UTF-8.
bool recode(std::string& text, std::string_view charset) {
    if (std::ranges::all_of(text, [](char byte) { return static_cast<uint8_t>(byte) < 0x80; })) return true;
    if (charset == "iso88591" || charset == "latin1") {
        for (const char byte : std::exchange(text, {})) base::append_code_point(text, static_cast<uint8_t>(byte));
        return true;
    }
    // A template says CHARSET, and many files that began as ASCII still say so.
    return (charset.empty() || charset == "utf8" || charset == "charset" || charset.ends_with("ascii")) &&
           base::is_valid_utf8(text);
}

}  // namespace

size_t find_fuzzy_flag(std::string_view comment) {
    if (!comment.starts_with("#,") && !comment.starts_with("#=")) return std::string_view::npos;
    for (size_t start = 2; start < comment.size();) {
        const size_t end = std::min(comment.find_first_of(", \t", start), comment.size());
        if (comment.substr(start, end - start) == "fuzzy") return start;
        start = end + 1;
    }
    return std::string_view::npos;
}

PoFile read_po(std::string_view bytes) {
    if (bytes.size() > largest_catalogue)
        return {{}, {{1, fmt::format("a catalogue cannot be larger than {} MiB", largest_catalogue >> 20)}}};
    constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
    const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    const bool is_marked = is_utf16 || bytes.starts_with(utf8_mark);
    std::pmr::string decoded;
    if (const auto fault = is_utf16 ? compiler::decode_source("", bytes, decoded) : std::nullopt)
        return {{}, {{std::max(fault->line, 1U), fault->message}}};
    PoFile file = PoReader{}.run(is_utf16 ? std::string_view{decoded} : bytes.substr(is_marked ? utf8_mark.size() : 0));
    const std::string charset = is_marked ? "" : charset_of(file);
    for (PoEntry& entry : std::exchange(file.entries, {})) {
        std::vector<std::string> comments = std::exchange(entry.comments, {});
        for (std::string& comment : comments) {
            if (recode(comment, charset)) entry.comments.push_back(std::move(comment));
        }
        if (recode(entry.source, charset) && recode(entry.translation, charset) &&
            (!entry.context || recode(*entry.context, charset))) {
            file.entries.push_back(std::move(entry));
        } else {
            file.problems.push_back({entry.line, "this entry is not UTF-8; convert the file with `msgconv -t UTF-8`"});
        }
    }
    std::ranges::sort(file.problems, {}, &PoProblem::line);
    return file;
}

}  // namespace bide::runtime
