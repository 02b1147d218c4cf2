#include "tools/lines/line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>

#include "compiler/syntax/views.hpp"
#include "runtime/tooling/languages.hpp"
#include "runtime/tooling/text.hpp"

namespace bide::tools::lines {
namespace {

using compiler::Node;
using compiler::NodeKind;

bool is_for_a_tool(std::string_view comment) {
    constexpr std::string_view directives[] = {"expect:", "expect error", "expect compile", "choose:", "allow:"};
    return std::ranges::any_of(directives, [&](std::string_view each) { return comment.starts_with(each); });
}

void append_comment(std::string& words, std::string_view comment) {
    if (comment.starts_with("/*")) comment.remove_suffix(2);
    while (!comment.empty()) {
        std::string_view row = comment.substr(0, comment.find('\n'));
        comment.remove_prefix(std::min(row.size() + 1, comment.size()));
        row = without_blanks(row.substr(std::min(row.find_first_not_of("/* \t"), row.size())));
        if (!row.empty() && !is_for_a_tool(row)) words.append(words.empty() ? "" : "\n").append(row);
    }
}

class LineFinder {
public:
    LineFinder(const std::string& script, const compiler::Tree& tree) : script_(script), tree_(tree) {
        for (std::uint32_t at = 0; at < tree.source.size(); ++at) {
            if (tree.source[at] == '\n') row_starts_.push_back(at + 1);
        }
        for (const compiler::Comment& comment : tree.comments) note(comment);
    }

    std::vector<Line> find() {
        visit(*tree_.file, *tree_.file, false);
        std::ranges::sort(lines_, {}, [](const Line& line) { return line.span.begin; });
        return std::move(lines_);
    }

private:
    [[nodiscard]] std::uint32_t row_of(std::uint32_t offset) const {
        return static_cast<std::uint32_t>(std::ranges::upper_bound(row_starts_, offset) - row_starts_.begin());
    }

    /// One that follows code is about that code.
    void note(const compiler::Comment& comment) {
        const std::uint32_t row = row_of(comment.span.begin);
        if (comment.kind != compiler::Comment::Kind::line && comment.kind != compiler::Comment::Kind::block) return;
        if (!without_blanks(tree_.spelling({row_starts_[row - 1], comment.span.begin})).empty()) return;
        std::string words = std::move(comments_above_[row]);
        comments_above_.erase(row);
        append_comment(words, tree_.spelling(comment.span));
        comments_above_[row_of(comment.span.end - 1) + 1] = std::move(words);
    }

    void visit(const Node& node, const Node& parent, bool is_nested) {
        if (node.kind == NodeKind::text) add(node, parent, is_nested);
        for (const Node& child : node) visit(child, node, is_nested || node.kind == NodeKind::text);
    }

    void add(const Node& text, const Node& parent, bool is_nested) {
        const compiler::TextDetails& details = text.details();
        Line& line = lines_.emplace_back(Line{script_, std::string(details.id), std::string(details.wording)});
        for (const std::string_view tag : details.tags) line.tags.append(line.tags.empty() ? "#" : " #").append(tag);
        if (details.is_said) {
            const Node& speaker = compiler::Call{parent}.arguments().front();
            if (speaker.kind != NodeKind::literal) line.speaker = tree_.spelling(speaker.span);
        }
        line.number = row_of((details.is_said ? parent : text).span.begin);
        // Only the first Text of a row takes its comment.
        if (auto comment = comments_above_.extract(line.number)) line.comment = std::move(comment.mapped());
        line.span = text.span;
        line.end_of_string = details.end_of_string;
        line.is_nested = is_nested;
        line.is_value = !details.is_said && parent.kind != NodeKind::option;
    }

    const std::string& script_;
    const compiler::Tree& tree_;
    std::vector<std::uint32_t> row_starts_{0};
    std::map<std::uint32_t, std::string> comments_above_;
    std::vector<Line> lines_;
};

tooling::WordingParts parts_of(std::string_view wording) {
    tooling::WordingParts parts;
    (void)tooling::parse_wording(wording, parts);
    return parts;
}

}  // namespace

std::string Line::place() const { return fmt::format("{}.bide:{}", tooling::printable(script), number); }

std::vector<Line> find_lines(const std::string& script, const compiler::Tree& tree) {
    return LineFinder(script, tree).find();
}

std::size_t count_words(std::string_view wording) {
    std::size_t count = 0;
    bool is_counted = false;
    for (const tooling::WordingPart& part : parts_of(wording)) {
        if (part.kind == tooling::WordingPart::Kind::arm) is_counted = false;
        if (part.kind != tooling::WordingPart::Kind::words) continue;
        for (const char byte : part.text) {
            if (byte == ' ' || byte == '\n' || byte == '\t') is_counted = false;
            const bool is_letter = std::isalnum(static_cast<unsigned char>(byte)) != 0 || (byte & 0x80) != 0;
            if (is_letter && !std::exchange(is_counted, true)) ++count;
        }
    }
    return count;
}

std::string fault_of(std::string_view translation, std::string_view wording) {
    std::set<std::string_view> names;
    for (const tooling::WordingPart& part : parts_of(wording)) {
        if (part.is_placeholder()) names.insert(part.text);
    }
    return tooling::problem_of_translation(translation, [&](std::string_view name) { return names.contains(name); });
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view without_blanks(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text = text.substr(0, text.find_last_not_of(blanks) + 1);
    return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

}  // namespace bide::tools::lines
