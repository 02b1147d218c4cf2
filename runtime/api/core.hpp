// What stands behind a bide::Vm: the runtime, the host's handles and the host's bindings.
#pragma once

#include <algorithm>
#include <forward_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "bide/vm.hpp"
#include "runtime/api/fibers.hpp"
#include "runtime/runtime.hpp"
#include "runtime/save/save.hpp"
#include "runtime/save/spread_save.hpp"

namespace bide::runtime {
class Languages;
class Tracer;
}  // namespace bide::runtime

namespace bide::detail {

class LoadingData;

/// Roots come from the C++ heap, since they may outlive the VM and its allocator.
struct Root {
    Core* core = nullptr;  ///< Null once stale.
    vm::Value value;
    std::size_t references = 0;
    Root* previous = this;
    Root* next = this;
};

struct DeclaredEvent {
    const Shape* payload;
    std::string doc;
};

using DeclaredEvents = std::map<std::string, DeclaredEvent, std::less<>>;

struct BoundClass {
    Core* core;
    vm::Class* type;
    const TypeKey* key;
    const BoundClass* base;
    BaseLink link;
    std::string doc{};
    DeclaredEvents events{};
    std::function<bool(std::uint64_t id)> exists{};

    [[nodiscard]] std::uint64_t to_root(std::uint64_t pointer) const {
        return base != nullptr ? base->to_root(link.up(pointer)) : pointer;
    }
    [[nodiscard]] std::uint64_t from_root(std::uint64_t pointer) const {
        return base != nullptr ? link.down(base->from_root(pointer)) : pointer;
    }
    /// This class, or the one of its bases, that has that key.
    [[nodiscard]] const BoundClass* as(const TypeKey* wanted) const {
        const BoundClass* level = this;
        while (level != nullptr && level->key != wanted) level = level->base;
        return level;
    }
};

struct BoundNative {
    enum class Role : std::uint8_t { function, method, property };

    Core* core;
    Role role;
    Callable callable;
    vm::Native* native = nullptr;
    Callable on_cancel{};
    Callable on_resume{};
    Callable on_skip{};
    std::vector<Default> defaults{};
    bool may_lock = role != Role::property;
    std::string doc{};
    std::vector<std::string> parameter_names{};
    const Shape* declared_result = nullptr;
    /// Its own entry, while a test has put another in front of it.
    vm::Native::EntryPoint intercepted_entry = nullptr;
    vm::Native::EntryPoint fiber_body = nullptr;  ///< For a fiber native, what runs on its stack.
    std::uint32_t fiber_version = 0;
    /// All that share `native`, in the order of binding. Only the first has the list, and is the native's `data`.
    std::vector<const BoundNative*> overloads{};

    [[nodiscard]] std::uint32_t fewest() const {
        return std::min(callable.required, callable.parameters - static_cast<std::uint32_t>(defaults.size()));
    }
    [[nodiscard]] std::uint32_t most() const {
        return callable.variadic ? vm::Native::any_number : callable.parameters;
    }
    [[nodiscard]] bool takes(std::size_t count) const { return count >= fewest() && count <= most(); }
};

/// The first overload of a native of the host's.
inline const BoundNative& bound_of(const vm::Native& native) { return *static_cast<const BoundNative*>(native.data); }

/// Whether a call with these arguments can finish through a skip handler.
bool can_skip(const BoundNative& bound, std::span<const vm::Value> arguments) noexcept;

/// Thrown when the host breaks a rule of the API.
struct Misuse {
    std::string message;
};

/// Thrown to pass on an Error that a nested call has given, and reported if need be.
struct Failure {
    Error error;
};

/// The exception in flight, of any type, as an Error.
Error current_error() noexcept;

/// Runs the body of a public call that has no VM, so that no exception reaches the host.
template <class R, class Body>
R guard(Body body) noexcept {
    try {
        return body();
    } catch (...) {
        return current_error();
    }
}

/// What a Core knows of its Debugger.
class Follower {
public:
    /// The Core has a new Runtime; or, with null, is about to be destroyed.
    virtual void follow(runtime::Runtime* runtime) noexcept = 0;

protected:
    ~Follower() = default;
};

/// Members throw, unless they say otherwise.
class Core final : private runtime::Host {
public:
    Core(Vm& owner, Options options) noexcept;
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;
    ~Core();

    /// Runs the body of a public call, so that no exception reaches the host. A Vm that was not made has no core.
    template <class R, class Body>
    static R enter(Core* core, Body body) noexcept {
        if (core == nullptr) return Error{"memory", "out of memory"};
        try {
            if (!core->is_made()) throw Failure{core->status_.error()};
            return body(*core);
        } catch (...) {
            return core->recover();
        }
    }

    [[nodiscard]] bool is_made() const noexcept { return runtime_ != nullptr; }
    [[nodiscard]] Vm& owner() const noexcept { return owner_; }
    runtime::Runtime& runtime() noexcept { return *runtime_; }
    runtime::Scheduler& scheduler() noexcept { return runtime_->scheduler(); }

    /// For calls that are not legal inside a script, and for those that are not legal inside the loader or
    /// on a fiber's stack.
    void require_rest(std::string_view call);
    void require_no_loader(std::string_view call);
    /// For calls whose effect a fiber's replay would repeat, or whose result it would not.
    void require_no_replay(std::string_view call) const;

    Fibers fibers{*this};

    /// From Vm::begin_snapshot until the host has taken the result.
    std::unique_ptr<runtime::SpreadSave>& spread_save() noexcept { return spread_save_; }

    // For loads on another thread, each of which fills a Runtime of its own.

    /// One with the built-ins, and nothing bound.
    std::unique_ptr<runtime::Runtime> make_runtime();
    void swap_runtime(std::unique_ptr<runtime::Runtime>& other) noexcept;
    /// Goes up with each change to what a Mirror copies, apart from scripts, so that an older Mirror is not used.
    std::uint64_t revision = 0;
    std::vector<std::shared_ptr<LoadingData>> loadings;

    bool has_sandboxes = false;
    Follower* debugger = nullptr;

    /// Null until a language is set.
    std::unique_ptr<runtime::Languages> languages;
    /// Tells the host what is wrong with translations. Showing a Text cannot, as a callback may run scripts.
    void report_translations();

    // Handles. Converting an Input may run the host's code, and so the collector: convert them all, then unwrap.

    template <class Handle = Value>
    Handle wrap(vm::Value value) {
        return Access::make<Handle>(value.bits(), value.is_cell() ? make_root(value) : nullptr);
    }
    [[nodiscard]] vm::Value unwrap(const Value& handle);
    Value convert(const Input& input);
    Ticket make_ticket(std::uint64_t id);
    /// After this, the next `wrap` cannot fail.
    void reserve_root();
    void drop_root(Root* root) noexcept;
    void make_handles_stale() noexcept;
    /// The highest number that a value or a ticket had in any state that a load has replaced. The host may still hold
    /// it.
    std::uint64_t spent_number = 0;

    vm::String* make_string(std::string_view text);
    vm::String* intern(std::string_view text);

    // Calls of scripts' functions, in calling.cpp. Each runs one in a new process until it first locks or ends.

    Process call(const Input& owner, const Input& function, std::span<const Input> arguments);
    Process convert_and_call(const Input& owner, const Input& function, std::span<const Input> arguments,
                             bool may_lock = true);
    Process call(const Value& owner, const Value& function, std::span<const Value> arguments, bool may_lock = true);
    /// A process that has been made must run, so its handle is set aside first.
    template <class Make>
    Process run_new(Make make) {
        scheduler().agenda.check_reentry();
        reserve_root();
        runtime::ScriptProcess& process = make();
        auto handle = wrap<Process>(vm::Value::of(&process));
        scheduler().run_now(process);
        return handle;
    }
    /// Throws `type` or `gone` unless it is nil or a living Object.
    static vm::Object* owner_from(vm::Value owner);

    // Objects, in objects.cpp.

    [[nodiscard]] const BoundClass& class_of(const TypeKey* key) const;
    /// Null unless it is registered and alive.
    runtime::ObjectSlot* find_object(ObjectRef object);
    /// Throws `gone` for null or a gone Object.
    [[nodiscard]] std::uint64_t pointer_of(ObjectRef object);
    /// Registers it if need be.
    runtime::ObjectSlot& make_object(ObjectRef object);
    void destroy(ObjectRef object);
    [[nodiscard]] std::vector<runtime::Rebinding> rebindings_of(const ObjectStore& store) const;
    void discard_world(const std::function<void()>& discard);
    /// Throws `type` if it is read-only.
    void check_writable(const vm::Object& object) const;

    /// A read-only Object whose getter is running. That may take it without `const`, but its members are read-only too.
    const vm::Object* object_being_read = nullptr;
    /// Where to note the Lists and Maps that are looked into, while an argument is copied for a native that may lock.
    Value* containers_read = nullptr;
    /// By Vm::list and Vm::map, so that a getter which has made none is known to give no copy.
    std::uint64_t containers_made = 0;

    // Bindings, in binding.cpp.

    [[nodiscard]] const Status& status() const noexcept { return status_; }
    void note_failed_binding(Status status) noexcept {
        if (status_) status_ = std::move(status);
    }
    Status exchange_status(Status status) noexcept { return std::exchange(status_, std::move(status)); }
    /// The keys and Shapes that were made at run time, for classes and events.
    std::forward_list<std::shared_ptr<const void>> definitions;
    BoundNative& add_native(BoundNative::Role role, Callable callable);
    BoundClass& add_class(std::string_view name, const TypeKey* key, BaseLink link);
    /// One whose binding failed has no `native`.
    std::forward_list<BoundNative>& natives() noexcept { return natives_; }
    [[nodiscard]] const std::unordered_map<const TypeKey*, BoundClass>& classes() const noexcept { return classes_; }
    std::unordered_map<const TypeKey*, BoundClass>& classes() noexcept { return classes_; }
    DeclaredEvents& events() noexcept { return events_; }
    std::map<std::string, std::string> constant_docs;

    /// Runs `callable` as a handler of `bound` would be run, but with no defaults. In call.cpp.
    static vm::Value call_as(const BoundNative& bound, const Callable& callable, std::span<const vm::Value> arguments);

    static const std::optional<Error>& failure_of(const Call& call) noexcept { return call.failure_; }

    /// Whether it would take these arguments. It converts them, and runs nothing else.
    static bool accepts(const BoundNative& bound, std::span<const vm::Value> arguments);

    vm::Value run_handler(const BoundNative& bound, std::span<const vm::Value> arguments, const Callable& handler,
                          vm::Value payload);

    /// The entry of every native, method and setter; that of one with several overloads; and that of every getter.
    static vm::Value call_native(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count);
    static vm::Value call_overloaded(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count);
    static vm::Value call_getter(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count);
    /// That of a getter or a setter whose Callable has `access`.
    static vm::Value access_member(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count);

    /// Tells Options::on_error.
    void report(const Error& error) noexcept override;
    template <class Body>
    void call_back(std::string_view name, Body body) noexcept;

private:
    Error recover() noexcept;
    [[nodiscard]] bool is_at_rest() noexcept;
    [[nodiscard]] bool is_in_loader() const noexcept;
    Root* make_root(vm::Value value);
    [[nodiscard]] bool gives_member(const BoundClass& owner, const BoundClass& member) const;

    // In calling.cpp.
    [[nodiscard]] inline vm::Value read_directly(const Input& input);
    inline Process run_call(vm::Value owner, vm::Value function, std::span<const vm::Value> arguments);
    Process run_first_call(vm::Object* owner, vm::Value function, std::span<const vm::Value> arguments);

    // In call.cpp.
    static vm::Value call_bound(const BoundNative& bound, const vm::Value* arguments, std::uint32_t count,
                                bool is_trial);
    static vm::Value invoke(const BoundNative& bound, const Callable& callable, Call& call);
    static vm::Value invoke_with_defaults(const BoundNative& bound, const Callable& callable, Call& call);
    [[noreturn]] static void throw_failure(const BoundNative& bound, Call& call);
    vm::Value resume_native(runtime::ScriptProcess& process, vm::Value payload) override;
    void cancel_native(runtime::ScriptProcess& process) noexcept override;
    bool has_skip_handler(runtime::ScriptProcess& process) noexcept override;
    vm::Value skip_native(runtime::ScriptProcess& process, bool is_in_native) override;

    void for_each_handle(const std::function<void(vm::Value)>& visit) override;
    void print(std::string_view line) override;
    Result<Source> load_script(std::string_view name) override;
    void ended(runtime::ScriptProcess& process) noexcept override;

    Vm& owner_;
    Options options_;
    Status status_;
    Root roots_;
    Root* spare_roots_ = nullptr;
    std::size_t spare_count_ = 0;
    Process last_call_;  ///< See runtime::LastCall.
    const BoundClass* last_class_ = nullptr;
    std::uint32_t callbacks_ = 0;  ///< How many of the host's are running.
    bool is_reporting_misuse_ = false;
    bool is_discarding_world_ = false;
    std::forward_list<BoundNative> natives_;
    std::unordered_map<const TypeKey*, BoundClass> classes_;
    DeclaredEvents events_;
    std::unique_ptr<runtime::Tracer> tracer_;
    std::unique_ptr<runtime::Runtime> runtime_;
    std::unique_ptr<runtime::SpreadSave> spread_save_;
};

/// An exception from a callback is the host's mistake, and no script's, so the host is told.
template <class Body>
void Core::call_back(std::string_view name, Body body) noexcept {
    ++callbacks_;
    Status status = guard<Status>([&] {
        body();
        return Status();
    });
    --callbacks_;
    if (status || name == "on_error") return;
    report(guard<Error>([&] {
        const Error& error = status.error();
        return Error{error.kind == "memory" ? "memory" : "usage", fmt::format("{}: {}", name, error.message)};
    }));
}

/// The value of a handle, in whichever VM it belongs to. Throws if it is stale.
vm::Value peek(const Value& handle);

/// For calls on a handle. `body` takes its value, and its Core, which is null for nil, a Bool or a Number.
template <class R, class Body>
R use_handle(const Value& handle, Body body) noexcept {
    const Root* root = Access::root(handle);
    if (root == nullptr || root->core == nullptr) return guard<R>([&] { return body(peek(handle), nullptr); });
    return Core::enter<R>(root->core, [&](Core& core) { return body(root->value, &core); });
}

inline const BoundClass& bound_class_of(const vm::Object& object) {
    return *static_cast<const BoundClass*>(object.type->data);
}

/// The prefix of a mod, without a last `/`. Throws Misuse if no script's name could begin so.
std::string checked_prefix(std::string_view prefix);

/// Throws a `type` error: "expected a List, got nil".
[[noreturn]] void wrong_type(std::string_view expected, vm::Value got);

/// Throws `gone` or `type` for a value that is no living Object of the class, or of any class if that is null.
[[noreturn]] void wrong_object(const BoundClass* expected, vm::Value got);

}  // namespace bide::detail
