#pragma once

#include <map>
#include <set>
#include <tuple>

#include "runtime/scheduling/state_keeper.hpp"
#include "runtime/scripts/seen_renames.hpp"

namespace bide::runtime {

// A call of `on` at the top level of one version of a script.
struct OnSite {
    vm::Script* script;
    uint32_t offset;

    auto operator<=>(const OnSite&) const = default;
};

// One start of a script, or a module, with what a patch needs to change its top-level listeners. One that has ended and
// has no listener left is *idle*. It lets go of its store, which would keep its source and all its data, and keeps
// only the values that are small.
struct Run {
    // Saves hold these numbers. A module counts as finished.
    enum class Stage : uint8_t { going, finished, stopped };

    struct Listener {
        ScriptProcess* process;
        OnSite site;
    };
    struct Variable {
        vm::String* name;
        vm::Value value;  // Absent if it is not kept.
    };

    explicit Run(vm::Memory& memory) : made{&memory}, listeners{&memory}, variables{&memory} {}

    uint64_t number = 0;  // Its store has it too, by which one that has outlived an idle run is found.
    vm::Lineage* lineage = nullptr;
    vm::Object* owner = nullptr;
    // Where a patch puts new listeners: the group of its last `on`, or else that in which it ended. Null is the main
    // one.
    vm::String* group = nullptr;
    vm::Store* store = nullptr;        // Null while it is idle.
    ScriptProcess* process = nullptr;  // While it is going.
    Stage stage = Stage::finished;
    bool is_due = false;                          // A patch has yet to finish with it.
    std::pmr::set<OnSite> made;                   // Those that have made a listener, living or not.
    std::pmr::map<uint64_t, Listener> listeners;  // The living ones, by process number.
    vm::Value arguments = vm::Value::nil();       // While it is idle, as are the variables. Absent if not kept.
    vm::Vector<Variable> variables;
};

// What is known of a script that has run, so that a save need not carry its source.
struct RanScript {
    explicit RanScript(vm::Memory& memory) : defaults{&memory} {}

    uint64_t fingerprint = 0;
    uint64_t source_hash = 0;
    std::pmr::set<uint32_t> defaults;  // The slots of the globals that a version of it has had a `??=` for.
};

// The scripts that have run, and their runs. One that is going is listed only once it has a listener or meets a patch.
class Runs {
public:
    // For one script and one owner. A cutscene that is played again and again must not cost more each time.
    static constexpr size_t most_idle = 16;

    explicit Runs(vm::Machine& machine)
        : scripts{&machine.memory},
          renames{machine},
          machine_{machine},
          runs_{&machine.memory},
          idle_{&machine.memory},
          makers_{&machine.memory} {}

    vm::HashMap<vm::Lineage*, RanScript> scripts;
    SeenRenames renames;

    const std::pmr::map<uint64_t, Run>& all() const { return runs_; }
    Run* find(uint64_t number);
    bool has_idle() const { return !idle_.empty(); }
    uint64_t last_number() const { return last_number_; }
    // It comes before any change to a run.
    void change(const Run& run) const noexcept {
        if (StateKeeper* keeper = StateKeeper::of(machine_.heap)) keeper->keep_run(run);
    }
    void note_script(const vm::Script& script);
    // Each makes it if need be. The first is for a module, or a start that has ended.
    Run& of(vm::Store& store);
    Run& of(ScriptProcess& start);
    Run& add(vm::Lineage& lineage, vm::Object* owner);
    // The strand, which is in a call of `on`, has made the listener.
    void note_call(ScriptProcess& strand, ScriptProcess& listener, vm::String* group);
    void attach(Run& run, ScriptProcess& listener, OnSite site);
    void detach(ScriptProcess& listener) noexcept;
    // For a start, while it has its frames, or a listener that is attached.
    void end(ScriptProcess& process, ScriptProcess::State how, vm::String* group) noexcept;
    // Gives one that is idle a store again.
    void revive(Run& run, vm::Store& store) noexcept;
    // Makes it idle, or removes it or an older one, if nothing needs more.
    void tidy(Run& run) noexcept;
    // It has no listener, and is not going.
    void remove(Run& run) noexcept;
    void forget_owner(const vm::Object& owner) noexcept;
    // For a stow: those of these owners, whose processes these are, in order.
    std::vector<Run*> owned_by(std::span<ObjectSlot* const> owners, std::span<ScriptProcess* const> processes);
    // It has gone into a parcel.
    void hand_over(Run& run) noexcept;
    // For a restore, which reads runs beside the world's: neither then gives a number that the other has given.
    void number_after(const Runs& other) noexcept { last_number_ = std::max(last_number_, other.last_number_); }
    // After the first, the second cannot fail. It takes all the runs of `other`, and has them name other processes.
    void make_room_for(const Runs& other);
    void take_over(Runs& other, const std::function<ScriptProcess&(const ScriptProcess&)>& replacement) noexcept;
    // The value, or absent if an idle run may not keep it.
    vm::Value if_small(vm::Value value) const;
    // Lets go of the containers that have grown. It goes by the tick, as one may shrink again, and neither a save nor
    // the collector may decide what a run keeps.
    void review(uint64_t tick) noexcept {
        if (tick % ticks_between_reviews == 0) [[unlikely]]
            let_go_of_grown();
    }
    void mark_roots();

private:
    friend class SchedulerVerifier;

    // In one variable of an idle run, at any depth.
    static constexpr int most_kept_values = 64;
    static constexpr uint64_t ticks_between_reviews = 1024;

    // The owner's serial or zero, the script, and the run's number.
    using IdleKey = std::tuple<uint64_t, uintptr_t, uint64_t>;

    static IdleKey key_of(const Run& run);
    bool fits(vm::Value value, int& room) const;
    void let_go_of_grown() noexcept;
    void keep_variables(Run& run);

    vm::Machine& machine_;
    uint64_t last_number_ = 0;
    std::pmr::map<uint64_t, Run> runs_;
    std::pmr::set<IdleKey> idle_;
    vm::HashMap<const ScriptProcess*, Run*> makers_;  // By listener.
};

}  // namespace bide::runtime
