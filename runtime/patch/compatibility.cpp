#include "runtime/patch/compatibility.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "compiler/patch/flow/disputes.hpp"
#include "compiler/patch/listener_changes.hpp"
#include "compiler/patch/patch.hpp"
#include "compiler/patch/verdicts.hpp"
#include "runtime/patch/edit_finder.hpp"
#include "runtime/patch/likely_renames.hpp"
#include "runtime/patch/mover.hpp"
#include "runtime/patch/renaming.hpp"

namespace bide::runtime {

using compiler::Node;
using compiler::NodeKind;
using compiler::Obstacle;
using compiler::Reason;

namespace {

const Node* written_global(const Node& statement) {
    const Node* target = statement.kind == NodeKind::assignment ? &compiler::Assignment{statement}.target() : nullptr;
    while (target != nullptr && (target->kind == NodeKind::field || target->kind == NodeKind::index))
        target = &compiler::MemberAccess{*target}.container();
    return target != nullptr && target->kind == NodeKind::global ? target : nullptr;
}

void add_loss(std::vector<Finding>& findings, Finding::Kind kind, const Places& places, std::string text) {
    findings.push_back({kind, places, {.text = std::move(text)}, places, true});
}

// The findings of a script that has changed.
class ScriptReview {
public:
    ScriptReview(compiler::Patch& patch, bool is_module, const Footholds& footholds, std::vector<Finding>& findings)
        : patch_{patch},
          old_script_{patch.match().before.script},
          is_module_{is_module},
          footholds_{footholds},
          findings_{findings},
          verdicts_{patch} {}

    void run() {
        check_items();
        check_points();
        check_values();
        for (const compiler::Match* match : patch_.matches()) check_writes(*match);
        for (compiler::ListenerProblem& problem : patch_.listener_problems(is_module_)) {
            add_loss(findings_, Finding::Kind::missed_listener, places(problem.old_line, problem.new_line),
                     std::move(problem.reason));
        }
    }

private:
    Places places(uint32_t old_line, uint32_t new_line) const {
        return {&old_script_, old_line, &patch_.target(), new_line};
    }

    Finding& add_stay(Finding::Kind kind, const Places& at, Reason reason, const vm::Function& function,
                      uint32_t offset) {
        if (!edits_) edits_.emplace(patch_.match(), footholds_);
        const Places edit = edits_->blame(reason, at, function, offset);
        return findings_.emplace_back(Finding{kind, at, std::move(reason), edit});
    }

    // A function may be running while its store's top level is anywhere, or has ended.
    Reason reason_of_store(const compiler::Plan* file_frame) {
        if (is_module_) return {};
        return file_frame != nullptr ? verdicts_.of_store(*file_frame) : patch_.store_plan(nullptr).reason;
    }

    // It asks what Mover::move_frames does, in the same order.
    Reason reason_at(const vm::ResumePoint& point, const vm::Function& function, const compiler::Plan& plan) {
        if (!plan.moves()) return plan.reason;
        const vm::Word* pc = &old_script_.code[point.pc];
        const bool is_of_host = point.role == vm::ResumePoint::Role::call && pc->narrow.op == vm::Op::CallNative &&
                                pc[1].as<vm::Native>()->origin != vm::Native::Origin::built_in;
        if (is_of_host && !can_keep_lock(vm::Value::of(pc[1].as<vm::Native>()), pc, plan.pc))
            return {Obstacle::other_call, std::string{other_native_reason}};
        Reason reason = reason_of_store(function.role == vm::Function::Role::file ? &plan : nullptr);
        // A branch takes what it lacks from its parent, if that has moved.
        const bool has_parent =
            function.role == vm::Function::Role::branch && !staying_.contains(footholds_.parents.at(&function).second);
        return !reason.empty() || has_parent ? reason : patch_.check_captures(function);
    }

    // Only the outermost part that is left behind is named. A part comes after its parent.
    void check_items() {
        struct Standing {
            uint32_t held_depth = vm::no_index;
            bool is_named = false;
        };
        std::vector<Standing> standings;
        for (uint32_t index = 0; index < old_script_.parts.size(); ++index) {
            const vm::ConstantPart& part = old_script_.parts[index];
            Standing standing = part.parent != vm::no_index ? standings[part.parent] : Standing{};
            if (standing.held_depth != 0 && standing.held_depth != vm::no_index) --standing.held_depth;
            if (const auto own = footholds_.held_depths.find(part.value.as_cell()); own != footholds_.held_depths.end())
                standing.held_depth = std::min(standing.held_depth, own->second);
            if (!standing.is_named && standing.held_depth == 0 && patch_.counterpart(index).is_nil()) {
                standing.is_named = true;
                add_stale_item(part);
            }
            standings.push_back(standing);
        }
    }

    void add_stale_item(const vm::ConstantPart& item) {
        std::string path;
        const vm::ConstantPart* whole = &item;
        for (; whole->parent != vm::no_index; whole = &old_script_.parts[whole->parent])
            path.insert(0, whole->step->view());
        const std::string_view name = compiler::name_in_title(whole->step->view());
        if (new_constant_lines_.empty()) {
            for (const Node& statement : *patch_.match().after.file) {
                if (statement.kind == NodeKind::constant)
                    new_constant_lines_.emplace(statement.text(), patch_.target().line_of(statement.at));
            }
        }
        const auto old_line = footholds_.constant_lines.find({&old_script_, whole->value.as_cell()});
        add_loss(findings_, Finding::Kind::stale_item,
                 places(old_line != footholds_.constant_lines.end() ? old_line->second : 0, new_constant_lines_[name]),
                 fmt::format("`{}{}` has no clear match in the new source", name, path));
    }

    void check_points() {
        std::vector<const vm::ResumePoint*> points;
        for (const vm::ResumePoint& point : old_script_.points) {
            if (point.role == vm::ResumePoint::Role::loop_head || footholds_.can_stand_at(old_script_, point))
                points.push_back(&point);
        }
        // A `together` comes before its branches.
        std::ranges::sort(points, {}, &vm::ResumePoint::offset);
        std::set<uint32_t> loops_left;  // Those in which some place moves.
        std::vector<std::pair<size_t, const Node*>> looping;
        for (const vm::ResumePoint* point : points) {
            const vm::Function& function = old_script_.function_at(&old_script_.code[point->pc]);
            const compiler::Plan plan = verdicts_.of_frame(*point);
            Reason reason = reason_at(*point, function, plan);
            if (point->role == vm::ResumePoint::Role::loop_head) {
                if (reason.empty()) loops_left.insert(point->offset);
                continue;
            }
            top_level_locks_ |= function.role == vm::Function::Role::file;
            // A frame that a statement has crossed runs it in its own source.
            if (plan.function != nullptr && reason.obstacle != Obstacle::crossed) {
                uint32_t& line =
                    locks_.try_emplace({plan.function, plan.site->new_statement->span.begin}, plan.old_line)
                        .first->second;
                line = std::min(line, plan.old_line);
            }
            const auto loop = footholds_.endless_loops.find({&old_script_, point->offset});
            const bool is_looping = loop != footholds_.endless_loops.end();
            if (reason.empty()) {
                if (is_looping) loops_left.insert(loop->second->at);
                continue;
            }
            if (is_looping) looping.emplace_back(findings_.size(), loop->second);
            staying_.insert(point->offset);
            Places at = places(plan.old_line, plan.new_line);
            if (plan.function != nullptr) at.new_script = plan.function->script;
            add_stay(Finding::Kind::lock_stays, at, std::move(reason), function, point->offset);
        }
        for (const auto& [index, loop] : looping) {
            if (loops_left.contains(loop->at)) continue;
            findings_[index].is_lost = true;
            findings_[index].loop_line = old_script_.line_of(loop->at);
        }
    }

    // A function with no match is no loss if a load corrects its listener: only a handler that has yet to begin may
    // stay in it. Patch::listener_problems names the corrections that fail.
    void check_values() {
        std::set<const vm::Function*> corrected;
        const compiler::ListenerChanges& changes = patch_.listeners();
        for (const compiler::ListenerSite& site : changes.before.all) {
            const compiler::ListenerSite* twin = changes.twin_of(site);
            if (twin == nullptr) continue;
            if (site.function->kind == NodeKind::function) corrected.insert(site.function->scope->function);
            if (site.function->kind == NodeKind::name && changes.differs(site.function, twin->function))
                corrected.insert(site.function->symbol->function);
        }
        for (const vm::Function& function : old_script_.functions) {
            const auto value = footholds_.values.find(&function);
            if (value == footholds_.values.end()) continue;
            const bool is_replaced =
                corrected.contains(&function) && patch_.counterpart(function) == nullptr && !function.is_held;
            Reason reason = is_replaced ? Reason{} : patch_.check_value(function);
            if (reason.empty()) reason = reason_of_store(nullptr);
            const bool is_lost = !reason.empty() && value->second == Footholds::Use::top_level_listener;
            if (reason.empty() && is_replaced && changes.heir_of(function) == nullptr)
                reason = patch_.check_value(function);
            if (reason.empty()) continue;
            Places at = places(old_script_.line_of(function.offset), 0);
            if (const vm::Function* matched = patch_.counterpart(function))
                at = {at.old_script, at.old_line, matched->script, matched->script->line_of(matched->offset)};
            const auto kind =
                value->second == Footholds::Use::value ? Finding::Kind::function_stays : Finding::Kind::listener_stays;
            add_stay(kind, at, std::move(reason), function, function.offset).is_lost = is_lost;
        }
    }

    // A script whose top level cannot lock has ended in every save. These are its statements that set up a new global.
    std::set<const Node*> new_setups() const {
        std::set<const Node*> setups;
        if (top_level_locks_) return setups;
        std::set<std::string_view> known;
        for (const compiler::Outline::Statement& each : patch_.match().before.statements) {
            if (const Node* global = written_global(*each.node)) known.insert(global->text());
        }
        for (const Node& statement : *patch_.match().after.file) {
            const Node* global = written_global(statement);
            const bool sets = statement.operation == compiler::TokenKind::assign ||
                              statement.operation == compiler::TokenKind::coalesce;
            if (global != nullptr && sets && !known.contains(global->text())) setups.insert(&statement);
        }
        return setups;
    }

    // A write is missed by a save at a later lock of the function that it is in, or by any save if it is at the top
    // level of a module or sets up a new global, unless it is one of those that a load runs.
    void check_writes(const compiler::Match& match) {
        const std::set<const Node*> setups = new_setups();
        const auto repair_list = patch_.repairs(is_module_);
        const std::set<uint32_t> repairs{repair_list.begin(), repair_list.end()};
        for (const compiler::Outline::Statement& each : match.after.statements) {
            const Node* global = written_global(*each.node);
            const uint32_t offset = each.node->span.begin;
            if (global == nullptr || match.is_unchanged(*each.node)) continue;
            if (match.is_whole() ? repairs.contains(offset) : each.function->role == vm::Function::Role::file) continue;
            const auto lock = locks_.upper_bound({each.function, offset});
            const bool has_lock = lock != locks_.end() && lock->first.first == each.function;
            const bool has_run =
                is_module_ ? each.function->role == vm::Function::Role::file : setups.contains(each.node);
            if (!has_lock && !has_run) continue;
            add_loss(findings_, Finding::Kind::missed_write,
                     {&old_script_, has_lock ? lock->second : 0, &match.after.script, match.after.line_of(offset)},
                     fmt::format("a save made after this point misses the new write to ${}", global->text()));
        }
    }

    compiler::Patch& patch_;
    const vm::Script& old_script_;
    bool is_module_;
    const Footholds& footholds_;
    std::vector<Finding>& findings_;
    compiler::Verdicts verdicts_;
    std::optional<EditFinder> edits_;
    std::map<std::string_view, uint32_t> new_constant_lines_;  // Filled when first needed.
    bool top_level_locks_ = false;
    std::set<uint32_t> staying_;  // The offsets of the points that stay.
    // The old line of each lock, by its new function and the offset of its new statement.
    std::map<std::pair<const vm::Function*, uint32_t>, uint32_t> locks_;
};

void note_cancelled(const compiler::ListenerChanges& changes, Footholds& footholds) {
    for (const compiler::ListenerSite& site : changes.before.all) {
        if (changes.twin_of(site) == nullptr && !changes.has_gone_into_function(site))
            footholds.cancelled.insert(site.function);
    }
}

void review_gone_script(const vm::Script& script, bool is_module, const Footholds& footholds,
                        std::vector<Finding>& findings) {
    const auto add = [&](Finding::Kind kind, uint32_t line) {
        findings.push_back(
            {kind, {&script, line}, {Obstacle::script_gone, std::string{missing_script_reason}}, {&script}, true});
    };
    for (const vm::ResumePoint& point : script.points) {
        if (footholds.can_stand_at(script, point)) add(Finding::Kind::lock_stays, script.line_of(point.offset));
    }
    for (const vm::Function& function : script.functions) {
        if (const auto value = footholds.values.find(&function); value != footholds.values.end()) {
            add(value->second == Footholds::Use::value ? Finding::Kind::function_stays : Finding::Kind::listener_stays,
                script.line_of(function.offset));
        }
    }
    if (is_module && !script.variables.empty()) add(Finding::Kind::lost_variables, 0);
}

// Gives the old versions the aliases that they would get in a save in which every script has run.
void give_aliases(Patches& patches, std::span<const Versions> scripts) {
    std::vector<const vm::Script*> olds;
    std::vector<const vm::Script*> edited;
    std::vector<vm::Script*> replaced;
    for (const auto& [old_script, new_script] : scripts) {
        olds.push_back(old_script);
        if (new_script != nullptr && new_script->fingerprint == old_script->fingerprint) continue;
        replaced.push_back(old_script);
        if (new_script != nullptr) edited.push_back(new_script);
    }
    SeenRenames seen{patches.machine()};
    seen.meet(olds);
    const vm::Vector<vm::Rename> unseen = seen.meet(edited);
    Aliasing aliasing{patches};
    for (vm::Script* script : replaced) aliasing.prepare(*script, unseen);
    aliasing.carry_out();
}

}  // namespace

std::vector<Finding> find_incompatibilities(Patches& patches, std::span<const Versions> scripts,
                                            const CanLock& can_lock) {
    give_aliases(patches, scripts);
    Footholds footholds{scripts, can_lock};
    std::set<const vm::Script*> modules;
    std::vector<compiler::Patch*> changed;
    for (const auto& [old_script, new_script] : scripts) {
        for (const vm::Import& import : old_script->imports) modules.insert(import.script);
        if (new_script != nullptr && new_script->fingerprint == old_script->fingerprint) continue;
        if (new_script != nullptr) {
            changed.push_back(&patches.between(*old_script, *new_script));
            note_cancelled(changed.back()->listeners(), footholds);
        }
        footholds.add(patches.outline_of(*old_script));
    }

    std::vector<Finding> findings;
    for (compiler::flow::Escape& escape : patches.judge(changed)) {
        const Places places{escape.old_script, escape.old_line, escape.new_script, escape.new_line};
        const Places edit = escape.reason.edit.old_script != nullptr ? escape.reason.edit : places;
        findings.push_back({Finding::Kind::misread_value, places, std::move(escape.reason), edit, true});
    }
    for (compiler::Patch* patch : changed)
        ScriptReview{*patch, modules.contains(&patch->match().before.script), footholds, findings}.run();
    for (const auto& [old_script, new_script] : scripts) {
        if (new_script == nullptr) review_gone_script(*old_script, modules.contains(old_script), footholds, findings);
    }
    find_likely_renames(patches.machine(), scripts, changed, findings);
    std::ranges::sort(findings, {}, [](const Finding& each) {
        return std::tuple{each.places.old_script->name(), each.places.old_line, each.kind, each.places.new_line,
                          std::string_view{each.reason.text}};
    });
    return findings;
}

}  // namespace bide::runtime
