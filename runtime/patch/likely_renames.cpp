// Each name that only one version has is blanked out of the statements that mention it. Two such names are alike if
// they then stand in equal statements. Two functions or structs also count the statements that they hold.
#include "runtime/patch/likely_renames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "compiler/patch/patch.hpp"
#include "runtime/scripts/seen_renames.hpp"
#include "vm/hash.hpp"

namespace bide::runtime {

using compiler::Node;
using compiler::NodeKind;
using compiler::Symbol;

namespace {

using Spellings = std::set<std::string>;

// Something that has a name, as `renamed` would write it.
struct Bearer {
    enum class Kind : uint8_t { global, variable, function, structure, field, method };

    Kind kind;
    std::string spelling;
    const Node* node;  // Its declaration, or the first mention of a global.
    std::set<uint64_t> clues{};
    bool is_paired = false;

    std::string_view owner() const { return std::string_view{spelling}.substr(0, spelling.find('.') + 1); }
    bool holds_statements() const { return kind == Kind::function || kind == Kind::structure || kind == Kind::method; }
};

// By kind and spelling.
using Declarations = std::map<std::pair<Bearer::Kind, std::string>, const Node*>;

Declarations declarations_of(const compiler::Outline& outline) {
    using enum Bearer::Kind;
    Declarations all;
    for (const Symbol* symbol : outline.top_level_variables())
        all.emplace(std::pair{variable, std::string{symbol->name->view()}}, symbol->declaration);
    for (const Node& node : *outline.file) {
        if (node.kind != NodeKind::declared_function && node.kind != NodeKind::structure) continue;
        all.emplace(std::pair{node.kind == NodeKind::structure ? structure : function, std::string{node.text()}},
                    &node);
        if (node.kind != NodeKind::structure) continue;
        for (const Node& member : node) {
            all.emplace(std::pair{member.kind == NodeKind::field_declaration ? field : method,
                                  fmt::format("{}.{}", node.text(), member.text())},
                        &member);
        }
    }
    return all;
}

// What one version of a script has, and the other lacks.
class Strangers {
public:
    // `other_globals` are those of the whole other version of the game.
    Strangers(const compiler::Outline& outline, const compiler::Outline& other, const Spellings& other_globals)
        : other_globals_{other_globals} {
        const Declarations others = declarations_of(other);
        for (const auto& [key, node] : declarations_of(outline)) {
            const Bearer bearer{key.first, key.second, node};
            const std::string_view owner = bearer.owner();
            const bool has_no_owner =
                !owner.empty() && !others.contains({Bearer::Kind::structure, std::string{owner, 0, owner.size() - 1}});
            if (others.contains(key) || has_no_owner) continue;
            Bearer& added = all.emplace_back(bearer);
            declared_[node] = &added;
            // A mention of a member does not say of which struct it is.
            mentioned_as_.emplace(bearer.spelling.substr(owner.empty() ? 0 : owner.size() - 1), &added);
        }
        walk(*outline.file, nullptr);
    }

    std::deque<Bearer> all;

private:
    Bearer* mentioned_by(const Node& node) {
        if (const auto own = declared_.find(&node); own != declared_.end()) return own->second;
        std::string text;
        if (node.kind == NodeKind::global) {
            text = fmt::format("${}", node.text());
            if (!other_globals_.contains(text) && !mentioned_as_.contains(text))
                mentioned_as_[text] = &all.emplace_back(Bearer{Bearer::Kind::global, text, &node});
        } else if (node.kind == NodeKind::field || node.kind == NodeKind::named_argument) {
            text = fmt::format(".{}", node.text());
        } else if (node.kind == NodeKind::name && node.symbol->kind != Symbol::Kind::local &&
                   node.symbol->module == nullptr) {
            text = node.text();
        }
        const auto found = mentioned_as_.find(text);
        return found != mentioned_as_.end() ? found->second : nullptr;
    }

    // Gives a hash of the node, without the statements in it. The parser bounds how deep syntax nests.
    uint64_t walk(const Node& node, Bearer* holder) {
        const size_t first = mentions_.size();
        Bearer* bearer = mentioned_by(node);
        const bool is_holder = node.kind == NodeKind::declared_function || node.kind == NodeKind::structure;
        if (bearer != nullptr && is_holder) holder = bearer;
        if (bearer != nullptr && !is_holder) mentions_.push_back(bearer);
        const uint64_t held =
            node.holds == Node::Holds::text ? vm::hash_text(node.text()) : compiler::held_by(node).bits();
        uint64_t hash = vm::combine(static_cast<uint64_t>(node.kind), static_cast<uint64_t>(node.operation));
        hash = vm::combine(hash, bearer != nullptr ? 0 : held);
        for (const Node& child : node) {
            const uint64_t inner = walk(child, holder);
            if (!child.traits().is_statement) hash = vm::combine(hash, inner);
        }
        if (!node.traits().is_statement) return hash;
        for (size_t index = first; index < mentions_.size(); ++index) {
            mentions_[index]->clues.insert(vm::combine(hash, index - first));
            note_first_value(node, *mentions_[index]);
        }
        mentions_.resize(first);
        if (holder != nullptr && !is_holder && !node.traits().is_compound) holder->clues.insert(hash);
        return hash;
    }

    // It may have been retuned as it was renamed, so only its type counts.
    static void note_first_value(const Node& statement, Bearer& bearer) {
        const bool is_own = bearer.node->span.begin == statement.span.begin && bearer.kind != Bearer::Kind::global;
        if (!is_own || statement.children().empty()) return;
        const Node& value = statement.children().back();
        bearer.clues.insert(vm::combine(static_cast<uint64_t>(value.kind), static_cast<uint64_t>(value.holds)));
    }

    const Spellings& other_globals_;
    std::map<const Node*, Bearer*> declared_;
    std::map<std::string, Bearer*> mentioned_as_;
    std::vector<Bearer*> mentions_;  // In the statements that the walk is in.
};

// Positions among the old and the new, the likeliest pair first. Those that share a clue go together in their order.
std::vector<std::pair<size_t, size_t>> rank_pairs(const std::deque<Bearer>& olds, const std::deque<Bearer>& news) {
    using Clue = std::tuple<Bearer::Kind, std::string_view, uint64_t>;
    const auto by_clue = [](const std::deque<Bearer>& bearers) {
        std::map<Clue, std::map<uint32_t, size_t>> found;
        for (size_t index = 0; index < bearers.size(); ++index) {
            const Bearer& bearer = bearers[index];
            for (const uint64_t clue : bearer.clues)
                found[{bearer.kind, bearer.owner(), clue}].emplace(bearer.node->at, index);
        }
        return found;
    };
    auto new_bearers = by_clue(news);
    std::map<std::pair<size_t, size_t>, size_t> shared;
    for (const auto& [clue, old_bearers] : by_clue(olds)) {
        const auto& others = new_bearers[clue];
        auto other = others.begin();
        for (auto each = old_bearers.begin(); each != old_bearers.end() && other != others.end(); ++each, ++other)
            ++shared[{each->second, other->second}];
    }
    std::vector<std::pair<size_t, size_t>> pairs;
    for (const auto& [pair, count] : shared) {
        const size_t all = olds[pair.first].clues.size() + news[pair.second].clues.size();
        if (!olds[pair.first].holds_statements() || 4 * count >= all) pairs.push_back(pair);
    }
    std::ranges::sort(pairs, {}, [&](const auto& pair) { return std::pair{SIZE_MAX - shared.at(pair), pair}; });
    return pairs;
}

class RenameReview {
public:
    RenameReview(vm::Machine& machine, std::span<const Versions> scripts, std::vector<Finding>& findings)
        : findings_{findings} {
        for (const Versions& versions : scripts) {
            add_globals(machine, *versions.old_script, old_globals_);
            for (const vm::Import& import : versions.old_script->imports) modules_.insert(import.script);
        }
        for (const auto& lineage : machine.lineages()) {
            if (lineage->current != nullptr) add_globals(machine, *lineage->current, new_globals_);
        }
    }

    void review(const compiler::Patch& patch) {
        const compiler::Match& match = patch.match();
        Strangers olds{match.before, match.after, new_globals_};
        Strangers news{match.after, match.before, old_globals_};
        take_followed(patch, olds, news);
        for (const auto& [old_index, new_index] : rank_pairs(olds.all, news.all)) {
            Bearer& before = olds.all[old_index];
            Bearer& after = news.all[new_index];
            if (before.is_paired || after.is_paired) continue;
            before.is_paired = after.is_paired = true;
            if (before.kind != Bearer::Kind::global || reported_globals_.insert(before.spelling).second)
                add_rename(match, before, after);
        }
        for (const Bearer& gone : olds.all) {
            const bool is_field = gone.kind == Bearer::Kind::field;
            if (gone.is_paired || (!is_field && gone.kind != Bearer::Kind::structure)) continue;
            add(is_field ? Finding::Kind::deleted_field : Finding::Kind::deleted_struct, match, gone, nullptr, is_field,
                fmt::format("`{}` is deleted", gone.spelling));
        }
    }

private:
    static void add_globals(vm::Machine& machine, const vm::Script& script, Spellings& globals) {
        std::pmr::set<vm::Name> names{&machine.memory};
        add_globals_of(machine, script, names);
        for (const vm::Name& name : names) globals.insert(fmt::format("${}", script.aliases.newest(name)->view()));
    }

    static std::string line_for(const Bearer& before, const Bearer& after) {
        return fmt::format("`renamed {} to {};`", before.spelling, after.spelling);
    }

    void take_followed(const compiler::Patch& patch, Strangers& olds, Strangers& news) {
        std::map<const vm::Function*, Bearer*> added;
        for (Bearer& after : news.all) {
            if (after.kind == Bearer::Kind::function) added.emplace(after.node->symbol->function, &after);
        }
        for (Bearer& before : olds.all) {
            const vm::Function* followed =
                before.kind == Bearer::Kind::function ? patch.counterpart(*before.node->symbol->function) : nullptr;
            before.is_paired = followed != nullptr;
            const auto after = added.find(followed);
            if (after == added.end()) continue;
            after->second->is_paired = true;
            add(Finding::Kind::followed_function, patch.match(), before, after->second, false,
                fmt::format("`{}` is followed to `{}`; to keep it so through later edits, add {}", before.spelling,
                            after->second->spelling, line_for(before, *after->second)));
        }
    }

    // A frame never goes on with a variable or a function that it lacks, but a module and a global start afresh.
    void add_rename(const compiler::Match& match, const Bearer& before, const Bearer& after) {
        using enum Bearer::Kind;
        const bool is_of_module = before.kind == variable && modules_.contains(&match.before.script);
        const bool is_late = before.kind == variable || before.kind == function || before.kind == method;
        add(is_of_module ? Finding::Kind::lost_variables : Finding::Kind::undeclared_rename, match, before, &after,
            is_of_module || !is_late,
            fmt::format("`{}` seems to have been renamed; if so, add {}", before.spelling, line_for(before, after)));
    }

    void add(Finding::Kind kind, const compiler::Match& match, const Bearer& before, const Bearer* after, bool is_lost,
             std::string text) {
        const Places places{&match.before.script, match.before.line_of(before.node->at), &match.after.script,
                            after != nullptr ? match.after.line_of(after->node->at) : 0};
        findings_.push_back({kind, places, {.text = std::move(text)}, places, is_lost});
    }

    std::vector<Finding>& findings_;
    Spellings old_globals_;
    Spellings new_globals_;
    Spellings reported_globals_;
    std::set<const vm::Script*> modules_;
};

}  // namespace

void find_likely_renames(vm::Machine& machine, std::span<const Versions> scripts,
                         std::span<compiler::Patch* const> changed, std::vector<Finding>& findings) {
    RenameReview renames{machine, scripts, findings};
    for (const compiler::Patch* patch : changed) renames.review(*patch);
}

}  // namespace bide::runtime
