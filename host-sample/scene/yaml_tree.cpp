#include "scene/yaml_tree.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "scene/text.hpp"

namespace sample {

namespace {

std::size_t line_of(const YAML::Mark& mark) { return static_cast<std::size_t>(std::max(mark.line, 0)) + 1; }

/// An exception is the only way to stop the parser.
struct YamlRefusal {
    std::size_t line;
    std::string why;
};

class TreeBuilder : public YAML::EventHandler {
public:
    YamlNode root;
    std::vector<YamlScalar> scalars;

    /// The parser notices a missing quote or bracket long after the place to mend.
    [[nodiscard]] YamlRefusal explain(const YAML::Exception& problem) const {
        if (problem.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return {last_line_, "a quote is never closed"};
        if (problem.msg == YAML::ErrorMsg::END_OF_MAP_FLOW && !open_.empty())
            return {open_.back().node.line, "a { is not closed, or a comma is missing after it"};
        if (problem.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW && !open_.empty())
            return {open_.back().node.line, "a [ is not closed, or a comma is missing after it"};
        // The message may hold a piece of the file.
        const std::string escaped = in_quotes(problem.msg);
        return {line_of(problem.mark), escaped.substr(1, escaped.size() - 2)};
    }

    void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
    void OnDocumentEnd() override { has_ended_ = true; }
    void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
        if (!has_ended_) add({.line = line_of(mark)});
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
        throw YamlRefusal{line_of(mark), "a scene file has no aliases; share values through a template"};
    }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                  const std::string& value) override {
        YamlNode node = begin(mark, tag, tag == "?" ? YamlNode::Kind::plain : YamlNode::Kind::text);
        // The parser turns the escapes \_ and \N into single bytes.
        if (!is_utf8(value)) throw YamlRefusal{node.line, "write \\_ as \\u00A0, and \\N as \\u0085"};
        node.text = value;
        const auto is_ink = [](char letter) { return letter != ' ' && letter != '\t' && letter != '\n'; };
        scalars.push_back({node.offset, static_cast<std::size_t>(std::ranges::count_if(value, is_ink))});
        add(std::move(node));
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                         YAML::EmitterStyle::value /*style*/) override {
        open_.push_back({begin(mark, tag, YamlNode::Kind::list)});
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                    YAML::EmitterStyle::value /*style*/) override {
        open_.push_back({begin(mark, tag, YamlNode::Kind::map)});
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct Open {
        YamlNode node;
        std::optional<YamlNode> key{};  ///< While it waits for its value.
        std::map<std::string, std::size_t> key_lines{};
    };

    YamlNode begin(const YAML::Mark& mark, const std::string& tag, YamlNode::Kind kind) {
        constexpr std::size_t deepest = 16;
        last_line_ = line_of(mark);
        if (has_ended_) throw YamlRefusal{last_line_, "this is outside the scene, and a file holds only one"};
        if (open_.size() > deepest) throw YamlRefusal{last_line_, "this is nested too deeply"};
        if (tag.size() > 1) throw YamlRefusal{last_line_, "a scene file has no tags; put text with a ! in quotes"};
        return {.kind = kind, .line = last_line_, .offset = static_cast<std::size_t>(std::max(mark.pos, 0))};
    }

    void close() {
        YamlNode node = std::move(open_.back().node);
        open_.pop_back();
        add(std::move(node));
    }

    void add(YamlNode node) {
        if (open_.empty()) {
            root = std::move(node);
            return;
        }
        Open& parent = open_.back();
        if (parent.node.kind == YamlNode::Kind::map && !parent.key) return take_key(parent, std::move(node));
        if (parent.key) {
            node.key = std::move(parent.key->text);
            node.line = parent.key->line;
            node.offset = parent.key->offset;
            parent.key.reset();
        }
        parent.node.children.push_back(std::move(node));
    }

    static void take_key(Open& parent, YamlNode key) {
        if (!key.is_scalar()) throw YamlRefusal{key.line, "expected text as a key"};
        if (const auto [first, is_new] = parent.key_lines.emplace(key.text, key.line); !is_new)
            throw YamlRefusal{key.line,
                              excerpt(key.text) + " was already given on line " + std::to_string(first->second)};
        parent.key = std::move(key);
    }

    std::vector<Open> open_;
    std::size_t last_line_ = 1;
    bool has_ended_ = false;
};

std::size_t lines_in(std::string_view text) { return static_cast<std::size_t>(std::ranges::count(text, '\n')); }

/// For the causes that an editor does not show.
std::string hint_for(std::string_view text, std::size_t line) {
    if (const std::size_t place = text.find(":\u00A0"); place != std::string_view::npos)
        return "; line " + std::to_string(lines_in(text.substr(0, place)) + 1) + " has a no-break space after a colon";
    for (; line > 1 && !text.empty(); --line) text.remove_prefix(text.find('\n') + 1);
    text = text.substr(0, text.find('\n'));
    return text.find('\t') < text.find_first_not_of(" \t") ? "; indent with spaces, not tabs" : "";
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view wanted) const {
    const auto found = std::ranges::find(children, wanted, &YamlNode::key);
    return found == children.end() ? nullptr : &*found;
}

bide::Result<YamlDocument> parse_yaml(std::string_view bytes, const std::string& path) {
    const bide::Result<std::string> text = decode_lines(bytes, path);
    if (!text) return text.error();
    if (const std::size_t marker = ("\n" + *text).find("\n<<<<<<< "); marker != std::string::npos)
        return scene_error(path, lines_in(text->substr(0, marker)) + 1, "a merge conflict is not resolved");
    const auto refuse = [&](std::size_t line, const std::string& why) {
        return scene_error(path, std::min(line, lines_in(*text)), why + hint_for(*text, line));
    };
    // The parser reads a whole run of brackets ahead, at hundreds of bytes each. No scene of the largest size has so
    // many.
    constexpr std::ptrdiff_t most_brackets = 500'000;
    if (std::ranges::count(*text, '[') + std::ranges::count(*text, '{') > most_brackets)
        return refuse(1, "there are too many brackets for this to be a scene");
    // Without a last comment, the parser lets an open quote swallow the rest of the file.
    std::istringstream stream(*text + "#");
    TreeBuilder builder;
    try {
        YAML::Parser parser(stream);
        // The builder refuses anything in a later document. The count is bounded, as a stray comma is never consumed.
        for (int count = 0; parser.HandleNextDocument(builder); ++count) {
            if (count == 2) return refuse(builder.root.line, "broken YAML: there is something outside the scene");
        }
    } catch (const YamlRefusal& refusal) {
        return refuse(refusal.line, refusal.why);
    } catch (const YAML::Exception& problem) {
        const YamlRefusal refusal = builder.explain(problem);
        return refuse(refusal.line, "broken YAML: " + refusal.why);
    }
    return YamlDocument{*text, std::move(builder.root), std::move(builder.scalars)};
}

}  // namespace sample
