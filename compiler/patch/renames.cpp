#include "compiler/patch/renames.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "compiler/patch/similarity.hpp"
#include "vm/constants.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

// The share of its statements that a function must keep.
constexpr double least_kept = 0.6;

struct Print {
    uint64_t exact;
    uint64_t likeness;  // Without literals.
};

// What may tell who a function is. A name that only one version has counts as any other such name.
struct Portrait {
    struct Line {
        uint64_t print;  // Wherever it stands.
        uint64_t likeness;
        bool is_assignment;
        vm::Text words;
    };

    explicit Portrait(vm::Memory& memory) : lines{&memory}, callers{&memory}, clues{&memory} {}

    const Node* node = nullptr;
    Outline* outline = nullptr;
    bool gives_result = false;
    std::pmr::map<uint64_t, Line> lines;  // Its simple statements, by fingerprint.
    std::pmr::set<const vm::String*> callers;
    std::pmr::set<uint64_t> clues;  // Its name, its statements, and the statements that name it.
};

// The functions that one version has and the other lacks.
class Gallery {
public:
    // `others` is the other version of the script.
    Gallery(vm::Memory& memory, const vm::Script& others) : all{&memory}, memory_{memory} {
        versions_.emplace(others.lineage, &others);
        for (const vm::Import& import : others.imports) versions_.emplace(import.script->lineage, import.script);
    }

    bool is_unmatched(const vm::Function& function) const {
        const auto other = versions_.find(function.script->lineage);
        return other == versions_.end() || find_namesake(*other->second, function) == nullptr;
    }
    bool has_unmatched(const vm::Script& script) const {
        return std::ranges::any_of(script.top_level_functions,
                                   [this](auto each) { return is_unmatched(*each.second); });
    }

    void add(Outline& outline) {
        for (const Node& node : *outline.file) {
            const vm::Function* function = node.kind == NodeKind::declared_function ? node.symbol->function : nullptr;
            Place place{&outline, nullptr, function != nullptr ? node.symbol->name : nullptr};
            if (function != nullptr && is_unmatched(*function)) {
                place = {&outline, &portrait_of(*function), nullptr};
                place.portrait->node = &DeclaredFunction{node}.function();
                place.portrait->outline = &outline;
                place.portrait->clues.insert(vm::Value::of(function->name).bits());
                all.push_back(place.portrait);
            }
            if (function != nullptr || node.kind == NodeKind::structure || !node.traits().is_hoisted) walk(node, place);
        }
    }

    // Whether the function, or one of its file that it may lead to, has to do with the store.
    bool needs_store(const vm::Function& function) {
        while (!store_users_.empty()) {
            const vm::Function* user = store_users_.back();
            store_users_.pop_back();
            if (!needing_store_.insert(user).second) continue;
            store_users_.insert(store_users_.end(), named_by_[user].begin(), named_by_[user].end());
        }
        return needing_store_.contains(&function);
    }

    bool is_named_by(const Portrait& named, const Portrait& user) const {
        const auto users = named_by_.find(named.node->scope->function);
        return users != named_by_.end() && std::ranges::count(users->second, user.node->scope->function) > 0;
    }

    // How often the statement stands outside those functions.
    size_t count_elsewhere(uint64_t print) const { return elsewhere_.contains(print) ? elsewhere_.at(print) : 0; }

    vm::Vector<Portrait*> all;

private:
    struct Place {
        Outline* outline;
        Portrait* portrait;
        const vm::String* caller;  // Null at the top level, and in a function that is itself in question.
        const vm::Function* function = nullptr;
        uint64_t nesting = 0;  // A statement in an inner function or a loop is not the same as one outside it.
        bool is_inner = false;
    };

    Portrait& portrait_of(const vm::Function& function) {
        return portraits_.try_emplace(&function, memory_).first->second;
    }

    // The parser bounds how deep syntax nests.
    Print walk(const Node& node, Place place) {
        if (node.kind == NodeKind::function && place.function == nullptr &&
            node.scope->function->role == vm::Function::Role::top_level)
            place.function = node.scope->function;
        if ((node.kind == NodeKind::function && node.scope->function != place.function) || node.traits().is_loop)
            place.nesting = vm::combine(place.nesting, 1);
        place.is_inner |= node.traits().is_closure && node.scope->function != place.function;
        const size_t first_named = named_.size();
        const size_t first_word = words_.size();
        uint64_t identity = held_by(node).bits();
        if (node.kind == NodeKind::name && note_name(*node.symbol, place)) identity = 0;
        if (node.kind == NodeKind::literal && node.holds == Node::Holds::text)
            words_.append(node.text()).push_back(' ');
        const uint64_t kind = vm::combine(static_cast<uint64_t>(node.kind), static_cast<uint64_t>(node.operation));
        Print print{vm::combine(kind, identity), vm::combine(kind, node.kind == NodeKind::literal ? 0 : identity)};
        for (const Node& child : node) {
            const Print inner = walk(child, place);
            if (child.traits().is_statement) continue;
            print = {vm::combine(print.exact, inner.exact), vm::combine(print.likeness, inner.likeness)};
        }
        if (!node.traits().is_statement) return print;
        if (place.portrait != nullptr && node.kind == NodeKind::return_value && !place.is_inner)
            place.portrait->gives_result |= Return{node}.value() != nullptr;
        for (Portrait* named : std::span{named_}.subspan(first_named))
            named->clues.insert(vm::combine(print.exact, std::bit_cast<uintptr_t>(place.caller)));
        const bool is_simple = !node.traits().is_compound && node.kind != NodeKind::declared_function;
        if (is_simple && place.portrait == nullptr) ++elsewhere_[print.exact];
        if (is_simple && place.portrait != nullptr) {
            const uint64_t exact = vm::combine(print.exact, place.nesting);
            place.portrait->clues.insert(exact);
            place.portrait->lines.emplace(
                exact, Portrait::Line{print.exact, vm::combine(print.likeness, place.nesting),
                                      node.kind == NodeKind::assignment,
                                      vm::Text{std::string_view{words_}.substr(first_word), &memory_}});
        }
        named_.resize(first_named);
        words_.resize(first_word);
        return print;
    }

    // Tells whether it names a function that the other version lacks.
    bool note_name(const Symbol& symbol, const Place& place) {
        using enum Symbol::Kind;
        const vm::Script* script = &place.outline->script;
        const bool holds_function =
            symbol.kind == constant && vm::owner_of_pattern(place.outline->unit().machine, symbol.value) == script;
        if (symbol.kind == top_level_variable || symbol.kind == self || symbol.kind == arguments || holds_function)
            store_users_.push_back(place.function);
        if (symbol.kind != top_level_function) return false;
        if (symbol.function->script == script) named_by_[symbol.function].push_back(place.function);
        if (!is_unmatched(*symbol.function)) return false;
        if (symbol.function != place.function) {
            named_.push_back(&portrait_of(*symbol.function));
            named_.back()->callers.insert(place.caller);
        }
        return true;
    }

    vm::Memory& memory_;
    vm::HashMap<const vm::Lineage*, const vm::Script*> versions_{&memory_};
    vm::HashMap<const vm::Function*, Portrait> portraits_{&memory_};
    vm::HashMap<const vm::Function*, vm::Vector<const vm::Function*>> named_by_{&memory_};
    vm::Vector<const vm::Function*> store_users_{&memory_};
    std::pmr::unordered_set<const vm::Function*> needing_store_{&memory_};
    vm::HashMap<uint64_t, size_t> elsewhere_{&memory_};
    // Of the statements that the walk is in.
    vm::Vector<Portrait*> named_{&memory_};
    vm::Text words_{&memory_};
};

// A statement is kept if it is unchanged, retuned or reworded.
bool has_same_body(vm::Memory& memory, const Portrait& before, const Portrait& after) {
    // A few tries for each, so that a long function that was rewritten costs no more than its length.
    constexpr size_t most_tries = 16;
    vm::HashMap<uint64_t, vm::Vector<const Portrait::Line*>> added{&memory};
    for (const auto& [print, line] : after.lines) {
        if (!before.lines.contains(print)) added[line.likeness].push_back(&line);
    }
    size_t kept = 0;
    size_t assignments = 0;
    size_t kept_assignments = 0;
    for (const auto& [print, line] : before.lines) {
        bool is_kept = after.lines.contains(print);
        if (vm::Vector<const Portrait::Line*>& likes = added[line.likeness]; !is_kept && likes.size() <= most_tries) {
            const auto is_reworded = [&words = line.words](const Portrait::Line* like) {
                return similarity(words, like->words) >= least_similarity;
            };
            is_kept = std::ranges::any_of(likes, is_reworded);
        }
        kept += is_kept ? 1 : 0;
        assignments += line.is_assignment ? 1 : 0;
        kept_assignments += is_kept && line.is_assignment ? 1 : 0;
    }
    // The callers are then in other files, from which the new statements may have come.
    const bool is_unwitnessed = before.callers.empty() && string_of(*before.node) != string_of(*after.node);
    if (is_unwitnessed && static_cast<double>(kept) < least_kept * static_cast<double>(after.lines.size()))
        return false;
    const auto both = static_cast<double>(before.lines.size() + after.lines.size());
    if (before.gives_result && !after.gives_result) return false;
    return kept > 0 && 2 * static_cast<double>(kept) >= least_kept * both && 2 * kept_assignments >= assignments;
}

bool has_same_callers(const Portrait& before, const Portrait& after) {
    if (string_of(*before.node) == string_of(*after.node) || (before.callers.empty() && after.callers.empty()))
        return true;
    return std::ranges::any_of(before.callers,
                               [&](const vm::String* caller) { return after.callers.contains(caller); });
}

// A clue that one function on each side has is a vote for that pair. A pair needs two thirds of the votes of each.
vm::Vector<std::pair<Portrait*, Portrait*>> likely_pairs(vm::Memory& memory, const Gallery& olds, const Gallery& news) {
    const auto owners_in = [&memory](const Gallery& gallery) {
        vm::HashMap<uint64_t, Portrait*> owners{&memory};
        for (Portrait* portrait : gallery.all) {
            for (const uint64_t clue : portrait->clues) {
                if (const auto [place, is_new] = owners.emplace(clue, portrait); !is_new) place->second = nullptr;
            }
        }
        return owners;
    };
    auto new_owners = owners_in(news);
    vm::HashMap<const Portrait*, size_t> totals{&memory};
    vm::HashMap<const Portrait*, vm::HashMap<Portrait*, size_t>> votes{&memory};
    for (const auto& [clue, old_owner] : owners_in(olds)) {
        Portrait* new_owner = new_owners[clue];
        if (old_owner == nullptr || new_owner == nullptr) continue;
        ++votes[old_owner][new_owner];
        ++votes[new_owner][old_owner];
        ++totals[old_owner];
        ++totals[new_owner];
    }
    // What was extracted from a function, or inlined into it, is not that function.
    const auto is_a_part = [&](const Portrait* part, const Gallery& home, const Portrait* other) {
        return std::ranges::any_of(votes.at(other), [&](const auto& vote) {
            return vote.first != part && home.is_named_by(*part, *vote.first);
        });
    };
    vm::Vector<std::pair<Portrait*, Portrait*>> pairs{&memory};
    for (Portrait* before : olds.all) {
        for (const auto& [after, count] : votes[before]) {
            if (3 * count >= 2 * std::max(totals[before], totals[after]) && !is_a_part(after, news, before) &&
                !is_a_part(before, olds, after))
                pairs.emplace_back(before, after);
        }
    }
    return pairs;
}

}  // namespace

vm::Vector<Match::Pair> follow_functions(vm::Memory& memory, Outline& before, Outline& after,
                                         const OutlineOf& outline_of) {
    vm::Vector<Match::Pair> followed{&memory};
    Gallery olds{memory, after.script};
    if (!olds.has_unmatched(before.script)) return followed;
    Gallery news{memory, before.script};
    olds.add(before);
    news.add(after);
    std::pmr::unordered_set<const vm::Script*> seen{&memory};
    for (const vm::Import& import : after.script.imports) {
        if (news.has_unmatched(*import.script) && seen.insert(import.script).second)
            news.add(outline_of(*import.script));
    }

    const auto names_in = [&memory](const Gallery& gallery) {
        std::pmr::unordered_set<const vm::String*> names{&memory};
        for (const Portrait* portrait : gallery.all) names.insert(string_of(*portrait->node));
        return names;
    };
    const auto has_namesake_elsewhere = [old_names = names_in(olds), new_names = names_in(news)](const auto& pair) {
        const vm::String* from = string_of(*pair.first->node);
        const vm::String* to = string_of(*pair.second->node);
        return from != to && (new_names.contains(from) || old_names.contains(to));
    };
    const auto is_partly_inlined = [&](const auto& pair) {
        return std::ranges::any_of(pair.first->lines, [&](const auto& line) {
            const uint64_t print = line.second.print;
            return !pair.second->lines.contains(line.first) &&
                   news.count_elsewhere(print) > olds.count_elsewhere(print);
        });
    };
    auto pairs = likely_pairs(memory, olds, news);
    std::erase_if(pairs, [&](const auto& pair) {
        return has_namesake_elsewhere(pair) || is_partly_inlined(pair) ||
               !has_same_body(memory, *pair.first, *pair.second) || !has_same_callers(*pair.first, *pair.second);
    });

    for (const auto& [from, to] : pairs) {
        const bool misses_store = to->outline != &after && (olds.needs_store(*from->node->scope->function) ||
                                                            news.needs_store(*to->node->scope->function));
        if (!misses_store) followed.push_back({from->node, to->node, to->outline});
    }
    return followed;
}

}  // namespace bide::compiler
