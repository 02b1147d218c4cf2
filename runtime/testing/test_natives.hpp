// The natives by which a test scripts the others and watches their calls. They work alike on real natives and on
// stand-ins, and keep all their state in the VM, so every save carries it.
#pragma once

#include <bide/bide.hpp>
#include <string_view>

namespace bide::runner {

/// Call it after the world has bound its natives, which keep their names.
void bind_test_natives(Vm& vm, bool has_stand_ins);

/// Call it after a load.
void restore_test_natives(Vm& vm);

/// Call it when a VM starts over.
void forget_test_natives(Vm& vm);

/// Whether the VM has a native of that name.
bool has_native(Vm& vm, std::string_view name);

/// The Map at `key` in the global of the tests, which no script can name. It is made if need be.
Result<Value> hidden_map(Vm& vm, std::string_view key);

}  // namespace bide::runner
