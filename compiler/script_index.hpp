#pragma once

#include <map>

#include "vm/code.hpp"

namespace bide::compiler {

constexpr uint64_t key_of(vm::ResumePoint::Role role, uint32_t offset) {
    return uint64_t{offset} << 8 | static_cast<uint8_t>(role);
}

// Finds what a compiled script has at a place in its source, which is how saves and patches refer to it.
class ScriptIndex {
public:
    ScriptIndex(vm::Memory& memory, vm::Script& script) : functions_{&memory}, points_{&memory}, parts_{&memory} {
        for (vm::Function& function : script.functions) functions_.emplace(function.offset, &function);
        for (const vm::ResumePoint& point : script.points) points_.emplace(key_of(point.role, point.offset), &point);
        for (uint32_t part = 0; part < script.parts.size(); ++part)
            parts_.emplace(std::pair{script.parts[part].parent, script.parts[part].step->view()}, part);
    }

    // Null if there is none.
    vm::Function* function(uint32_t offset) const {
        const auto found = functions_.find(offset);
        return found != functions_.end() ? found->second : nullptr;
    }
    // Null if there is none.
    const vm::ResumePoint* point(vm::ResumePoint::Role role, uint32_t offset) const {
        const auto found = points_.find(key_of(role, offset));
        return found != points_.end() ? found->second : nullptr;
    }
    // The part of a constant that is one step inside `parent`, or vm::no_index. A whole constant's parent is that too.
    uint32_t part(uint32_t parent, std::string_view step) const {
        const auto found = parts_.find({parent, step});
        return found != parts_.end() ? found->second : vm::no_index;
    }

private:
    vm::HashMap<uint32_t, vm::Function*> functions_;
    vm::HashMap<uint64_t, const vm::ResumePoint*> points_;
    std::pmr::map<std::pair<uint32_t, std::string_view>, uint32_t> parts_;
};

}  // namespace bide::compiler
