#pragma once

#include <optional>
#include <span>

#include "vm/code.hpp"

namespace bide::runtime {

class Patches;

// The parameters of one version of a function. Those of a constructor are its struct's fields.
class Parameters {
public:
    Parameters(Patches& patches, const vm::Function& function);

    // Whether some name has another place there.
    bool is_reordered_in(const Parameters& other) const;
    // A value for each of these, absent if it is left out, from arguments that were written for `meant`. They go by
    // name, and that of a renamed parameter keeps its place. Gives nothing if they do not fit.
    std::optional<vm::Vector<vm::Value>> arrange(std::span<const vm::Value> arguments, const Parameters& meant) const;

private:
    struct Parameter {
        std::string_view name;
        bool may_lock;  // In its default, where a save takes all later ones to be left out too.
    };

    // It tries `likely` first. Gives vm::no_index if there is none.
    size_t place_of(std::string_view name, size_t likely) const;

    vm::Vector<Parameter> all_;
    size_t required_;
};

}  // namespace bide::runtime
