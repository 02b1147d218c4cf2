#include "runtime/api/fibers.hpp"

#include "runtime/api/core.hpp"
#include "runtime/api/fiber_record.hpp"
#include "runtime/api/fiber_run.hpp"
#include "runtime/observe/describe.hpp"

namespace bide::detail {

void Fibers::define_built_ins(runtime::Runtime& runtime) {
    const auto define = [&](std::string_view name, std::uint16_t count, vm::Native::EntryPoint entry) {
        vm::Native* native = runtime.make_native(name, vm::Native::Origin::built_in, entry, count, count);
        native->data = this;
        runtime.hidden_built_ins.emplace(native->name, vm::Value::of(native));
    };
    define("fiber_step", 3, [](vm::Machine& /*machine*/, vm::Native& self, vm::Value* arguments, std::uint32_t) {
        const bool succeeded = arguments[1] == vm::Value::boolean(true);
        return static_cast<Fibers*>(self.data)->step(arguments[0], succeeded, arguments[2]);
    });
    define("fiber_stop", 1, [](vm::Machine& /*machine*/, vm::Native& self, vm::Value* arguments, std::uint32_t) {
        static_cast<Fibers*>(self.data)->stop(arguments[0]);
        return vm::Value::nil();
    });
}

vm::Value Fibers::step(vm::Value record, bool succeeded, vm::Value answer) {
    if (pool_ != nullptr) return pool_->step(record, succeeded, answer);
    FiberRecord journal{core_.runtime(), record};
    journal.end();
    fail_as_missing(journal.native());
}

void Fibers::stop(vm::Value record) {
    if (pool_ != nullptr) {
        pool_->stop(record);
    } else if (const FiberRecord journal{core_.runtime(), record}; !journal.is_over() && journal.is_waiting()) {
        fail_as_missing(journal.native());
    }
}

void Fibers::fail_as_missing(const vm::Native& native) {
    fail(vm::ErrorKind::native, "the save is inside the fiber native {}, which this game does not provide",
         native.name->view());
}

bool Fibers::is_replayable() const noexcept { return running_ != nullptr && !running_->state.is_in_once; }

bool Fibers::counts_as_alive(vm::Value object) const noexcept {
    return is_replayable() && object.is<vm::Object>() && object.as<vm::Object>()->serial != 0;
}

bool Fibers::can_skip_record(vm::Value record) const noexcept {
    try {
        const FiberRecord journal{core_.runtime(), record};
        return journal.native().origin == vm::Native::Origin::host &&
               can_skip(bound_of(journal.native()), journal.arguments());
    } catch (...) {
        // A damaged record fails when its process goes on.
        return false;
    }
}

bool Fibers::has_skip_handler(const runtime::ScriptProcess& strand) const noexcept {
    return runtime::fiber_native_of(core_.runtime(), strand) != nullptr &&
           can_skip_record(vm::Frame{strand.pc, strand.base}.environment().store->arguments);
}

}  // namespace bide::detail
