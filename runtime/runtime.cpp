#include "runtime/runtime.hpp"

#include "runtime/built_ins/built_ins.hpp"
#include "runtime/observe/describe.hpp"
#include "runtime/observe/tracer.hpp"
#include "runtime/patch/mover.hpp"
#include "runtime/verify/verifiers.hpp"

namespace bide::runtime {

using vm::Native;

namespace {

// Describing an uncaught error, and what the host does with it, is dear.
constexpr int64_t steps_for_a_report = 64;

vm::MachineOptions machine_options(const Options& options) {
    return {
        .allocator = {options.allocator.allocate, options.allocator.deallocate, options.allocator.context},
        .memory_cap = options.memory_cap,
        .max_depth = std::max(options.call_depth, 1U),
        .collector_stress = options.collector_stress,
    };
}

vm::Value call_missing(vm::Machine& /*machine*/, Native& self, vm::Value* /*arguments*/, uint32_t /*count*/) {
    fail(vm::ErrorKind::native, "the native {} is used by a save, but this game does not provide it",
         self.name->view());
}

// An error must reach the host even when there is no memory to describe it.
template <class Describe>
void send_report(Runtime& runtime, ScriptProcess& process, bool ends_it, Describe describe) noexcept {
    Error error;
    try {
        error = describe();
    } catch (const std::exception&) {
        error = {.kind = "memory", .message = "out of memory"};
    }
    error.process = process.root().number;
    if (ends_it) runtime.failures.note(error);
    if (runtime.tracer != nullptr) runtime.tracer->failed(process, error);
    runtime.host.report(error);
}

void report_fault(Runtime& runtime, ScriptProcess& process, const vm::Fault& fault, bool ends_it) noexcept {
    send_report(runtime, process, ends_it, [&] {
        Error described = describe_fault(runtime, process, fault);
        // A thrown String is copied whole, so spawning throwers of a long one must meet the budget soon.
        runtime.meter.owe_items(described.kind.size() + described.message.size());
        runtime.meter.steps -= steps_for_a_report;
        return described;
    });
}

}  // namespace

Runtime::Runtime(const Options& settings, Host& embedder, Tracer* observer)
    : Machine{machine_options(settings)},
      options{settings},
      host{embedder},
      tracer{observer},
      built_ins{&memory},
      natives{&memory},
      scripts{*this},
      classes_{&memory},
      scheduler_{vm::make_owned<Scheduler>(memory, *this)} {
    hooks = this;
    if constexpr (vm::is_checked) turn_on_verifiers(*this);
    define_general_built_ins(*this);
    define_assert_built_in(*this);
    define_container_built_ins(*this);
    define_string_built_ins(*this);
    define_number_built_ins(*this);
    define_process_built_ins(*this);
}

void Runtime::forget_state() {
    auto fresh = vm::make_owned<Scheduler>(memory, *this);
    // The collector must not look into the old processes again.
    heap.finish_marking();
    for (const auto& each : lineages()) each->forget_module();
    std::ranges::fill(globals, vm::Value::nil());
    result = vm::Value::nil();
    fault = nullptr;
    asserts_run = 0;
    replace_scheduler(std::move(fresh));
}

Native* Runtime::define_native(std::string_view name, Native::Entry entry, uint16_t fewest, uint16_t most) {
    Native& native = native_or_missing(name);
    if (native.origin != Native::Origin::missing) return nullptr;
    native.origin = Native::Origin::host;
    native.entry = entry;
    native.fewest = fewest;
    native.most = most;
    return &native;
}

Native& Runtime::make_missing(std::string_view name) {
    return *make_native(name, Native::Origin::missing, call_missing, 0, Native::any_number);
}

Native& Runtime::native_or_missing(std::string_view name) {
    if (const auto found = natives.find(strings.intern(name)); found != natives.end()) return *found->second;
    Native& native = make_missing(name);
    natives.emplace(native.name, &native);
    return native;
}

vm::Class* Runtime::define_class(std::string_view name, vm::Class* base) {
    auto type = vm::make_owned<vm::Class>(memory, memory);
    vm::String* key = type->name = strings.pin(name);
    type->base = base;
    const auto [place, is_new] = classes_.try_emplace(key, std::move(type));
    return is_new ? place->second.get() : nullptr;
}

vm::Class* Runtime::find_class(std::string_view name) {
    const auto found = classes_.find(strings.intern(name));
    return found != classes_.end() ? found->second.get() : nullptr;
}

void Runtime::define_member(vm::Class& type, vm::String* name, vm::Member member) {
    type.members.emplace(name, member);
    if (type.base == nullptr || type.base->find(name) == nullptr) return;
    for (const auto& [class_name, each] : classes_) each->forget_recent();
}

void Runtime::report(vm::Strand& strand, const vm::Fault& error) noexcept {
    report_fault(*this, static_cast<ScriptProcess&>(strand), error, false);
}

void Runtime::report_uncaught(ScriptProcess& process) noexcept { report_fault(*this, process, *fault, true); }

void Runtime::report_fatal(ScriptProcess& process) noexcept {
    send_report(*this, process, true, [&] {
        return Error{
            .kind = std::string{name_of(fatal.kind)}, .message = fatal.message, .trace = trace_of(*this, process)};
    });
}

void Runtime::catch_up(vm::Strand& strand) { runtime::catch_up(*this, static_cast<ScriptProcess&>(strand)); }

void Runtime::mark_roots() {
    host.for_each_handle([this](vm::Value value) { heap.mark(value); });
    scheduler_->mark_roots();
}

}  // namespace bide::runtime
