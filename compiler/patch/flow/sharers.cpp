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
    // A listener may be given a new function though its old one has no match.
    for (const auto& [body, use] : olds.bodies) {
        const vm::Function* function = body->function;
        if (function != nullptr && function->role == vm::Function::Role::nested && !functions_.contains(function) &&
            use.owner != body)
            held_functions_.emplace(function, use.reason);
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

}  // namespace bide::compiler::flow
