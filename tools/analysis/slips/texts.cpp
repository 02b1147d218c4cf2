// `wrong-interpolation`: other languages' ways to put a value in text, and functions that are shown as text.
#include <fmt/format.h>

#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

bool is_name_byte(char byte) {
    return byte == '_' || static_cast<unsigned char>(byte) >= 0x80 || (byte >= '0' && byte <= '9') ||
           (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/// The length of the `%s` or `%.2f` that starts the text, or 0.
std::size_t format_size(std::string_view text) {
    const std::size_t letter = text.find_first_not_of("0123456789.", 1);
    if (letter == std::string_view::npos || std::string_view("sdifg").find(text[letter]) == std::string_view::npos)
        return 0;
    return letter + 1 < text.size() && is_name_byte(text[letter + 1]) ? 0 : letter + 1;
}

/// The names that an expression reads. They are gathered only if a text in it has a `$`.
struct Mentions {
    const Node& expression;
    std::optional<std::unordered_set<std::string_view>> names{};
};

class TextReader {
public:
    explicit TextReader(const Review& review) : review_(review) {
        for (const auto& each : review.script.variables) scope_ends_[each.name->view()] = UINT32_MAX;
        for (const auto& each : review.script.constants) scope_ends_[each.name->view()] = UINT32_MAX;
    }

    void visit(const Node& node, const Node& parent, Mentions* mentions = nullptr);

private:
    void warn(Span span, std::string message, std::string hint) const {
        review_.warn(warning::wrong_interpolation, span, std::move(message), std::move(hint));
    }

    /// As it is written, so that an escape can keep a warning away.
    [[nodiscard]] std::string_view source_of(const Node& node) const {
        return std::string_view(review_.script.source).substr(node.span.begin, node.span.end - node.span.begin);
    }

    static Span span_in(const Node& literal, std::size_t at, std::size_t size) {
        const auto begin = static_cast<std::uint32_t>(literal.span.begin + at);
        return {begin, static_cast<std::uint32_t>(begin + size)};
    }

    static void gather(const Node& node, std::unordered_set<std::string_view>& names) {
        if (node.kind == NodeKind::name || node.kind == NodeKind::global) names.insert(string_of(node)->view());
        if (runs_apart(node)) return;
        for (const Node& child : node) gather(child, names);
    }

    void check_dollars(const Node& literal, Mentions& mentions) const {
        const std::string_view text = source_of(literal);
        for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
            const std::string_view rest = text.substr(at + 1);
            const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_name_byte));
            const bool is_global = review_.project.ledger.is_set(name);
            const auto variable = scope_ends_.find(name);
            if (!is_global && (variable == scope_ends_.end() || variable->second <= literal.at)) continue;
            if (!mentions.names) gather(mentions.expression, mentions.names.emplace());
            // It is a label, as in `print("$gold is", $gold)`.
            if (mentions.names->contains(name)) continue;
            warn(span_in(literal, at, name.size() + 1), fmt::format("`${}` stays as it is in a String", name),
                 fmt::format("write `{{{}{}}}`", is_global ? "$" : "", name));
        }
    }

    void check_shown(const Node& value) const {
        if (value.kind == NodeKind::function || !review_.types.of(value).is(kinds::function)) return;
        warn(value.span, fmt::format("`{}` is a function, so this shows only its name", review_.spelling(value)),
             "call it with `()`; for braces that are text, write `\\{`");
    }

    void check_parts(const Node& interpolation) const {
        for (const Node& part : interpolation) {
            check_shown(part);
            if (part.kind != NodeKind::literal) continue;
            if (held_by(part).is_number()) {
                warn(part.span, "this puts the Number itself in the text",
                     "put the value in the braces; for braces that are text, write `\\{`");
            }
            const std::string_view text = source_of(part);
            if (!text.ends_with("${") || text.ends_with("$${") || part.is_last()) continue;
            // It is a price.
            const Node& shown = *part.next_sibling();
            if (shown.kind == NodeKind::call && built_in_of(Call{shown}.callee()) == "fixed") continue;
            warn(span_in(part, text.size() - 2, 2), "this shows a dollar sign before the value",
                 "leave out the `$`, or write `\\u{24}` if it is meant");
        }
    }

    void check_format(const Node& literal) const {
        const std::string_view text = source_of(literal);
        for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
            const std::size_t size = format_size(text.substr(at));
            if (size == 0 || text[at - 1] == '%' || (text[at - 1] >= '0' && text[at - 1] <= '9')) continue;
            return warn(span_in(literal, at, size), fmt::format("nothing fills in `{}`", text.substr(at, size)),
                        "put the value in braces, as in \"Gold: {gold}\"");
        }
    }

    void check_call(const Node& call) const {
        const bool is_print = built_in_of(Call{call}.callee()) == "print";
        const NativeDescription* native = review_.types.native(Call{call}.callee());
        for (const Node& argument : Call{call}.arguments()) {
            if (is_print) check_shown(argument);
            if (argument.kind != NodeKind::literal || !text_of(argument)) continue;
            // A native may fill in a format, from later arguments or by itself. A sentence that comes last is no
            // format.
            const bool is_sentence = native != nullptr && !native->variadic && argument.is_last() &&
                                     std::ranges::count(*text_of(argument), '%') == 1 &&
                                     text_of(argument)->find(' ') != std::string_view::npos;
            if (is_print || is_sentence) check_format(argument);
        }
    }

    /// A text that is looked for, or looked up, is not shown.
    static bool is_pattern(const Node& literal, const Node& parent) {
        if (parent.kind == NodeKind::pattern || parent.kind == NodeKind::membership) return true;
        if (parent.kind != NodeKind::call) return parent.kind == NodeKind::index || is_equality(parent);
        const std::string_view name = built_in_of(Call{parent}.callee());
        return (name == "replace" && !literal.is_last()) || name == "has" || name == "index_of" || name == "split" ||
               name == "starts_with" || name == "ends_with";
    }

    const Review& review_;
    /// Where the last scope ends that has a variable of that name, among those begun so far.
    std::unordered_map<std::string_view, std::uint32_t> scope_ends_;
};

void TextReader::visit(const Node& node, const Node& parent, Mentions* mentions) {
    Mentions own{node};
    if (mentions == nullptr) mentions = &own;
    switch (node.kind) {
        case NodeKind::variable:
        case NodeKind::parameter:
        case NodeKind::constant: {
            std::uint32_t& end = scope_ends_[string_of(node)->view()];
            end = std::max(end, node.symbol->block.end);
            break;
        }
        case NodeKind::literal:
            if (text_of(node) && !is_pattern(node, parent)) check_dollars(node, *mentions);
            break;
        case NodeKind::text:
        case NodeKind::interpolation: check_parts(node); break;
        case NodeKind::call: check_call(node); break;
        default: break;
    }
    bool is_key = false;
    for (const Node& child : node) {
        is_key = node.kind == NodeKind::map && !is_key;
        if (is_key && child.kind == NodeKind::literal) continue;
        visit(child, node, node.traits().is_expression ? mentions : nullptr);
    }
}

}  // namespace

void check_texts(const Node& file, const Review& review) { TextReader(review).visit(file, file); }

}  // namespace bide::tools::analysis
