// The calls of fiber natives that have a stack, and the stacks that wait for one.
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/api/core.hpp"
#include "runtime/api/fiber_record.hpp"
#include "runtime/api/fiber_run.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "runtime/observe/describe.hpp"

namespace bide::detail {

using vm::ErrorKind;
using Mode = FiberRun::Mode;

class FiberPool final : public Fibers::Pool {
public:
    explicit FiberPool(Core& core) noexcept : core_(core) {}
    static void provide(Core& core) {
        if (core.fibers.pool_ == nullptr) core.fibers.pool_ = std::make_unique<FiberPool>(core);
    }

    vm::Value step(vm::Value record, bool succeeded, vm::Value answer) override;
    void stop(vm::Value record) override;
    void end_all_of(const runtime::ScriptProcess& process, bool is_cancelled) noexcept override;
    void drop_all() noexcept override;

private:
    vm::Value finish_by_skipping(vm::Value record);
    void end_now(FiberRun& run) noexcept;

    [[nodiscard]] FiberRun* find(vm::Value record) const;
    FiberRun& begin(vm::Value record);
    FiberRun& take_spare(std::string_view name);
    void enter(FiberRun& run) noexcept;
    /// Throws its failure.
    void finish(FiberRun& run);

    Core& core_;
    std::vector<std::unique_ptr<FiberRun>> all_;
    std::vector<FiberRun*> spare_;
    std::unordered_map<std::uint64_t, FiberRun*> by_record_;
    std::unordered_map<const runtime::ScriptProcess*, std::vector<FiberRun*>> by_process_;
};

namespace {

/// A spare stack keeps the pages that it has touched, so after a crowd most are given back.
constexpr std::size_t most_spare_stacks = 64;

bool is_done(const FiberRun& run) { return run.stack.has_returned() || run.state.is_abandoned; }

vm::Value call_fiber_native(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count) {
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

}  // namespace

Fiber& running_fiber(const Call& call) noexcept { return Access::core(call.vm())->fibers.running()->fiber; }

BoundNative* bind_fiber(Vm& vm, std::string_view name, FiberOptions options, Callable callable) {
    Core* core = Access::core(vm);
    auto status = Core::enter<Status>(core, [&](Core& entered) {
        if (!FiberStack::is_built_in())
            throw Misuse{fmt::format("cannot bind {}: this build of Bide has no fiber natives", name)};
        FiberPool::provide(entered);
        return Status();
    });
    if (!status) {
        if (core != nullptr) core->note_failed_binding(std::move(status));
        return nullptr;
    }
    BoundNative* bound = bind_function(vm, name, std::move(callable));
    if (bound == nullptr) return nullptr;
    bound->declared_result = bound->callable.result;
    bound->fiber_version = options.version;
    bound->fiber_body = std::exchange(bound->native->entry, call_fiber_native);
    return bound;
}

FiberRun* FiberPool::find(vm::Value record) const {
    const auto found = by_record_.find(record.bits());
    return found != by_record_.end() ? found->second : nullptr;
}

vm::Value FiberPool::finish_by_skipping(vm::Value record) {
    stop(record);
    const FiberRecord journal{core_.runtime(), record};
    vm::List& arguments = journal.copy_arguments();
    const Value rooted = core_.wrap(vm::Value::of(&arguments));
    const BoundNative& bound = bound_of(journal.native());
    const vm::Value result[] = {vm::Value::nil(),
                                core_.run_handler(bound, arguments.span(), bound.on_skip, vm::Value::nil())};
    return vm::Value::of(vm::make_list(core_.runtime().heap, result));
}

vm::Value FiberPool::step(vm::Value record, bool succeeded, vm::Value answer) {
    runtime::Runtime& runtime = core_.runtime();
    const bool was_cut = std::exchange(core_.fibers.is_cut_, false);
    FiberRecord journal{runtime, record};
    if (journal.is_waiting() && succeeded && core_.fibers.can_skip_record(record) &&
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

void FiberPool::stop(vm::Value record) {
    core_.fibers.is_cut_ = false;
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

FiberRun& FiberPool::begin(vm::Value record) {
    runtime::Runtime& runtime = core_.runtime();
    const FiberRecord journal{runtime, record};
    const vm::Native& native = journal.native();
    const std::string_view name = native.name->view();
    if (native.origin != vm::Native::Origin::host ||
        static_cast<const BoundNative*>(native.data)->fiber_body == nullptr) {
        Fibers::fail_as_missing(native);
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
    core_.fibers.under_way_ = by_record_.size();
    run.state = std::move(state);
    run.prepare();
    return run;
}

FiberRun& FiberPool::take_spare(std::string_view name) {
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
void FiberPool::enter(FiberRun& run) noexcept {
    core_.fibers.running_ = &run;
    run.enter();
    core_.fibers.running_ = nullptr;
}

void FiberPool::finish(FiberRun& run) {
    FiberRun::State state = std::exchange(run.state, {.mode = Mode::dropped});
    by_record_.erase(Access::bits(state.record));
    core_.fibers.under_way_ = by_record_.size();
    const auto siblings = by_process_.find(state.process);
    std::erase(siblings->second, &run);
    if (siblings->second.empty()) by_process_.erase(siblings);
    if (state.is_abandoned) {
        // The host may still point at what lies on its stack, so that is not used again.
        if (state.refusals == 0) throw std::bad_alloc();  // The system could not switch to it.
        fail(ErrorKind::native,
             "{}: it went on after it was cancelled, so its destructors have not run; a fiber native "
             "must return when Fiber::cancelled is true",
             state.native->native->name->view());
    }
    spare_.push_back(&run);
    if (spare_.size() > most_spare_stacks) spare_[spare_.size() - 1 - most_spare_stacks]->stack.release();
    if (state.failure) throw std::move(*state.failure);
}

void FiberPool::end_all_of(const runtime::ScriptProcess& process, bool is_cancelled) noexcept {
    for (auto left = by_process_.find(&process); left != by_process_.end(); left = by_process_.find(&process)) {
        if (left->second.empty()) return;
        left->second.back()->state.mode = is_cancelled ? Mode::cancelled : Mode::dropped;
        end_now(*left->second.back());
    }
}

void FiberPool::drop_all() noexcept {
    for (const auto& run : all_) {
        run->state.mode = Mode::dropped;
        if (run->state.native != nullptr) end_now(*run);
    }
}

// No script is left to catch its error, so that goes to the host.
void FiberPool::end_now(FiberRun& run) noexcept {
    enter(run);
    const auto status = guard<Status>([&] {
        finish(run);
        return Status();
    });
    if (!status) core_.runtime().host.report(status.error());
}

}  // namespace bide::detail
