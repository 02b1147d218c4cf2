#include "runtime/built_ins/built_ins.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

Value seen(Invocation call) {
    vm::String* id = call.runtime.strings.find_interned(&call.string(0));
    return Value::number(static_cast<double>(call.runtime.scheduler().seen.count_of(id)));
}

Value count_seen(Invocation call) {
    call.runtime.scheduler().seen.add(call[0].is<vm::TextValue>() ? call[0].as<vm::TextValue>()->message->key()
                                                                  : call.runtime.strings.intern(&call.string(0)));
    return Value::nil();
}

}  // namespace

void define_dialogue_built_ins(Runtime& runtime) {
    define_built_ins(runtime, {BIDE_DIALOGUE_BUILT_INS(BIDE_BUILT_IN)});
    runtime.intrinsics.count_seen = make_built_in(runtime, {"count seen", entry_of<count_seen>, {1, 1}});
}

}  // namespace bide::runtime
