#include "scene/comments.hpp"

#include <algorithm>
#include <span>

#include "scene/uuid.hpp"

namespace sample {

namespace {

/// A key or an entity. They are listed in the order of the file, after the file itself.
struct Anchor {
    Comments* comments = nullptr;
    std::size_t parent = 0;
    std::size_t offset = 0;
    std::size_t end = 0;  ///< The first anchor that is not within it.
    std::size_t line_start = 0;
    int indent = 0;  ///< That of its line.
};

class CommentPlacer {
public:
    CommentPlacer(const YamlDocument& document, Comments& comments) : text_(document.text), anchors_{{&comments}} {
        list_parts(document.root, 0);
        std::size_t scanned = 0;
        for (std::size_t index = 1; index < anchors_.size(); ++index) {
            Anchor& anchor = anchors_[index];
            anchor.offset = std::max(anchor.offset, scanned);
            const std::size_t line_end = text_.substr(scanned, anchor.offset - scanned).rfind('\n');
            const bool is_new_line = line_end != std::string_view::npos;
            anchor.line_start = is_new_line ? scanned + line_end + 1 : anchors_[index - 1].line_start;
            anchor.indent = is_new_line || index == 1 ? indent_at(anchor.line_start) : anchors_[index - 1].indent;
            scanned = anchor.offset;
        }
    }

    /// Of a comment or a blank line, in the order of the file.
    void place(std::size_t offset) {
        while (next_ < anchors_.size() && anchors_[next_].offset < offset) {
            settle();
            owner_ = next_++;
        }
        const std::string_view comment = text_.substr(offset, text_.find('\n', offset) - offset);
        const std::size_t line_start = offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
        const std::string_view before = text_.substr(line_start, offset - line_start);
        const std::size_t code_end = before.find_last_not_of(" \t") + 1;
        // What only opens something has its comment above that.
        if (next_ == 1 || before.find_first_not_of(" \t-[{") == std::string_view::npos)
            return place_line(comment, code_end == 0 ? indent_at(line_start) : next_indent());

        Comments& comments = *anchors_[ending_on(line_start)].comments;
        const std::string gap(code_end == before.size() ? " " : before.substr(code_end));
        if (comments.beside.empty()) {
            comments.beside = gap + std::string(comment);
        } else {
            comments.above.push_back({std::string(comment)});
        }
    }

    /// Gives the lines that wait to whatever comes next.
    void settle() {
        Comments& file = *anchors_.front().comments;
        if (next_ == 1) {
            // Only the header is sure to stay on top. What a blank line sets apart from it is the first key's.
            const auto header_end = std::ranges::find(waiting_.rbegin(), waiting_.rend(), "", &CommentLine::text);
            const auto end = header_end == waiting_.rend() ? waiting_.end() : header_end.base();
            file.above.assign(waiting_.begin(), end);
            waiting_.erase(waiting_.begin(), end);
        }
        if (next_ == anchors_.size()) return move_waiting(file.below, 0);
        move_waiting(anchors_[next_].comments->above, next_indent());
    }

private:
    void list_parts(const YamlNode& node, std::size_t parent) {
        Comments& whole = *anchors_[parent].comments;
        for (const YamlNode& child : node.children) {
            const bool is_entity = node.kind == YamlNode::Kind::list;
            const bool is_id = child.key == "id" && node.key.empty() && parent != 0;
            const std::string key =
                is_entity ? to_text(parse_uuid(child.find("id")->text).value_or(Uuid())) : child.key;
            Comments& comments = is_id ? whole : whole.parts[key];
            if (is_entity) {
                const YamlNode* name = child.find("name") != nullptr ? child.find("name") : child.find("template");
                comments.name = name != nullptr ? name->text : key;
            }
            anchors_.push_back({&comments, parent, child.offset});
            list_parts(child, anchors_.size() - 1);
        }
        anchors_[parent].end = anchors_.size();
    }

    [[nodiscard]] int indent_at(std::size_t line_start) const {
        return static_cast<int>(text_.find_first_not_of(" \t", line_start) - line_start);
    }

    [[nodiscard]] int next_indent() const { return next_ < anchors_.size() ? anchors_[next_].indent : 0; }

    [[nodiscard]] bool begins_its_line(std::size_t index) const {
        return index == 1 || anchors_[index].line_start != anchors_[index - 1].line_start;
    }

    /// The largest thing that has nothing more to come, and begins on that line or is closed by its bracket.
    [[nodiscard]] std::size_t ending_on(std::size_t line_start) const {
        std::size_t index = next_ - 1;
        const int indent = indent_at(line_start);
        const bool closes = std::string_view("}],").find(text_[line_start + static_cast<std::size_t>(indent)]) !=
                                std::string_view::npos &&
                            anchors_[index].line_start != line_start;
        for (std::size_t up = anchors_[index].parent; up != 0 && anchors_[up].end == next_; up = anchors_[up].parent) {
            const bool is_within_bracket = closes && (anchors_[index].indent > indent || !begins_its_line(index));
            if (anchors_[up].line_start != line_start && !is_within_bracket) break;
            index = up;
        }
        return index;
    }

    /// A comment that is indented further than what follows it belongs to what it is under.
    void place_line(std::string_view comment, int indent) {
        waiting_.push_back({std::string(comment), indent});
        if (comment.empty()) return;
        while (owner_ != 0 && (anchors_[owner_].indent > indent || !begins_its_line(owner_)))
            owner_ = anchors_[owner_].parent;
        const Anchor& owner = anchors_[owner_];
        if (owner.end == next_ && owner.indent > next_indent()) move_waiting(owner.comments->below, owner.indent);
    }

    void move_waiting(std::vector<CommentLine>& lines, int indent) {
        for (CommentLine& line : waiting_) lines.push_back({std::move(line.text), line.shift - indent});
        waiting_.clear();
    }

    std::string_view text_;
    std::vector<Anchor> anchors_;
    std::size_t next_ = 1;
    std::size_t owner_ = 0;  ///< The deepest anchor that a comment may yet be under.
    std::vector<CommentLine> waiting_;
};

bool is_yaml_space(char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; }

/// Past that many bytes that are not spaces.
std::size_t past_ink(std::string_view text, std::size_t at, std::size_t count) {
    for (; count > 0 && at < text.size(); ++at) count -= is_yaml_space(text[at]) ? 0U : 1U;
    return at;
}

/// A doubled single quote is one of the text's own.
std::size_t past_quotes(std::string_view text, std::size_t at) {
    const char quote = text[at];
    for (++at; at < text.size(); ++at) {
        if (quote == '"' ? text[at] == '\\' : text.substr(at, 2) == "''") {
            ++at;
        } else if (text[at] == quote) {
            break;
        }
    }
    return at + 1;
}

/// Where each comment and blank line begins. The parser skips them, but any `#` outside its scalars begins one.
std::vector<std::size_t> find_comments(std::string_view text, std::span<const YamlScalar> scalars) {
    std::vector<std::size_t> offsets;
    for (std::size_t at = 0; at < text.size();) {
        const char letter = text[at];
        if (letter == '#' || (letter == '\n' && (at == 0 || text[at - 1] == '\n'))) {
            offsets.push_back(at);
            at = text.find('\n', at) + 1;
        } else if (letter == '&') {
            at = text.find_first_of(" \t\n,]}", at);
        } else if (is_yaml_space(letter) || letter == '!' || scalars.empty() || scalars.front().offset > at) {
            ++at;
        } else {
            const std::size_t ink = scalars.front().ink;
            scalars = scalars.subspan(1);
            if (!scalars.empty() && scalars.front().offset <= at) continue;
            if (letter == '|' || letter == '>') {
                at = text.find_first_of("#\n", at);
                if (text[at] == '#') offsets.push_back(at);
                at = text.find('\n', at);
            }
            at = letter == '"' || letter == '\'' ? past_quotes(text, at) : past_ink(text, at, ink);
        }
    }
    return offsets;
}

}  // namespace

const Comments& Comments::of(std::string_view key) const {
    static const Comments none;
    const auto found = parts.find(key);
    return found == parts.end() ? none : found->second;
}

bool Comments::has_any() const {
    const auto is_comment = [](const CommentLine& line) { return !line.text.empty(); };
    return !beside.empty() || std::ranges::any_of(above, is_comment) || std::ranges::any_of(below, is_comment) ||
           std::ranges::any_of(parts, [](const auto& part) { return part.second.has_any(); });
}

Comments read_comments(const YamlDocument& document) {
    Comments comments;
    CommentPlacer placer(document, comments);
    for (const std::size_t offset : find_comments(document.text, document.scalars)) placer.place(offset);
    placer.settle();
    return comments;
}

}  // namespace sample
