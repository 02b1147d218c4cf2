#include "runtime/api/fibers.hpp"

#include "runtime/api/core.hpp"
#include "runtime/api/fiber_record.hpp"
#include "runtime/api/fiber_run.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "runtime/observe/describe.hpp"

namespace bide::detail {

using vm::ErrorKind;
using Mode = FiberRun::Mode;

namespace {

/// A spare stack keeps the pages that it has touched, so after a crowd most are given back.
constexpr std::size_t most_spare_stacks = 64;

bool is_done(const FiberRun& run) { return run.stack.has_returned() || run.state.is_abandoned; }

bool can_skip_record(runtime::Runtime& runtime, vm::Value record) noexcept {
    try {
        const FiberRecord journal{runtime, record};
        return journal.native().origin == vm::Native::Origin::host &&
               can_skip(bound_of(journal.native()), journal.arguments());
    } catch (...) {
        // A damaged record fails when its process goes on.
        return false;
    }
}

}  // namespace

Fiber& running_fiber(const Call& call) noexcept { return Access::core(call.vm())->fibers.running()->fiber; }

BoundNative* bind_fiber(Vm& vm, std::string_view name, FiberOptions options, Callable callable) {
    BoundNative* bound = bind_function(vm, name, std::move(callable));
    if (bound == nullptr) return nullptr;
    bound->declared_result = bound->callable.result;
    bound->fiber_version = options.version;
    bound->fiber_body = std::exchange(bound->native->entry, Fibers::call_native);
    return bound;
}

Fibers::Fibers(Core& core) noexcept : core_(core) {}

Fibers::~Fibers() = default;

void Fibers::define_built_ins(runtime::Runtime& runtime) {
    const auto define = [&](std::string_view name, std::uint16_t count, vm::Native::EntryPoint entry) {
        vm::Native* native = runtime.make_native(name, vm::Native::Origin::built_in, entry, count, count);
        native->data = this;
        runtime.hidden_built_ins.emplace(native->name, vm::Value::of(native));
    };
    define("fiber_step", 3, [](vm::Machine& /*machine*/, vm::Native& self, vm::Value* arguments, std::uint32_t) {
        const bool succeeded = arguments[1] == vm::Value::boolean(true);
        return static_cast<Fibers*>(self.data)->step(arguments[0], succeeded, arguments[2]);
    });
    define("fiber_stop", 1, [](vm::Machine& /*machine*/, vm::Native& self, vm::Value* arguments, std::uint32_t) {
        static_cast<Fibers*>(self.data)->stop(arguments[0]);
        return vm::Value::nil();
    });
}

vm::Value Fibers::call_native(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count) {
    auto& runtime = runtime::Runtime::of(machine);
    if (!runtime.sandboxes.empty()) runtime::check_sandbox_allows(runtime, self, arguments);
    const std::uint32_t version = static_cast<const BoundNative*>(self.data)->fiber_version;
    vm::Closure& runner = runtime.scripts.fiber_runner(count);
    runner.store->arguments = FiberRecord::make(runtime, self, version, {arguments, count});
    FiberRecord{runtime, runner.store->arguments}.show_texts(bound_of(self).callable);
    // The record has copies, so a save need not hold these as well.
    std::fill_n(arguments, count, vm::Value::nil());
    vm::callee_slot(arguments) = vm::Value::of(&runner);
    return vm::Value::forwarded();
}

bool Fibers::is_replayable() const noexcept { return running_ != nullptr && !running_->state.is_in_once; }

bool Fibers::counts_as_alive(vm::Value object) const noexcept {
    return is_replayable() && object.is<vm::Object>() && object.as<vm::Object>()->serial != 0;
}

FiberRun* Fibers::find(vm::Value record) const {
    const auto found = by_record_.find(record.bits());
    return found != by_record_.end() ? found->second : nullptr;
}

bool Fibers::has_skip_handler(const runtime::ScriptProcess& strand) const noexcept {
    return runtime::fiber_native_of(core_.runtime(), strand) != nullptr &&
           can_skip_record(core_.runtime(), vm::Frame{strand.pc, strand.base}.environment().store->arguments);
}

vm::Value Fibers::finish_by_skipping(vm::Value record) {
    stop(record);
    const FiberRecord journal{core_.runtime(), record};
    vm::List& arguments = journal.copy_arguments();
    const Value rooted = core_.wrap(vm::Value::of(&arguments));
    const BoundNative& bound = bound_of(journal.native());
    const vm::Value result[] = {vm::Value::nil(),
                                core_.run_handler(bound, arguments.span(), bound.on_skip, vm::Value::nil())};
    return vm::Value::of(vm::make_list(core_.runtime().heap, result));
}

// Gives [function, arguments ...] for a call to make, or [nil, result].
vm::Value Fibers::step(vm::Value record, bool succeeded, vm::Value answer) {
    runtime::Runtime& runtime = core_.runtime();
    const bool was_cut = std::exchange(is_cut_, false);
    FiberRecord journal{runtime, record};
    if (journal.is_waiting() && succeeded && can_skip_record(runtime, record) &&
        (was_cut || core_.scheduler().skips.is_skipped(core_.scheduler().running()->root()))) {
        return finish_by_skipping(record);
    }
    if (journal.is_waiting() && succeeded) journal.answer(answer);
    if (journal.is_waiting()) journal.answer(runtime::describe_thrown(runtime, answer));
    FiberRun* run = find(record);
    if (run == nullptr) run = &begin(record);
    enter(*run);
    if (!is_done(*run)) return run->state.given;
    const vm::Value result[] = {vm::Value::nil(), run->state.given};
    journal.end();
    finish(*run);
    return vm::Value::of(vm::make_list(runtime.heap, result));
}

void Fibers::stop(vm::Value record) {
    is_cut_ = false;
    FiberRecord journal{core_.runtime(), record};
    FiberRun* run = find(record);
    if (run != nullptr) {
        run->state.mode = Mode::cancelled;
    } else if (!journal.is_over() && journal.is_waiting()) {
        // The replay ends at the call that has no answer.
        run = &begin(record);
    } else {
        return;
    }
    enter(*run);
    journal.end();
    finish(*run);
}

FiberRun& Fibers::begin(vm::Value record) {
    runtime::Runtime& runtime = core_.runtime();
    const FiberRecord journal{runtime, record};
    const vm::Native& native = journal.native();
    const std::string_view name = native.name->view();
    if (native.origin != vm::Native::Origin::host ||
        static_cast<const BoundNative*>(native.data)->fiber_body == nullptr) {
        fail(ErrorKind::native, "the save is inside the fiber native {}, which this game does not provide", name);
    }
    const auto& bound = *static_cast<const BoundNative*>(native.data);
    if (journal.version() != bound.fiber_version) {
        fail(ErrorKind::native, "the save is inside version {} of the fiber native {}, and this game has version {}",
             journal.version(), name, bound.fiber_version);
    }
    std::optional<vm::SeparateBudget> replay_budget;
    if (journal.size() > 0) replay_budget.emplace(runtime.meter, vm::Meter::unlimited);
    FiberRun::State state{.native = &bound,
                          .process = &core_.scheduler().running()->root(),
                          .record = core_.wrap(record),
                          .arguments = core_.wrap(vm::Value::of(&journal.copy_arguments())),
                          .is_replaying = journal.size() > 0};
    FiberRun& run = take_spare(name);
    try {
        by_record_.emplace(record.bits(), &run);
        by_process_[state.process].push_back(&run);
    } catch (const std::bad_alloc&) {
        by_record_.erase(record.bits());
        spare_.push_back(&run);
        throw;
    }
    run.state = std::move(state);
    run.prepare();
    return run;
}

FiberRun& Fibers::take_spare(std::string_view name) {
    const Options& options = core_.runtime().options;
    if (spare_.empty()) {
        if (all_.size() >= options.fiber_limit) {
            fail(ErrorKind::stack, "{}: {} fiber natives are under way already, which is the game's limit", name,
                 all_.size());
        }
        // With room for all, giving one back cannot fail.
        if (spare_.capacity() <= all_.size()) spare_.reserve((2 * all_.size()) + 1);
        spare_.push_back(all_.emplace_back(std::make_unique<FiberRun>(core_)).get());
    }
    FiberRun& run = *spare_.back();
    if (!run.stack.is_allocated() && !run.stack.allocate(options.fiber_stack_size)) {
        fail(ErrorKind::stack, "{}: the system has no room for another fiber's stack of {} bytes", name,
             options.fiber_stack_size);
    }
    spare_.pop_back();
    return run;
}

// Fibers never nest, since no script runs on one's stack.
void Fibers::enter(FiberRun& run) noexcept {
    running_ = &run;
    run.enter();
    running_ = nullptr;
}

void Fibers::finish(FiberRun& run) {
    FiberRun::State state = std::exchange(run.state, {.mode = Mode::dropped});
    by_record_.erase(Access::bits(state.record));
    const auto siblings = by_process_.find(state.process);
    std::erase(siblings->second, &run);
    if (siblings->second.empty()) by_process_.erase(siblings);
    if (state.is_abandoned) {
        // The host may still point at what lies on its stack, so that is not used again.
        fail(ErrorKind::native,
             "{}: it went on after it was cancelled, so its destructors have not run; a fiber native "
             "must return when Fiber::cancelled is true",
             state.native->native->name->view());
    }
    spare_.push_back(&run);
    if (spare_.size() > most_spare_stacks) spare_[spare_.size() - 1 - most_spare_stacks]->stack.release();
    if (state.failure) throw std::move(*state.failure);
}

void Fibers::cancel_all_of(const runtime::ScriptProcess& process) noexcept { end_all_of(process, true); }

void Fibers::drop_all_of(const runtime::ScriptProcess& process) noexcept { end_all_of(process, false); }

void Fibers::end_all_of(const runtime::ScriptProcess& process, bool is_cancelled) noexcept {
    for (auto left = by_process_.find(&process); left != by_process_.end(); left = by_process_.find(&process)) {
        if (left->second.empty()) return;
        left->second.back()->state.mode = is_cancelled ? Mode::cancelled : Mode::dropped;
        end_now(*left->second.back());
    }
}

void Fibers::drop_all() noexcept {
    for (const auto& run : all_) {
        run->state.mode = Mode::dropped;
        if (run->state.native != nullptr) end_now(*run);
    }
}

// No script is left to catch its error, so that goes to the host.
void Fibers::end_now(FiberRun& run) noexcept {
    enter(run);
    const auto status = guard<Status>([&] {
        finish(run);
        return Status();
    });
    if (!status) core_.runtime().host.report(status.error());
}

}  // namespace bide::detail
