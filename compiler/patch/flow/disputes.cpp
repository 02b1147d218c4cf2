#include "compiler/patch/flow/disputes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "vm/hash.hpp"

namespace bide::compiler::flow {

using Touch = Location::Touch;
using doubt::in_every_plane;
using doubt::of_a_value;

namespace {

// How many steps may be visited for the values that one function makes. It goes by nothing but the function, so that
// a load and `compat` agree.
constexpr size_t least_visits = 250'000;
constexpr size_t visits_for_each_byte = 2;

std::string describe(const Location::Key& key) {
    switch (key.kind) {
        case Location::Kind::local:
        case Location::Kind::top_level: break;
        case Location::Kind::global: return fmt::format("`${}`", key.name);
        case Location::Kind::field: return fmt::format("the field `{}`", key.name);
        case Location::Kind::event:
            return key.name.empty() ? "an event's payload" : fmt::format("the payload of \"{}\"", key.name);
        case Location::Kind::start_arguments: return fmt::format("the `args` of \"{}\"", key.name);
        case Location::Kind::thrown: return "a thrown value";
    }
    return fmt::format("`{}`", key.name);
}

}  // namespace

Disputes::Disputes(vm::Machine& machine, std::span<const Match* const> matches,
                   const std::function<Outline&(vm::Script&)>& outline_of, const Bystanders& bystanders)
    : machine_{machine},
      matches_{matches.begin(), matches.end(), &machine.memory},
      places_{&machine.memory},
      changes_{machine},
      graph_{machine.memory},
      before_{machine, graph_, changes_},
      after_{machine, graph_, changes_},
      functions_{&machine.memory},
      sites_{&machine.memory},
      old_points_{&machine.memory},
      operand_doubts_{&machine.memory},
      operand_refusals_{&machine.memory},
      shared_{&machine.memory},
      held_points_{&machine.memory},
      held_functions_{&machine.memory},
      sharing_functions_{&machine.memory},
      held_throughout_{&machine.memory},
      visits_{&machine.memory},
      kept_{&machine.memory},
      in_dispute_{&machine.memory},
      witnesses_{&machine.memory} {
    const vm::SeparateBudget budget{machine.meter, vm::Meter::unlimited};
    changes_.compare(matches);
    pair_unchanged_modules(outline_of);
    for (const Match* match : matches) {
        functions_.insert(match->functions.begin(), match->functions.end());
        for (const auto& [key, site] : match->sites) sites_.emplace_back(site.old_node, site.new_node);
        add_scripts(before_, match->before, outline_of);
        add_scripts(after_, match->after, outline_of);
    }
    if (!bystanders.scripts.empty()) add_bystanders(bystanders, outline_of);
    before_.finish();
    after_.finish();
    for (const auto& [vertex, doubts] : before_.own_tables) graph_.suspect(vertex, doubts);
    for (const Vertex vertex : after_.own_typed_values) graph_.suspect(vertex, doubt::newly_typed);
    for (const auto& [key, location] : before_.locations) {
        const Location* twin = twin_of(location);
        if (twin == nullptr || !twin->is_filled_otherwise || (location.is_shared && outlives_runs(key))) continue;
        for (const Touch& touch : location.touches) {
            if (touch.kind != Touch::Kind::read) graph_.suspect(touch.vertex, doubt::retuned | doubt::question);
        }
    }
    vm::Vector<Bodies> bodies{&machine.memory};
    for (const auto& [old_function, new_function] : functions_) {
        const Body* before = before_.find_body(old_function);
        const Body* after = after_.find_body(new_function);
        if (before != nullptr && after != nullptr) bodies.emplace_back(before, after);
    }
    compare_parameters(bodies);
    graph_.spread_doubts();
    graph_.spread_refusals();

    for (const auto& [vertex, earlier] : before_.operands)
        operand_doubts_.push_back(graph_.doubts(vertex) | (earlier != vm::no_index ? operand_doubts_[earlier] : 0));
    for (const auto& [vertex, earlier] : after_.operands)
        operand_refusals_.push_back(graph_.refused(vertex) |
                                    (earlier != vm::no_index ? operand_refusals_[earlier] : 0));
    for (const auto& [old_node, new_node] : sites_) check_point(*old_node, *new_node);
    for (const auto& [key, location] : before_.locations) {
        if (const Location* twin = twin_of(location)) check_location(location, *twin);
    }
    for (const auto& [old_node, new_node] : sites_) check_renamed_cursors(*old_node, *new_node);
    for (const auto& [before, after] : bodies) check_function(*before, *after);
    for (const auto& [key, body] : before_.bodies) {
        if (is_unmatched_closure(body)) check_function(body, body);
    }
    hold_sharers();
    hold_writers_of_lost_variables();
    if (!before_.relaid_constants.empty()) keep_constants();
    find_witnesses();
}

void Disputes::keep_constants() {
    const Doubts keeping = doubt::rebound | in_every_plane(doubt::question | doubt::retuned);
    // A parameter does not know what each caller does with the answer to it, but the argument does.
    vm::Vector<Vertex> variables{before_.passed, &machine_.memory};
    for (const auto& [key, location] : before_.locations) variables.push_back(location.value);
    const auto is_kept = graph_.sources_of(variables, keeping, false);
    for (const auto& [vertex, constant] : before_.relaid_constants) {
        if (!is_kept[vertex]) continue;
        keep(constant);
        in_dispute_.push_back(vertex);
    }
}

Disputes::Reason Disputes::reason_at(const Node& old_point) const {
    const auto found = held_points_.find(&old_point);
    if (found != held_points_.end()) return found->second;
    const auto point = before_.points.find(&old_point);
    const auto whole =
        point != before_.points.end() ? held_throughout_.find(point->second.body) : held_throughout_.end();
    return whole != held_throughout_.end() ? whole->second : nullptr;
}

Disputes::Reason Disputes::reason_for(const vm::Function& old_function) const {
    const auto found = held_functions_.find(&old_function);
    return found != held_functions_.end() ? found->second : nullptr;
}

bool Disputes::misreads(const vm::Script& old_script, std::string_view variable) const {
    return misread_.contains(
        before_.find_location({Location::Kind::top_level, &old_script.functions.front(), variable}));
}

// A load has one copy of such a module, and `compat` has two.
void Disputes::pair_unchanged_modules(const std::function<Outline&(vm::Script&)>& outline_of) {
    std::pmr::unordered_set<const vm::Script*> compared{&machine_.memory};
    for (const Match* match : matches_) compared.insert({&match->before.script, &match->after.script});
    const auto modules_of = [&](bool is_old) {
        vm::Vector<const vm::Script*> waiting{&machine_.memory};
        for (const Match* match : matches_) waiting.push_back(is_old ? &match->before.script : &match->after.script);
        std::pmr::unordered_set<const vm::Script*> seen{&machine_.memory};
        vm::HashMap<const vm::Lineage*, vm::Script*> modules{&machine_.memory};
        while (!waiting.empty()) {
            const vm::Script* next = waiting.back();
            waiting.pop_back();
            for (const vm::Import& import : next->imports) {
                if (!seen.insert(import.script).second) continue;
                waiting.push_back(import.script);
                if (!compared.contains(import.script)) modules.emplace(import.script->lineage, import.script);
            }
        }
        return modules;
    };
    const auto news = modules_of(false);
    for (const auto& [lineage, old_module] : modules_of(true)) {
        const auto found = news.find(lineage);
        if (found == news.end() || found->second->fingerprint != old_module->fingerprint) continue;
        vm::Script& new_module = *found->second;
        changes_.add_unchanged(outline_of(*old_module));
        if (&new_module == old_module) continue;
        changes_.add_unchanged(outline_of(new_module));
        auto twin = new_module.functions.begin();
        for (const vm::Function& function : old_module->functions) functions_.emplace(&function, &*twin++);
    }
}

void Disputes::add_scripts(Program& program, Outline& outline, const std::function<Outline&(vm::Script&)>& outline_of) {
    for (vm::Vector<Outline*> waiting{1, &outline, &machine_.memory}; !waiting.empty();) {
        Outline& next = *waiting.back();
        waiting.pop_back();
        if (!program.add(next)) continue;
        for (const vm::Import& import : next.script.imports) waiting.push_back(&outline_of(*import.script));
    }
}

// A script that has not changed is in both programs.
const Location* Disputes::twin_of(const Location& old_location) const {
    Location::Key key = old_location.key;
    if (const auto found = functions_.find(key.scope); found != functions_.end()) key.scope = found->second;
    return after_.find_location(key);
}

// A listener may be given a new function though its old one has no match.
bool Disputes::is_unmatched_closure(const Body& before) const {
    const vm::Function* function = before.function;
    return function != nullptr && function->role == vm::Function::Role::nested && !functions_.contains(function);
}

// Whether code that has yet to start may read what is there.
bool Disputes::outlives_runs(const Location::Key& old_key) const {
    if (old_key.kind == Location::Kind::top_level) return before_.modules.contains(old_key.scope->script);
    return old_key.kind != Location::Kind::local;
}

Doubts Disputes::disputed(Vertex old_vertex, Vertex new_vertex) const {
    return graph_.doubts(old_vertex) & graph_.refused(new_vertex) & of_a_value;
}

// A place keeps what was passed in as its own, so the planes of a touch may not be those of `doubts`. A position is
// only what is stored in the place itself.
bool Disputes::makes(const Touch& touch, Doubts doubts) const {
    const Doubts wanted = doubts | doubt::passed_in(doubts);
    const Doubts had = graph_.doubts(touch.vertex) & (touch.kind == Touch::Kind::fill ? ~doubt::position : ~Doubts{0});
    return touch.kind != Touch::Kind::read && (had & wanted) != 0;
}

Places Disputes::places_of(const Node* statement) {
    for (const Match* match : places_.empty() ? std::span{matches_} : std::span<const Match*>{}) {
        const vm::Script& old_script = match->before.script;
        const auto add = [&](const Node& old_node, const Node& new_node, const vm::Script& new_script) {
            places_[&old_node] = places_[&new_node] = {&old_script, old_script.line_of(old_node.span.begin),
                                                       &new_script, new_script.line_of(new_node.span.begin)};
        };
        for (const Outline::Statement& each : match->before.statements)
            places_.try_emplace(each.node,
                                Places{&old_script, old_script.line_of(each.node->span.begin), &match->after.script});
        for (const Match::Pair& pair : match->pairs) add(*pair.old_node, *pair.new_node, pair.new_outline->script);
        vm::HashMap<std::string_view, const Node*> constants{&machine_.memory};
        for (const Node& node : *match->after.file) {
            if (node.kind == NodeKind::constant) constants.emplace(node.text(), &node);
        }
        for (const Node& node : *match->before.file) {
            const auto found = node.kind == NodeKind::constant ? constants.find(node.text()) : constants.end();
            if (found != constants.end()) add(node, *found->second, match->after.script);
        }
    }
    return places_[statement];
}

Disputes::Reason Disputes::make_reason(std::string_view subject, Doubts doubts, Vertex old_vertex, Vertex new_vertex) {
    const Places edit = places_of(doubts == doubt::position ? graph_.table(new_vertex) : graph_.origin(old_vertex));
    const auto has = [doubts](Doubts wanted) { return (doubts & in_every_plane(wanted)) != 0; };
    const auto say = [&](Obstacle obstacle, std::string_view what) {
        return make_reason(obstacle, fmt::format("{} {}", subject, what), edit);
    };
    if ((doubts & doubt::former_table) != 0)
        return say(Obstacle::changed_type, "may hold a List or a Map where the new code needs a Vec or an instance");
    if (has(doubt::answer))
        return say(Obstacle::changed_question, "may hold the answer to a call whose arguments have changed");
    if (has(doubt::reworded))
        return say(Obstacle::changed_value,
                   "may come from text that was reworded, and what is done with it has changed too");
    if (has(doubt::retuned) || (doubts & doubt::relaid) != 0)
        return say(has(doubt::question) ? Obstacle::changed_question : Obstacle::changed_value,
                   "may hold an old value that the new code tells apart in another way");
    if (has(doubt::question))
        return say(Obstacle::changed_question, "may hold old options, whose answer the new code would read");
    return say(Obstacle::moved_items, "may be a position in a table whose items have moved");
}

Disputes::Reason Disputes::make_reason(Obstacle obstacle, std::string text, const Places& edit) {
    return &reasons_.emplace_back(compiler::Reason{obstacle, std::move(text), edit});
}

void Disputes::check_point(const Node& old_node, const Node& new_node) {
    const auto old_point = before_.points.find(&old_node);
    const auto new_point = after_.points.find(&new_node);
    if (old_point == before_.points.end() || new_point == after_.points.end()) return;
    const Program::Point& before = old_point->second;
    const Program::Point& after = new_point->second;
    old_points_.emplace(after.step, &old_node);
    if (before.operands != vm::no_index && after.operands != vm::no_index) {
        const Vertex old_result = before_.operands[before.operands].vertex;
        const Vertex new_result = after_.operands[after.operands].vertex;
        const Doubts of_result = disputed(old_result, new_result);
        const uint32_t old_earlier = before_.operands[before.operands].earlier;
        const uint32_t new_earlier = after_.operands[after.operands].earlier;
        const bool has_others = old_earlier != vm::no_index && new_earlier != vm::no_index;
        const Doubts of_others =
            has_others ? operand_doubts_[old_earlier] & operand_refusals_[new_earlier] & of_a_value : 0;
        if (of_result != 0) {
            held_points_.emplace(&old_node,
                                 make_reason("the result of the call under way", of_result, old_result, new_result));
        } else if (of_others != 0) {
            held_points_.emplace(
                &old_node, make_reason("a part of the statement under way", of_others,
                                       before_.operands[old_earlier].vertex, after_.operands[new_earlier].vertex));
        }
    }
    // The arm that a frame is in is what is left of the value that chose it.
    for (const Program::Arm* arm = before.arm; arm != nullptr; arm = arm->outer) {
        if ((disputed(arm->selector, arm->selector) & ~doubt::position) == 0) continue;
        const Program::Arm* other = after.arm;
        while (other != nullptr && !changes_.is_same_arm(*arm->body, *other->body)) other = other->outer;
        if (other != nullptr) continue;
        held_points_.emplace(&old_node,
                             make_reason(Obstacle::changed_value,
                                         "its arm was chosen by a value that may have another meaning, and has changed",
                                         places_of(graph_.origin(arm->selector))));
        return;
    }
}

// A loop keeps its position, whatever its variables are now called.
void Disputes::check_renamed_cursors(const Node& old_node, const Node& new_node) {
    if (old_node.kind != NodeKind::range_loop && old_node.kind != NodeKind::each_loop) return;
    const auto location_in = [](const Program& program, const Node& part) -> const Location* {
        if (part.kind != NodeKind::variable) return nullptr;
        return program.find_location({Location::Kind::local, part.symbol->owner->function, part.text()});
    };
    Nodes news = AnyLoop{new_node}.header();
    for (const Node& part : AnyLoop{old_node}.header()) {
        const Location* before = location_in(before_, part);
        const Location* after = location_in(after_, news.take());
        if (before != nullptr && after != nullptr && after != twin_of(*before)) check_location(*before, *after);
    }
}

void Disputes::check_location(const Location& before, const Location& after) {
    const Doubts doubts = disputed(before.value, after.value);
    const auto made = std::ranges::find_if(before.touches, [&](const Touch& touch) { return makes(touch, doubts); });
    if (made == before.touches.end()) return;
    in_dispute_.push_back(before.value);
    misread_.insert(&before);
    const std::string subject = describe(before.key);
    const Location::Kind kind = before.key.kind;
    const bool is_variable = kind == Location::Kind::local || kind == Location::Kind::top_level;
    if (is_variable || kind == Location::Kind::global) {
        const bool is_followed =
            hold_readers(before, after, doubts, make_reason(subject, doubts, before.value, after.value));
        if (!before.is_shared && !after.is_shared) return;
        if (is_followed && is_temporary(before_, before, doubts) && is_temporary(after_, after, doubts)) return;
    }

    // A shared value may last for good, and so would a hold. So there is none while all its readers are as they were,
    // nor for a global that was only retuned.
    const bool is_read_otherwise =
        (graph_.refused(after.value) & (in_every_plane(doubt::reworded) | (doubts & doubt::former_table))) != 0;
    const bool is_data = kind == Location::Kind::global || kind == Location::Kind::start_arguments;
    const Doubts holding = doubts & (is_data ? in_every_plane(doubt::answer) | doubt::position : of_a_value);
    if (holding != 0 && is_read_otherwise)
        shared_.push_back({&before, &after, holding, make_reason(subject, holding, before.value, after.value)});

    const bool is_old_menu = is_read_otherwise && (graph_.doubts(before.value) & doubt::relaid) != 0;
    if (!outlives_runs(before.key) || ((doubts & ~in_every_plane(doubt::question)) == 0 && !is_old_menu)) return;
    const auto read = std::ranges::find_if(after.touches, [&](const Touch& touch) {
        return touch.kind == Touch::Kind::read && (graph_.refused(touch.vertex) & doubts) != 0;
    });
    const Touch& use = read != after.touches.end() ? *read : after.touches.front();
    const vm::Script& old_script = *made->body->function->script;
    const vm::Script& new_script = *use.body->function->script;
    escapes_.push_back({*make_reason(subject, doubts, before.value, after.value), &old_script,
                        old_script.line_of(made->offset), &new_script, new_script.line_of(use.offset)});
}

// Whether each function that uses it gives it a value first, and reads what it gives, as if it were its own.
bool Disputes::is_temporary(Program& program, const Location& location, Doubts doubts) {
    vm::Vector<Step> reads{&machine_.memory};
    vm::HashMap<Step, bool> is_read{&machine_.memory};
    std::pmr::unordered_set<Step> entries{&machine_.memory};
    for (const Touch& touch : location.touches) {
        if (touch.kind == Touch::Kind::read) reads.push_back(touch.step);
        if (touch.kind == Touch::Kind::write) is_read[touch.step] = !makes(touch, doubts);
        entries.insert(touch.body->entry);
    }
    bool is_own = true;
    program.steps.walk(reads, Steps::Way::back, [&](Step step) {
        is_own &= !entries.contains(step);
        const auto write = is_read.find(step);
        if (write != is_read.end()) write->second = true;
        return is_own && write == is_read.end();
    });
    return is_own && std::ranges::all_of(is_read, [](const auto& write) { return write.second; });
}

// Many values that are live together would take quadratic time, so past an allowance their function stays as a whole.
bool Disputes::hold_readers(const Location& before, const Location& after, Doubts doubts, Reason reason) {
    std::pmr::unordered_set<const Body*> makers{&machine_.memory};
    for (const Touch& touch : before.touches) {
        if (makes(touch, doubts) && !held_throughout_.contains(touch.body)) makers.insert(touch.body);
    }
    if (makers.empty()) return false;
    const size_t visits = hold_while_live(before, after, doubts, reason);
    for (const Body* maker : makers) {
        size_t& total = visits_[maker];
        total += visits;
        const Span source = maker->node->span;
        if (total > least_visits + visits_for_each_byte * (source.end - source.begin))
            held_throughout_.emplace(maker, reason);
    }
    return true;
}

// Each walk keeps to where the value is wanted, so that many short-lived ones cost no more than one long one.
size_t Disputes::hold_while_live(const Location& before, const Location& after, Doubts doubts, Reason reason) {
    using StepSet = std::pmr::unordered_set<Step>;
    const auto writes_of = [this](const Location& location) {
        StepSet writes{&machine_.memory};
        for (const Touch& touch : location.touches) {
            if (touch.kind == Touch::Kind::write) writes.insert(touch.step);
        }
        return writes;
    };
    vm::Vector<Step> starts{&machine_.memory};
    for (const Touch& touch : after.touches) {
        if (touch.kind == Touch::Kind::read && (graph_.refused(touch.vertex) & doubts) != 0)
            starts.push_back(touch.step);
    }
    size_t visits = 0;
    vm::HashMap<Step, const Node*> wanted{&machine_.memory};
    after_.steps.walk(starts, Steps::Way::back, [&, writes = writes_of(after)](Step step) {
        ++visits;
        for (auto [each, end] = old_points_.equal_range(step); each != end; ++each)
            wanted.emplace(before_.points.at(each->second).step, each->second);
        return !writes.contains(step);
    });

    const StepSet writes = writes_of(before);
    StepSet leading{&machine_.memory};
    starts.clear();
    for (const auto& [step, node] : wanted) starts.push_back(*leading.insert(step).first);
    before_.steps.walk(starts, Steps::Way::back, [&](Step step) {
        if (!writes.contains(step)) leading.insert(step);
        return !writes.contains(step);
    });
    starts.clear();
    for (const Touch& touch : before.touches) {
        if (makes(touch, doubts)) starts.push_back(touch.step);
    }
    before_.steps.walk(starts, Steps::Way::ahead, [&](Step step) {
        if (const auto point = wanted.find(step); point != wanted.end()) held_points_.emplace(point->second, reason);
        return leading.contains(step);
    });
    return visits + leading.size();
}

// Versions that are in dispute in the same way say the same, or tuning one number would keep every version for good.
// Two of them are kept, since a later patch may go back to one.
void Disputes::find_witnesses() {
    if (held_points_.empty() && held_functions_.empty() && kept_.empty()) return;
    const auto is_source = graph_.sources_of(in_dispute_, of_a_value & ~doubt::position, true);
    vm::Vector<std::tuple<std::string_view, uint64_t, uint64_t, vm::Script*>> found{&machine_.memory};
    for (const auto& [script, begin, end] : before_.scripts) {
        uint64_t way = 0;
        for (Vertex vertex = begin; vertex < end; ++vertex) {
            if (is_source[vertex]) way = vm::combine(way + 1, graph_.doubts(vertex));
        }
        if (script->is_superseded && way != 0) found.emplace_back(script->name(), way, script->fingerprint, script);
    }
    std::ranges::sort(found);
    for (size_t index = 0; index < found.size(); ++index) {
        const auto& [name, way, fingerprint, script] = found[index];
        if (index < 2 || name != std::get<0>(found[index - 2]) || way != std::get<1>(found[index - 2]))
            witnesses_.push_back(script);
    }
}

void Disputes::keep(vm::Value constant) {
    if ((changes_.doubts_of(constant) & doubt::relaid) == 0 || !kept_.insert(constant.as_cell()).second) return;
    kept_.insert(changes_.heir_of(*constant.as_cell()));
    if (constant.is<vm::List>()) {
        for (const vm::Value item : constant.as<vm::List>()->span()) keep(item);
    } else {
        machine_.maps.for_each(*constant.as<vm::Map>(), [this](vm::Value /*key*/, vm::Value item) { keep(item); });
    }
}

}  // namespace bide::compiler::flow
