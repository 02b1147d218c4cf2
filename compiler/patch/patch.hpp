#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/patch/choices.hpp"
#include "compiler/patch/constant_match.hpp"
#include "compiler/patch/crossing.hpp"
#include "compiler/patch/match.hpp"
#include "compiler/patch/reason.hpp"

namespace bide::compiler {

class ListenerChanges;
struct ListenerGuard;

namespace flow {
class Disputes;
}  // namespace flow

// How a frame at one resume point of the old version goes to the new one, or why it does not.
struct Plan {
    // Fills one register of the new frame.
    struct Step {
        enum class Source : uint8_t {
            copy,      // Of the old register `from`.
            subject,   // The same, of what a for-in loop goes through.
            offers,    // The same, of a menu's vm::Offers, with the new positions of its options.
            unbox,     // What the box there holds.
            constant,  // `value`, as `instantiate` makes it.
            fresh,     // A fresh copy of `value`.
            closure,   // Of `function`, once the rest are filled.
        };

        Source source;
        bool needs_box;
        uint16_t to;
        uint16_t from = 0;
        vm::Value value;
        vm::Function* function = nullptr;
        const Match::Menu* menu = nullptr;
    };

    explicit Plan(vm::Memory& memory) : steps{&memory}, unnamed{&memory} {}

    Reason reason;  // Empty if it moves.
    uint32_t old_line = 0;
    uint32_t new_line = 0;  // Zero if the statement has no match.
    const vm::ResumePoint* point = nullptr;
    vm::Word* pc = nullptr;
    vm::Function* function = nullptr;
    const Match::Site* site = nullptr;
    vm::Vector<Step> steps;
    // Strings that the old call was given and the new one is not.
    vm::Vector<vm::String*> unnamed;

    bool moves() const { return reason.empty(); }
};

// How a local store gains the new version's variables, or why it cannot.
struct StorePlan {
    struct First {
        uint32_t slot;
        vm::Value value;  // To be copied afresh.
        bool replaces;    // Only the frame that moves uses it, so what is there was left by another version.
    };

    explicit StorePlan(vm::Memory& memory) : values{&memory} {}

    Reason reason;
    vm::Vector<First> values;
};

// A top-level `on` that a patch adds, deletes or corrects, but not for a run that is past it.
struct ListenerProblem {
    uint32_t old_line;  // Zero if it is new.
    uint32_t new_line;  // Zero if it is deleted.
    std::string reason;
};

// The rules under which what is running in one version of a script goes on in another. Each answer is worked out
// once, however many processes ask. It only decides; runtime/patch acts.
class Patch {
public:
    // What a patch must know beyond the two versions.
    struct Setting {
        std::span<const Match::Pair> followed;      // From follow_functions.
        std::span<const Crossings* const> imports;  // Of the imports that have changed.
        const OutlineOf& outline_of;
    };

    // The outlines must outlive it. With `whole`, it is that patch's part for the functions that have gone to `after`.
    Patch(vm::Machine& machine, Outline& before, Outline& after, const Setting& setting, const Patch* whole = nullptr);

    // Takes note of what must stay behind with values that the new code would misread. It comes before any plan.
    void hold(const flow::Disputes& disputes, const Crossings::Reasons& crossed);
    bool is_judged() const { return is_judged_; }
    // Why old code and stored values must keep to the old version of a function, or null.
    const Reason* reason_to_hold(const vm::Function& function) const;
    // Whether new code must keep to it too, since it shares a value with what stays.
    bool holds_for_all(const vm::Function& function) const { return holds_.sharers.contains(&function); }
    // Why a listener, or any value that holds the function, keeps the old version even where its store moves.
    Reason check_value(const vm::Function& function) const;
    // The part of that which also keeps a frame that runs in a closure. The function must have a match.
    Reason check_captures(const vm::Function& function) const;
    // Whether frames that are held need variables to go on holding that part of an old constant.
    bool keeps(uint32_t part) const { return holds_.parts.contains(part); }
    bool keeps_any() const { return !holds_.parts.empty(); }
    // Whether the conditions round a new `on` can be tried with the variables that old code has set.
    bool can_try(const ListenerGuard* guard);

    const Plan& plan(const vm::ResumePoint& point);
    // `file_frame` is the plan by which the store's top-level frame is about to move, or null.
    const StorePlan& store_plan(const Plan* file_frame);
    // Null if it has no match.
    vm::Function* counterpart(const vm::Function& function) const;
    // What that part of an old constant has become, or nil where that is in doubt.
    vm::Value counterpart(uint32_t part) const { return constants_.counterpart(from_.parts[part].value); }
    // What the variation or the option at that old offset has become, or null.
    const Match::Pair* successor(uint32_t offset);
    // The offsets of the top-level statements that a store which is past them must still run.
    vm::Vector<uint32_t> repairs(bool is_module);
    const ListenerChanges& listeners();
    // It comes after `hold`.
    std::vector<ListenerProblem> listener_problems(bool is_module = false);

    const Match& match() const { return match_; }
    // That one, and then one for each file that functions have gone to.
    std::span<const Match* const> matches() const { return matches_; }
    // Of the functions that it follows.
    const NewNames& new_names() const { return new_names_; }
    const Crossings& crossings() const { return whole_->crossings_; }
    vm::Script& target() const { return to_; }

private:
    friend class Verdicts;
    using Lives = vm::Vector<const vm::Live*>;  // Innermost first.

    // What flow::Disputes said of this script.
    struct Holds {
        explicit Holds(vm::Memory& memory)
            : points{&memory}, functions{&memory}, sharers{&memory}, parts{&memory}, variables{&memory} {}

        vm::HashMap<const Node*, Reason> points;
        vm::HashMap<const vm::Function*, Reason> functions;
        std::pmr::unordered_set<const vm::Function*> sharers;
        std::pmr::unordered_set<uint32_t> parts;
        std::pmr::unordered_set<const vm::String*> variables;  // Top-level ones that new code may misread.
    };

    bool misreads(const Node& expression);

    // Where a frame is in the new source. With no site, it may have been anywhere.
    struct Progress {
        const Match::Site* site;

        bool may_have_passed(const Outline::Use& use, const Symbol& variable) const;
        bool may_reach(const Outline::Use& use, const Symbol& variable) const;
        bool in_same_loop(const Outline::Use& use, const Symbol& variable) const;
    };

    // The part that has the point's function, if that has gone to another file; otherwise null.
    Patch* part_at(const vm::ResumePoint& point) const;
    // Finds where the frame would go on, and whatever is against that but for its registers.
    Reason locate(Plan& plan, const vm::ResumePoint& point);
    Reason fill(Plan& plan, const Lives& olds, const Lives& news);
    Reason add_offers(Plan& plan, const vm::Live& wanted, const Lives& olds);
    void find_unnamed(Plan& plan);
    Reason add_variable(Plan& plan, const vm::Live& wanted, const vm::Live* saved);
    // Sets `value` to the pattern that a new variable starts from, or gives the reason why there is none.
    Reason first_value(const Symbol& variable, Progress progress, vm::Value& value);

    vm::Machine& machine_;
    vm::Script& from_;
    vm::Script& to_;
    Outline* before_;
    Outline* after_;
    Match match_;
    Crossings crossings_;
    ScriptIndex new_index_;
    vm::HashMap<const vm::ResumePoint*, Plan> plans_;
    vm::HashMap<const Plan*, StorePlan> store_plans_;
    ConstantMatch constants_;
    vm::Vector<const Symbol*> new_variables_;
    std::shared_ptr<const ListenerChanges> listeners_;                // Made when first needed.
    std::optional<Successors> successors_;                            // Likewise.
    std::pmr::unordered_multiset<const vm::String*> changed_tables_;  // Of the old version.
    bool has_lost_a_table_ = false;  // A variable that began as a List or a Map is gone, so a new one may be it.
    Holds holds_;
    const Patch* whole_;
    vm::Vector<vm::Owned<Patch>> parts_;
    vm::HashMap<const vm::Function*, Patch*> part_of_;
    vm::Vector<const Match*> matches_;
    NewNames new_names_;
    bool is_judged_ = false;
};

}  // namespace bide::compiler
