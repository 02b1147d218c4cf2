#include <fmt/format.h>

#include <algorithm>

#include "compiler/patch/flow/disputes.hpp"

// A disputed place that several functions use may be read or written at any time, so all code that could still do
// either stays on the old version. Only the frame that owns such variables can be sure that none is in use yet.
namespace bide::compiler::flow {

// Who uses the disputed places in one version: directly, or through the functions that they mention.
class Disputes::Sharers {
public:
    struct Use {
        Reason reason;
        const Body* owner;  // Of all the places that the function uses, or null.
    };

    Sharers(Disputes& disputes, Program& program, const Location* Shared::* side)
        : bodies{&program.machine.memory},
          ahead(program.steps.size(), nullptr, &program.machine.memory),
          is_begun(program.steps.size(), false, &program.machine.memory),
          waiting_{&program.machine.memory} {
        vm::Vector<std::pair<Step, Reason>> uses{&program.machine.memory};
        vm::Vector<Step> beginnings{&program.machine.memory};
        for (const Shared& shared : disputes.shared_) {
            const Location& location = *(shared.*side);
            for (const Location::Touch& touch : location.touches) {
                // Passing a value to a function counts as a fill, whatever that does with it.
                if (touch.kind == Location::Touch::Kind::fill && !disputes.makes(touch, shared.doubts)) continue;
                add(*touch.body, {shared.reason, location.owner});
                uses.emplace_back(touch.step, shared.reason);
                if (disputes.makes(touch, shared.doubts)) beginnings.push_back(touch.step);
            }
        }
        while (!waiting_.empty()) {
            const Body& body = *waiting_.back();
            waiting_.pop_back();
            const Use use = bodies.at(&body);
            // Each call has variables of its own.
            if (use.owner == &body) continue;
            for (const Body::Mention& mention : body.mentions) {
                add(*mention.by, use);
                uses.emplace_back(mention.step, use.reason);
                beginnings.push_back(mention.step);
            }
        }
        for (const auto& [step, reason] : uses) mark_steps_before(program.steps, step, reason);
        program.steps.walk(beginnings, Steps::Way::ahead, [&](Step step) {
            is_begun[step] = true;
            return true;
        });
    }

    bool owns_all(const Body& body) const {
        const auto found = bodies.find(&body);
        return found == bodies.end() || found->second.owner == &body;
    }

    vm::HashMap<const Body*, Use> bodies;
    vm::Vector<Reason> ahead;   // For each step, a use that may follow it.
    vm::Vector<bool> is_begun;  // Whether one that matters may have come before it.

private:
    void mark_steps_before(Steps& steps, Step use, Reason reason) {
        steps.walk({&use, 1}, Steps::Way::back, [this, reason](Step earlier) {
            if (ahead[earlier] != nullptr) return false;
            ahead[earlier] = reason;
            return true;
        });
    }

    void add(const Body& body, Use use) {
        const auto [place, is_new] = bodies.emplace(&body, use);
        if (!is_new && (place->second.owner == use.owner || place->second.owner == nullptr)) return;
        if (!is_new) place->second.owner = nullptr;
        waiting_.push_back(&body);
    }

    vm::Vector<const Body*> waiting_;
};

void Disputes::hold_sharers() {
    if (shared_.empty()) return;
    const Sharers olds{*this, before_, &Shared::before};
    const Sharers news{*this, after_, &Shared::after};
    for (const auto& [old_function, new_function] : functions_) {
        for (const auto& [sharers, body] :
             {std::pair{&olds, before_.find_body(old_function)}, std::pair{&news, after_.find_body(new_function)}}) {
            // A call that begins has variables of its own.
            if (body == nullptr || sharers->owns_all(*body)) continue;
            held_functions_.emplace(old_function, sharers->bodies.at(body).reason);
            sharing_functions_.insert(old_function);
        }
    }
    for (const auto& [body, use] : olds.bodies) {
        if (!is_unmatched_closure(*body) || use.owner == body) continue;
        held_functions_.emplace(body->function, use.reason);
        sharing_functions_.insert(body->function);
    }
    for (const auto& [old_node, new_node] : sites_) {
        const auto before = before_.points.find(old_node);
        const auto after = after_.points.find(new_node);
        if (before == before_.points.end() || after == after_.points.end()) continue;
        const Step step = before->second.step;
        const Reason reason = olds.ahead[step] != nullptr ? olds.ahead[step] : news.ahead[after->second.step];
        const bool is_untouched =
            olds.owns_all(*before->second.body) && news.owns_all(*after->second.body) && !olds.is_begun[step];
        if (reason != nullptr && !is_untouched) held_points_.emplace(old_node, reason);
    }
}

// A top-level frame that stays would miss what a function puts in a variable that was renamed with no word of it.
void Disputes::hold_writers_of_lost_variables() {
    using Touch = Location::Touch;
    const auto for_each_writer = [](const Location& location, const auto& visit) {
        for (const Touch& touch : location.touches) {
            const bool assigns = touch.kind == Touch::Kind::write || touch.kind == Touch::Kind::change;
            if (assigns && touch.body != location.owner) visit(*touch.body);
        }
    };
    vm::HashMap<const vm::Function*, vm::Vector<std::string_view>> assigned{&machine_.memory};
    for (const auto& [key, location] : after_.locations) {
        if (key.kind == Location::Kind::top_level)
            for_each_writer(location,
                            [&, name = key.name](const Body& body) { assigned[body.function].push_back(name); });
    }
    for (const auto& entry : before_.locations) {
        const Location& location = entry.second;
        const auto is_own_read = [&](const Touch& touch) {
            return touch.kind == Touch::Kind::read && touch.body == location.owner;
        };
        if (location.key.kind != Location::Kind::top_level || outlives_runs(location.key) ||
            twin_of(location) != nullptr || std::ranges::none_of(location.touches, is_own_read))
            continue;
        const auto is_new = [&](std::string_view name) {
            return before_.find_location({location.key.kind, location.key.scope, name}) == nullptr;
        };
        for_each_writer(location, [&](const Body& body) {
            const auto newer = functions_.find(body.function);
            if (newer == functions_.end() || std::ranges::none_of(assigned[newer->second], is_new)) return;
            const Reason reason =
                make_reason(Obstacle::new_variable,
                            fmt::format("it assigns `{}`, which the old top level reads and the new version lacks",
                                        location.key.name),
                            {});
            held_functions_.emplace(body.function, reason);
            held_throughout_.emplace(&body, reason);
        });
    }
}

}  // namespace bide::compiler::flow
