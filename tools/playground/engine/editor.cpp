#include "tools/playground/engine/editor.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/tooling/languages.hpp"
#include "tools/format/formatter.hpp"
#include "tools/lines/script_file.hpp"
#include "tools/lsp/protocol.hpp"

namespace bide::tools::playground {
namespace {

constexpr std::size_t most_problems_in_a_file = 1000;

// In the order of lsp::Kind.
constexpr std::array kind_names{"variable", "parameter", "constant", "function", "struct",
                                "property", "method",    "module",   "global",   "event",
                                "script",   "constant",  "property", "keyword",  "text"};
static_assert(kind_names.size() == static_cast<std::size_t>(lsp::Kind::unknown) + 1);

/// Converts between positions and the page's offsets, which count a byte-order mark and both halves of a CRLF.
class Offsets {
public:
    explicit Offsets(std::string_view text) {
        std::uint32_t start = 0;
        if (text.starts_with("\xEF\xBB\xBF")) {
            text.remove_prefix(3);
            start = 1;
        }
        while (true) {
            const std::size_t size = text.find_first_of("\r\n");
            lines_.push_back({start, start + lsp::utf16_size(text.substr(0, size))});
            if (size == std::string_view::npos) break;
            const std::uint32_t ending = text.substr(size).starts_with("\r\n") ? 2 : 1;
            start = lines_.back().end + ending;
            text.remove_prefix(size + ending);
        }
    }

    [[nodiscard]] lsp::Position position_of(std::uint64_t offset) const {
        const auto inside =
            static_cast<std::uint32_t>(std::clamp<std::uint64_t>(offset, lines_.front().begin, lines_.back().end));
        const auto line = std::ranges::upper_bound(lines_, inside, {}, &compiler::Span::begin) - 1;
        return {static_cast<std::uint32_t>(line - lines_.begin()), inside - line->begin};
    }

    [[nodiscard]] Json span_of(const lsp::Range& range) const {
        return {{"from", offset_of(range.start)}, {"to", offset_of(range.end)}};
    }

private:
    [[nodiscard]] std::uint32_t offset_of(lsp::Position position) const {
        const compiler::Span line = lines_[std::min<std::size_t>(position.line, lines_.size() - 1)];
        return line.begin + std::min(position.character, line.end - line.begin);
    }

    std::vector<compiler::Span> lines_;
};

/// Those of one file.
class Problems {
public:
    Problems(Json& all, const std::string& file, std::string_view text) : all_(all), file_(file), offsets_(text) {}

    void add(const lsp::Range& range, bool is_error, std::string_view message, std::string_view hint) {
        if (++count_ > most_problems_in_a_file) return;
        Json problem = offsets_.span_of(range);
        problem.update({{"file", file_},
                        {"line", range.start.line + 1},
                        {"severity", is_error ? "error" : "warning"},
                        {"message", shortened(message)},
                        {"hint", shortened(hint)}});
        all_.push_back(std::move(problem));
    }

private:
    Json& all_;
    const std::string& file_;
    Offsets offsets_;
    std::size_t count_ = 0;
};

Json with_description(Json json, const lsp::Description& description) {
    json.update({{"kind", kind_names.at(static_cast<std::size_t>(description.kind))},
                 {"heading", description.heading},
                 {"doc", lsp::prose_of(description)}});
    return json;
}

}  // namespace

void Editor::take_in(const Files& files) {
    // After a failure half way, the next request begins anew.
    std::unique_ptr<analysis::Workspace> workspace = std::move(workspace_);
    if (!workspace) {
        known_.clear();
        std::filesystem::remove_all(folder_ / "locale");
        std::filesystem::create_directories(folder_ / "locale");
        workspace = insist(analysis::Workspace::open({.root = folder_, .host = {}}));
    }
    for (const auto& [path, text] : known_) {
        if (files.contains(path)) continue;
        if (is_script(path)) workspace->drop_text(script_name(known_, path));
        if (!is_script(path)) std::filesystem::remove(folder_ / path);
    }
    for (const auto& [path, text] : files) {
        if (const auto known = known_.find(path); known != known_.end() && known->second == text) continue;
        if (is_script(path)) workspace->set_text(script_name(files, path), text);
        if (!is_script(path)) insist(lines::write_bytes(folder_ / path, text));
    }
    workspace->update();
    known_ = files;
    workspace_ = std::move(workspace);
}

const analysis::Document& Editor::document_of(const std::string& file) const {
    return *workspace_->find(script_name(known_, file));
}

Json Editor::check(const Files& files) {
    take_in(files);
    Json all = Json::array();
    for (const auto& [path, text] : files) {
        Problems problems(all, path, text);
        if (is_script(path)) {
            const analysis::Document& document = document_of(path);
            const lsp::Lines lines(document.source);
            for (const analysis::Finding& finding : workspace_->findings(document)) {
                problems.add({lines.position_of(finding.span.begin), lines.position_of(finding.span.end)},
                             finding.is_error(), finding.message, finding.hint);
            }
        } else {
            const tooling::Catalogue catalogue(text, [&](const tooling::PoProblem& problem, const tooling::PoEntry*) {
                const std::uint32_t line = std::max(problem.line, 1U) - 1;
                problems.add({{line, 0}, {line, UINT32_MAX}}, true, problem.message, "");
            });
        }
    }
    return all;
}

Json Editor::complete(const Files& files, const std::string& file, std::uint64_t offset) {
    take_in(files);
    const lsp::ScriptView source(*workspace_, document_of(file));
    const Offsets offsets(files.at(file));
    const lsp::Completions found = lsp::complete(source, offsets.position_of(offset));
    Json completions = offsets.span_of(found.replaced);
    Json& items = completions["items"] = Json::array();
    for (const auto& [label, description] : found.items)
        items.push_back(with_description({{"label", label}}, description));
    return completions;
}

Json Editor::describe(const Files& files, const std::string& file, std::uint64_t offset) {
    take_in(files);
    const lsp::ScriptView source(*workspace_, document_of(file));
    const Offsets offsets(files.at(file));
    const lsp::Position position = offsets.position_of(offset);
    std::optional<lsp::LineHover> found;
    if (const std::optional<lsp::Mention> mention = source.mention_at(position)) {
        found = {source.span(mention->token), lsp::describe(source, *mention)};
    } else {
        found = lsp::describe_line(source, position);
    }
    if (!found || found->description.heading.empty()) return nullptr;
    return with_description(offsets.span_of(source.range_of(found->span)), found->description);
}

std::string formatted(const std::string& text) {
    formatting::Formatted result = formatting::format_script("", text);
    if (!result.errors.empty()) {
        const compiler::Diagnostic& first = result.errors.front();
        result.refusal = "line " + std::to_string(first.line) + ": " + first.message;
    }
    if (!result.refusal.empty()) throw Error{"compile", "cannot format the script: " + result.refusal};
    return std::move(result.bytes);
}

}  // namespace bide::tools::playground
