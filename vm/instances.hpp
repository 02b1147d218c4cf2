#pragma once

#include "vm/machine.hpp"

// What scripts do with the instances of structs.
//
// An instance always has the newest declaration of its struct, whoever made it. Code of an old version goes on with
// what it knew: it calls its own version of a method, whose entry passes the call on where that is safe, and a field
// that has been deleted is kept aside for it. Its aliases lead it to one that has been renamed.
namespace bide::vm {

// `given` are the first fields, with `absent` for a default. `running` is the store of the code that asks.
Instance* construct(Machine& machine, Structure& structure, Store& running, std::span<const Value> given);
Instance* copy_of(Machine& machine, Instance& original);

// These are for the running code, and throw a `type` error for a member that it cannot have.
Value get_member(Machine& machine, Instance& instance, Value key);
void set_member(Machine& machine, Instance& instance, Value key, Value value);

// The method, if the instance has one of that name which is of its store's version. Otherwise ask `get_member`.
inline const Function* plain_method(const Structs& structs, const Instance& instance, const String* name) {
    const Structure& structure = structs.structure_of(instance);
    const Structure::Member* member = structure.find(name);
    return member != nullptr && structs.store_of(instance).script == structure.script ? member->method : nullptr;
}

// The declaration that has taken the place of this one, or null.
Structure* successor_of(const Structure& structure);

// Gives the instance that declaration. It gains fields with their defaults, and those that it loses are kept aside.
void update_instance(Machine& machine, Instance& instance, Structure& successor);

}  // namespace bide::vm
