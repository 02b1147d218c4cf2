#include "scene/yaml_layout.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "scene/text.hpp"

namespace sample {

namespace {

using Style = YamlEntry::Style;

/// YAML wants a mark before a longer key.
constexpr std::size_t longest_unmarked_key = 1000;

std::string written_key(const YamlEntry& entry) { return entry.is_users_key ? yaml_text(entry.key) : entry.key; }

std::string on_one_line(const YamlEntry& entry) {
    if (entry.style == Style::scalar) return entry.value;
    std::string text;
    for (const YamlEntry& part : entry.parts) {
        const std::string key = written_key(part);
        text.append(text.empty() ? "" : ", ").append(key.size() > longest_unmarked_key ? "? " : "");
        text.append(key).append(": ").append(on_one_line(part));
    }
    return "{" + text + "}";
}

class Layout {
public:
    std::string text;

    void add_file(const std::vector<YamlEntry>& entries, const Comments& comments) {
        add_lines(comments.above, 0);
        for (const YamlEntry& entry : entries) add(entry, comments.of(entry.key), 0);
        add_lines(comments.below, 0);
        for (const YamlEntry& entry : entries) add_orphans(entry, comments.of(entry.key), 0);
    }

private:
    void add(const YamlEntry& entry, const Comments& comments, int indent) {
        add_lines(comments.above, indent);
        if (indent > 0) add_orphans(entry, comments, indent);
        const auto is_commented = [&](const YamlEntry& part) { return comments.of(part.key).has_any(); };
        const bool has_lines = entry.style == Style::item || (entry.style == Style::lines && !entry.parts.empty()) ||
                               std::ranges::any_of(entry.parts, is_commented);
        const std::string margin(static_cast<std::size_t>(indent), ' ');
        text += margin;
        if (entry.style == Style::item) {
            text += "- id: " + entry.key;
        } else {
            const std::string key = written_key(entry);
            text += key.size() > longest_unmarked_key ? "? " + key + "\n" + margin + ":" : key + ":";
            if (!has_lines) text += entry.style == Style::block ? " |" : " " + on_one_line(entry);
        }
        text += comments.beside + "\n";
        is_in_block_ = entry.style == Style::block;
        if (is_in_block_) text += entry.value;
        if (has_lines) {
            for (const YamlEntry& part : entry.parts) add(part, comments.of(part.key), indent + 2);
        }
        add_lines(comments.below, indent);
    }

    void add_lines(const std::vector<CommentLine>& lines, int indent) {
        for (const CommentLine& line : lines) add_line(line.text, indent + line.shift);
    }

    void add_line(const std::string& comment, int indent) {
        if (!comment.empty()) {
            // Indented as far as the rows, it would be one more of them.
            if (is_in_block_ && indent > 1) indent = 0;
            is_in_block_ = false;
            text.append(static_cast<std::size_t>(std::max(indent, 0)), ' ').append(comment);
        }
        text += '\n';
    }

    void add_orphans(const YamlEntry& entry, const Comments& comments, int indent) {
        std::set<std::string_view> written;
        for (const YamlEntry& part : entry.parts) written.insert(part.key);
        for (const auto& [key, part] : comments.parts) {
            if (written.contains(key) || !part.has_any()) continue;
            add_line("# On the deleted " + in_quotes(part.name.empty() ? key : part.name) + ":", indent);
            add_all(part, indent);
        }
    }

    void add_all(const Comments& comments, int indent) {
        const auto add_unshifted = [&](const std::vector<CommentLine>& lines) {
            for (const CommentLine& line : lines) {
                if (!line.text.empty()) add_line(line.text, indent);
            }
        };
        add_unshifted(comments.above);
        if (!comments.beside.empty()) add_line(comments.beside.substr(comments.beside.find('#')), indent);
        for (const auto& part : comments.parts) add_all(part.second, indent);
        add_unshifted(comments.below);
    }

    bool is_in_block_ = false;
};

}  // namespace

std::string yaml_text(const std::string& text) {
    constexpr std::array<std::string_view, 9> reserved{"true", "false", "null", "yes", "no", "on", "off", "y", "n"};
    std::string lower = text;
    for (char& letter : lower) letter = to_lower(letter);
    const bool is_plain = !lower.empty() && lower.front() >= 'a' && lower.front() <= 'z' && lower.back() != ' ' &&
                          lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789 _-./'") == std::string::npos &&
                          std::ranges::find(reserved, lower) == reserved.end();
    return is_plain ? text : in_quotes(text);
}

std::string lay_out(const std::vector<YamlEntry>& entries, const Comments& comments) {
    Layout layout;
    layout.add_file(entries, comments);
    return std::move(layout.text);
}

}  // namespace sample
