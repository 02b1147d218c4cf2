// The virtual machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "bide/binding.hpp"
#include "bide/call.hpp"
#include "bide/convert.hpp"
#include "bide/error.hpp"
#include "bide/fiber.hpp"
#include "bide/info.hpp"
#include "bide/options.hpp"
#include "bide/save.hpp"
#include "bide/value.hpp"

namespace bide {

/// A closed lock that one of the host's natives made.
struct PendingLock {
    Process process{};
    std::string native{};  ///< `Move`, `Audio.Play`, or `Sprite.Walk` for a method.
    /// With defaults filled in. Those that the native took a copy of are as they were when it locked.
    std::vector<Value> arguments{};
    Ticket ticket{};      ///< Pending if the native took a ticket.
    bool paused = false;  ///< Whether its process is, so that the game can stop the work too.
};

/// One world of scripts. It belongs to one thread at a time, and two VMs share nothing.
///
/// No exception leaves it, and it stays usable after any error. Besides the errors that it lists, each call can fail
/// with `memory`, with `usage` for a stale or foreign handle or a class that is not bound, and with the error of an
/// Input that does not convert. A script's own errors go to Options::on_error, and do not fail the host's call.
///
/// "Inside a script" below means inside a native, a handler or a callback.
class Vm {
public:
    explicit Vm(Options options = {}) noexcept;
    /// Runs no script and no handler, but lets each fiber native return. It must not be destroyed inside a script.
    ~Vm();
    Vm(const Vm&) = delete;
    Vm& operator=(const Vm&) = delete;

    /// The first error in making this VM or in binding to it. If it could not be made, every call fails.
    [[nodiscard]] Status status() const;

    // Binding. Bind before starting or loading the scripts that use the name. Bindings survive a load.

    /// Binds a lambda, a function or a member function as a native. Its parameters and result are types from
    /// convert.hpp. It may take a `Call&` first and a `Rest` last, and scripts may leave out trailing optionals.
    /// A name such as `Audio.Play` puts it in a namespace.
    /// Errors: a name that is bound already, or that no script could write.
    template <class F>
    NativeBinding function(std::string_view name, F native) {
        return NativeBinding(detail::bind_function(*this, name, detail::erase(native)));
    }

    /// As `function`, but the name may be a native's already. A call then runs the first overload, in the order of
    /// binding, that takes the number and the types of its arguments. Each has its own defaults and handlers.
    /// Errors: a name that no script could write, or that is a constant's or a fiber native's; more than 256 overloads.
    template <class F>
    NativeBinding overload(std::string_view name, F native) {
        return NativeBinding(detail::bind_overload(*this, name, detail::make_callable(std::move(native))));
    }

    /// Binds a Bool, a finite Number or a String under a name such as `Audio.MUSIC`. To scripts it is a `const`.
    /// Errors: those of `function`; a name that is in no namespace; any other value; a doc that is not UTF-8.
    void constant(std::string_view name, const Input& value, std::string_view doc = {}) {
        detail::bind_constant(*this, name, value, doc);
    }

    /// Binds a fiber native, which takes a `Fiber&` first and locks through it. See fiber.hpp. Its other parameters
    /// are as for `function`, but it takes the host's objects as Object.
    /// Errors: those of `function`; a cancel or resume handler; a build of Bide without fiber natives.
    template <class F>
    NativeBinding fiber(std::string_view name, FiberOptions options, F native) {
        return NativeBinding(detail::bind_fiber(*this, name, options, detail::make_fiber_callable(std::move(native))));
    }

    /// Binds a class. With a `Base`, which is not virtual, it has that class's members and passes for one.
    /// Errors: a name or a C++ type that is bound already; a base that is not bound yet.
    template <class T, class Base = void>
    ClassBinding<T> type(std::string_view name) {
        static_assert(detail::Addressed<T> || detail::Entity<T>, "This type is copied to scripts, not referred to.");
        detail::BaseLink base;
        if constexpr (!std::is_void_v<Base>) {
            static_assert(detail::Entity<T> ? detail::Entity<Base> : std::is_base_of_v<Base, T>, "That is no base.");
            base = {&detail::type_key<Base>, &detail::cast_pointer<T, Base>, &detail::cast_pointer<Base, T>};
        }
        return ClassBinding<T>(detail::bind_class(*this, name, &detail::type_key<T>, base, detail::extent_of<T>()));
    }

    /// Declares a global event that the host raises, for `describe`. Raising one needs no declaration.
    /// Errors: an event that is declared already; text that is not UTF-8.
    template <class Payload = void>
    void event(std::string_view name, std::string_view doc = {}) {
        detail::bind_event(*this, name, detail::shape<Payload>, doc);
    }

    /// Names what a line calls in place of `Say`, and `choose` in place of `Choose`. The first becomes repeatable.
    /// Errors: a name that no script could write.
    void dialogue_functions(std::string_view line, std::string_view choose);

    /// The natives, constants, classes and events as JSON, sorted by name, for `bide run --host` and the other tools.
    /// Errors: that of `status`; `usage` if a native mentions a class that is not bound.
    [[nodiscard]] Result<std::string> describe() const;

    // Processes.

    /// Compiles a script and its imports into the cache, and runs nothing.
    /// Errors: `script` if it cannot be found; `compile`.
    [[nodiscard]] Status compile(std::string_view script);

    /// Tells of each script in the cache, by name, whether it runs as Options::compiled has it. Old versions never do.
    [[nodiscard]] Result<std::vector<ScriptExecution>> executions() const;

    /// Starts a script, and runs it until it first locks or ends.
    /// Errors: those of `compile`; `type` or `gone` for an owner that is neither nil nor a living Object.
    Result<Process> start(std::string_view script, const Input& owner = {}, const Input& args = {});

    /// A top-level function of a script, as `import` gives it, to pass to `call`. If nothing has imported the script
    /// yet, its top level first runs, as a process that cannot lock. Its variables are not those of any `start`.
    /// Errors: those of `compile`; `argument` if it has no such function; `script` if its top level fails now.
    [[nodiscard]] Result<Value> find_function(std::string_view script, std::string_view name);

    /// A top-level function with the variables of one start of its script. `started` is what `start` gave, even if it
    /// has ended, or any living process or listener that began in a function of that start.
    /// Errors: `argument` if there is no such function, or for any other process.
    [[nodiscard]] Result<Value> find_function(const Process& started, std::string_view name);

    /// A new instance of a script's struct, with its defaults. Its methods run in the module, as `find_function` has
    /// it. Errors: those of `find_function`; `argument` if that is no struct.
    [[nodiscard]] Result<Value> instance(std::string_view script, std::string_view name);

    /// Calls a function in a new process with no owner, and runs it until it first locks or ends.
    /// Errors: `type` if it is no Function; `argument` for the wrong number of arguments.
    Result<Process> call(const Input& function, std::initializer_list<Input> arguments = {});
    Result<Process> call(const Input& function, std::span<const Value> arguments);

    /// The same with an owner, as the built-in `spawn_for` has. Errors: those of `call`, and of an owner in `start`.
    Result<Process> call_for(const Input& owner, const Input& function, std::initializer_list<Input> arguments = {});
    Result<Process> call_for(const Input& owner, const Input& function, std::span<const Value> arguments);

    /// Ends a process as the built-in `cancel` does. One that has ended is left alone.
    Status cancel(const Process& process);

    /// The living process of that number. Errors: `argument` if there is none.
    [[nodiscard]] Result<Process> find_process(std::uint64_t number);

    /// Every living process and listener, by number.
    [[nodiscard]] Result<std::vector<Process>> processes();

    // Directing. These run no script, and leave alone a process that has ended.

    /// Fast-forwards it as the built-in `skip` does, from the next `tick` or `run_ready`.
    Status skip(const Process& process);
    /// Lets a process that was given to `skip` go on at its usual pace.
    Status end_skip(const Process& process);

    /// As the built-ins of these names. Errors: `argument` for a `resume` with no `pause`.
    Status pause(const Process& process);
    Status resume(const Process& process);

    /// The same for every process and listener that an object owns, or comes to own meanwhile. The object keeps a count
    /// of its own, so a script's `resume` cannot undo the game's pause. Errors: `gone`; `argument` as for `resume`.
    Status pause_owned(ObjectRef owner);
    Status resume_owned(ObjectRef owner);

    /// The group of that name, as the built-in `group` gives it. Errors: `argument` if too many are in use.
    [[nodiscard]] Result<Group> group(std::string_view name);

    // Time.

    /// Advances the clock, wakes the sleepers that are due, and runs the ready queue until it is empty.
    /// Errors: `usage` inside a script, or if `seconds` is negative or not finite.
    Status tick(double seconds);

    /// Runs the ready queue until it is empty, and leaves the clock alone. Errors: `usage` inside a script.
    Status run_ready();

    /// Whether no process is ready or due to wake, so that only the host can make one run.
    [[nodiscard]] bool idle() const noexcept;

    [[nodiscard]] std::uint64_t ticks() const noexcept;
    [[nodiscard]] double time() const noexcept;

    // Events and tickets. These only queue processes, which run in the next `tick` or `run_ready`.

    /// Raises an event on an object, or globally. On an object that is gone or not registered it does nothing.
    Status raise(ObjectRef object, std::string_view event, const Input& payload = {});
    Status raise(std::string_view event, const Input& payload = {});

    /// Opens a ticket's lock with a result, or with a `native` error.
    /// Errors: `usage` if the ticket is not pending, and nobody wakes. Ticket::pending tells beforehand.
    Status complete(const Ticket& ticket, const Input& result = {});
    Status fail(const Ticket& ticket, std::string_view message);

    /// Every closed lock that a native made, by process. After a load, use it to put the dialogue box back.
    [[nodiscard]] Result<std::vector<PendingLock>> pending_locks();

    // Objects. One is registered, and gets its serial, when it first reaches a script or `object`.

    /// A handle to its Object.
    Result<Object> object(ObjectRef object);

    /// What a save records for the object, as Object::pointer gives it. It registers nothing, so a host that writes
    /// down its whole world changes no later serial. Errors: `gone` for null or a gone Object.
    [[nodiscard]] Result<std::uint64_t> pointer(ObjectRef object);

    /// Makes its Object gone, and those of the members that lie inside it. Call it before the object dies or its id is
    /// used again. It runs no script, but the listeners on those Objects end, and Options::on_end hears of each at
    /// once.
    Status destroy(ObjectRef object);

    /// Runs `discard`, which frees a world that is not this VM's: the old one after a load, or the new one after a load
    /// that failed. Meanwhile every address and id counts as gone, so its destructors cannot destroy or raise on the
    /// present world's Objects that have the same ids. Errors: `usage` inside a script.
    Status discard_world(const std::function<void()>& discard);

    // Values.

    [[nodiscard]] Result<Value> value(const Input& value);
    [[nodiscard]] Result<Value> list(std::initializer_list<Input> items = {});
    /// Errors: `index` for a key that is nil or NaN.
    [[nodiscard]] Result<Value> map(std::initializer_list<Entry> entries = {});

    /// The name has no `$`. A global that was never set is nil. Errors: `usage` for a name no script could write.
    [[nodiscard]] Result<Value> global(std::string_view name);
    Status set_global(std::string_view name, const Input& value);

    // Numbers that outlast a load, for the host to save with its world. They rise from 1, and a VM gives none twice,
    // not even after it has loaded an older save.

    /// Keeps a value alive, and in every save, until `release`. Each call gives a new number.
    [[nodiscard]] Result<std::uint64_t> keep(const Input& value);
    /// Errors, of both: `argument` if no value is kept under that number.
    [[nodiscard]] Result<Value> kept(std::uint64_t number);
    Status release(std::uint64_t number);

    /// The ticket whose Ticket::number that is. Errors: `argument` if none is pending.
    [[nodiscard]] Result<Ticket> find_ticket(std::uint64_t number);

    // Languages.

    /// Shows Texts in that language from now on, from `locale/pt-BR.po`, else from `locale/pt.po`, else as they were
    /// written. `pseudo` marks every Text, and an empty name is the source. No save holds it, and a load leaves it
    /// alone. Options::on_error hears once of each bad entry, and if there is no catalogue, with the kind
    /// `translation`. Errors: `argument` if it is no language tag.
    Status set_language(std::string_view language);

    // Saves.

    /// The first step of saving. Snapshot::pack is the second.
    /// Errors: `usage` inside a script; `save` past Options::save_size; `argument` if the label is not UTF-8.
    [[nodiscard]] Result<Snapshot> snapshot(const SaveOptions& options = {});

    /// Begins a snapshot that is taken over several frames, and holds the state of this moment whatever happens next.
    /// Errors: `usage` inside a script, or until snapshot_while has given the last one; `save`; `argument`.
    Status begin_snapshot(const SaveOptions& options = {});

    /// Goes on with it in short slices, for as long as `has_time` says so. Gives the Snapshot once it is whole.
    /// Errors: `usage` inside a script, or if none was begun; `save` and `memory`, which end it and harm no script.
    [[nodiscard]] Result<std::optional<Snapshot>> snapshot_while(const std::function<bool()>& has_time);

    /// Both steps at once.
    [[nodiscard]] Result<std::vector<std::uint8_t>> save(const SaveOptions& options = {});

    /// Replaces all script state with the save's, and makes every handle and ticket stale. It runs no script and no
    /// handler. If it fails, nothing has changed. A save carries script source, which can call every native.
    /// Errors: `usage` inside a script; `save` if its contents are wrong, or the store holds a previous pointer
    /// twice for one root class, or one new object for two Objects.
    [[nodiscard]] Result<LoadReport> load(const Save& save, const ObjectStore& store = {},
                                          const LoadOptions& options = {});

    /// The first of three steps that come to the same as `load`. Loading::read is the second, and the only long one.
    /// It copies its arguments, and changes nothing. Errors: `usage` as for `load`, but it is legal in a native.
    [[nodiscard]] Result<Loading> begin_load(const Save& save, const ObjectStore& store = {},
                                             const LoadOptions& options = {});

    /// The third step, which puts the new state in place. It waits for a `read` under way, or does one if there has
    /// been none. After a binding or a reload of an edit since `begin_load`, it takes as long as `load`.
    /// Errors: those of `load` and of Loading::read; `usage` for another VM's Loading.
    [[nodiscard]] Result<LoadReport> finish_load(const Loading& loading);

    /// Asks the loader again for every script in use, and moves what is running to those that changed, as a load does.
    /// It reads the catalogues again too.
    /// Handles, tickets and fibers stay as they are. A script that the loader no longer finds stays as it was.
    /// Errors: `usage` inside a script; `compile`, with the mistakes of every script, and then nothing has changed.
    Result<LoadReport> reload();

    // Streaming. For scripts, a stow and a restore are `pause_owned` and `resume_owned`.

    /// Takes out what these Objects own, as the bytes of a parcel. The VM forgets their pointers, so the host may free
    /// its objects. If it fails, nothing has changed.
    /// Errors: `usage` inside a script; `gone`; `stowed` if one is stowed already; `save` past the limit on a save's
    /// size.
    [[nodiscard]] Result<std::vector<std::uint8_t>> stow(std::span<const ObjectRef> owners);
    [[nodiscard]] Result<std::vector<std::uint8_t>> stow(std::initializer_list<ObjectRef> owners);

    /// Puts a parcel back, into the game that it was stowed from or a later save of that, and moves it onto the present
    /// scripts. An Object with no match in the store is destroyed. Handles and tickets stay good. If it fails, nothing
    /// has changed. Errors: `usage` inside a script; `save` if the parcel is damaged or is not out of this game, or if
    /// the store is wrong as for `load`, or holds an object that is an Object already.
    [[nodiscard]] Result<LoadReport> restore(std::span<const std::uint8_t> parcel, const ObjectStore& store,
                                             const LoadOptions& options = {});

    /// Gives up a parcel. Its Objects are destroyed, and its processes run no `defer` block and no handler.
    /// Errors: as for `restore`.
    Status abandon(std::span<const std::uint8_t> parcel);

    // Mods. A prefix such as `mods/a` takes in that script and all in that folder, but not `mods/ab`. One that ends in
    // `_` or `-` takes in every name that begins so.

    /// Confines the scripts under a prefix, also those from a save. Their own global `$gold` is `mods/a:gold` to the
    /// host. Errors: `usage` inside a script, if one of them is in use, or if the prefix overlaps another sandbox's.
    Status sandbox(std::string_view prefix, const SandboxOptions& options = {});

    /// Cancels a mod's processes and all that are inside its functions, and forgets its globals and its source. A
    /// function of it that is still held throws `gone`, and an instance keeps only its fields. The sandbox stays.
    /// Errors: `usage` inside a script; `script` if another script imports it; `memory`, and then call it again.
    Status remove_mod(std::string_view prefix);

    // Memory. The collector also runs by itself while scripts do.

    /// Collects in short slices for as long as `has_time` says so, and stops early when a cycle ends.
    /// Errors: `usage` inside a script.
    Status collect_while(const std::function<bool()>& has_time);

    /// Frees all that is unreachable now. Errors: `usage` inside a script.
    Status collect();

    /// Bytes of script memory, as Options::memory_cap counts them.
    [[nodiscard]] std::size_t memory_used() const noexcept;

private:
    friend struct detail::Access;

    detail::Core* core_ = nullptr;
};

namespace detail {

/// How often scripts have called `assert`, so that the test runner can tell a test that checks nothing.
[[nodiscard]] std::uint64_t asserts_run(const Vm& vm) noexcept;

}  // namespace detail

}  // namespace bide
