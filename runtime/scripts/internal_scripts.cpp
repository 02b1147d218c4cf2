#include <algorithm>
#include <charconv>

#include "bide/fiber.hpp"
#include "runtime/scripts/script_cache.hpp"

// The parts of the runtime that are written in Bide, so that their frames are saved like any other.
namespace bide::runtime {

using vm::Value;

namespace {

constexpr uint32_t most_spawned_arguments = 1000;

// The `defer` is what forbids the callback to lock.
constexpr std::string_view merge_sort_source = R"(fn sort(list, less) {
    defer {
        var count = len(list);
        var from = copy(list);
        var to = copy(list);
        for (var width = 1; width < count; width *= 2) {
            for (var start = 0; start < count; start += 2 * width) {
                var left = start;
                var middle = min(start + width, count);
                var right = middle;
                var end = min(middle + width, count);
                for (place in start..end) {
                    if (left < middle && (right == end || !less(from[right], from[left]))) {
                        to[place] = from[left];
                        left++;
                    } else {
                        to[place] = from[right];
                        right++;
                    }
                }
            }
            var merged = to;
            to = from;
            from = merged;
        }
        if (len(list) != count) throw {kind: "argument", message: "sort: the callback changed the length of the List"};
        for (place in 0..count) list[place] = from[place];
    }
    return;
}
)";

// The beats fall at `origin + count * period`. A sleep that ends early was skipped, and one that ends whole ticks late
// was paused, so either moves the origin. The beats of the ticks in which `f` was still running are left out.
// `args` is how far `enter` has made the process's clock jump.
constexpr std::string_view every_source = R"(fn every(f, script, line, period) {
    var origin = time();
    var count = 1;
    while (true) {
        var left = origin + count * period - (time() - args);
        if (left > 1e-7) {
            wait(left);
            var late = time() - args - origin - count * period;
            origin += late < -1e-6 ? late : floor(max(late + 1e-7, 0) / tick_length()) * tick_length();
        }
        f();
        count = max(count, floor((time() - args - tick_length() + 1e-7 - origin) / period)) + 1;
    }
}
)";

struct Helper {
    std::string_view name;
    std::string_view source;
};

// Each does the work of the built-in that it is named for.
constexpr Helper built_in_helpers[] = {
    {"<sort>", merge_sort_source},
    {"<every>", every_source},
    {"<wait_until>", "fn wait_until(f) { while (!f()) wait_ticks(1); }\n"},
    {"<map>", "fn map(list, f) { var made = []; for (item in list) push(made, f(item)); return made; }\n"},
    {"<filter>",
     "fn filter(list, f) { var kept = []; for (item in list) if (f(item)) push(kept, item); return kept; }\n"},
    {"<find>", "fn find(list, f) { for (item in list) if (f(item)) return item; }\n"},
    {"<any>", "fn any(list, f) { for (item in list) if (f(item)) return true; return false; }\n"},
    {"<all>", "fn all(list, f) { for (item in list) if (!f(item)) return false; return true; }\n"},
};

// No native of the host's may hide a built-in from the functions above.
class BuiltInsOnly final : public compiler::Surroundings {
public:
    explicit BuiltInsOnly(const Vocabulary& vocabulary) : vocabulary_{vocabulary} {}

    Value find(vm::String* name) override { return vocabulary_.find_built_in(name); }
    void offer_names(compiler::NearestName& /*nearest*/) override {}
    Import import(std::string_view /*name*/) override { return {}; }

private:
    const Vocabulary& vocabulary_;
};

std::string native_caller_source(uint32_t count) {
    std::string arguments;
    for (uint32_t index = 0; index < count; ++index) arguments += fmt::format("a{}, ", index);
    return fmt::format("fn call(native, script, line, {0}) {{ return native({0}); }}\n", arguments);
}

std::string redirection_source(uint32_t ignored, uint32_t call_size) {
    std::string parameters;
    std::string arguments;
    for (uint32_t index = 0; index < ignored; ++index) parameters += fmt::format("a{}, ", index);
    for (uint32_t index = 1; index < call_size; ++index) arguments += fmt::format("args[{}], ", index);
    return fmt::format("fn redirect({}) {{ return args[0]({}); }}\n", parameters, arguments);
}

// The function's `args` is the record of a fiber native's call. Its parameters only take up the call's arguments.
std::string fiber_runner_source(uint32_t count) {
    std::string parameters;
    for (uint32_t index = 0; index < count; ++index) parameters += fmt::format("a{}, ", index);
    std::string calls;
    std::string arguments;
    for (size_t size = 1; size <= Fiber::most_arguments + 1; ++size) {
        calls += fmt::format("{}if (size == {}) answer = call[0]({});\n", size > 1 ? "else " : "", size, arguments);
        arguments += fmt::format("call[{}], ", size);
    }
    return fmt::format(R"(fn fiber({}) {{
    defer {{ fiber_stop(args); }}
    var call = fiber_step(args, true, nil);
    while (call[0] != nil) {{
        var size = len(call);
        var succeeded = true;
        var answer;
        try {{
{}        }} catch (error) {{
            succeeded = false;
            answer = error;
        }}
        call = fiber_step(args, succeeded, answer);
    }}
    return call[1];
}}
)",
                       parameters, calls);
}

// It is to fail for being gone, and not for the number of its arguments.
std::string removed_function_source(std::string_view name) {
    constexpr uint32_t most_arguments = 16;
    std::string parameters;
    for (uint32_t index = 0; index < most_arguments; ++index) parameters += fmt::format("a{} = nil, ", index);
    return fmt::format(
        "fn {}({}) {{ throw {{kind: \"gone\", message: \"the mod of this function has been removed\"}}; }}\n", name,
        parameters);
}

// Each field ends in a `;`.
std::string removed_struct_source(std::string_view fields) {
    std::string method = "removed";
    while (fields.find(method) != std::string_view::npos) method += '_';
    return fmt::format("struct Removed {{{}\n{}}}\n", fields, removed_function_source(method));
}

}  // namespace

// The name says all there is to it, as in `<call 2>`. Empty if this build has no such script.
std::string ScriptCache::internal_source(std::string_view name) {
    if (name == "<removed>") return removed_function_source("removed");
    if (constexpr std::string_view start = "<removed struct"; name.starts_with(start)) {
        const std::string_view fields = name.substr(start.size(), name.size() - start.size() - 1);
        // A forged name must not bring code.
        return fields.find_first_of("(){}=") == std::string_view::npos ? removed_struct_source(fields) : "";
    }
    uint32_t counts[2] = {};
    size_t position = 0;
    for (uint32_t& count : counts) {
        position = name.find(' ', position + 1);
        if (position == std::string_view::npos) break;
        std::from_chars(name.data() + position + 1, name.data() + name.size(), count);
        if (count > most_spawned_arguments + 1) return {};
    }
    if (name.starts_with("<call ")) return native_caller_source(counts[0]);
    if (name.starts_with("<fiber ")) return fiber_runner_source(counts[0]);
    if (name.starts_with("<redirect ")) return redirection_source(counts[0], counts[1]);
    const auto* helper = std::ranges::find(built_in_helpers, name, &Helper::name);
    return helper != std::end(built_in_helpers) ? std::string{helper->source} : "";
}

vm::Closure& ScriptCache::internal_function(std::string_view name) {
    vm::Lineage& lineage = machine_.lineage(name);
    if (lineage.current == nullptr) {
        const std::string source = internal_source(name);
        // A load may have compiled it already, and a second copy would show in later saves.
        const auto known = machine_.scripts_in_use();
        const auto loaded = std::ranges::find_if(known, [&](const vm::Owned<vm::Script>& script) {
            return script->lineage == &lineage && std::string_view{script->source} == source &&
                   std::ranges::all_of(script->free_names, &vm::FreeName::is_built_in);
        });
        BuiltInsOnly surroundings{vocabulary_};
        compiler::Request request{name, name, source, vocabulary_.intrinsics, options_.optimise};
        // Saves hold a helper's source, so what it means is frozen too.
        request.language_version = vm::first_language_version;
        lineage.current = loaded != known.end() ? loaded->get() : &add(request, surroundings);
    }
    // A store of its own keeps these out of the list of modules.
    return *machine_.make_closure(lineage.current->functions.back(),
                                  machine_.make_store(*lineage.current, Value::nil()));
}

vm::Closure& ScriptCache::native_caller(uint32_t count) {
    if (count > most_spawned_arguments)
        fail(vm::ErrorKind::argument, "a spawned native takes at most {} arguments", most_spawned_arguments);
    return internal_function(fmt::format("<call {}>", count));
}

vm::Closure& ScriptCache::helper_of(const vm::Native& built_in) {
    return internal_function(std::string{"<"}.append(built_in.name->view()).append(">"));
}

vm::Closure& ScriptCache::redirection(uint32_t ignored, vm::List& call) {
    if (ignored > most_spawned_arguments || call.size > most_spawned_arguments + 1)
        fail(vm::ErrorKind::argument, "a replaced native takes at most {} arguments", most_spawned_arguments);
    vm::Closure& closure = internal_function(fmt::format("<redirect {} {}>", ignored, call.size));
    closure.store->arguments = Value::of(&call);
    return closure;
}

vm::Closure& ScriptCache::removed_struct(const vm::Structure& structure) {
    std::string name = "<removed struct";
    for (const vm::Structure::Member& field : structure.fields) name += fmt::format(" {};", field.name->view());
    vm::Closure& closure = internal_function(name + ">");
    closure.function = closure.store->script->structures.front()->constructor;
    return closure;
}

vm::Closure& ScriptCache::fiber_runner(uint32_t count) {
    if (count > most_spawned_arguments)
        fail(vm::ErrorKind::argument, "a fiber native takes at most {} arguments", most_spawned_arguments);
    return internal_function(fmt::format("<fiber {}>", count));
}

}  // namespace bide::runtime
