#include "tools/format/formatter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/source_text.hpp"
#include "tools/format/layout.hpp"

namespace bide::tools::formatting {
namespace {

using compiler::SourceForm;
using LineEnd = SourceForm::LineEnd;

std::pmr::memory_resource& memory() { return *std::pmr::get_default_resource(); }

void add_edit(std::vector<Edit>& edits, std::string_view source, Span span, std::string_view text) {
    for (; span.begin < span.end && text.starts_with(source[span.begin]); ++span.begin) text.remove_prefix(1);
    for (; span.begin < span.end && text.ends_with(source[span.end - 1]); --span.end) text.remove_suffix(1);
    if (span.begin < span.end || !text.empty()) edits.push_back({span, std::string(text)});
}

/// The line ends that stay are in no edit, so each keeps its sort.
void add_gap_edits(std::vector<Edit>& edits, std::string_view source, Span blanks, Gap gap) {
    for (; gap.breaks > 0; --gap.breaks) {
        const std::size_t found = source.substr(0, blanks.end).find('\n', blanks.begin);
        if (found == std::string_view::npos) break;
        add_edit(edits, source, {blanks.begin, static_cast<std::uint32_t>(found)}, "");
        blanks.begin = static_cast<std::uint32_t>(found) + 1;
    }
    add_edit(edits, source, blanks, std::string(gap.breaks, '\n').append(gap.spaces, ' '));
}

/// Nothing if the result would be too large, as deep nesting can make it many times longer.
std::optional<std::vector<Edit>> find_edits(const compiler::Tree& tree) {
    const std::vector<Item> items = find_items(tree);
    const std::vector<Gap> gaps = lay_out(items, tree.source);
    std::vector<Edit> edits;
    std::uint32_t position = 0;
    std::size_t size = 0;
    for (std::size_t index = 0; index < items.size(); ++index) {
        const Span span = items[index].span;
        size += gaps[index].breaks + gaps[index].spaces + span.end - span.begin;
        if (size > compiler::largest_source) return std::nullopt;
        add_gap_edits(edits, tree.source, {position, span.begin}, gaps[index]);
        position = span.end;
    }
    return edits;
}

/// Also brings the form's line ends into step. A new line ends as the one that it was cut from.
std::pmr::string apply_edits(std::string_view source, const std::vector<Edit>& edits, SourceForm& form) {
    std::pmr::string result;
    std::pmr::vector<LineEnd> ends;
    std::size_t line = 0;
    const auto append = [&](std::string_view text, bool is_old) {
        for (const char byte : text) {
            if (byte == '\n' && !form.line_ends.empty()) {
                const LineEnd end = form.line_ends[std::min(is_old ? line++ : line, form.line_ends.size() - 1)];
                // A CR and an LF with nothing left between them would read as one line end.
                const bool would_merge = end == LineEnd::lf && result.ends_with('\n') && ends.back() == LineEnd::cr;
                ends.push_back(would_merge ? LineEnd::cr : end);
            }
            result += byte;
        }
    };
    std::uint32_t position = 0;
    for (const auto& [span, text] : edits) {
        append(source.substr(position, span.begin - position), true);
        append(text, false);
        line += static_cast<std::size_t>(std::ranges::count(source.substr(span.begin, span.end - span.begin), '\n'));
        position = span.end;
    }
    append(source.substr(position), true);
    form.line_ends = std::move(ends);
    return result;
}

/// Empty if it does not parse, since even an empty script has its `end`.
std::vector<std::string_view> words_of(const std::pmr::string& source) {
    const compiler::Tree tree = compiler::parse(memory(), "", source);
    std::vector<std::string_view> words;
    if (!tree.diagnostics.empty()) return words;
    tree.for_each_piece([&](const compiler::Tree::Piece& piece) {
        if (piece.token != nullptr) words.push_back(piece.text);
        if (piece.comment != nullptr) words.push_back(trimmed_comment(piece.text));
    });
    return words;
}

std::optional<std::vector<Edit>> parse_for_edits(std::string_view path, const std::pmr::string& source,
                                                 std::vector<compiler::Diagnostic>& errors) {
    compiler::Tree tree = compiler::parse(memory(), path, source);
    tree.diagnostics.move_to(errors);
    return errors.empty() ? find_edits(tree) : std::vector<Edit>{};
}

}  // namespace

bool differ_only_in_layout(const std::pmr::string& one, const std::pmr::string& other) {
    const std::vector<std::string_view> words = words_of(one);
    return !words.empty() && words == words_of(other);
}

Formatted format_script(std::string_view path, std::string_view bytes) {
    Formatted result{std::string(bytes), {}, {}, {}};
    std::pmr::string source;
    SourceForm form{memory()};
    if (std::optional<compiler::Diagnostic> fault = compiler::decode_source(path, bytes, source, &form)) {
        result.errors.push_back(std::move(*fault));
        return result;
    }
    std::optional<std::vector<Edit>> edits = parse_for_edits(path, source, result.errors);
    if (edits && edits->empty()) return result;
    const std::pmr::string text = edits ? apply_edits(source, *edits, form) : "";
    const std::pmr::string encoded = compiler::encode_source(text, form, memory());
    if (!edits || encoded.size() > compiler::largest_source) {
        result.refusal = fmt::format("it would be larger than {} MiB", compiler::largest_source >> 20);
    } else if (!differ_only_in_layout(source, text)) {
        result.refusal = "more than its layout would change, which is a fault in Bide";
    } else {
        result.bytes = encoded;
        result.edits = std::move(*edits);
    }
    return result;
}

}  // namespace bide::tools::formatting
