// What the explorer needs of a living VM, and needs to be quick.
#pragma once

#include <bide/vm.hpp>
#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/save/identity.hpp"

namespace bide::runtime {
class Runtime;
struct ScriptProcess;
}  // namespace bide::runtime

namespace bide::tooling {

using runtime::Noticed;

/// Its views last as long as the VM.
struct CompiledScript {
    std::string_view path;
    std::string_view source;
    bool reads_clock = false;
    bool reads_seen = false;
};

/// The VM must outlive it, have no trace, and be at rest at each call.
class Probe {
public:
    explicit Probe(Vm& vm);

    /// As Vm::tick, but nearly free if no process is due. Tells whether one was.
    bool tick(double seconds);

    [[nodiscard]] bool is_living(std::uint64_t process) const;
    /// A number for the place of the first menu that the next tick will answer, or 0 if there is none.
    [[nodiscard]] std::uint64_t menu_site() const;
    /// The calls that lead to that menu, innermost first.
    [[nodiscard]] std::vector<StackFrame> menu_stack() const;

    /// The same for two states that will go on alike, given the same dice.
    [[nodiscard]] std::uint64_t identity(const Noticed& noticed, std::string_view world) const;
    [[nodiscard]] std::uint64_t dice() const;
    /// Drops the counts of `seen` that no script asks for, which would be most of a snapshot.
    void forget_unnoticed(const Noticed& noticed);

    /// It grows when a script is compiled.
    [[nodiscard]] std::size_t script_count() const;
    /// The user's own.
    [[nodiscard]] std::vector<CompiledScript> scripts() const;

private:
    [[nodiscard]] const runtime::ScriptProcess* chooser() const;

    Vm& vm_;
    runtime::Runtime& runtime_;
};

}  // namespace bide::tooling
