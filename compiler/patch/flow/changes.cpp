#include "compiler/patch/flow/changes.hpp"

#include <algorithm>
#include <functional>

#include "compiler/patch/similarity.hpp"
#include "compiler/resolve/evaluator.hpp"
#include "compiler/resolve/structures.hpp"
#include "vm/constants.hpp"

namespace bide::compiler::flow {

using vm::Value;

namespace {

constexpr Doubts another_value = doubt::retuned | doubt::question;
constexpr Doubts another_layout = another_value | doubt::relaid;

Doubts between_texts(std::string_view old_text, std::string_view new_text) {
    if (old_text == new_text) return 0;
    return similarity(old_text, new_text) >= least_similarity ? doubt::reworded : another_value;
}

// Of a literal, a constant, or a part of one.
std::optional<Value> constant_value(Outline& outline, const Node& node) {
    if (node.kind == NodeKind::literal) return held_by(node);
    if (node.kind == NodeKind::name && node.symbol->kind == Symbol::Kind::constant) return node.symbol->value;
    if (node.kind == NodeKind::negation) return known_value(outline.unit(), const_cast<Node&>(node));
    if (node.kind != NodeKind::field && node.kind != NodeKind::index) return std::nullopt;
    const auto container = constant_value(outline, MemberAccess{node}.container());
    const auto key = !container                     ? std::nullopt
                     : node.kind == NodeKind::field ? held_by(node)
                                                    : constant_value(outline, Indexing{node}.key());
    if (!key || vm::owner_of_pattern(outline.unit().machine, *container) != nullptr) return std::nullopt;
    if (container->is<vm::Map>()) return outline.unit().machine.maps.get(*container->as<vm::Map>(), *key);
    const double position = key->as_number();
    const bool is_item = container->is<vm::List>() && position >= 0 && position < container->as<vm::List>()->size;
    return is_item ? std::optional{container->as<vm::List>()->items[static_cast<size_t>(position)]} : std::nullopt;
}

// Where an item is put depends on what was put in before.
bool adds_an_item(const Node& statement) {
    if (statement.kind != NodeKind::expression_statement) return false;
    const Node& expression = ExpressionStatement{statement}.expression();
    const vm::Native* native = expression.kind == NodeKind::call ? native_called(expression) : nullptr;
    return native != nullptr && (native->name->view() == "push" || native->name->view() == "insert");
}

// A Map or a List is named by its first text.
vm::Text label_of(vm::Memory& memory, const Node& item) {
    vm::Text label = fixed_text(memory, item);
    const auto offer = [&](const Node& part) {
        if (label.empty()) label = fixed_text(memory, part);
    };
    if (item.kind == NodeKind::list) {
        for (const Node& part : Sequence{item}.items()) offer(part);
    } else if (item.kind == NodeKind::map) {
        for (const auto [key, value] : MapLiteral{item}.entries()) offer(value);
    }
    return label;
}

}  // namespace

vm::Text fixed_text(vm::Memory& memory, const Node& node) {
    vm::Text text{&memory};
    if (node.kind == NodeKind::literal && node.holds == Node::Holds::text) text = node.text();
    if (!has_words(node.kind)) return text;
    for (const Node& part : Sequence{node}.items()) {
        if (part.kind == NodeKind::literal) text += fixed_text(memory, part);
    }
    return text;
}

Changes::Changes(vm::Machine& machine)
    : machine_{machine},
      constants_{machine},
      paired_{&machine.memory},
      replaced_{&machine.memory},
      constant_values_{&machine.memory},
      doubts_{&machine.memory},
      refusals_{&machine.memory},
      functions_{&machine.memory},
      compared_{&machine.memory},
      tables_{&machine.memory},
      effects_{&machine.memory},
      same_arms_{&machine.memory} {}

// A save may hold several versions of a script. Each has a turn, and a new statement is replaced if any lacks it.
void Changes::compare(std::span<const Match* const> matches) {
    vm::HashMap<const vm::Function*, size_t> next_turns{&machine_.memory};  // By new function.
    vm::Vector<vm::Vector<const Match*>> turns{&machine_.memory};
    for (auto whole = matches.begin(); whole != matches.end();) {
        // The functions that have left a script follow its own match, and share its turn.
        const std::span group{whole, std::find_if(whole + 1, matches.end(), std::mem_fn(&Match::is_whole))};
        whole += std::ssize(group);
        size_t turn = 0;
        for (const Match* match : group) {
            // An importer may be compared before its import.
            functions_.insert(match->functions.begin(), match->functions.end());
            for (const auto& [old_function, function] : match->functions) turn = std::max(turn, next_turns[function]);
        }
        if (turn == turns.size()) turns.emplace_back();
        for (const Match* match : group) {
            for (const auto& [old_function, function] : match->functions) next_turns[function] = turn + 1;
            turns[turn].push_back(match);
        }
    }
    for (const auto& turn : turns) {
        if (&turn != turns.data()) unpair(turn);
        for (const Match* match : turn) add(*match);
        for (const Match* match : turn) {
            if (!match->is_whole()) continue;
            add_strays(*match);
            find_renamed_tables(*match);
        }
    }
}

// A match of functions that have left a script says nothing of the rest of the file that they went to.
void Changes::unpair(std::span<const Match* const> turn) {
    std::pmr::unordered_set<const vm::Function*> compared{&machine_.memory};
    for (const auto& [old_function, new_function] : functions_) compared.insert(new_function);
    std::pmr::unordered_set<const Node*> statements{&machine_.memory};
    for (const Match* match : turn) {
        std::pmr::unordered_set<const vm::Function*> again{&machine_.memory};
        for (const auto& [old_function, new_function] : match->functions) {
            if (compared.contains(new_function)) again.insert(new_function);
        }
        for (const Outline::Statement& each : match->after.statements) {
            if (match->is_whole() || again.contains(each.function)) statements.insert(each.node);
        }
    }
    for (const Node* node : statements) {
        if (paired_.erase(node) == 0) replaced_.insert(node);
    }
}

void Changes::add_unchanged(const Outline& outline) {
    for (const Outline::Statement& each : outline.statements) paired_.insert(each.node);
}

void Changes::add(const Match& match) {
    vm::HashMap<const vm::String*, Value> new_constants{&machine_.memory};
    for (const auto& [name, value] : match.after.script.constants) new_constants.emplace(name, value);
    for (const auto& [name, value] : match.before.script.constants) {
        if (const auto found = new_constants.find(name); found != new_constants.end()) between(value, found->second);
    }
    if (match.is_whole()) defaults(match);
    for (const Match::Pair& pair : match.pairs) {
        const Side before{match.before, *pair.old_node};
        const Side after{*pair.new_outline, *pair.new_node};
        if (before.node.kind != NodeKind::function) {
            statement(before, after);
            continue;
        }
        in_turn(before, after, FunctionSyntax{before.node}.parameters(), FunctionSyntax{after.node}.parameters());
    }
}

void Changes::defaults(const Match& match) {
    const auto for_each_default = [](const Outline& outline, const auto& visit) {
        for (const Node& node : *outline.file) {
            if (node.kind != NodeKind::structure) continue;
            for (const Node& member : StructSyntax{node}.members()) {
                if (member.kind == NodeKind::field_declaration && member.symbol != nullptr)
                    visit(member.symbol->name, *Declaration{member}.initialiser());
            }
        }
    };
    vm::HashMap<const vm::String*, const Node*> news{&machine_.memory};
    for_each_default(match.after, [&](const vm::String* title, const Node& value) { news.emplace(title, &value); });
    for_each_default(match.before, [&](const vm::String* title, const Node& value) {
        if (const auto found = news.find(title); found != news.end())
            expression({match.before, value}, {match.after, *found->second});
    });
}

void Changes::add_strays(const Match& match) {
    find_swapped_names(match);
    using Strays = vm::HashMap<uint64_t, vm::Vector<const Node*>>;
    const auto strays_of = [this](const Outline& outline) {
        Strays strays{&machine_.memory};
        for (const Outline::Statement& each : outline.statements) {
            if (!paired_.contains(each.node) && !adds_an_item(*each.node))
                strays[each.print.exact].push_back(each.node);
        }
        return strays;
    };
    const Strays news = strays_of(match.after);
    for (const auto& [print, olds] : strays_of(match.before)) {
        const auto found = news.find(print);
        if (found == news.end()) continue;
        for (size_t index = 0; index < std::max(olds.size(), found->second.size()); ++index) {
            statement({match.before, *olds[index % olds.size()]},
                      {match.after, *found->second[index % found->second.size()]});
        }
    }
}

// A variable that is given what another was given may have taken over its part, whatever kind of value that is.
void Changes::find_swapped_names(const Match& match) {
    const auto for_each_changed = [&](Outline& outline, auto visit) {
        for (const Outline::Statement& each : outline.statements) {
            const auto [name, value] = definition_in(*each.node);
            if (value != nullptr && !match.is_unchanged(*each.node))
                visit(name, *value, outline.fingerprint(*value).exact);
        }
    };
    // Null where several are.
    vm::HashMap<uint64_t, const vm::String*> given_to{&machine_.memory};
    for_each_changed(match.before, [&](const vm::String* name, const Node& /*value*/, uint64_t print) {
        const auto [place, is_new] = given_to.emplace(print, name);
        if (place->second != name) place->second = nullptr;
    });
    std::pmr::unordered_set<const vm::String*> taken_over{&machine_.memory};
    for_each_changed(match.after, [&](const vm::String* name, const Node& value, uint64_t print) {
        const auto found = given_to.find(print);
        if (value.has_call && found != given_to.end() && found->second != nullptr && found->second != name)
            taken_over.insert(name);
    });
    for_each_changed(match.before, [&](const vm::String* name, const Node& value, uint64_t /*print*/) {
        if (taken_over.contains(name)) doubts_[&value] |= doubt::answer;
    });
}

// Where one table is gone and another is new, the second may be the first with its items elsewhere.
void Changes::find_renamed_tables(const Match& match) {
    const auto tables_of = [this](const vm::Script& script) {
        vm::Vector<vm::NamedConstant> tables{&machine_.memory};
        const auto add = [&](const vm::Script& home) {
            std::ranges::copy_if(home.constants, std::back_inserter(tables), is_table, &vm::NamedConstant::value);
        };
        add(script);
        for (const vm::Import& import : script.imports) add(*import.script);
        return tables;
    };
    const auto only_in = [&](const vm::Script& own, const vm::Script& other) {
        auto tables = tables_of(own);
        std::pmr::unordered_set<const vm::String*> names{&machine_.memory};
        std::pmr::unordered_set<uint64_t> hashes{&machine_.memory};
        for (const auto& [name, value] : tables_of(other)) {
            names.insert(name);
            hashes.insert(constants_.hash_of(value));
        }
        std::erase_if(tables, [&](const vm::NamedConstant& each) {
            return names.contains(each.name) || hashes.contains(constants_.hash_of(each.value));
        });
        return tables;
    };
    if (only_in(match.before.script, match.after.script).empty()) return;
    for (const auto& [name, value] : only_in(match.after.script, match.before.script))
        tables_.try_emplace(value.as_cell(), another_layout);
}

bool Changes::is_replaced(const Node& node) const {
    return replaced_.contains(&node) || (node.traits().is_statement && !paired_.contains(&node));
}

std::optional<Value> Changes::constant_in(const Node& expression) const {
    if (expression.kind == NodeKind::name && expression.symbol->kind == Symbol::Kind::constant)
        return expression.symbol->value;
    const auto found = constant_values_.find(&expression);
    return found != constant_values_.end() ? std::optional{found->second} : std::nullopt;
}

void Changes::suspect(Side before, Side after, Doubts doubts) {
    if (doubts == 0) return;
    doubts_[&before.node] |= doubts;
    doubts_[&after.node] |= doubts;
}

void Changes::statement(Side before, Side after) {
    const Node& old_node = before.node;
    const Node& new_node = after.node;
    // A call with other arguments is a place to go on from, but it may do anything with a value.
    if (before.outline.fingerprint(old_node).form != after.outline.fingerprint(new_node).form) return;
    paired_.insert({&old_node, &new_node});
    if (old_node.traits().has_arms) return if_chain(before, after);
    if (old_node.traits().is_loop)
        return in_turn(before, after, AnyLoop{old_node}.header(), AnyLoop{new_node}.header());
    if (old_node.kind == NodeKind::together || old_node.kind == NodeKind::race)
        return in_turn(before, after, Branching{old_node}.subjects(), Branching{new_node}.subjects());
    if (old_node.kind == NodeKind::option) {
        const Node* old_condition = Option{old_node}.condition();
        const Node* new_condition = Option{new_node}.condition();
        if (old_condition != nullptr && new_condition != nullptr)
            expression(before.at(*old_condition), after.at(*new_condition));
    }
    if (!old_node.traits().is_compound) expression(before, after);
}

void Changes::in_turn(Side before, Side after, Nodes olds, Nodes news) {
    while (!olds.empty() && !news.empty()) expression(before.at(olds.take()), after.at(news.take()));
    for (const Node& node : olds.empty() ? news : olds) replaced_.insert(&node);
}

// A simple statement, and a part of a loop's header, are compared as expressions are.
void Changes::expression(Side before, Side after) {
    const Node& old_node = before.node;
    const Node& new_node = after.node;
    if (old_node.traits().is_statement) paired_.insert({&old_node, &new_node});
    const std::optional<Value> old_value = constant_value(before.outline, old_node);
    const std::optional<Value> new_value = old_value ? constant_value(after.outline, new_node) : std::nullopt;
    if (old_node.joiner != new_node.joiner) replace(before, after);
    if (new_value) {
        if (old_node.kind != NodeKind::literal) constant_values_.emplace(&old_node, *old_value);
        if (new_node.kind != NodeKind::literal) constant_values_.emplace(&new_node, *new_value);
        return suspect(before, after, between(*old_value, *new_value));
    }
    if (has_words(old_node.kind) || has_words(new_node.kind)) return interpolation(before, after);
    if (old_node.kind != new_node.kind || old_node.operation != new_node.operation) return replace(before, after);
    if (old_node.traits().is_closure) return;
    if (old_node.kind == NodeKind::call) return call(before, after);
    if (old_node.kind == NodeKind::list) return list(before, after);
    if (old_node.kind == NodeKind::map) return map(before, after);
    if (old_node.kind == NodeKind::conditional) conditional(before, after);
    bool is_same = held_by(old_node) == held_by(new_node);
    if (old_node.kind == NodeKind::name && old_node.symbol->kind == Symbol::Kind::native) {
        is_same = new_node.symbol->value == old_node.symbol->value;
    } else if (old_node.kind == NodeKind::name && old_node.symbol->function != nullptr) {
        // One of that name in another script is another function.
        const vm::Function* named = new_node.symbol->function;
        is_same &= named != nullptr && named->script->lineage == old_node.symbol->function->script->lineage;
        const auto found = functions_.find(old_node.symbol->function);
        is_same |= found != functions_.end() && found->second == named;
    }
    if (!is_same || old_node.children().size() != new_node.children().size()) return replace(before, after);
    in_turn(before, after, old_node.children(), new_node.children());
}

void Changes::call(Side before, Side after) {
    const Call old_call{before.node};
    const Call new_call{after.node};
    if (structure_made_by(before.node) != nullptr && structure_made_by(after.node) != nullptr)
        return construction(before, after);
    in_turn(before, after, old_call.callee_and_arguments(), new_call.callee_and_arguments());
    if (replaced_.contains(&old_call.callee())) return replace(before, after);
    if (old_call.arguments().size() != new_call.arguments().size()) suspect(before, after, doubt::question);
}

// Arguments pair off by their fields. One that is given in only one version counts if both have the field.
void Changes::construction(Side before, Side after) {
    const auto name_of = [](Side side, const vm::Structure::Member& field) {
        return side.outline.script.aliases.member(*structure_made_by(side.node), field.name);
    };
    const auto given_in = [&](Side side) {
        vm::HashMap<const vm::String*, const Node*> given{&machine_.memory};
        for_each_field_given(side.node, [&](const vm::Structure::Member& field, const Node& value) {
            given.emplace(name_of(side, field), &value);
        });
        return given;
    };
    expression(before.at(Call{before.node}.callee()), after.at(Call{after.node}.callee()));
    if (replaced_.contains(&Call{before.node}.callee())) return replace(before, after);
    auto olds = given_in(before);
    auto news = given_in(after);
    for (const vm::Structure::Member& field : structure_made_by(before.node)->fields) {
        const vm::String* name = name_of(before, field);
        const Node* old_value = olds[name];
        const Node* new_value = news[name];
        if (old_value != nullptr && new_value != nullptr) {
            expression(before.at(*old_value), after.at(*new_value));
        } else if (old_value != new_value && structure_made_by(after.node)->find(name) != nullptr) {
            suspect(before, after, another_value);
        }
    }
}

// Items that are only added at the end cast no doubt on those before.
void Changes::list(Side before, Side after) {
    std::pmr::deque<vm::Text> labels{&machine_.memory};
    const auto items_of = [&](Side side, vm::Vector<const Node*>& nodes) {
        vm::Vector<Item> items{&machine_.memory};
        for (const Node& item : Sequence{side.node}.items()) {
            items.push_back({side.at(item).print(), labels.emplace_back(label_of(machine_.memory, item))});
            nodes.push_back(&item);
        }
        return items;
    };
    vm::Vector<const Node*> olds{&machine_.memory};
    vm::Vector<const Node*> news{&machine_.memory};
    const auto old_items = items_of(before, olds);
    const auto matches = match_items(machine_.memory, old_items, items_of(after, news));
    if (compiler::is_relaid(matches)) suspect(before, after, another_layout);
    for (size_t index = 0; index < matches.size(); ++index) {
        if (matches[index] != vm::no_index) expression(before.at(*olds[index]), after.at(*news[matches[index]]));
    }
}

void Changes::map(Side before, Side after) {
    vm::HashMap<uint64_t, const Node*> values{&machine_.memory};
    for (const auto [key, value] : MapLiteral{after.node}.entries()) values.emplace(after.at(key).print(), &value);
    for (const auto [key, value] : MapLiteral{before.node}.entries()) {
        const auto found = values.find(before.at(key).print());
        if (found == values.end()) {
            suspect(before, after, another_layout);
        } else {
            expression(before.at(value), after.at(*found->second));
        }
    }
}

void Changes::interpolation(Side before, Side after) {
    const auto parts_of = [this](const Node& node) {
        vm::Vector<const Node*> parts{&machine_.memory};
        if (node.kind != NodeKind::literal && !has_words(node.kind)) parts.push_back(&node);
        for (const Node& part : has_words(node.kind) ? Sequence{node}.items() : Nodes{nullptr, 0}) {
            if (part.kind != NodeKind::literal) parts.push_back(&part);
        }
        return parts;
    };
    const auto olds = parts_of(before.node);
    const auto news = parts_of(after.node);
    const auto id_of = [](const Node& node) { return node.kind == NodeKind::text ? node.details().id : ""; };
    const bool has_same_id = !id_of(before.node).empty() && id_of(before.node) == id_of(after.node);
    const Doubts of_text =
        has_same_id ? 0
                    : between_texts(fixed_text(machine_.memory, before.node), fixed_text(machine_.memory, after.node));
    const bool is_alike = olds.size() == news.size() && before.node.kind == after.node.kind;
    suspect(before, after, is_alike ? of_text : of_text | doubt::reworded);
    for (size_t index = 0; is_alike && index < olds.size(); ++index)
        expression(before.at(*olds[index]), after.at(*news[index]));
}

// The compiler bounds how deep constants nest.
Doubts Changes::between(Value old_value, Value new_value) {
    if (old_value == new_value || constants_.hash_of(old_value) == constants_.hash_of(new_value)) return 0;
    if (old_value.is<vm::String>() && new_value.is<vm::String>())
        return between_texts(old_value.as<vm::String>()->view(), new_value.as<vm::String>()->view());
    if (old_value.is<vm::TextValue>() && new_value.is<vm::TextValue>()) {
        const Doubts of_words = between_texts(old_value.as<vm::TextValue>()->message->wording->view(),
                                              new_value.as<vm::TextValue>()->message->wording->view());
        return of_words != 0 ? of_words : another_value;
    }
    if (!old_value.is<vm::List>() && !old_value.is<vm::Map>()) return another_value;
    const std::pair key{old_value.as_cell(), new_value.is_cell() ? new_value.as_cell() : nullptr};
    if (const auto known = compared_.find(key); known != compared_.end()) return known->second;
    Doubts doubts = 0;
    if (old_value.tag() != new_value.tag()) {
        doubts = another_layout;
    } else if (old_value.is<vm::List>()) {
        const vm::List& olds = *old_value.as<vm::List>();
        const vm::List& news = *new_value.as<vm::List>();
        const auto matches = constants_.match(olds, news);
        if (compiler::is_relaid(matches)) doubts = another_layout;
        for (size_t index = 0; index < matches.size(); ++index) {
            if (matches[index] != vm::no_index) doubts |= between(olds.items[index], news.items[matches[index]]);
        }
    } else {
        const vm::Map& news = *new_value.as<vm::Map>();
        const auto keys = constants_.match_keys(*old_value.as<vm::Map>(), news);
        auto new_key = keys.begin();
        machine_.maps.for_each(*old_value.as<vm::Map>(), [&](Value old_key, Value item) {
            const Value name = *new_key++;
            const Value* other = name.is_nil() ? nullptr : machine_.maps.find(news, name);
            if (other != nullptr) doubts |= between(old_key, name);
            doubts |= other != nullptr ? between(item, *other) : another_layout;
        });
    }
    tables_[key.first] |= doubts;
    heirs_.emplace(key);
    if (old_value.tag() == new_value.tag()) tables_[key.second] |= doubts;
    return compared_[key] = doubts;
}

}  // namespace bide::compiler::flow
