#include "runtime/tooling/inspection.hpp"

#include <fmt/format.h>

#include "runtime/api/core.hpp"
#include "vm/disassembler.hpp"
#include "vm/text.hpp"

namespace bide::tooling {

std::string disassemble(Vm& vm, std::string_view script) {
    runtime::Runtime& runtime = detail::Access::core(vm)->runtime();
    return vm::disassemble(runtime, runtime.scripts.get(script));
}

std::string describe(Vm& vm, const Value& value, std::size_t limit) {
    detail::Core& core = *detail::Access::core(vm);
    return vm::describe(core.runtime(), core.unwrap(value), limit);
}

std::map<std::string, Value> globals(Vm& vm) {
    detail::Core& core = *detail::Access::core(vm);
    const runtime::Runtime& machine = core.runtime();
    std::map<std::string, Value> found;
    for (std::size_t slot = 0; slot < machine.global_names.size(); ++slot) {
        if (!machine.globals[slot].is_nil())
            found.emplace(machine.global_names[slot]->view(), core.wrap(machine.globals[slot]));
    }
    return found;
}

std::map<std::string, std::string> newest_sources(Vm& vm) {
    runtime::Runtime& runtime = detail::Access::core(vm)->runtime();
    const auto& known = runtime.scheduler().runs.scripts;
    std::map<std::string, std::string> sources;
    for (const auto& script : runtime.scripts_in_use()) {
        const std::string name{script->name()};
        const auto last = known.find(script->lineage);
        const bool is_newest = last != known.end() && last->second.fingerprint == script->fingerprint;
        if (!script->is_internal && (is_newest || !sources.contains(name))) sources[name] = script->source;
    }
    return sources;
}

Result<Value> find_object(Vm& vm, std::uint64_t serial) {
    detail::Core& core = *detail::Access::core(vm);
    for (vm::Object* object : core.scheduler().objects.by_serial()) {
        if (object->serial == serial) return core.wrap(vm::Value::of(object));
    }
    return Error{"gone", fmt::format("no living Object has the serial {}", serial)};
}

}  // namespace bide::tooling
