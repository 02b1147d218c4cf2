#include "runtime/tooling/advice.hpp"

#include <fmt/format.h>

namespace bide::tooling {
namespace {

using FindingKind = runtime::Finding::Kind;

std::string_view advice_against(compiler::Obstacle obstacle) {
    using enum compiler::Obstacle;
    switch (obstacle) {
        case none: break;
        case script_gone:
            return "Keep the file while players have saves in it. If it was renamed, have the game load with "
                   "`renamed_scripts`.";
        case function_gone:
            return "Keep the function for a release, or if it has a new name, say so with a `renamed` line.";
        case no_match: return "Keep the old statement in its place, and make the change in new statements beside it.";
        case other_branches: return "Keep the old branches as they were, and change what they do inside them.";
        case other_call:
            return "Keep the call that locks as it was, and work out anything new in a statement of its own.";
        case in_defer: return "Lock in a process that the `defer` block spawns.";
        case other_defers: return "Edit the body of a `defer` that was there, or arm the new one after the lock.";
        case crossed:
            return "Leave the statement on its side of the lock, or guard it with a flag that records that it has run.";
        case new_variable:
            return "Start the variable from a constant and assign it only after the lock, or work it out where it is "
                   "used.";
        case unshared_variable: return "Go on using the variable in the closure or the branch that shared it.";
        case missing_capture:
            return "Have the function read the new value from a global, a top-level variable or a constant.";
        case changed_question: return "Keep the old options in their order, and add new ones at the end.";
        case changed_value: return "Keep the meaning of the old values, and give a new meaning a new value.";
        case changed_type: return "Convert the old value in a repair, or give the new one a new name.";
        case moved_items: return "Add items at the end of the table, or refer to them by name.";
        case moved_parameters: return "Keep the parameters in their order, and add new ones at the end with defaults.";
    }
    return "";
}

}  // namespace

std::string_view kind_of(const runtime::Finding& finding) {
    switch (finding.kind) {
        case FindingKind::lock_stays:
        case FindingKind::listener_stays:
        case FindingKind::function_stays: break;
        case FindingKind::missed_write: return "missed_global_write";
        case FindingKind::misread_value: return "misread_value";
        case FindingKind::missed_listener: return "missed_listener";
        case FindingKind::stale_item: return "stale_item";
        case FindingKind::lost_variables: return "lost_variables";
        case FindingKind::undeclared_rename: return "undeclared_rename";
        case FindingKind::deleted_field: return "deleted_field";
        case FindingKind::deleted_struct: return "deleted_struct";
        case FindingKind::followed_function: return "followed_function";
    }
    return "stays_on_old_source";
}

std::string outcome_of(const runtime::Finding& finding) {
    const auto new_place = [&places = finding.places] {
        return fmt::format("{}:{}", std::string_view(places.new_script->path), places.new_line);
    };
    switch (finding.kind) {
        case FindingKind::lock_stays: break;
        case FindingKind::listener_stays: return "a listener with this function stays on old source";
        case FindingKind::function_stays: return "a value that holds this function stays on old source";
        case FindingKind::missed_write:
            return fmt::format("a save made {} misses the write at {}",
                               finding.places.old_line != 0 ? "here" : "after this script has run", new_place());
        case FindingKind::misread_value: return "a saved value from here may be misread at " + new_place();
        case FindingKind::missed_listener: return "a run that is past this `on` misses the change";
        case FindingKind::stale_item: return "a variable that holds this item keeps the old one";
        case FindingKind::lost_variables: return "new code cannot reach the saved variables of this module";
        case FindingKind::undeclared_rename: return "what a save has under the old name does not get the new one";
        case FindingKind::deleted_field: return "saved instances lose what they hold in this field";
        case FindingKind::deleted_struct: return "saved instances keep their old fields and methods";
        case FindingKind::followed_function: return "a load takes the new function for this one";
    }
    if (finding.loop_line == 0) return "a save made here stays on old source";
    return fmt::format("a save made here stays on old source for good, in the endless loop on line {}",
                       finding.loop_line);
}

std::string_view advice_for(const runtime::Finding& finding) {
    switch (finding.kind) {
        case FindingKind::lock_stays:
        case FindingKind::listener_stays:
        case FindingKind::function_stays: break;
        case FindingKind::lost_variables:
            if (finding.places.new_script == nullptr) break;
            [[fallthrough]];
        case FindingKind::undeclared_rename:
        case FindingKind::followed_function:
            return "Put that line at the top level of this file. If the two are different things, keep the old one for "
                   "a release.";
        case FindingKind::deleted_field:
            return "Keep the field while players need what it holds, or if it has a new name, say so with a `renamed` "
                   "line.";
        case FindingKind::deleted_struct:
            return "Keep the struct in this file while players have instances of it, or if it has a new name, say so "
                   "with a `renamed` line.";
        case FindingKind::missed_write:
            return "Give a new global its default with a top-level `?\?=` and a constant. For more, repair the data "
                   "from a new top-level variable of an imported file.";
        case FindingKind::misread_value:
            return "Keep the meaning of the old values, or convert the saved one from a new top-level variable of an "
                   "imported file.";
        case FindingKind::missed_listener:
            return "Write the `on` as a top-level statement whose arguments need no call, or keep the old one and "
                   "change only the body of its function.";
        case FindingKind::stale_item:
            return "Keep the item in the constant, with the name or the text that tells it from the others.";
    }
    if (finding.loop_line != 0)
        return "Keep the loop, so that a frame can move at the head of a round, and edit what is inside it.";
    return advice_against(finding.reason.obstacle);
}

}  // namespace bide::tooling
