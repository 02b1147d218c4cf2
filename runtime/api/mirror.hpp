// A second Runtime with a VM's bindings, scripts and language, and no state. Nothing in it points into the VM's own, so
// another thread can load a save into it while the VM runs on.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>

#include "runtime/api/core.hpp"
#include "runtime/language/languages.hpp"
#include "runtime/save/save.hpp"

namespace bide::detail {

/// Its members are for the VM's thread, unless they say otherwise.
class Mirror {
public:
    explicit Mirror(Core& core);

    [[nodiscard]] vm::Class* class_of(const BoundClass& bound) const { return classes_.at(&bound); }

    /// Compiles the scripts that the VM had, so that none is read or compiled again later. It is for any thread.
    runtime::Runtime& prepare();

    /// Whether the VM still has the same bindings and scripts.
    [[nodiscard]] bool is_current(std::span<const std::string> removed_mods) const;

    /// Gives the VM this Runtime, and keeps the VM's, to free it. It must be current, and the VM's handles stale.
    void swap_in() noexcept;

private:
    struct NotedScript {
        std::string path;
        runtime::SharedSource source;
        std::uint64_t written_hash;
        std::uint32_t import_depth;
    };

    void copy_vocabulary(const runtime::Vocabulary& original);
    vm::Class* copy_class(const BoundClass& bound);
    vm::Native* copy_native(const vm::Native* original);
    vm::String* pin(vm::String* text) { return runtime_->strings.pin(text->view()); }

    Core& core_;
    std::uint64_t revision_;
    std::unique_ptr<runtime::Runtime> runtime_;
    std::unique_ptr<runtime::Languages> languages_;
    std::unordered_map<const BoundClass*, vm::Class*> classes_;
    std::unordered_map<const BoundNative*, vm::Native*> natives_;  ///< Each overload has an entry.
    std::map<std::string, NotedScript, std::less<>> scripts_;
};

}  // namespace bide::detail
