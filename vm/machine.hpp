#pragma once

#include <algorithm>
#include <functional>

#include "vm/code.hpp"
#include "vm/compiled.hpp"
#include "vm/debug_hooks.hpp"
#include "vm/frame.hpp"
#include "vm/heap.hpp"
#include "vm/lists.hpp"
#include "vm/maps.hpp"
#include "vm/messages.hpp"
#include "vm/strings.hpp"
#include "vm/structs.hpp"

namespace bide::vm {

class Tally;

// What the machine asks of the runtime.
class Hooks {
public:
    // At the start of a cycle: marks the roots that are few.
    virtual void mark_roots() = 0;
    // Then, over many steps: marks one of the roots that are many, or tells that none is left.
    virtual bool mark_next_root() = 0;
    // All that is reachable is marked, and nothing is swept yet.
    virtual void end_marking() noexcept = 0;
    // Marks what the runtime added to a process or a fork, and gives the number of slots.
    virtual size_t trace(Cell& cell) = 0;
    // An error left a defer block during cancellation.
    virtual void report(Strand& strand, const Fault& fault) = 0;
    // The strand is at a CatchUp instruction. Sets where it goes on, or throws. `call` is that of the `goto` that made
    // its frame, or null if none did.
    virtual void catch_up(Strand& strand, const Word* call) = 0;
    // What a List or Map of a superseded script's constants has become, or else itself.
    virtual Value newest_constant(Value part) = 0;
    // The current strand has returned Machine::result. Gives one of a native's signals, or nil for Stop::returned.
    virtual Value finish() = 0;
    // The scripts that `is_unused` picks are about to be removed.
    virtual void forget_scripts(const std::function<bool(const Script&)>& is_unused) noexcept = 0;

protected:
    ~Hooks() = default;
};

// Follows what the running strand allocates, and so must know when the collector frees.
class AllocationWatch {
public:
    virtual void before_collector() noexcept = 0;
    // It may fail the strand.
    virtual void after_collector() = 0;

protected:
    ~AllocationWatch() = default;
};

struct MachineOptions {
    HostAllocator allocator;
    size_t memory_cap = 0;
    uint32_t max_depth = 100'000;
    bool collector_stress = false;
};

// Where a constant List or Map comes from. `store` is set for one that was made for a store.
struct Origin {
    Script* script;
    uint32_t part;
    Store* store;
};

// How a strand is to go on.
enum class Action : uint8_t { proceed, raise_fault, unwind };

// Why it stopped.
enum class Stop : uint8_t {
    suspended,  // In a native.
    returned,   // With Machine::result.
    failed,     // With Machine::fault, which nothing caught.
    unwound,    // Its cancellation is complete.
    fatal,      // With Machine::fatal. Its frames are as they were; `Action::unwind` runs their defer blocks.
};

// The heap, the code and the interpreter. It knows nothing of scheduling: a native that stops a strand says so with
// its result, and the runtime decides what runs next.
class Machine {
public:
    explicit Machine(const MachineOptions& options);

    Memory memory;
    Meter meter;
    Heap heap;
    Strings strings;
    Maps maps;
    CompiledCode compiled_code;
    Structs structs;
    Messages messages;
    Hooks* hooks = nullptr;
    AllocationWatch* watch = nullptr;
    uint32_t max_depth;
    uint32_t shortages = 0;  // How often, in this call of the host's, memory has run out and stayed short.

    Strand* current = nullptr;                 // In the innermost `run`.
    const Strand* single_statement = nullptr;  // See Op::EndStatement.
    DebugHooks* debugger = nullptr;
    Value result;
    Fault* fault = nullptr;
    ScriptError fatal{};

    Vector<Value> globals;
    Vector<String*> global_names;
    HashMap<const Cell*, Origin> origins;
    HashMap<const String*, Group*> groups{&memory};  // It keeps none alive.
    bool has_had_aliases = false;                    // Until then, a field's name needs no second look.
    Tally* tally = nullptr;  // If it is set, what is compiled from then on counts its statements there.

    // The slot of `$name`, made if need be.
    uint32_t global_slot(std::string_view name);
    // Null if no script or host has named it.
    Value* find_global(std::string_view name);

    Lineage& lineage(std::string_view name);
    Lineage* find_lineage(std::string_view name);
    std::span<const Owned<Lineage>> lineages() const { return lineages_; }
    std::span<const Owned<Script>> scripts_in_use() const { return scripts_; }
    Script& add_script(Owned<Script> script);
    // Nothing that is still reachable may refer to those that `is_unused` picks.
    void remove_scripts(const std::function<bool(const Script&)>& is_unused) noexcept;
    Script& script_at(const Word* pc) const;

    Native* make_native(std::string_view name, Native::Origin origin, Native::EntryPoint entry, uint16_t fewest,
                        uint16_t most);
    Box* make_box(Value value) {
        auto* box = heap.make<Box>();
        box->value = value;
        return box;
    }
    // The name is interned.
    Group* group_named(String* name);
    Method* make_method(Object& object, Native& native) {
        auto* method = heap.make<Method>();
        method->object = &object;
        method->native = &native;
        return method;
    }
    BoundMethod* make_bound_method(Instance& instance, Function& function) {
        auto* method = heap.make<BoundMethod>();
        method->instance = &instance;
        method->function = &function;
        return method;
    }
    // The caller writes the captures.
    Closure* make_closure(Function& function, Store* store) {
        auto* closure = heap.make<Closure>(sizeof(Closure) + function.captures.size() * sizeof(Box*));
        closure->count = static_cast<uint32_t>(function.captures.size());
        closure->store = store;
        closure->function = &function;
        return closure;
    }
    // A closure as the frame with these registers would make it.
    Closure* close_over(Function& function, const Value* base);
    Store* make_store(Script& script, Value arguments);
    void grow_store(Store& store);
    // The store of `script` as a module, which may not have run yet.
    Store* module_store(Script& script) {
        Store* store = script.lineage->module;
        return store != nullptr && store->count >= script.lineage->slot_count ? store : prepare_module(script);
    }
    // The Map {kind, message}.
    Value make_error(ErrorKind kind, std::string_view message);
    Fault* make_fault(Value value);

    // Gives a strand its first frame, which has not begun. The number of arguments must suit the function.
    inline void begin(Strand& strand, Function& function, Environment& environment, std::span<const Value> arguments);
    // The same for one that has a stack with room for the frame.
    inline void push_first_frame(Strand& strand, Function& function, Environment& environment,
                                 std::span<const Value> arguments);
    // Gives a strand an empty stack of `size` slots.
    void allocate_stack(Strand& strand, size_t size) {
        adopt_stack(strand, {heap.allocate_values(size), size});
        std::fill_n(strand.stack, size, Value::nil());
    }
    static void adopt_stack(Strand& strand, std::span<Value> stack) {
        BIDE_ASSERT(strand.stack == nullptr, "a strand has one stack at a time");
        strand.stack = stack.data();
        strand.flags = Cell::external;
        strand.limit = strand.stack + stack.size();
        strand.base = first_base_of(strand);
    }
    void release_stack(Strand& strand) {
        if (strand.stack != nullptr)
            heap.release_values(strand.stack, static_cast<size_t>(strand.limit - strand.stack));
        strand.stack = strand.base = strand.limit = nullptr;
        strand.flags = 0;
    }
    // Makes room for `size` slots from the strand's base, which moves.
    void grow_stack(Strand& strand, size_t size);
    void resize_stack(Strand& strand, size_t new_size);
    // The end of the registers that are in use.
    Value* top_of(const Strand& strand) const;
    // The call that a strand's first frame returns to.
    Word* first_call() { return first_call_; }

    // Completes the call in which the strand is stopped.
    static void deliver(Strand& strand, Value value) {
        BIDE_ASSERT(is_call(strand.pc->narrow.op), "a strand that is given a result is stopped in a call");
        BIDE_ASSERT(!value.is_signal() && !value.is_absent(), "a call's result is a value that a script may see");
        strand.base[strand.pc->narrow.c] = value;
        strand.pc += call_length;
    }

    // Runs until the strand stops, or the one that a native has switched to. It throws nothing. For `raise_fault`, set
    // `fault` first.
    Stop run(Strand& strand, Action action) {
        heap.scan(strand);
        Strand* outer = std::exchange(current, &strand);
        const Stop stop = run_current(action);
        current = outer;
        return stop;
    }

    // Lets the collector work, if it has asked to, then checks the budget.
    void checkpoint();
    void mark_roots();

private:
    // `pending` means that the strand has reached a catch or defer block, and the interpreter goes on there.
    enum class Outcome : uint8_t { suspended, returned, failed, unwound, pending, raise_fault, unwind };

    Outcome interpret();
    Stop run_current(Action action);
    Outcome unwind(Strand& strand, Fault* in_flight);
    bool recover_memory(Strand& strand, const Word*& retried, int64_t& retried_at);
    Store* prepare_module(Script& script);

    HashMap<String*, uint32_t> global_slots_;
    Vector<Owned<Lineage>> lineages_;
    HashMap<String*, Lineage*> lineages_by_name_;
    Vector<Owned<Script>> scripts_;  // By the address of their code.
    Shape* error_shape_ = nullptr;
    Word first_call_[call_length + 1]{};
};

void Machine::begin(Strand& strand, Function& function, Environment& environment, std::span<const Value> arguments) {
    allocate_stack(strand, std::max<size_t>(first_base_offset + function.frame_size, function.stack_hint));
    push_first_frame(strand, function, environment, arguments);
}

void Machine::push_first_frame(Strand& strand, Function& function, Environment& environment,
                               std::span<const Value> arguments) {
    Value* base = strand.base;
    environment_slot(base) = value_of(environment);
    set_call(base, first_call_);
    for (size_t index = 0; index < function.parameters; ++index) {
        base[index] = index < arguments.size() ? arguments[index] : Value::absent();
    }
    strand.pc = function.entry;
    strand.depth = 1;
}

}  // namespace bide::vm
