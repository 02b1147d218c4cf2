#pragma once

#include <string>
#include <vector>

#include "runtime/debug/threads.hpp"

// Where a frame keeps its variables, and what is inside a value.
namespace bide::runtime {

// It is good until a script next runs.
struct FrameVariable {
    vm::String* name;
    vm::Value* slot;
    vm::Cell* holder;  // A Box or a Store; or null, for a register.
    bool is_cursor = false;
};

// In the order of the source, without those that another hides.
std::vector<FrameVariable> locals_of(const UserFrame& frame);
std::vector<FrameVariable> top_level_variables_of(const UserFrame& frame);
void set_variable(Runtime& runtime, const UserFrame& frame, const FrameVariable& variable, vm::Value value);
vm::Value self_of(const UserFrame& frame);

struct Item {
    std::string name;
    vm::Value key;    // What `get_index` takes for it, or absent if there is nothing.
    vm::Value value;  // Absent for a property, as reading that runs the host's code.
};

size_t count_items(Runtime& runtime, vm::Value container);
std::vector<Item> items_of(Runtime& runtime, vm::Value container, size_t first, size_t count);
// What `type` gives, or an Object's class.
std::string_view type_or_class_of(Runtime& runtime, vm::Value value);

}  // namespace bide::runtime
