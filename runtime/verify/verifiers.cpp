#include "runtime/verify/verifiers.hpp"

#include "runtime/verify/scheduler_verifier.hpp"
#include "vm/heap_verifier.hpp"

namespace bide::runtime {

namespace {

using vm::Kind;

class RuntimeHeapVerifier final : public vm::HeapVerifier {
public:
    explicit RuntimeHeapVerifier(Runtime& runtime) : HeapVerifier{runtime}, runtime_{runtime} {}

private:
    void reach_outer_roots() override {
        runtime_.for_each_handle([this](vm::Value value) { reach(value); });
        for (const auto& [key, count] : runtime_.scheduler().seen.all()) reach(key, Kind::string);
        reach_if_set(runtime_.scheduler().kept.values, Kind::map);
        for (const Repair& repair : runtime_.scheduler().repairs) reach(repair.store, Kind::store);
        for (const auto& [number, run] : runtime_.scheduler().runs.all()) {
            reach_if_set(run.owner, Kind::object);
            reach_if_set(run.store, Kind::store);
            if (!run.arguments.is_absent()) reach(run.arguments);
            reach_if_set(run.group, Kind::string);
            for (const Run::Variable& variable : run.variables) {
                if (!variable.value.is_absent()) reach(variable.value);
            }
        }
        for (const auto& [object, map] : runtime_.scheduler().objects.data) {
            reach(object, Kind::object);
            reach(map, Kind::map);
            vm::insist(!object->is_gone(), "only a living Object has data", object);
        }
        for (const auto& [key, memory] : runtime_.scheduler().variations.all) {
            reach_if_set(key.owner, Kind::object);
            reach_if_set(memory.items, Kind::list);
            vm::insist(key.owner == nullptr || !key.owner->is_gone(), "only a living Object has variations", key.owner);
        }
        for (const auto& [number, parcel] : runtime_.scheduler().parcels.all()) {
            for (const vm::Value cell : parcel.outside) reach(cell);
            for (const Parcel::Anchor& anchor : parcel.anchors) {
                reach(anchor.cell);
                vm::insist(runtime_.scheduler().parcels.is_anchor(anchor.cell.as_cell()),
                           "each anchor is in the table");
            }
        }
        for (const GroupState* group : runtime_.scheduler().groups.in_order()) reach(group->name, Kind::string);
        reach_if_set(runtime_.scheduler().processes.oldest, Kind::process);
        // The name of an empty channel may have been collected.
        runtime_.scheduler().locks.channels.for_each([this](const Channel* channel) {
            if (channel->key.kind == ChannelKey::Kind::event && !channel->waiters.is_alone())
                reach(channel->key.name(), Kind::string);
        });
    }

    void look_into_outer(vm::Cell& cell) override {
        if (cell.kind == Kind::fork) {
            auto& fork = static_cast<Fork&>(cell);
            reach_if_set(fork.fault, Kind::fault);
            for (const ScriptProcess* branch : fork.branches()) reach_if_set(branch, Kind::process);
            return;
        }
        const auto& process = static_cast<ScriptProcess&>(cell);
        reach(process.value);
        if (process.has_ended()) return reach_if_set(process.home(), Kind::store);
        reach_if_set(process.newer, Kind::process);
    }

    void count_outer_blocks() override {
        if (const std::span kept = runtime_.scheduler().last_call.stack; !kept.empty()) count_block(kept.size_bytes());
        runtime_.scheduler().locks.channels.for_each([this](const Channel* channel) {
            if (channel->key.object != nullptr && channel == &channel->key.object->own_channel) return;
            count_block(channel->key.kind == ChannelKey::Kind::tick ? sizeof(TickChannel) : sizeof(Channel));
        });
    }

    Runtime& runtime_;
};

std::string describe_cell(const vm::Cell& cell) {
    switch (cell.kind) {
        case Kind::string: return "a String";
        case Kind::list: return "a List";
        case Kind::map: return "a Map";
        case Kind::vec: return "a Vec";
        case Kind::text: return "a Text";
        case Kind::group: return "a Group";
        case Kind::closure: return "a closure";
        case Kind::box: return "a captured variable";
        case Kind::store: return "a store";
        case Kind::object: return "an Object";
        case Kind::native: return "a native";
        case Kind::instance: return "an instance";
        case Kind::bound_method:
        case Kind::method: return "a method";
        case Kind::fault: return "an error";
        case Kind::fork: return "a fork";
        case Kind::process: {
            const auto& strand = static_cast<const ScriptProcess&>(cell);
            return fmt::format("{} {}", strand.is_branch ? "branch" : "process", strand.number);
        }
        case Kind::free: break;
    }
    return "a freed cell";
}

}  // namespace

std::string find_damage(Runtime& runtime) {
    try {
        RuntimeHeapVerifier{runtime}.run();
        SchedulerVerifier{runtime.scheduler()}.run();
        return {};
    } catch (const vm::Damage& damage) {
        if (damage.cell == nullptr) return damage.invariant;
        return fmt::format("{} (at {})", damage.invariant, describe_cell(*damage.cell));
    }
}

void turn_on_verifiers(Runtime& runtime) {
    runtime.heap.verifier = [](vm::Machine& machine) noexcept {
        try {
            const std::string damage = find_damage(Runtime::of(machine));
            if (!damage.empty()) vm::stop_at_broken_invariant("verifier", damage.c_str());
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a collection cannot fail.
        }
    };
}

}  // namespace bide::runtime
