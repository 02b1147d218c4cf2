#include "compiler/compiler.hpp"

#include "compiler/unit.hpp"

namespace bide::compiler {

namespace {

// Evaluating constants has a budget of its own, so a string that doubles on each line is an error and not a hang.
class CompileBudget {
public:
    explicit CompileBudget(vm::Meter& meter) : meter_{meter}, outer_{meter.remaining()} { meter.set(steps); }
    CompileBudget(const CompileBudget&) = delete;
    CompileBudget& operator=(const CompileBudget&) = delete;
    ~CompileBudget() { meter_.set(outer_); }

private:
    static constexpr int64_t steps = 2'000'000;

    vm::Meter& meter_;
    int64_t outer_;
};

void find_line_starts(vm::Script& script) {
    size_t start = 0;
    do {
        script.line_starts.push_back(static_cast<uint32_t>(start));
        start = script.source.find('\n', start) + 1;
    } while (start != 0);
}

}  // namespace

vm::Owned<vm::Script> compile(vm::Machine& machine, const Request& request, Surroundings& surroundings,
                              std::vector<Diagnostic>& diagnostics) {
    const CompileBudget budget{machine.meter};
    auto script = vm::make_owned<vm::Script>(machine.memory, machine.memory);
    script->lineage = &machine.lineage(request.name);
    script->path = request.path;
    script->source = request.source;
    script->roots = vm::make_list(machine.heap, 0);
    find_line_starts(*script);

    Unit unit{machine, request, surroundings, *script};
    FunctionScope& file = resolve(unit, parse(unit));
    if (unit.diagnostics.empty()) generate(unit, file);
    if (unit.diagnostics.empty()) return script;
    unit.diagnostics.move_to(diagnostics);
    return nullptr;
}

}  // namespace bide::compiler
