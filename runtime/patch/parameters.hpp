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
    bool has_names_of(const Parameters& other) const;
    // A value for each of these, absent if it is left out, from arguments that were written for `meant`. They go by
    // name, and that of a renamed parameter keeps its place. As a last resort, it goes to the only one that is left.
    // Gives nothing if they do not fit.
    std::optional<vm::Vector<vm::Value>> arrange(std::span<const vm::Value> arguments, const Parameters& meant,
                                                 bool is_last_resort) const;

private:
    struct Parameter {
        std::string_view name;
        bool may_lock;  // In its default, where a save takes all later ones to be left out too.
    };

    // It tries `likely` first. Gives vm::no_index if there is none.
    size_t place_of(std::string_view name, size_t likely) const;
    // The place of the name that the other lacks, or vm::no_index unless there is just one.
    size_t only_stranger_to(const Parameters& other) const;

    vm::Vector<Parameter> all_;
    size_t required_;
};

// For a function that has no match in `script`: one there with the same name, if any, and the same parameters in
// another order, if its own order is gone from there and the other was not in its own script. Otherwise null.
vm::Function* find_reordered(Patches& patches, const vm::Function& function, vm::Script& script);

}  // namespace bide::runtime
