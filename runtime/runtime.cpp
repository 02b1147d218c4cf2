#include "runtime/runtime.hpp"

namespace bide::runtime {

using vm::Native;

namespace {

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

}  // namespace

Runtime::Runtime(const Options& settings, Host& embedder, Observer* onlooker)
    : Machine{machine_options(settings)},
      Vocabulary{memory},
      options{settings},
      host{embedder},
      observer{onlooker},
      scripts{*this, *this, embedder, settings},
      failures_{scripts, embedder, onlooker},
      classes_{&memory},
      scheduler_{make_scheduler()} {
    hooks = this;
}

vm::Owned<Scheduler> Runtime::make_scheduler() {
    return vm::make_owned<Scheduler>(memory,
                                     Services{*this, host, observer, scripts, failures_, mover, options, last_ticket});
}

void Runtime::forget_state() {
    auto fresh = make_scheduler();
    // The collector must not look into the old processes again.
    heap.finish_marking();
    for (const auto& each : lineages()) each->forget_module();
    std::ranges::fill(globals, vm::Value::nil());
    result = vm::Value::nil();
    fault = nullptr;
    asserts_run = 0;
    replace_scheduler(std::move(fresh));
}

Native* Runtime::define_native(std::string_view name, Native::EntryPoint entry, uint16_t fewest, uint16_t most) {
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

void Runtime::mark_roots() {
    // The scheduler goes first, as the host lets go of a last call that it has forgotten.
    scheduler_->mark_roots();
    for_each_handle([this](vm::Value value) { heap.mark(value); });
}

}  // namespace bide::runtime
