// Group, and Vm::group.
#include "bide/vm.hpp"
#include "runtime/api/core.hpp"

namespace bide {

using detail::Core;
using runtime::GroupClock;
using runtime::Groups;
using runtime::GroupState;

namespace {

template <class R, class Body>
R use_group(const Group& handle, Body body) noexcept {
    return detail::use_handle<R>(handle, [&](vm::Value value, Core* core) {
        if (core == nullptr || !value.is<vm::Group>()) detail::wrong_type("a Group", value);
        return body(*core, *value.as<vm::Group>());
    });
}

template <class Body>
Status direct_group(const Group& handle, Body body) noexcept {
    return use_group<Status>(handle, [&](Core& core, const vm::Group& group) {
        core.require_no_replay("direct a group");
        body(core.scheduler(), core.scheduler().groups.named(group.name));
        return Status();
    });
}

/// `start` makes one process. It must convert nothing, as a converter may do anything to the VM.
template <class Start>
Result<Process> start_in(const Group& handle, Start start) noexcept {
    return use_group<Result<Process>>(handle, [&](Core& core, const vm::Group& group) {
        Groups& groups = core.scheduler().groups;
        const Groups::Choice choice{groups, &groups.named(group.name)};
        return start(core.owner());
    });
}

/// Null for an empty or stale handle.
const runtime::Scheduler* scheduler_of(const Group& handle) noexcept {
    return handle.type() == Type::group ? &detail::Access::root(handle)->core->scheduler() : nullptr;
}

/// Null also for a group that has been forgotten. Asking must not make it again, as a save would show that.
const GroupState* state_of_group(const Group& handle) noexcept {
    const runtime::Scheduler* scheduler = scheduler_of(handle);
    return scheduler != nullptr ? scheduler->groups.find(detail::peek(handle).as<vm::Group>()->name) : nullptr;
}

GroupClock::Reading reading_of_group(const Group& handle) noexcept {
    const runtime::Scheduler* scheduler = scheduler_of(handle);
    if (scheduler == nullptr) return {};
    const GroupState* state = state_of_group(handle);
    return (state != nullptr ? state->clock : scheduler->groups.new_clock()).read(scheduler->locks.clock);
}

}  // namespace

Result<Group> Vm::group(std::string_view name) {
    return Core::enter<Result<Group>>(core_, [&](Core& core) {
        vm::Group* found = core.runtime().group_named(core.intern(name));
        core.scheduler().groups.named(found->name);
        return core.wrap<Group>(vm::Value::of(found));
    });
}

Result<std::string> Group::name() const {
    return use_group<Result<std::string>>(
        *this, [](Core& /*core*/, const vm::Group& group) { return std::string(group.name->view()); });
}

Result<Process> Group::start(std::string_view script) const { return start(script, {}, {}); }

Result<Process> Group::start(std::string_view script, const Input& owner) const { return start(script, owner, {}); }

Result<Process> Group::start(std::string_view script, const Input& owner, const Input& args) const {
    return use_group<Result<Process>>(*this, [&](Core& core, const vm::Group& /*group*/) {
        const Value self = core.convert(owner);
        const Value converted = core.convert(args);
        return start_in(*this, [&](Vm& game) { return game.start(script, self, converted); });
    });
}

Result<Process> Group::call(const Input& function) const { return call_for({}, function, {}); }

Result<Process> Group::call(const Input& function, std::initializer_list<Input> arguments) const {
    return call_for({}, function, arguments);
}

Result<Process> Group::call_for(const Input& owner, const Input& function,
                                std::initializer_list<Input> arguments) const {
    return use_group<Result<Process>>(*this, [&](Core& core, const vm::Group& /*group*/) {
        const Value self = core.convert(owner);
        const Value callee = core.convert(function);
        std::vector<Value> values;
        values.reserve(arguments.size());
        for (const Input& argument : arguments) values.push_back(core.convert(argument));
        return start_in(*this, [&](Vm& game) { return game.call_for(self, callee, values); });
    });
}

Status Group::pause() const {
    return direct_group(*this, [](auto& scheduler, GroupState& group) { scheduler.groups.pause(group); });
}

Status Group::resume() const {
    return direct_group(*this, [](auto& scheduler, GroupState& group) { scheduler.groups.resume(group); });
}

Status Group::skip() const {
    return direct_group(*this, [](auto& scheduler, GroupState& group) { scheduler.skips.begin(group); });
}

Status Group::end_skip() const {
    return direct_group(*this, [](auto& scheduler, GroupState& group) { scheduler.skips.end(group); });
}

Status Group::time_scale(double scale) const {
    return direct_group(*this,
                        [scale](auto& scheduler, GroupState& group) { scheduler.groups.set_scale(group, scale); });
}

Status Group::cancel() const {
    return use_group<Status>(*this, [](Core& core, vm::Group& group) {
        core.require_no_loader("cancel");
        // A `defer` block may have the host let go of this handle.
        const Value kept = core.wrap(vm::Value::of(&group));
        core.scheduler().cancel_now(group);
        return Status();
    });
}

bool Group::paused() const noexcept {
    const GroupState* state = state_of_group(*this);
    return state != nullptr && state->is_paused();
}

bool Group::skipping() const noexcept {
    const GroupState* state = state_of_group(*this);
    return state != nullptr && state->skip != 0;
}

double Group::time_scale() const noexcept {
    const GroupState* state = state_of_group(*this);
    return state != nullptr ? state->clock.scale : 1;
}

std::uint64_t Group::ticks() const noexcept { return reading_of_group(*this).ticks; }

double Group::time() const noexcept { return reading_of_group(*this).seconds; }

}  // namespace bide
