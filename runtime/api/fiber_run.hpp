// One call of a fiber native that has a C++ stack: what happens on that stack, live or in a replay.
#pragma once

#include <exception>
#include <optional>

#include "bide/fiber.hpp"
#include "runtime/api/fiber_stack.hpp"
#include "runtime/runtime.hpp"

namespace bide::detail {

class FiberRecord;

/// It is used for one call after another and lasts as long as its VM, so a Fiber that the host keeps never dangles.
class FiberRun {
public:
    enum class Mode : std::uint8_t {
        running,
        cancelled,  ///< Its process is ending, so it may undo its effects.
        dropped,    ///< Its stack alone is ending, so it may have no effect.
    };

    /// What lasts for one call.
    struct State {
        const BoundNative* native = nullptr;
        const runtime::ScriptProcess* process = nullptr;
        Value record{};
        Value arguments{};
        /// When it has left its stack, the call that it asks for. When it has returned, its result.
        vm::Value given{};
        std::optional<vm::ScriptError> failure{};
        std::uint32_t position = 0;  ///< In the journal. It is replaying while entries lie ahead.
        std::uint32_t refusals = 0;
        Mode mode = Mode::running;
        bool is_replaying = false;
        bool is_in_once = false;
        bool has_restored = false;
        bool is_abandoned = false;
    };

    explicit FiberRun(Core& core) noexcept : core_(core) {}

    Fiber fiber{*this};
    FiberStack stack;
    State state;

    /// The next `enter` begins the native that `state` names.
    void prepare() noexcept;
    void enter() noexcept;

private:
    friend class bide::Fiber;

    void run() noexcept;
    template <class R, class Body>
    R perform(std::string_view name, Body body) noexcept;
    void break_off(vm::ScriptError error) noexcept;
    [[nodiscard]] bool can_leave() const noexcept;
    Error refuse();
    [[noreturn]] void depart(const FiberRecord& record, std::string_view action) const;

    Result<Value> call(const Input& function, std::initializer_list<Input> arguments);
    Result<Value> once(const std::function<Result<Value>(Vm&)>& effect);
    Status checkpoint(const Input& input);
    Result<Value> run_effect(const std::function<Result<Value>(Vm&)>& effect);
    Result<Value> take_answer();
    [[nodiscard]] FiberRecord record() const;

    Core& core_;
    // The exceptions that were in flight when it was last entered.
    std::exception_ptr caught_outside_;
    int uncaught_outside_ = 0;
    // Only a load makes it replay, so that must cost its script no steps.
    std::optional<vm::SeparateBudget> replay_budget_;
};

}  // namespace bide::detail
