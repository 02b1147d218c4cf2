#include "runtime/testing/lookahead.hpp"

#include <map>
#include <set>
#include <unordered_set>
#include <vector>

#include "vm/operations.hpp"

namespace bide::runner {
namespace {

using vm::Op;
using vm::Word;

constexpr std::string_view callers_of_values[] = {"spawn", "spawn_for", "on",  "sort",  "map",       "filter",
                                                  "find",  "any",       "all", "every", "wait_until"};

/// Instructions of one function, in the order of its code.
using Reached = std::set<const Word*>;

bool has_operand(const Word* pc, char operand) {
    return vm::info_of(pc->narrow.op).operands.find(operand) != std::string_view::npos;
}

bool is_return(const Word* pc) { return pc->narrow.op == Op::Return || pc->narrow.op == Op::ReturnK; }

void add_successors(const Word* pc, std::vector<const Word*>& waiting) {
    const Op op = pc->narrow.op;
    const Word* next = pc + vm::info_of(op).length();
    // This is how `while (true)` compiles without the optimiser.
    if (op == Op::Load && (next->narrow.op == Op::JumpIf || next->narrow.op == Op::JumpUnless) &&
        next->narrow.a == pc->narrow.a) {
        const bool jumps = vm::is_true(pc[1].constant()) == (next->narrow.op == Op::JumpIf);
        return waiting.push_back(next + (jumps ? next->wide.wide : 1));
    }
    for (int arm = 1; op == Op::Match && arm <= pc->narrow.b; ++arm) waiting.push_back(next + arm);
    if (has_operand(pc, 'j')) waiting.push_back(pc + pc->wide.wide);
    if (!is_return(pc) && op != Op::Jump && op != Op::Loop && op != Op::Throw && op != Op::EndDefer)
        waiting.push_back(next);
}

Reached reach_from(const vm::Script& script, const Word* start, bool through_errors) {
    Reached reached;
    for (std::vector<const Word*> waiting{start}; !waiting.empty();) {
        const Word* pc = waiting.back();
        waiting.pop_back();
        if (!reached.insert(pc).second) continue;
        add_successors(pc, waiting);
        if (!through_errors) continue;
        for (std::uint32_t index = script.cleanup_at(pc); index != vm::no_index;
             index = script.cleanups[index].parent) {
            if (script.cleanups[index].role != vm::Cleanup::Role::try_block) continue;
            waiting.push_back(&script.code[script.cleanups[index].target]);
            break;
        }
    }
    return reached;
}

bool is_endless_loop(const Reached& reached, const Word* lock) {
    const Word* last = *reached.rbegin();
    return last->narrow.op == Op::Loop && last + last->wide.wide <= lock && std::ranges::none_of(reached, is_return);
}

/// Goes through code and the values that it names, until it meets an assert.
class AssertSearch {
public:
    explicit AssertSearch(runtime::Runtime& runtime) : runtime_(runtime) {}

    /// The frame is stopped in a call, which is ahead of it only if a loop leads back there.
    void add_frame(const vm::Script& script, const vm::Frame& frame) {
        Reached reached = reach_from(script, frame.pc, true);
        if (!reach_from(script, frame.pc + vm::call_length, true).contains(frame.pc)) reached.erase(frame.pc);
        read_code(script, reached, frame.environment().store);
        const vm::ResumePoint* point = script.call_point_at(frame.pc);
        for (std::uint32_t index = point != nullptr ? point->live : vm::no_index; index != vm::no_index;
             index = script.lives[index].parent) {
            const vm::Live& live = script.lives[index];
            if (live.role != vm::Live::Role::defer) values_.push_back(frame.base[live.place]);
        }
        if (frame.environment().kind == vm::Kind::closure) add_captures(static_cast<vm::Closure&>(frame.environment()));
    }

    std::optional<StackFrame> run() {
        // A function that is only held, and never named by a call, matters once something calls a value.
        while (!found_ && (!functions_.empty() || (calls_values_ && !(values_.empty() && methods_.empty())))) {
            if (functions_.empty() && !methods_.empty()) {
                add_function(*methods_.back().first, methods_.back().second);
                methods_.pop_back();
            } else if (functions_.empty()) {
                const vm::Value value = values_.back();
                values_.pop_back();
                read_value(value);
            } else {
                const auto [function, store] = functions_.back();
                functions_.pop_back();
                read_code(*function->script, reach_from(*function->script, function->entry, true), store);
            }
        }
        return found_;
    }

private:
    void add_function(const vm::Function& function, const vm::Store* store) {
        if (seen_.insert(&function).second) functions_.emplace_back(&function, store);
    }

    void add_methods(const vm::Structure& structure, const vm::Store* store) {
        for (const vm::Structure::Member& method : structure.methods) methods_.emplace_back(method.method, store);
    }

    void add_captures(vm::Closure& closure) {
        for (const vm::Box* box : std::span(closure.captures(), closure.count)) values_.push_back(box->value);
    }

    void add_started(vm::Value name) {
        try {
            if (name.is<vm::String>())
                add_function(runtime_.scripts.get(name.as<vm::String>()->view()).functions.front(), nullptr);
        } catch (const runtime::ScriptFailure&) {  // NOLINT(bugprone-empty-catch): it would run no assert.
        }
    }

    /// `store` is null if it has yet to be made.
    void read_code(const vm::Script& script, const Reached& reached, const vm::Store* store) {
        std::map<std::uint32_t, vm::Value> loaded;
        for (const Word* pc : reached) {
            const auto slot = static_cast<std::uint32_t>(pc->wide.wide);
            switch (pc->narrow.op) {
                case Op::Load:
                case Op::Instantiate: values_.push_back(loaded[pc->narrow.a] = pc[1].constant()); break;
                case Op::GetGlobal: values_.push_back(runtime_.globals[slot]); break;
                case Op::GetStore:
                    if (store != nullptr && slot < store->count) values_.push_back(store->slots[slot]);
                    break;
                case Op::NewInstance: add_methods(*pc[1].as<vm::Structure>(), store); break;
                case Op::NewClosure:
                case Op::CallFunction: add_function(*pc[1].as<vm::Function>(), store); break;
                case Op::CallModule:
                    add_function(*pc[1].as<vm::Function>(), pc[1].as<vm::Function>()->script->lineage->module);
                    break;
                case Op::CallMethod:
                case Op::Call: note_call_of_value(script, pc); break;
                case Op::CallNative: read_native_call(script, pc, loaded[vm::callee_offset(pc)]); break;
                default: break;
            }
        }
    }

    void note_call_of_value(const vm::Script& script, const Word* pc) {
        if (script.is_internal || calls_values_) return;
        calls_values_ = place_of_call(script, pc);
    }

    void read_native_call(const vm::Script& script, const Word* pc, vm::Value first_argument) {
        const vm::Native& native = *pc[1].as<vm::Native>();
        if (native.origin != vm::Native::Origin::built_in) return;
        const std::string_view name = native.name->view();
        if (native.is_assert() && !found_) found_ = place_of_call(script, pc);
        if (name == "start") add_started(first_argument);
        if (std::ranges::count(callers_of_values, name) > 0) note_call_of_value(script, pc);
    }

    void read_value(vm::Value value) {
        if (!value.is_cell() || !seen_.insert(value.as_cell()).second) return;
        switch (value.as_cell()->kind) {
            case vm::Kind::native:
                if (value.as<vm::Native>()->is_assert()) found_ = calls_values_;
                return;
            case vm::Kind::closure:
                add_function(*value.as<vm::Closure>()->function, value.as<vm::Closure>()->store);
                return add_captures(*value.as<vm::Closure>());
            case vm::Kind::box: return values_.push_back(value.as<vm::Box>()->value);
            case vm::Kind::list:
                for (const vm::Value item : value.as<vm::List>()->span()) values_.push_back(item);
                return;
            case vm::Kind::map:
                return runtime_.maps.for_each(*value.as<vm::Map>(),
                                              [this](vm::Value /*key*/, vm::Value item) { values_.push_back(item); });
            case vm::Kind::bound_method: return values_.push_back(vm::Value::of(value.as<vm::BoundMethod>()->instance));
            case vm::Kind::instance: {
                vm::Instance& instance = *value.as<vm::Instance>();
                for (const vm::Value field : runtime_.structs.fields_of(instance)) values_.push_back(field);
                return add_methods(runtime_.structs.structure_of(instance), &runtime_.structs.store_of(instance));
            }
            // A script can take no function out of these.
            case vm::Kind::free:
            case vm::Kind::string:
            case vm::Kind::store:
            case vm::Kind::object:
            case vm::Kind::method:
            case vm::Kind::fault:
            case vm::Kind::process:
            case vm::Kind::vec:
            case vm::Kind::text:
            case vm::Kind::group:
            case vm::Kind::fork: return;
        }
    }

    static StackFrame place_of_call(const vm::Script& script, const Word* pc) {
        return {.file = std::string(script.path), .line = script.line_of(script.offset_at(pc))};
    }

    runtime::Runtime& runtime_;
    std::vector<std::pair<const vm::Function*, const vm::Store*>> functions_;
    std::vector<std::pair<const vm::Function*, const vm::Store*>> methods_;
    std::vector<vm::Value> values_;
    std::unordered_set<const void*> seen_;
    std::optional<StackFrame> calls_values_;  ///< The first place that does.
    std::optional<StackFrame> found_;
};

}  // namespace

Outlook look_ahead(runtime::Runtime& runtime, const runtime::ScriptProcess& strand) {
    Outlook outlook;
    AssertSearch search(runtime);
    // A deep recursion stops at the same few calls again and again.
    std::unordered_set<const Word*> seen;
    vm::Frame frame{strand.pc, strand.base};
    for (std::uint32_t depth = strand.depth; depth > 0; --depth, frame = frame.caller()) {
        if (!seen.insert(frame.pc).second) continue;
        const vm::Script& script = runtime.script_at(frame.pc);
        search.add_frame(script, frame);
        outlook.is_in_endless_loop = is_endless_loop(reach_from(script, frame.pc, false), frame.pc);
        if (outlook.is_in_endless_loop) break;
    }
    outlook.assertion = search.run();
    return outlook;
}

}  // namespace bide::runner
