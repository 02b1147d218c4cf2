#include "runtime/script_cache.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "bide/fiber.hpp"
#include "compiler/source_text.hpp"
#include "runtime/patch/mover.hpp"
#include "runtime/runtime.hpp"
#include "vm/constants.hpp"
#include "vm/text.hpp"
#include "vm/utf8.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

constexpr uint32_t most_spawned_arguments = 1000;
constexpr size_t longest_name = 1024;
constexpr std::string_view unportable_characters = "<>:\"|?*";
constexpr size_t most_remembered_failures = 1024;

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

// No native of the host's may hide a built-in from the functions above.
class BuiltInsOnly final : public compiler::Surroundings {
public:
    explicit BuiltInsOnly(Runtime& runtime) : runtime_{runtime} {}

    Value find(vm::String* name) override { return runtime_.find_built_in(name); }
    void offer_names(compiler::NearestName& /*nearest*/) override {}
    Import import(std::string_view /*name*/) override { return {}; }

private:
    Runtime& runtime_;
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

// The one spelling that is accepted, so that a script has one name on every system and in every save.
std::string proper_spelling(std::string_view name) {
    std::vector<std::string_view> parts;
    if (name.ends_with(".bide")) name.remove_suffix(5);
    for (size_t start = 0; start <= name.size();) {
        const size_t end = std::min(name.find_first_of("/\\", start), name.size());
        const std::string_view part = name.substr(start, end - start);
        if (part == ".." && !parts.empty()) parts.pop_back();
        if (!part.empty() && part != "." && part != "..") parts.push_back(part);
        start = end + 1;
    }
    return fmt::format("{}", fmt::join(parts, "/"));
}

void check_name(std::string_view name) {
    const auto refuse = [](std::string message) {
        throw ScriptFailure{{.kind = "script", .message = std::move(message)}};
    };
    if (name.size() > longest_name) refuse(fmt::format("a script's name cannot be longer than {} bytes", longest_name));
    const bool has_bad_character = std::ranges::any_of(name, [](char letter) {
        return static_cast<uint8_t>(letter) < ' ' || unportable_characters.find(letter) != std::string_view::npos;
    });
    const std::string proper = proper_spelling(name);
    if (proper.empty() || !vm::is_valid_utf8(name)) refuse(fmt::format("{} is not a script's name", vm::quote(name)));
    if (has_bad_character) {
        refuse(fmt::format(
            "{} is not a script's name: to work on every system, it cannot hold a control character or any of {}",
            vm::quote(name), unportable_characters));
    }
    if (proper != name) {
        refuse(fmt::format(
            "{} is not a script's name, which is a path from the script root with / and no extension; did you mean {}?",
            vm::quote(name), vm::quote(proper)));
    }
}

[[noreturn]] void fail_to_compile(std::string_view name, std::vector<compiler::Diagnostic> found) {
    Error error{.kind = "compile"};
    const compiler::Diagnostic& first = found.front();
    error.message = fmt::format("{} does not compile: {}:{}:{}: {}", vm::quote(name), first.path, first.line,
                                first.column, first.message);
    for (compiler::Diagnostic& one : found) {
        error.diagnostics.push_back({std::move(one.path), one.line, one.column, one.width, std::move(one.message),
                                     std::move(one.hint), std::move(one.source_line)});
    }
    throw ScriptFailure{std::move(error)};
}

// Several scripts may fail through one import, whose mistakes are listed once.
void add_failure(Error& all, const Error& one) {
    if (all.kind.empty()) all = {.kind = "compile", .message = one.message};
    for (const Diagnostic& diagnostic : one.diagnostics) {
        const auto is_same = [&](const Diagnostic& other) {
            return other.file == diagnostic.file && other.line == diagnostic.line &&
                   other.message == diagnostic.message;
        };
        if (std::ranges::none_of(all.diagnostics, is_same)) all.diagnostics.push_back(diagnostic);
    }
}

}  // namespace

vm::Script& ScriptCache::get(std::string_view name) {
    const vm::Lineage* known = is_internal(name) || !vm::is_valid_utf8(name) ? nullptr : runtime_.find_lineage(name);
    if (known != nullptr && known->current != nullptr) return *known->current;
    check_name(name);
    if (!runtime_.scheduler().is_busy() && !is_compiling()) forget_failures();
    if (const auto failed = failures_.find(name); failed != failures_.end()) throw ScriptFailure{failed->second};

    if (!is_compiling()) import_errors_.clear();
    importing_.emplace_back(name);
    try {
        vm::Script& script = load(name);
        importing_.pop_back();
        return *(script.lineage->current = &script);
    } catch (ScriptFailure& failure) {
        importing_.pop_back();
        if (!is_compiling()) std::ranges::move(import_errors_, std::back_inserter(failure.error.diagnostics));
        if (failures_.size() < most_remembered_failures) failures_.emplace(name, failure.error);
        throw;
    } catch (...) {
        importing_.pop_back();
        throw;
    }
}

vm::Script& ScriptCache::load(std::string_view name) {
    const Result<Source> source = runtime_.host.load_script(name);
    const auto known = previous_.find(name);
    vm::Script* previous = known != previous_.end() ? known->second : nullptr;
    if (!source && previous == nullptr) throw ScriptFailure{{.kind = "script", .message = source.error().message}};
    // An editor that saves by renaming leaves no file for a moment. Its imports may have changed all the same.
    if (!source) {
        refresh_report_->missing_scripts.emplace_back(name);
        refresh_report_->script_errors.push_back({.kind = "script", .message = source.error().message});
        return keep_or_compile(*previous, name, previous->path, previous->source);
    }
    const std::string_view path = source->path.empty() ? name : source->path;
    vm::Text text{&runtime_.memory};
    if (auto fault = compiler::decode_source(path, source->bytes, text)) fail_to_compile(name, {std::move(*fault)});
    if (previous != nullptr) return keep_or_compile(*previous, name, path, text);
    return add({name, path, text, runtime_.intrinsics, runtime_.options.optimise}, *this);
}

vm::Script& ScriptCache::keep_or_compile(vm::Script& previous, std::string_view name, std::string_view path,
                                         std::string_view source) {
    const auto is_same = [this](const vm::Import& each) { return import(each.name->view()).script == each.script; };
    if (previous.source == source && std::ranges::all_of(previous.imports, is_same)) return previous;
    return add({name, path, source, runtime_.intrinsics, runtime_.options.optimise}, *this);
}

vm::Vector<vm::Script*> ScriptCache::refresh(LoadReport& report) {
    std::set<const vm::Script*> before;
    std::map<vm::Lineage*, vm::Script*> currents;
    for (const auto& script : runtime_.scripts_in_use()) {
        before.insert(script.get());
        if (!script->is_internal) currents.emplace(script->lineage, script->lineage->current);
    }
    std::map<std::string_view, vm::Lineage*> by_name;
    for (const auto& [lineage, current] : currents) by_name.emplace(lineage->name->view(), lineage);
    vm::Vector<vm::Script*> edited{&runtime_.memory};
    refresh_report_ = &report;
    try {
        for (const auto& [lineage, current] : currents) {
            if (current != nullptr) previous_.emplace(current->name(), current);
            lineage->current = nullptr;
        }
        Error failure;
        for (const auto& [name, lineage] : by_name) {
            try {
                if (&get(name) != currents[lineage]) report.changed_scripts.emplace_back(name);
            } catch (const ScriptFailure& failed) {
                if (currents[lineage] != nullptr) {
                    add_failure(failure, failed.error);
                } else {
                    report.missing_scripts.emplace_back(name);
                    report.script_errors.push_back(failed.error);
                }
            }
        }
        if (!failure.kind.empty()) throw ScriptFailure{std::move(failure)};
        for (const auto& script : runtime_.scripts_in_use()) {
            const vm::Script* current = script->lineage->current;
            if (before.contains(script.get()) && !script->is_internal && current != currents[script->lineage])
                edited.push_back(script.get());
        }
        // A superseded version runs as before, so this much may be left behind.
        for (vm::Script* script : edited) supersede(*script);
    } catch (...) {
        previous_.clear();
        for (const auto& lineage : runtime_.lineages()) {
            const auto was = currents.find(lineage.get());
            if (!is_internal(lineage->name->view())) lineage->current = was != currents.end() ? was->second : nullptr;
        }
        runtime_.heap.finish_marking();
        runtime_.remove_scripts([&before](const vm::Script& script) { return !before.contains(&script); });
        throw;
    }
    previous_.clear();
    return edited;
}

vm::Script& ScriptCache::add(const compiler::Request& request, compiler::Surroundings& surroundings) {
    std::vector<compiler::Diagnostic> found;
    try {
        vm::Owned<vm::Script> script = compiler::compile(runtime_, request, surroundings, found);
        if (script == nullptr) fail_to_compile(request.name, std::move(found));
        script->is_internal = is_internal(request.name);
        return runtime_.add_script(std::move(script));
    } catch (...) {
        // This removes no script, but forgets the constants of the one that was not added.
        runtime_.remove_scripts([](const vm::Script& /*script*/) { return false; });
        throw;
    }
}

std::string ScriptCache::path_of(std::string_view name) {
    const vm::Lineage* lineage = runtime_.find_lineage(name);
    return lineage != nullptr && lineage->current != nullptr ? std::string{lineage->current->path}
                                                             : fmt::format("{}.bide", name);
}

// The name says all there is to it, as in `<call 2>`. Empty if this build has no such script.
std::string ScriptCache::internal_source(std::string_view name) {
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
    return name == "<sort>" ? std::string{merge_sort_source} : "";
}

vm::Closure& ScriptCache::internal_function(std::string_view name) {
    vm::Lineage& lineage = runtime_.lineage(name);
    if (lineage.current == nullptr) {
        BuiltInsOnly surroundings{runtime_};
        lineage.current =
            &add({name, name, internal_source(name), runtime_.intrinsics, runtime_.options.optimise}, surroundings);
    }
    // A store of its own keeps these out of the list of modules.
    return *runtime_.make_closure(lineage.current->functions.back(),
                                  runtime_.make_store(*lineage.current, Value::nil()));
}

vm::Closure& ScriptCache::native_caller(uint32_t count) {
    if (count > most_spawned_arguments)
        fail(vm::ErrorKind::argument, "a spawned native takes at most {} arguments", most_spawned_arguments);
    return internal_function(fmt::format("<call {}>", count));
}

vm::Closure& ScriptCache::merge_sort() { return internal_function("<sort>"); }

vm::Closure& ScriptCache::redirection(uint32_t ignored, vm::List& call) {
    if (ignored > most_spawned_arguments || call.size > most_spawned_arguments + 1)
        fail(vm::ErrorKind::argument, "a replaced native takes at most {} arguments", most_spawned_arguments);
    vm::Closure& closure = internal_function(fmt::format("<redirect {} {}>", ignored, call.size));
    closure.store->arguments = Value::of(&call);
    return closure;
}

vm::Closure& ScriptCache::fiber_runner(uint32_t count) {
    if (count > most_spawned_arguments)
        fail(vm::ErrorKind::argument, "a fiber native takes at most {} arguments", most_spawned_arguments);
    return internal_function(fmt::format("<fiber {}>", count));
}

Value ScriptCache::find(vm::String* name) {
    const auto native = runtime_.natives.find(name);
    if (native != runtime_.natives.end() && native->second->origin == vm::Native::Origin::host) {
        return Value::of(native->second);
    }
    return runtime_.built_ins.contains(name) ? runtime_.find_built_in(name) : Value::absent();
}

void ScriptCache::offer_names(compiler::NearestName& nearest) {
    for (const auto& [name, value] : runtime_.built_ins) nearest.offer(name->view());
    for (const auto& [name, native] : runtime_.natives) {
        if (native->origin == vm::Native::Origin::host) nearest.offer(name->view());
    }
}

compiler::Surroundings::Import ScriptCache::import(std::string_view name) {
    if (const auto first = std::ranges::find(importing_, name); first != importing_.end()) {
        return {
            nullptr,
            fmt::format("these files import each other: {} -> {}", fmt::join(first, importing_.end(), " -> "), name),
            "move what they share to a file that imports neither"};
    }
    if (importing_.size() > deepest_import)
        return {nullptr, fmt::format("imports nest more than {} deep", deepest_import)};
    const bool is_known_to_fail = failures_.contains(name);
    try {
        return {&get(name)};
    } catch (ScriptFailure& failure) {
        if (!is_known_to_fail) std::ranges::move(failure.error.diagnostics, std::back_inserter(import_errors_));
        if (failure.error.kind == "script") return {nullptr, std::move(failure.error.message)};
        return {nullptr, fmt::format("cannot import {}, as it has errors", vm::quote(name))};
    }
}

}  // namespace bide::runtime
