#include "compiler/patch/verdicts.hpp"

#include <algorithm>

namespace bide::compiler {

Verdicts::Verdicts(Patch& patch) : patch_{patch}, marker_{patch.match().after} {
    auto number = static_cast<uint32_t>(patch.new_variables_.size());
    for (const Symbol* variable : patch.new_variables_) of_store_.add(--number, marker_.marks_of(*variable));
}

// What is held forms a tree, in which a parent comes before its children.
template <class Note>
void Verdicts::Holdings::go_to(const vm::Script& script, uint32_t innermost, Note note) {
    using enum vm::Live::Role;
    std::vector<uint32_t> gained;
    for (uint32_t index = innermost;; index = script.lives[index].parent) {
        for (; !all.empty() && (index == vm::no_index || all.back() > index); all.pop_back()) {
            if (script.lives[all.back()].role == variable) note(all.back(), false);
            if (!others.empty() && others.back() == &script.lives[all.back()]) others.pop_back();
        }
        if (index == vm::no_index || (!all.empty() && all.back() == index)) break;
        gained.push_back(index);
    }
    for (; !gained.empty(); gained.pop_back()) {
        const vm::Live& live = script.lives[all.emplace_back(gained.back())];
        if (live.role == variable) {
            note(all.back(), true);
        } else if (live.role != constant && live.role != pattern) {
            others.push_back(&live);
        }
    }
}

Plan Verdicts::of_frame(const vm::ResumePoint& point) {
    if (Patch* part = patch_.part_at(point)) {
        std::unique_ptr<Verdicts>& verdicts = parts_[part];
        if (verdicts == nullptr) verdicts = std::make_unique<Verdicts>(*part);
        return verdicts->of_frame(point);
    }
    Plan plan{patch_.machine_.memory};
    plan.reason = patch_.locate(plan, point);
    if (!plan.moves()) return plan;
    const vm::Script& old_script = patch_.from_;
    const vm::Script& new_script = *plan.function->script;
    Frame& frame = frames_[plan.function];
    const auto old_name = [this](const vm::Live& live) {
        return Name{patch_.match_.old_block_of(live), live.value.bits()};
    };
    const auto suspect = [&](uint32_t index) {
        const vm::Live& live = new_script.lives[index];
        frame.suspects.remove(index);
        // One that was saved is an obstacle everywhere or nowhere.
        frame.suspects.add(index, frame.saved.contains(old_name(live)) ? Suspects::Marks{}
                                                                       : marker_.marks_of(patch_.after_->local(
                                                                             live.value.as<vm::String>(), live.begin)));
    };
    frame.before.go_to(old_script, point.live, [&](uint32_t index, bool is_held) {
        const vm::Live& live = old_script.lives[index];
        const Name name{live.begin, live.value.bits()};
        frame.saved.erase(name);
        if (is_held) frame.saved.emplace(name, &live);
        if (const auto wanted = frame.wanted.find(name); wanted != frame.wanted.end()) suspect(wanted->second);
    });
    frame.after.go_to(new_script, plan.point->live, [&](uint32_t index, bool is_held) {
        const Name name = old_name(new_script.lives[index]);
        frame.wanted.erase(name);
        if (!is_held) return frame.suspects.remove(index);
        frame.wanted.emplace(name, index);
        suspect(index);
    });

    const auto saved_as = [&](uint32_t index) {
        const auto found = frame.saved.find(old_name(new_script.lives[index]));
        return found != frame.saved.end() ? found->second : nullptr;
    };
    const uint32_t obstacle = frame.suspects.find(*plan.site, [&](uint32_t index) {
        return !patch_.add_variable(plan, new_script.lives[index], saved_as(index)).empty();
    });
    Patch::Lives olds{frame.before.others.rbegin(), frame.before.others.rend(), &patch_.machine_.memory};
    Patch::Lives news{frame.after.others.rbegin(), frame.after.others.rend(), &patch_.machine_.memory};
    if (obstacle != Suspects::none) {
        if (const vm::Live* saved = saved_as(obstacle)) olds.push_back(saved);
        const vm::Live* wanted = &new_script.lives[obstacle];
        news.insert(std::ranges::lower_bound(news, wanted, std::greater{}), wanted);
    }
    plan.reason = patch_.fill(plan, olds, news);
    return plan;
}

Reason Verdicts::of_store(const Plan& file_frame) {
    Reason reason;
    of_store_.find(*file_frame.site, [&](uint32_t number) {
        vm::Value value;
        reason = patch_.first_value(*patch_.new_variables_.rbegin()[number], {file_frame.site}, value);
        return !reason.empty();
    });
    return reason;
}

}  // namespace bide::compiler
