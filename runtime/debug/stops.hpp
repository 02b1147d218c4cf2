#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/debug/threads.hpp"

namespace bide::runtime {

// Marks the instructions that a debugger watches, and turns what the VM then tells into Moments.
class Stops final : public vm::DebugHooks {
public:
    // For the time that the debugger is at work. It is told of nothing, and costs the scripts no steps.
    class Visit {
    public:
        // A property's getter may call a script, which must not hang the debugger.
        static constexpr int64_t steps = 10'000'000;

        explicit Visit(Stops& stops)
            : stops_{stops},
              kept_{stops.kept_.size()},
              was_busy_{std::exchange(stops.is_busy_, true)},
              current_{std::exchange(stops.runtime().current, nullptr)},
              budget_{stops.runtime().meter, steps} {}
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit() {
            stops_.kept_.resize(kept_);
            stops_.is_busy_ = was_busy_;
            stops_.runtime().current = current_;
        }

    private:
        Stops& stops_;
        size_t kept_;
        bool was_busy_;
        vm::Strand* current_;  // What the debugger reads must not be taken for the work of its instruction.
        vm::SeparateBudget budget_;
    };

    // The handler must not throw.
    explicit Stops(Debugger::Handler handler) : handler_{std::move(handler)} {}

    // Leaves the one that it had as it found it. Null is none.
    void follow(Runtime* runtime) noexcept;
    bool has_runtime() const { return runtime_ != nullptr; }
    Runtime& runtime() const { return *runtime_; }

    void watch_lines(std::string_view script, std::vector<uint32_t> lines);
    void watch_every_statement(bool is_on) noexcept;
    void watch_globals(std::vector<std::string> names);
    void watch_events(std::vector<std::string> names) { events_ = set_of(std::move(names)); }
    void abandon() noexcept;

    // Keeps it alive until the innermost Visit ends.
    vm::Value keep(vm::Value value) { return kept_.emplace_back(value); }
    // Where in its source the frame stands.
    uint32_t offset_of(const UserFrame& frame) const;

    ThreadIndex threads;

private:
    using Names = std::set<std::string, std::less<>>;

    static Names set_of(std::vector<std::string> names) {
        return {std::move_iterator{names.begin()}, std::move_iterator{names.end()}};
    }

    void added(vm::Script& script) noexcept override;
    vm::Value reached(vm::Strand& strand) override;
    void retrying(vm::Strand& strand) noexcept override;
    void throwing(vm::Strand& strand) noexcept override;
    void failing(vm::Strand& strand) noexcept override;
    void raising(vm::Object* object, vm::String& event) noexcept override;
    void mark_roots() override;
    void forget_processes() noexcept override { threads.clear(); }

    bool is_watched(const vm::Script& script, const vm::Statement& statement) const;
    void mark(vm::Script& script) const noexcept;
    void mark_all() const noexcept;
    void tell(Moment moment);
    void tell_error(ScriptProcess& strand, Error error);
    void fail_if_abandoned() const;

    Debugger::Handler handler_;
    Runtime* runtime_ = nullptr;
    std::map<std::string, std::vector<uint32_t>, std::less<>> lines_;  // Each is in order.
    bool watches_every_statement_ = false;
    Names globals_;
    Names events_;
    bool is_busy_ = false;
    const vm::Word* retried_ = nullptr;
    const vm::Statement* statement_ = nullptr;  // The one that the handler is being told of.
    std::vector<vm::Value> kept_;
};

}  // namespace bide::runtime
