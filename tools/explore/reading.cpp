#include "tools/explore/reading.hpp"

#include <algorithm>
#include <cmath>
#include <memory_resource>

#include "compiler/syntax/tree.hpp"
#include "compiler/syntax/views.hpp"
#include "runtime/tooling/text.hpp"

namespace bide::tools::explore {
namespace {

using compiler::Node;
using compiler::NodeKind;

bool calls_name(const Node& node, std::string_view name) {
    if (node.kind != NodeKind::call) return false;
    const Node& callee = compiler::Call{node}.callee();
    return callee.kind == NodeKind::name && callee.text() == name;
}

/// The literal in `seen("id")`, or null for any other node.
const Node* id_asked_by(const Node& node) {
    if (!calls_name(node, "seen") || compiler::Call{node}.arguments().size() != 1) return nullptr;
    const Node& id = compiler::Call{node}.arguments().front();
    return id.kind == NodeKind::literal && id.holds == Node::Holds::text ? &id : nullptr;
}

/// A count that is only compared with a number looks the same once it is past that.
std::uint64_t highest_count_told_by(const Node& parent) {
    if (parent.kind != NodeKind::comparison || parent.children().size() != 2) return UINT64_MAX;
    for (const Node& operand : parent) {
        if (operand.holds == Node::Holds::number && operand.number() >= 0 && operand.number() < 1e15)
            return static_cast<std::uint64_t>(std::floor(operand.number())) + 1;
    }
    return UINT64_MAX;
}

void note_seen_counts(const Node& parent, tooling::Noticed& noticed) {
    for (const Node& child : parent) {
        if (const Node* id = id_asked_by(child)) {
            std::uint64_t& highest = noticed.seen_counts[std::string(id->text())];
            highest = std::max(highest, highest_count_told_by(parent));
            continue;
        }
        if (child.kind == NodeKind::name && child.text() == "seen") noticed.every_seen_count = true;
        note_seen_counts(child, noticed);
    }
}

/// By their offsets.
void find_lines_and_options(const Node& node, std::map<std::uint32_t, Unreached::Kind>& kinds) {
    if (node.kind == NodeKind::option) kinds.emplace(node.span.begin, Unreached::Kind::option);
    if (node.kind == NodeKind::expression_statement) {
        const Node& expression = compiler::ExpressionStatement{node}.expression();
        if ((expression.kind == NodeKind::call && compiler::Call{expression}.is_line()) ||
            calls_name(expression, "Say") || calls_name(expression, "print"))
            kinds.emplace(node.span.begin, Unreached::Kind::line);
    }
    for (const Node& child : node) find_lines_and_options(child, kinds);
}

std::string rest_of_line(std::string_view source, std::uint32_t offset) {
    constexpr std::size_t longest = 200;
    std::size_t size = std::min(source.substr(offset, longest).find('\n'), longest);
    while (offset + size < source.size() && tooling::is_continuation(source[offset + size])) --size;
    return std::string(source.substr(offset, size));
}

}  // namespace

bool Reading::add(const std::vector<tooling::CompiledScript>& scripts) {
    const tooling::Noticed before = noticed;
    for (const tooling::CompiledScript& script : scripts) {
        if (!files_.contains(script.path)) read(script);
    }
    return noticed != before;
}

void Reading::read(const tooling::CompiledScript& script) {
    const std::pmr::string source(script.source);
    const compiler::Tree tree = compiler::parse(*std::pmr::new_delete_resource(), script.path, source);
    noticed.clock |= script.reads_clock;
    if (script.reads_seen) note_seen_counts(*tree.file, noticed);
    std::map<std::uint32_t, Unreached::Kind> kinds;
    find_lines_and_options(*tree.file, kinds);

    const std::string path(script.path);
    std::map<std::uint32_t, const tooling::Tally::Site*> sites;
    for (const auto& [start, body] : tally.files.lower_bound({path, 0})->second.bodies) {
        for (const auto& [key, site] : body.sites) {
            if (key.second == tooling::Tally::Kind::statement) sites.emplace(key.first, &site);
        }
    }
    std::vector<Statement>& statements = files_[path];
    for (const auto& [offset, site] : sites) {
        const Unreached::Kind kind = kinds.contains(offset) ? kinds.at(offset) : Unreached::Kind::statement;
        statements.push_back({&site->count, {kind, path, site->line, rest_of_line(source, offset)}});
        zero_counts_.push_back(&site->count);
    }
}

bool Reading::has_reached_more() {
    return std::erase_if(zero_counts_, [](const std::uint64_t* count) { return *count > 0; }) > 0;
}

std::vector<Unreached> Reading::unreached() const {
    std::vector<Unreached> all;
    for (const auto& [path, statements] : files_) {
        std::uint32_t last_line = 0;
        for (const auto& [count, description] : statements) {
            // The entry before shows the rest of its line.
            if (*count > 0 || (description.kind == Unreached::Kind::statement && description.line == last_line))
                continue;
            all.push_back(description);
            last_line = description.line;
        }
    }
    return all;
}

}  // namespace bide::tools::explore
