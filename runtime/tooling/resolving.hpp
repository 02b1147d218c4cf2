// Has the real compiler resolve a text against the names of a VM, without making it one of its scripts.
#pragma once

#include <bide/vm.hpp>
#include <functional>
#include <map>
#include <string>

#include "compiler/generate/generate.hpp"
#include "compiler/resolve/unit.hpp"
#include "runtime/tooling/resolved_syntax.hpp"
#include "vm/hash.hpp"

namespace bide::runtime {
class Runtime;
}

namespace bide::tooling {

using Provided = std::map<std::string, vm::Value, std::less<>>;

/// What a compiler::Unit and its Surroundings need of a VM, which must outlive this.
class Environment {
public:
    explicit Environment(Vm& vm);

    [[nodiscard]] static std::size_t deepest_import();

    [[nodiscard]] vm::Machine& machine() const;
    [[nodiscard]] const compiler::Intrinsics& intrinsics() const;
    [[nodiscard]] base::DialogueFunctions dialogue() const;

    /// The native, the host's constant or the built-in of that name, or absent.
    [[nodiscard]] vm::Value meaning_of(vm::String* name) const;
    /// All that have a meaning.
    [[nodiscard]] Provided provided() const;
    void offer_names(compiler::NearestName& nearest) const;
    [[nodiscard]] bool is_namespace(vm::String* name) const;

    /// One of the VM's own scripts, compiled through its loader if need be.
    [[nodiscard]] Result<vm::Script*> script(std::string_view name) const;

private:
    runtime::Runtime& runtime_;
};

/// The exception in flight, such as the compiler throws when memory runs out, as an Error.
Error current_error() noexcept;

}  // namespace bide::tooling
