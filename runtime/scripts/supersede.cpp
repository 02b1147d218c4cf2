#include "runtime/scripts/supersede.hpp"

#include "vm/compiled.hpp"

namespace bide::runtime {

using vm::Op;

void supersede(vm::Script& script) {
    if (script.is_superseded || script.is_internal) return;
    // All that can fail comes first.
    vm::HashMap<uint32_t, const vm::ResumePoint*> heads{script.code.get_allocator()};
    for (const vm::ResumePoint& point : script.points) {
        if (point.role == vm::ResumePoint::Role::loop_head) heads.emplace(point.offset, &point);
    }
    const auto length_at = [&](uint32_t pc) {
        return static_cast<uint32_t>(info_of(script.code[pc].narrow.op).length());
    };
    script.variable_uses = variable_uses_of(script);
    script.replaced.clear();
    for (uint32_t pc = 0; pc < script.code.size(); pc += length_at(pc)) {
        if (begins_a_round(script.code[pc].narrow.op))
            script.replaced.push_back({pc, script.code[pc].wide, heads.at(script.offset_at(&script.code[pc]))});
    }
    for (uint32_t pc = 0; pc < script.code.size();) {
        const uint32_t length = length_at(pc);
        vm::Word& word = script.code[pc];
        if (is_counting(word.narrow.op)) word.wide = {Op::Jump, word.wide.is_marked, 0, static_cast<int32_t>(length)};
        if (begins_a_round(word.narrow.op)) word.narrow.op = Op::CatchUp;
        pc += length;
    }
    for (const uint32_t pc : script.member_uses) {
        if (script.code[pc].narrow.op == Op::CallMethod) script.code[pc + 1].field.shape = vm::FieldCache::old_call;
    }
    for (vm::Function& function : script.functions) function.entry = &script.code[function.first_pc];
    script.is_superseded = true;
    review_compiled(script);
}

}  // namespace bide::runtime
