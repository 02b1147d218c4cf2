#include "compiler/patch/crossing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "compiler/patch/effects.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

constexpr size_t old_side = 0;
constexpr size_t new_side = 1;

// How many calls may be followed. A patch that needs more is too tangled to judge, and none of its frames moves.
constexpr size_t least_allowance = 1'000'000;
constexpr size_t allowance_for_each_statement = 64;

// The last offset that a frame at the point is past.
uint32_t reached_by(const Node& point) {
    return point.traits().is_loop || point.kind == NodeKind::block ? point.at : point.span.end - 1;
}

bool can_stop_at(const Node& point) {
    if (point.kind != NodeKind::call) return true;
    const vm::Native* native = native_named(Call{point}.callee());
    return native == nullptr || native->can_lock;
}

}  // namespace

class Crossings::Search {
public:
    Search(Crossings& result, std::span<const Match* const> matches, const OutlineOf& outline_of)
        : result_{result},
          matches_{matches},
          arena_{&result.memory_},
          calls_{Calls{result.memory_, matches.front()->before, outline_of},
                 Calls{result.memory_, matches.front()->after, outline_of}},
          allowance_{least_allowance + allowance_for_each_statement * matches.front()->after.statements.size()} {
        vm::Vector<const Match*> compared{matches.begin(), matches.end(), &arena_};
        compared.insert(compared.end(), result.restless_.begin(), result.restless_.end());
        for (const Match* match : compared) {
            matches_of_[&match->before].push_back(match);
            matches_of_[&match->after].push_back(match);
            if (match->is_whole()) wholes_.insert({&match->before, &match->after});
            counterparts_.insert(match->functions.begin(), match->functions.end());
            for (const Match::Pair& pair : match->pairs) matched_.insert({pair.old_node, pair.new_node});
        }
        for (const auto& [old_function, new_function] : counterparts_) {
            paired_.insert(new_function);
            const bool is_namesake = old_function->name == new_function->name &&
                                     old_function->script->lineage == new_function->script->lineage;
            const vm::Function::Role role = old_function->role;
            if (role == vm::Function::Role::branch || (role == vm::Function::Role::top_level && !is_namesake))
                guessed_.insert(new_function);
        }
    }

    void run() {
        for (const size_t side : {old_side, new_side}) {
            for (const Calls::Action& action : calls_[side].actions()) note(action, side);
        }
        bool has_any = false;
        for (Effect& effect : effects_) {
            if (!effect.has_stray || effect.copies[old_side].empty() || effect.copies[new_side].empty()) continue;
            has_any = true;
            for (const size_t side : {old_side, new_side}) place(effect, side);
            // A frame may stay for some other reason, even where this has crossed no point.
            if (effect.functions_with_more[old_side] > 0 && effect.functions_with_more[new_side] > 0)
                hold_functions(effect);
        }
        if (!has_any) return;
        result_.restless_.insert(matches_.begin(), matches_.end());
        for (const Match* match : matches_) judge(*match);
    }

private:
    using Counts = vm::HashMap<const vm::Function*, int64_t>;

    struct Copy {
        const Calls::Action* action;
        bool is_stray;  // The other version does not have it in this place.
    };

    // The statements that do one thing.
    struct Effect {
        explicit Effect(std::pmr::memory_resource* arena)
            : copies{vm::Vector<Copy>{arena}, vm::Vector<Copy>{arena}},
              gains{arena},
              reach{Counts{arena}, Counts{arena}} {}

        std::array<vm::Vector<Copy>, 2> copies;
        Counts gains;                                  // Of strays, by function as `newest` gives it.
        std::array<Counts, 2> reach;                   // How many copies a call of each function leads to.
        const vm::Function* scope = nullptr;           // The function outside which it changes nothing.
        std::array<int64_t, 2> functions_with_more{};  // In that version than in the other.
        const Calls::Action* new_stray = nullptr;      // The first.
        // Its copies share only their callee. That is evidence only within a function, and what was extracted from it
        // or inlined. A function that was paired by its content may be either.
        bool is_loose = false;
        bool has_stray = false;
        bool has_crossed = false;
    };

    // A place in a function at which an effect happens so many times.
    struct Event {
        uint32_t offset;
        Effect* effect;
        int64_t count;
    };

    // How much more of an effect the new version of a function has.
    struct Balance {
        int64_t total = 0;
        int64_t ahead = 0;
        uint32_t new_offset = vm::no_index;
    };

    // One name for both versions of a function.
    const vm::Function* newest(const vm::Function* function) const {
        const auto found = counterparts_.find(function);
        return found != counterparts_.end() ? found->second : function;
    }

    Effect& add_copy(Copy copy, size_t side, uint64_t print, const vm::Function* scope) {
        const auto [place, is_new] = by_print_.try_emplace(vm::combine(print, std::bit_cast<uintptr_t>(scope)));
        if (is_new) place->second = &effects_.emplace_back(&arena_);
        Effect& effect = *place->second;
        effect.copies[side].push_back(copy);
        effect.has_stray |= copy.is_stray;
        effect.scope = scope;
        if (copy.is_stray && side == new_side && effect.new_stray == nullptr) effect.new_stray = copy.action;
        return effect;
    }

    // A call may get any other arguments in the same patch that moves it. The parser bounds how deep syntax nests.
    void note_callees(const Calls::Action& action, const Node& node, size_t side) {
        if (node.traits().is_closure) return;
        if (node.kind == NodeKind::call && acts_by_itself(node) && !calls_[side].is_harmless_call(node)) {
            // A variable that holds the function may be renamed too, so all such calls count as one.
            const Node& named = Call{node}.callee();
            const bool is_variable =
                named.kind == NodeKind::name && named.symbol->function == nullptr && native_named(named) == nullptr;
            const uint64_t callee = is_variable ? 0 : action.outline->fingerprint(named).form;
            add_copy({&action, true}, side, callee + 1, nullptr).is_loose = true;
        }
        for (const Node& child : node) note_callees(action, child, side);
    }

    void note(const Calls::Action& action, size_t side) {
        const Node& node = *action.node;
        const bool is_compared = wholes_.contains(action.outline) || paired_.contains(action.function);
        const Symbol* local = node.has_call ? nullptr : local_set_by(node);
        const vm::Function* scope = local != nullptr ? newest(local->owner->function) : nullptr;
        if (action.only_steers) scope = newest(action.function);
        const auto add = [&](uint64_t print, bool is_stray) { add_copy({&action, is_stray}, side, print, scope); };
        if (is_compared && !matched_.contains(action.statement)) note_callees(action, node, side);
        const auto is_unchanged = [&](const Match* match) { return match->is_unchanged(*action.statement); };
        add(action.outline->fingerprint(node).exact,
            is_compared && std::ranges::none_of(matches_of_[action.outline], is_unchanged));
        // A reward may be retuned, or become a parameter, in the same patch that moves it.
        if (bare_call(node) != nullptr) {
            scope = newest(action.function);
            add(~action.outline->fingerprint(node).gist, is_compared && !matched_.contains(&node));
        }
        if (node.kind != NodeKind::assignment) return;
        const uint64_t target = action.outline->fingerprint(Assignment{node}.target()).exact;
        add(~vm::combine(target, static_cast<uint64_t>(node.operation)), is_compared && !matched_.contains(&node));
    }

    void place(Effect& effect, size_t side) {
        Counts homes{&result_.memory_};
        for (const auto [action, is_stray] : effect.copies[side]) {
            ++homes[action->function];
            if (!is_stray) continue;
            events_[side][newest(action->function)].push_back({action->node->span.begin, &effect, 1});
            effect.gains[newest(action->function)] += side == new_side ? 1 : -1;
        }
        for (const auto& [home, count] : homes) {
            std::pmr::unordered_set<const vm::Function*> seen{{home}, 0, &result_.memory_};
            for (vm::Vector<const vm::Function*> waiting{1, home, &result_.memory_}; !waiting.empty();) {
                const vm::Function* function = waiting.back();
                waiting.pop_back();
                const bool is_kept = paired_.contains(newest(function)) && !guessed_.contains(newest(function));
                if (newest(function) == effect.scope || (effect.is_loose && is_kept)) continue;
                for (const Calls::Call& call : calls_[side].calls_of(*function)) {
                    if (allowance_ == 0) return;
                    --allowance_;
                    if (seen.insert(call.caller).second) waiting.push_back(call.caller);
                    events_[side][newest(call.caller)].push_back({call.offset, &effect, count});
                }
                effect.reach[side][function] += count;
            }
        }
        if (side == old_side) return;
        for (const auto& [function, gain] : effect.gains) {
            if (gain != 0) ++effect.functions_with_more[gain > 0 ? new_side : old_side];
        }
    }

    void judge(const Match& match) {
        vm::HashMap<uint32_t, const vm::Function*> owners{&result_.memory_};
        for (const vm::ResumePoint& point : match.before.script.points)
            owners.emplace(point.offset, &match.before.script.function_at(&match.before.script.code[point.pc]));
        vm::HashMap<const vm::Function*, vm::Vector<const Match::Site*>> sites{&result_.memory_};
        for (const auto& [key, site] : match.sites) {
            const auto owner = owners.find(site.old_node->at);
            if (owner != owners.end() && can_stop_at(*site.old_node)) sites[newest(owner->second)].push_back(&site);
        }
        for (auto& [function, own] : sites) sweep(*function, own);
    }

    // What is ahead of a frame must have changed one way, and what is behind it or in another function the other way.
    // Copies that were only added or only removed have not crossed.
    bool has_crossed(const Effect& effect, const Balance& balance, const vm::Function& function) const {
        if (balance.ahead == 0) return false;
        const int64_t sign = balance.ahead > 0 ? 1 : -1;
        if ((balance.total - balance.ahead) * sign < 0) return true;
        if (effect.is_loose && !guessed_.contains(&function)) return false;
        const auto own = effect.gains.find(&function);
        const int64_t itself = own != effect.gains.end() && own->second * sign < 0 ? 1 : 0;
        return effect.functions_with_more[sign > 0 ? old_side : new_side] > itself;
    }

    void sweep(const vm::Function& function, vm::Vector<const Match::Site*>& sites) {
        vm::HashMap<Effect*, Balance> balances{&result_.memory_};
        const std::array<std::span<Event>, 2> events{events_[old_side][&function], events_[new_side][&function]};
        for (const size_t side : {old_side, new_side}) {
            std::ranges::sort(events[side], {}, &Event::offset);
            for (const Event& event : events[side]) {
                Balance& balance = balances[event.effect];
                balance.ahead = balance.total += side == new_side ? event.count : -event.count;
                if (side == new_side) balance.new_offset = std::min(balance.new_offset, event.offset);
            }
        }
        std::pmr::set<std::pair<uint32_t, Effect*>> crossed{&result_.memory_};
        vm::Vector<Effect*> touched{&result_.memory_};
        for (const auto& [effect, balance] : balances) touched.push_back(effect);
        std::ranges::sort(sites, {}, [](const Match::Site* site) { return reached_by(*site->old_node); });
        std::array<size_t, 2> passed{};
        for (const Match::Site* site : sites) {
            for (const size_t side : {old_side, new_side}) {
                const uint32_t reached = reached_by(side == old_side ? *site->old_node : *site->new_node);
                const auto shift = [&](const Event& event, int64_t way) {
                    balances[event.effect].ahead += (side == new_side ? way : -way) * event.count;
                    touched.push_back(event.effect);
                };
                size_t& next = passed[side];
                while (next < events[side].size() && events[side][next].offset <= reached)
                    shift(events[side][next++], -1);
                while (next > 0 && events[side][next - 1].offset > reached) shift(events[side][--next], 1);
            }
            for (Effect* effect : touched) {
                const Balance& balance = balances[effect];
                const std::pair entry{line_of(*effect, balance, function), effect};
                if (has_crossed(*effect, balance, function)) {
                    crossed.insert(entry);
                    hold_functions(*effect);
                } else {
                    crossed.erase(entry);
                }
            }
            touched.clear();
            const Node& own = *site->old_statement;
            const auto elsewhere = own.traits().is_compound ? by_print_.end() : find_own(own);
            if (!crossed.empty() || allowance_ == 0) {
                result_.points_[site->old_node] = {function.script, crossed.empty() ? 0 : crossed.begin()->first};
            } else if (elsewhere != by_print_.end()) {
                result_.points_[site->old_node] = {function.script,
                                                   line_of(*elsewhere->second, balances[elsewhere->second], function)};
            }
        }
    }

    // The frame's own statement has gone elsewhere, and another that is only like it stands in its place.
    vm::HashMap<uint64_t, Effect*>::iterator find_own(const Node& statement) {
        const auto is_unchanged = [&](const Match* match) { return match->is_unchanged(statement); };
        if (std::ranges::any_of(matches_, is_unchanged)) return by_print_.end();
        const auto found = by_print_.find(vm::combine(matches_.front()->before.fingerprint(statement).exact, 0));
        return found != by_print_.end() && found->second->new_stray != nullptr ? found : by_print_.end();
    }

    // Zero if the new version of the function's file does not show it.
    static uint32_t line_of(const Effect& effect, const Balance& balance, const vm::Function& function) {
        if (balance.new_offset != vm::no_index) return function.script->line_of(balance.new_offset);
        const bool is_here = effect.new_stray != nullptr && &effect.new_stray->outline->script == function.script;
        return is_here ? function.script->line_of(effect.new_stray->node->span.begin) : 0;
    }

    // Those that lead to more or fewer of its copies than their new versions do.
    void hold_functions(Effect& effect) {
        if (std::exchange(effect.has_crossed, true)) return;
        vm::HashMap<const vm::Function*, int64_t> gains{effect.reach[new_side], &result_.memory_};
        const auto successor = [this](const vm::Function* function) -> const vm::Function* {
            const vm::Script* current = function->script->lineage->current;
            const bool is_imported = function->script != &matches_.front()->before.script && current != nullptr;
            return is_imported && !counterparts_.contains(function) ? find_namesake(*current, *function)
                                                                    : newest(function);
        };
        for (const auto& [function, count] : effect.reach[old_side]) {
            if (function->name != nullptr) gains[successor(function)] -= count;
        }
        if (predecessors_.empty()) {
            for (const vm::Function* function : calls_[old_side].called()) {
                if (function->name != nullptr && successor(function) != function)
                    predecessors_.emplace(successor(function), function);
            }
            for (const auto& [old_function, function] : counterparts_) {
                if (function->name != nullptr && guessed_.contains(function))
                    predecessors_.emplace(function, old_function);
            }
        }
        for (const auto& [function, gain] : gains) {
            const auto old_function = predecessors_.find(function);
            if (gain == 0 || function == nullptr || old_function == predecessors_.end()) continue;
            result_.functions_.try_emplace(
                old_function->second,
                Reason{Obstacle::crossed, "a statement has moved into or out of it, and would run twice or never"});
        }
    }

    Crossings& result_;
    std::span<const Match* const> matches_;
    std::pmr::monotonic_buffer_resource arena_;
    std::array<Calls, 2> calls_;
    size_t allowance_;
    vm::HashMap<const vm::Function*, const vm::Function*> counterparts_{&arena_};
    // Of those that old code calls, and of those that were guessed.
    vm::HashMap<const vm::Function*, const vm::Function*> predecessors_{&arena_};
    std::pmr::unordered_set<const vm::Function*> paired_{&arena_};
    std::pmr::unordered_set<const vm::Function*> guessed_{&arena_};  // Paired by content, and not by name.
    vm::HashMap<const Outline*, vm::Vector<const Match*>> matches_of_{&arena_};
    std::pmr::unordered_set<const Outline*> wholes_{&arena_};
    std::pmr::unordered_set<const Node*> matched_{&arena_};
    std::pmr::deque<Effect> effects_{&arena_};
    vm::HashMap<uint64_t, Effect*> by_print_{&arena_};
    using Events = vm::HashMap<const vm::Function*, vm::Vector<Event>>;
    std::array<Events, 2> events_{Events{&arena_}, Events{&arena_}};
};

void Crossings::find(std::span<const Match* const> matches, std::span<const Crossings* const> imports,
                     const OutlineOf& outline_of) {
    for (const Crossings* import : imports) restless_.insert(import->restless_.begin(), import->restless_.end());
    const Match& whole = *matches.front();
    const auto is_unchanged = [&](const Outline::Statement& each) { return whole.is_unchanged(*each.node); };
    if (restless_.empty() && std::ranges::all_of(whole.before.statements, is_unchanged) &&
        std::ranges::all_of(whole.after.statements, is_unchanged))
        return;
    Search{*this, matches, outline_of}.run();
}

Reason Crossings::at(const Match::Site& site) const {
    const auto found = points_.find(site.old_node);
    if (found == points_.end()) return {};
    const auto [script, line] = found->second;
    if (line == 0) return {Obstacle::crossed, "a statement may have crossed this point, and would run twice or never"};
    return {Obstacle::crossed,
            fmt::format("the statement now on line {} has crossed this point, and would run twice or never", line),
            {.new_script = script, .new_line = line}};
}

}  // namespace bide::compiler
