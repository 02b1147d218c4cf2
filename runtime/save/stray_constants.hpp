#pragma once

#include "runtime/scheduling/process_table.hpp"

namespace bide::compiler {
class ConstantMatch;
}  // namespace bide::compiler

namespace bide::runtime {

// The constants that a save holds without their script, so that only their copies say what they were. As a script has
// seldom changed, a load hands out whatever is at each one's path today, and finds out here whether that was right.
class StrayConstants {
public:
    struct Stray {
        const vm::Script* script;  // Today's.
        size_t path_begin;         // In `steps`.
        size_t path_end;
        vm::Value copy;
        vm::Value given;  // The constant that was handed out, or else the copy.
    };

    explicit StrayConstants(vm::Machine& machine)
        : strays{&machine.memory}, steps{&machine.memory}, machine_{machine} {}

    // Once the whole state has been read: gives it the constant that each stray has become, or else its copy.
    void settle(ProcessTable& processes, std::span<const vm::Value> cells, std::span<vm::Value> globals);

    vm::Vector<Stray> strays;
    vm::Vector<std::string_view> steps;

private:
    bool is_unchanged(const Stray& stray) const;
    void find_counterparts(compiler::ConstantMatch& match) const;

    vm::Machine& machine_;
};

}  // namespace bide::runtime
