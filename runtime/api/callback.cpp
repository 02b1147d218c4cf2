// A script's function behind a std::function.
#include "runtime/api/core.hpp"
#include "vm/operations.hpp"

namespace bide::detail {

Status expect_function(const Value& function, std::size_t arguments) {
    return use_handle<Status>(function, [&](vm::Value got, Core* /*core*/) {
        if (!vm::is_function(got)) wrong_type("a Function", got);
        vm::check_call(got, static_cast<std::uint32_t>(arguments));
        return Status();
    });
}

Result<Value> call_back(const Value& function, std::initializer_list<Input> arguments, bool needs_answer) {
    return use_handle<Result<Value>>(function, [&](vm::Value /*function*/, Core* core) -> Result<Value> {
        const auto process = Core::enter<Result<Process>>(core, [&](Core& entered) {
            if (!needs_answer) return entered.call({}, function, arguments);
            return entered.convert_and_call({}, function, arguments, false);
        });
        if (!process) {
            // The host has heard of its own mistakes already.
            if (core != nullptr && process.error().kind != "usage") core->report(process.error());
            return process.error();
        }
        if (process->state() == ProcessState::failed) return process->error();
        return process->result();
    });
}

Error wrong_answer(const Value& function, const Error& error) {
    return use_handle<Error>(function, [&](vm::Value got, Core* core) {
        Error described{error.kind, "the result of a function that the game called: " + error.message};
        if (got.is<vm::Closure>()) {
            const vm::Function& code = *got.as<vm::Closure>()->function;
            described.trace.push_back({std::string(code.name != nullptr ? code.name->view() : "fn"),
                                       std::string(code.script->path), code.script->line_of(code.offset)});
        }
        if (core != nullptr) core->report(described);
        return described;
    });
}

}  // namespace bide::detail
