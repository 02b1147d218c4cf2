#include "compiler/patch/patch.hpp"

#include <algorithm>
#include <tuple>

#include "compiler/patch/flow/disputes.hpp"
#include "compiler/patch/listener_changes.hpp"
#include "compiler/resolve/evaluator.hpp"

namespace bide::compiler {

using vm::Value;
using Role = vm::Live::Role;
using Source = Plan::Step::Source;

namespace {

using LiveKey = std::tuple<Role, uint32_t, uint32_t, uint64_t>;

LiveKey key_of_live(const vm::Live& live) {
    return {live.role, live.begin, live.end, live.role == Role::variable ? live.value.bits() : 0};
}

vm::Vector<const vm::Live*> lives_at(vm::Memory& memory, const vm::Script& script, const vm::ResumePoint& point) {
    vm::Vector<const vm::Live*> lives{&memory};
    for (uint32_t index = point.live; index != vm::no_index; index = script.lives[index].parent)
        lives.push_back(&script.lives[index]);
    return lives;
}

// From the span of each operand of the new expression to that of the old.
std::pmr::map<std::pair<uint32_t, uint32_t>, Span> operand_spans(vm::Memory& memory, const Match::Site& site) {
    std::pmr::map<std::pair<uint32_t, uint32_t>, Span> spans{&memory};
    const auto add = [&spans](Span old_span, Span new_span) {
        spans.emplace(std::pair{new_span.begin, new_span.end}, old_span);
    };
    auto visit = [&](const Node& old_node, const Node& new_node) {
        add(old_node.span, new_node.span);
        if (old_node.kind != new_node.kind || old_node.children().size() != new_node.children().size()) return;
        if (old_node.kind == NodeKind::interpolation || old_node.kind == NodeKind::list ||
            old_node.kind == NodeKind::map)
            add({old_node.at, old_node.at + 1}, {new_node.at, new_node.at + 1});
        if (old_node.kind != NodeKind::arithmetic && old_node.kind != NodeKind::comparison) return;
        const OperatorRun old_run{old_node};
        const OperatorRun new_run{new_node};
        Nodes new_terms = new_run.operands();
        for (const Node& old_term : old_run.operands())
            add({old_run.left().span.begin, old_term.span.end}, {new_run.left().span.begin, new_terms.take().span.end});
    };
    if (site.old_node->kind != NodeKind::call) return spans;
    Match::in_parallel(*site.old_root, *site.new_root, visit);
    if (site.old_statement->kind == NodeKind::range_loop)
        add(RangeLoop{*site.old_statement}.from().span, RangeLoop{*site.new_statement}.from().span);
    if (site.old_statement->kind == NodeKind::together || site.old_statement->kind == NodeKind::race)
        add(site.old_statement->children().front().span, site.new_statement->children().front().span);
    return spans;
}

bool makes_a_table(const Node* value) {
    return value != nullptr && (value->kind == NodeKind::list || value->kind == NodeKind::map);
}

// The names of the variables that are given a table by a statement that the other version does not have unchanged.
std::pmr::unordered_multiset<const vm::String*> changed_tables(vm::Memory& memory, const Match& match,
                                                               const Outline& outline) {
    std::pmr::unordered_multiset<const vm::String*> names{&memory};
    for (const Outline::Statement& each : outline.statements) {
        const auto [name, value] = definition_in(*each.node);
        if (makes_a_table(value) && !match.is_unchanged(*each.node)) names.insert(name);
    }
    return names;
}

}  // namespace

Patch::Patch(vm::Machine& machine, Outline& before, Outline& after, const Setting& setting, const Patch* whole)
    : machine_{machine},
      from_{before.script},
      to_{after.script},
      before_{&before},
      after_{&after},
      match_{machine.memory, *before_, *after_, setting.followed},
      crossings_{machine.memory},
      new_index_{machine.memory, to_},
      plans_{&machine.memory},
      store_plans_{&machine.memory},
      constants_{machine, from_, to_},
      new_variables_{&machine.memory},
      changed_tables_{changed_tables(machine.memory, match_, before)},
      holds_{machine.memory},
      whole_{whole != nullptr ? whole : this},
      parts_{&machine.memory},
      part_of_{&machine.memory},
      matches_{1, &match_, &machine.memory},
      new_names_{&machine.memory} {
    std::pmr::unordered_multiset<const vm::String*> lost(changed_tables_, &machine.memory);
    for (const vm::String* name : changed_tables(machine.memory, match_, after)) {
        if (const auto found = lost.find(name); found != lost.end()) lost.erase(found);
    }
    has_lost_a_table_ = !lost.empty();
    if (whole != nullptr) return;
    for (const Match::Pair& pair : setting.followed) {
        new_names_.emplace(pair.old_node->scope->function, pair.new_node->scope->function->name);
        if (pair.new_outline == &after || part_of_.contains(pair.old_node->scope->function)) continue;
        Patch& part = *parts_.emplace_back(
            vm::make_owned<Patch>(machine.memory, machine, before, *pair.new_outline, setting, this));
        matches_.push_back(&part.match_);
        for (const auto& [old_function, new_function] : part.match_.functions) part_of_.emplace(old_function, &part);
    }
    crossings_.find(matches_, setting.imports, setting.outline_of);
    std::pmr::unordered_set<const vm::String*> old_names{&machine.memory};
    for (const Symbol* variable : before.top_level_variables()) old_names.insert(variable->name);
    for (const Symbol* variable : after_->top_level_variables()) {
        if (!old_names.contains(variable->name)) new_variables_.push_back(variable);
    }
}

Patch* Patch::part_at(const vm::ResumePoint& point) const {
    const auto found = part_of_.find(&from_.function_at(&from_.code[point.pc]));
    return found != part_of_.end() ? found->second : nullptr;
}

void Patch::hold(const flow::Disputes& disputes, const Crossings::Reasons& crossed) {
    for (const auto& part : parts_) part->hold(disputes, crossed);
    Holds holds{machine_.memory};
    for (const auto& [key, site] : match_.sites) {
        if (const Reason* reason = disputes.reason_at(*site.old_node)) holds.points.emplace(site.old_node, *reason);
    }
    for (const vm::Function& function : from_.functions) {
        if (const Reason* reason = disputes.reason_for(function)) holds.functions.emplace(&function, *reason);
        if (disputes.shares(function)) holds.sharers.insert(&function);
        if (const auto found = crossed.find(&function); found != crossed.end()) holds.functions.insert(*found);
    }
    for (uint32_t part = 0; disputes.keeps_any() && part < from_.parts.size(); ++part) {
        const Value heir = counterpart(part);
        if (disputes.keeps(*from_.parts[part].value.as_cell()) || (heir.is_cell() && disputes.keeps(*heir.as_cell())))
            holds.parts.insert(part);
    }
    for (const Symbol* variable : before_->top_level_variables()) {
        if (disputes.misreads(from_, variable->name->view())) holds.variables.insert(variable->name);
    }
    const bool holds_any = !holds.points.empty() || !holds.functions.empty() || disputes.keeps_any();
    const std::span witnesses = holds_any ? disputes.witnesses() : std::span<vm::Script* const>{};
    from_.witnesses.assign(witnesses.begin(), witnesses.end());
    holds_ = std::move(holds);
    for (vm::Function& function : from_.functions) {
        function.is_held = holds_.functions.contains(&function);
        const vm::Function* matched = counterpart(function);
        function.new_name = matched != nullptr && matched->script == &to_ ? matched->name : nullptr;
    }
    store_plans_.clear();
    plans_.clear();
    is_judged_ = true;
}

const Reason* Patch::reason_to_hold(const vm::Function& function) const {
    const auto found = holds_.functions.find(&function);
    return found != holds_.functions.end() ? &found->second : nullptr;
}

// The parser bounds how deep syntax nests.
bool Patch::misreads(const Node& expression) {
    if (expression.kind == NodeKind::name && expression.symbol->kind == Symbol::Kind::top_level_variable) {
        const Symbol& variable = *expression.symbol;
        const bool is_new = std::ranges::count(new_variables_, &variable) > 0;
        return is_new ? !listeners().after.first_value(variable) : holds_.variables.contains(variable.name);
    }
    for (const Node& part : expression) {
        if (misreads(part)) return true;
    }
    return false;
}

bool Patch::can_try(const ListenerGuard* guard) {
    while (guard != nullptr && guard->is_known && !misreads(*guard->condition)) guard = guard->outer;
    return guard == nullptr;
}

vm::Function* Patch::counterpart(const vm::Function& function) const {
    if (const auto part = part_of_.find(&function); part != part_of_.end()) return part->second->counterpart(function);
    const auto found = match_.functions.find(&function);
    return found != match_.functions.end() ? found->second : nullptr;
}

Reason Patch::check_captures(const vm::Function& function) const {
    const vm::Function& matched = *counterpart(function);
    std::pmr::unordered_set<const vm::String*> had{&machine_.memory};
    for (const vm::Capture& capture : function.captures) had.insert(capture.name);
    if (std::ranges::all_of(matched.captures, [&](const vm::Capture& each) { return had.contains(each.name); }))
        return {};
    return {Obstacle::missing_capture,
            std::string{missing_capture_reason},
            {&from_, from_.line_of(function.offset), matched.script, matched.script->line_of(matched.offset)}};
}

Reason Patch::check_value(const vm::Function& function) const {
    if (counterpart(function) == nullptr)
        return {function.name != nullptr ? Obstacle::function_gone : Obstacle::no_match,
                "its function has no match in the new source"};
    const Reason* held = reason_to_hold(function);
    return held != nullptr ? *held : check_captures(function);
}

const Plan& Patch::plan(const vm::ResumePoint& point) {
    if (Patch* part = part_at(point)) return part->plan(point);
    if (const auto found = plans_.find(&point); found != plans_.end()) return found->second;
    Plan made{machine_.memory};
    made.reason = locate(made, point);
    if (made.moves())
        made.reason = fill(made, lives_at(machine_.memory, from_, point),
                           lives_at(machine_.memory, *made.function->script, *made.point));
    return plans_.emplace(&point, std::move(made)).first->second;
}

Reason Patch::locate(Plan& plan, const vm::ResumePoint& point) {
    plan.old_line = before_->line_of(point.offset);
    const vm::Function& function = from_.function_at(&from_.code[point.pc]);
    const auto found = match_.sites.find(key_of(point.role, point.offset));
    if (found == match_.sites.end()) {
        if (counterpart(function) == nullptr && function.name != nullptr)
            return {Obstacle::function_gone, fmt::format("the function `{}` is gone", function.name->view())};
        if (point.role == vm::ResumePoint::Role::together || point.role == vm::ResumePoint::Role::race) {
            return {Obstacle::other_branches, "its statement has no match, or its branches do not correspond"};
        }
        return {Obstacle::no_match, "its statement, or one around it, has no clear match in the new source"};
    }
    const Match::Site& site = *(plan.site = &found->second);
    plan.new_line = after_->line_of(site.new_node->at);
    const vm::ResumePoint* target = new_index_.point(point.role, site.new_node->at);
    if (target == nullptr) return {Obstacle::other_call, "the new call cannot lock"};
    plan.point = target;
    plan.pc = &to_.code[target->pc];
    plan.function = &to_.function_at(plan.pc);
    if (from_.is_in_defer_body(&from_.code[point.pc])) return {Obstacle::in_defer, "it is inside a defer block"};
    if (Reason crossed = crossings().at(site); !crossed.empty()) return crossed;
    const auto held = holds_.points.find(site.old_node);
    return held != holds_.points.end() ? held->second : Reason{};
}

Reason Patch::fill(Plan& plan, const Lives& olds, const Lives& news) {
    const Match::Site& site = *plan.site;
    find_unnamed(plan);

    std::pmr::map<LiveKey, const vm::Live*> saved{&machine_.memory};
    int defers = 0;
    for (const vm::Live* live : olds) {
        saved.emplace(key_of_live(*live), live);
        defers += live->role == Role::defer ? 1 : 0;
    }
    const auto spans = operand_spans(machine_.memory, site);
    const auto saved_as = [&](vm::Live live) -> const vm::Live* {
        if (live.role == Role::operand) {
            const auto span = spans.find({live.begin, live.end});
            if (span == spans.end()) return nullptr;
            live.begin = span->second.begin;
            live.end = span->second.end;
        } else if (live.role == Role::variable) {
            live.begin = match_.old_block_of(live);
        } else {
            const auto offset = match_.statements.find(live.begin);
            if (offset == match_.statements.end()) return nullptr;
            live.begin = offset->second;
        }
        const auto held = saved.find(key_of_live(live));
        return held != saved.end() ? held->second : nullptr;
    };

    // Innermost first, so where they share a register a variable overrides an operand, and a loop's cursor both.
    constexpr const char* other_defers = "other defer blocks are armed here in the new source";
    Reason reason;
    const auto add = [&](const vm::Live& live) {
        if (!reason.empty()) return;
        if (live.role == Role::constant || live.role == Role::pattern)
            return plan.steps.push_back({Source::constant, false, live.place, 0, live.value});
        if (live.holds == vm::Live::Holds::offers) {
            reason = add_offers(plan, live, olds);
            return;
        }
        const vm::Live* held = saved_as(live);
        if (live.role == Role::variable) {
            reason = add_variable(plan, live, held);
        } else if (held == nullptr) {
            reason = live.role == Role::defer
                         ? Reason{Obstacle::other_defers, other_defers}
                         : Reason{Obstacle::other_call,
                                  "the new statement needs a value that the old one had not worked out"};
        } else if (live.role == Role::defer) {
            --defers;
        } else {
            const Source source = live.role == Role::each_subject ? Source::subject : Source::copy;
            plan.steps.push_back({source, false, live.place, held->place});
        }
    };
    for (const vm::Live* live : news) add(*live);
    return reason.empty() && defers != 0 ? Reason{Obstacle::other_defers, other_defers} : reason;
}

Reason Patch::add_offers(Plan& plan, const vm::Live& wanted, const Lives& olds) {
    const auto menu = match_.menus.find(wanted.begin);
    const auto saved = std::ranges::find(olds, vm::Live::Holds::offers, &vm::Live::holds);
    const bool is_shown = plan.site->old_statement->kind == NodeKind::choose;
    if (menu == match_.menus.end() || saved == olds.end() || (!is_shown && !menu->second.keeps_order))
        return {Obstacle::no_match, "it is gathering a menu whose options have changed"};
    if (std::ranges::count(menu->second.positions, vm::no_index) > 0)
        return {Obstacle::no_match, "an option of its menu has no match, so it moves only if another is picked"};
    plan.steps.push_back({Source::offers, false, wanted.place, (*saved)->place, {}, nullptr, &menu->second});
    return {};
}

const Match::Pair* Patch::successor(uint32_t offset) {
    if (!successors_) successors_ = find_successors(machine_.memory, matches_);
    const auto found = successors_->find(offset);
    return found != successors_->end() ? &found->second : nullptr;
}

void Patch::find_unnamed(Plan& plan) {
    const Match::Site& site = *plan.site;
    if (site.old_node->kind != NodeKind::call) return;
    const auto texts_of = [](Outline& outline, const Node& call, auto visit) {
        for (const Node& argument : call) {
            const Value value = plain_constant(outline.unit(), argument).value_or(Value::nil());
            if (value.is<vm::String>()) visit(value.as<vm::String>());
        }
    };
    texts_of(*before_, *site.old_node, [&](vm::String* text) { plan.unnamed.push_back(text); });
    texts_of(*after_, *site.new_node, [&](vm::String* text) {
        std::erase_if(plan.unnamed, [text](vm::String* old_text) { return old_text->view() == text->view(); });
    });
}

Reason Patch::add_variable(Plan& plan, const vm::Live& wanted, const vm::Live* saved) {
    auto* name = wanted.value.as<vm::String>();
    const Symbol& variable = after_->local(name, wanted.begin);
    const bool needs_box = wanted.holds == vm::Live::Holds::box;
    if (saved != nullptr) {
        const bool has_box = saved->holds == vm::Live::Holds::box;
        // An old closure or branch may still share it, and the two would drift apart.
        if (has_box && !needs_box && (variable.is_assigned || before_->local(name, saved->begin).is_assigned)) {
            return {Obstacle::unshared_variable,
                    fmt::format("`{}` was shared with a closure or a branch, and is no longer", name->view()),
                    {.new_script = &after_->script, .new_line = after_->line_of(variable.declaration->at)}};
        }
        plan.steps.push_back(
            {has_box && !needs_box ? Source::unbox : Source::copy, needs_box && !has_box, wanted.place, saved->place});
        return {};
    }
    Plan::Step& step = plan.steps.emplace_back(Plan::Step{Source::fresh, needs_box, wanted.place});
    if (variable.function == nullptr) return first_value(variable, {plan.site}, step.value);
    step.source = Source::closure;
    step.function = variable.function;
    return {};
}

// A loop that began after the variable did may have gone round, or may yet.
bool Patch::Progress::in_same_loop(const Outline::Use& use, const Symbol& variable) const {
    for (const Match::Around* around = site->around; around->new_loop != nullptr; around = around->outer_loop) {
        const Span loop = around->new_loop->span;
        const bool outlives_rounds = variable.kind != Symbol::Kind::local || variable.block.begin <= loop.begin;
        if (outlives_rounds && loop.begin <= use.offset && use.offset < loop.end) return true;
    }
    return false;
}

bool Patch::Progress::may_have_passed(const Outline::Use& use, const Symbol& variable) const {
    if (site == nullptr) return true;
    // An assignment happens when its statement ends. A closure cannot run before the variable's declaration has.
    const bool is_behind = (use.is_in_place ? use.statement->span.end : variable.declaration->at) <= site->new_node->at;
    const bool is_in_branch =
        site->new_node->kind != NodeKind::call && use.offset < site->new_node->span.end && !use.is_in_place;
    return is_behind || is_in_branch || in_same_loop(use, variable);
}

bool Patch::Progress::may_reach(const Outline::Use& use, const Symbol& variable) const {
    return !use.is_in_place ||
           (site != nullptr && (use.offset >= site->new_statement->span.begin || in_same_loop(use, variable)));
}

Reason Patch::first_value(const Symbol& variable, Progress progress, Value& value) {
    if (listeners().is_handle(variable)) return {};
    const auto uses = after_->uses_of(variable);
    const auto is_read = [&](const Outline::Use& use) { return !use.is_write && progress.may_reach(use, variable); };
    const auto is_written = [&](const Outline::Use& use) {
        return use.is_write && !listeners().is_in_added(use.offset) && progress.may_have_passed(use, variable);
    };
    // With its first assignment still to come, it is nil, as in a fresh run.
    const auto& first = *std::ranges::find(uses, variable.declaration->at, &Outline::Use::offset);
    const bool is_declared_ahead =
        progress.site != nullptr && first.offset >= progress.site->new_statement->span.begin &&
        variable.kind != Symbol::Kind::local && first.is_in_place && !progress.in_same_loop(first, variable);
    const auto writes = std::ranges::count_if(uses, is_written);
    if (is_declared_ahead || (writes == 0 && variable.declaration->kind != NodeKind::parameter)) return {};

    const Node* statement = first.statement;
    const bool is_plain = statement != nullptr && after_->is_unconditional(*statement, variable);
    const Node* initialiser = !is_plain                                 ? nullptr
                              : statement->kind == NodeKind::assignment ? &Assignment{*statement}.value()
                                                                        : Declaration{*statement}.initialiser();
    const auto pattern = initialiser != nullptr ? evaluate_afresh(after_->unit(), *initialiser)
                         : is_plain             ? std::optional{Value::nil()}
                                                : std::nullopt;
    // Any use of a table that was renamed, or declared in another block, may have filled it.
    const auto is_earlier = [&](const Outline::Use& use) {
        return &use != &first && progress.may_have_passed(use, variable);
    };
    const bool may_be_old = has_lost_a_table_ || changed_tables_.contains(variable.name);
    const bool is_filled = may_be_old && makes_a_table(initialiser) && std::ranges::any_of(uses, is_earlier);
    const bool is_known = pattern && writes == 1 && !is_filled;
    // What is never read gets its value all the same, as a later patch may read it.
    if (pattern && writes == 1) value = after_->unit().keep(*pattern);
    if (is_known || std::ranges::none_of(uses, is_read)) return {};
    const uint32_t line = after_->line_of(variable.declaration->at);
    return {Obstacle::new_variable,
            fmt::format("the new variable `{}` (line {}) has no value here: {}", variable.name->view(), line,
                        !pattern    ? "it does not start from a constant"
                        : is_filled ? "it may be an old table under a new name, or in a new place"
                                    : "an assignment could have changed it by now"),
            {.new_script = &after_->script, .new_line = line}};
}

const StorePlan& Patch::store_plan(const Plan* file_frame) {
    if (const auto found = store_plans_.find(file_frame); found != store_plans_.end()) return found->second;
    StorePlan made{machine_.memory};
    for (const Symbol* variable : new_variables_) {
        Value value;
        made.reason = first_value(*variable, {file_frame != nullptr ? file_frame->site : nullptr}, value);
        if (!made.reason.empty()) break;
        const auto is_in_place = [](const Outline::Use& use) { return use.is_in_place; };
        const bool is_frames_own =
            file_frame != nullptr && std::ranges::all_of(after_->uses_of(*variable), is_in_place);
        made.values.push_back({variable->place, value, is_frames_own && !value.is_nil()});
    }
    return store_plans_.emplace(file_frame, std::move(made)).first->second;
}

}  // namespace bide::compiler
