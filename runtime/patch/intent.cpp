#include "runtime/patch/intent.hpp"

#include <algorithm>

#include "compiler/patch/patch.hpp"
#include "runtime/patch/parameters.hpp"
#include "vm/frame.hpp"

namespace bide::runtime {

namespace {

// Asks the code that led to a call, from the innermost outwards, until some knows a version of the function.
class CallerInquiry {
public:
    CallerInquiry(vm::Machine& machine, Patches& patches, vm::Function& function, const vm::Store& store)
        : machine_{machine}, patches_{patches}, function_{function}, newest_{patches.newest_of(function)} {
        // The store of a script that is gone still has its last version.
        if (newest_ == nullptr && function.role == vm::Function::Role::top_level)
            newest_ = find_namesake(*store.script, function);
    }

    void ask(const vm::Word* pc, const vm::Store* store) {
        vm::Script& script = machine_.script_at(pc);
        if (script.is_internal || &script == last_asked_) return;
        last_asked_ = &script;
        found_ = {script.is_superseded ? known_to_old(script) : known_to_current(script), store};
    }

    void ask_frames(vm::Frame frame, uint32_t depth) {
        for (; depth > 0 && !is_answered(); --depth) {
            ask(frame.pc, frame.environment().store);
            frame = frame.caller();
        }
    }

    bool is_answered() const { return found_.function != nullptr; }

    // If none knows, all are current, and so use the newest order. The host and an event take the value as it is.
    Intent answer() const {
        if (is_answered()) return found_;
        const bool is_reordered = last_asked_ != nullptr && newest_ != nullptr && newest_ != &function_ &&
                                  Parameters{patches_, function_}.is_reordered_in({patches_, *newest_});
        return {is_reordered ? newest_ : &function_};
    }

private:
    // A script that neither knows the function's own nor has been edited only passes on what it was given.
    vm::Function* known_to_current(vm::Script& script) const {
        const auto is_home = [this](const vm::Script* each) {
            return each->lineage == function_.script->lineage || (newest_ != nullptr && each == newest_->script);
        };
        const auto is_earlier = [&script](const auto& each) {
            return each->is_superseded && each->lineage == script.lineage;
        };
        const bool knows = is_home(&script) || std::ranges::any_of(script.imports, is_home, &vm::Import::script) ||
                           std::ranges::any_of(machine_.scripts_in_use(), is_earlier);
        if (newest_ != nullptr) return knows ? newest_ : nullptr;
        if (vm::Function* own = sibling_in(script)) return own;
        for (const vm::Import& import : script.imports) {
            if (vm::Function* imported = sibling_in(*import.script)) return imported;
        }
        return knows ? &function_ : nullptr;
    }

    vm::Function* known_to_old(vm::Script& script) const {
        if (vm::Function* own = version_in(script)) return own;
        for (const vm::Import& import : script.imports) {
            if (vm::Function* imported = version_in(*import.script)) return imported;
        }
        return function_.script->is_superseded ? &function_ : &patches_.forerunner_of(function_);
    }

    vm::Function* version_in(vm::Script& script) const {
        if (&script == function_.script) return &function_;
        if (newest_ != nullptr && &script == newest_->script) return newest_;
        if (function_.role == vm::Function::Role::top_level && script.lineage == function_.script->lineage) {
            if (vm::Function* namesake = find_namesake(script, function_)) return namesake;
        }
        if (const compiler::Patch* patch = newest_ != nullptr ? patches_.to_current(script) : nullptr) {
            const auto found = std::ranges::find_if(
                script.functions, [&](const vm::Function& each) { return patch->counterpart(each) == newest_; });
            if (found != script.functions.end()) return &*found;
        }
        return sibling_in(script);
    }

    // For when the current version of the function's script does not link the two.
    vm::Function* sibling_in(vm::Script& script) const {
        return function_.script->is_superseded ? patches_.sibling_in(script, function_) : nullptr;
    }

    vm::Machine& machine_;
    Patches& patches_;
    vm::Function& function_;
    vm::Function* newest_;
    const vm::Script* last_asked_ = nullptr;
    Intent found_{nullptr};
};

}  // namespace

Intent intent_of(vm::Machine& machine, Patches& patches, const Agenda& agenda, const ScriptProcess& strand,
                 vm::Function& function, const vm::Word* goto_call) {
    const vm::Op op = (goto_call != nullptr ? goto_call : vm::call_of(strand.base))->narrow.op;
    if (op == vm::Op::CallFunction || op == vm::Op::CallModule) return {&function};
    CallerInquiry inquiry{machine, patches, function, *vm::environment_of(strand.base).store};
    // The function that said `goto` has no frame any more.
    if (goto_call != nullptr) inquiry.ask(goto_call, nullptr);
    inquiry.ask_frames(vm::Frame{strand.pc, strand.base}.caller(), strand.depth - 1);
    // Until a new process or branch first locks, what began it waits on the agenda.
    const Link& waiting = agenda.page()->strands;
    for (const Link* link = waiting.previous; link != &waiting && !inquiry.is_answered(); link = link->previous) {
        const ScriptProcess& cause = *link->process;
        if (cause.stack != nullptr) inquiry.ask_frames({cause.pc, cause.base}, cause.depth);
    }
    return inquiry.answer();
}

}  // namespace bide::runtime
