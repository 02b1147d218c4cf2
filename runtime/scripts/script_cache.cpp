#include "runtime/scripts/script_cache.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/joined.hpp"
#include "base/utf8.hpp"
#include "compiler/syntax/comments.hpp"
#include "compiler/syntax/source_text.hpp"
#include "vm/constants.hpp"
#include "vm/hash.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

constexpr size_t longest_name = 1024;
constexpr std::string_view unportable_characters = "<>:\"|?*";
constexpr size_t most_remembered_failures = 1024;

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
    return base::joined(parts.begin(), parts.end(), "/");
}

[[noreturn]] void fail_to_compile(std::string_view name, std::vector<compiler::Diagnostic> found) {
    Error error{.kind = "compile"};
    const compiler::Diagnostic& first = found.front();
    error.message = fmt::format("{} does not compile: {}:{}:{}: {}", vm::quote(name), first.path, first.line,
                                first.column, first.message);
    for (compiler::Diagnostic& one : found) {
        error.diagnostics.push_back({std::move(one.path), one.line, one.column, one.width, std::move(one.message),
                                     std::move(one.hint), std::move(one.source_line), std::string{one.code.name}});
    }
    throw ScriptFailure{std::move(error)};
}

}  // namespace

Status check_name(std::string_view name) {
    const auto refuse = [](std::string message) { return Error{.kind = "script", .message = std::move(message)}; };
    if (name.size() > longest_name)
        return refuse(fmt::format("a script's name cannot be longer than {} bytes", longest_name));
    const bool has_bad_character = std::ranges::any_of(name, [](char letter) {
        return static_cast<uint8_t>(letter) < ' ' || unportable_characters.find(letter) != std::string_view::npos;
    });
    const std::string proper = proper_spelling(name);
    if (proper.empty() || !base::is_valid_utf8(name))
        return refuse(fmt::format("{} is not a script's name", vm::quote(name)));
    if (has_bad_character) {
        return refuse(fmt::format(
            "{} is not a script's name: to work on every system, it cannot hold a control character or any of {}",
            vm::quote(name), unportable_characters));
    }
    if (proper != name) {
        return refuse(fmt::format(
            "{} is not a script's name, which is a path from the script root with / and no extension; did you mean {}?",
            vm::quote(name), vm::quote(proper)));
    }
    return {};
}

bool ScriptCache::is_name(std::string_view name) { return check_name(name).ok(); }

vm::Script& ScriptCache::get(std::string_view name) {
    const Result<vm::Script*> script = try_get(name);
    if (!script) throw ScriptFailure{script.error()};
    return **script;
}

Result<vm::Script*> ScriptCache::try_get(std::string_view name) {
    const vm::Lineage* known = is_internal(name) || !base::is_valid_utf8(name) ? nullptr : machine_.find_lineage(name);
    if (known != nullptr && known->current != nullptr) return known->current;
    if (const Status checked = check_name(name); !checked) return checked.error();
    if (!is_in_run_ && !is_compiling()) forget_failures();
    if (const auto failed = failures_.find(name); failed != failures_.end()) return failed->second;

    if (!is_compiling()) import_errors_.clear();
    importing_.emplace_back(name);
    Result<vm::Script*> script = nullptr;
    try {
        script = load(name);
    } catch (ScriptFailure& failure) {
        script = std::move(failure.error);
    } catch (...) {
        importing_.pop_back();
        throw;
    }
    importing_.pop_back();
    if (script) return (*script)->lineage->current = *script;
    Error error = script.error();
    if (!is_compiling()) std::ranges::move(import_errors_, std::back_inserter(error.diagnostics));
    // There is no end to names that are missing, but only so many files can have mistakes.
    if (failures_.size() < most_remembered_failures || error.kind == "compile") failures_.emplace(name, error);
    return error;
}

Result<vm::Script*> ScriptCache::load(std::string_view name) {
    const Result<Source> source = loader_.load_script(name);
    if (!source) {
        Error error{.kind = "script", .message = source.error().message};
        return refresh_ != nullptr ? keep_missing(name, std::move(error)) : error;
    }
    const std::string_view path = source->path.empty() ? name : source->path;
    vm::Text text{&machine_.memory};
    if (auto fault = compiler::decode_source(path, source->bytes, text)) fail_to_compile(name, {std::move(*fault)});
    if (refresh_ != nullptr) return &keep_or_compile(name, path, text);
    return &add_present(name, path, text);
}

void ScriptCache::provide(std::string_view name, std::string_view path, std::string_view source,
                          uint64_t written_hash) {
    vm::Lineage& lineage = machine_.lineage(name);
    if (lineage.current != nullptr) return;
    lineage.current = &add_present(name, path, source);
    // The source has lost its comments, but saves know a file by its hash with them.
    lineage.current->written_hash = written_hash;
}

vm::Script& ScriptCache::add_present(std::string_view name, std::string_view path, std::string_view source) {
    compiler::Request request{name, path, source, vocabulary_.intrinsics, options_.optimise};
    request.language_version = language_version;
    request.dialogue = vocabulary_.dialogue;
    return add(request, *this);
}

bool ScriptCache::has_source(const vm::Script& script, std::string_view written) const {
    if (written.size() != script.source.size()) return false;
    if (vm::hash_text(written) == script.written_hash) return true;
    vm::Text text{written, &machine_.memory};
    return compiler::blank_comments(text) && text == script.source;
}

vm::Script& ScriptCache::add(const compiler::Request& request, compiler::Surroundings& surroundings) {
    std::vector<compiler::Diagnostic> found;
    ++compiles;
    try {
        // Saved source must compile as it once did. The reader refuses to run it if it breaks the present rules.
        std::optional<ConfinedSurroundings> confined;
        if (const Sandbox* sandbox = sandboxes().place(machine_, request.name);
            sandbox != nullptr && !request.from_save)
            confined.emplace(*sandbox, surroundings);
        vm::Owned<vm::Script> script = compiler::compile(machine_, request, confined ? *confined : surroundings, found);
        if (script == nullptr) fail_to_compile(request.name, std::move(found));
        script->is_internal = is_internal(request.name);
        share_source(*script);
        if (options_.compiled != nullptr) machine_.compiled_code.match(*script, *options_.compiled);
        return machine_.add_script(std::move(script));
    } catch (...) {
        // This removes no script, but forgets the constants of the one that was not added.
        machine_.remove_scripts([](const vm::Script& /*script*/) { return false; });
        throw;
    }
}

void ScriptCache::share_source(vm::Script& script) const {
    const SharedSource bundled = bundle() != nullptr ? bundle()->find(script.source_hash) : nullptr;
    const bool is_in_bundle = bundled != nullptr && *bundled == std::string_view{script.source};
    script.shared_source = is_in_bundle ? bundled : std::make_shared<const std::string>(script.source);
    script.is_bundled = is_in_bundle || (script.is_internal && bundle() != nullptr);
}

Result<Source> ScriptCache::ask_loader(std::string_view name) {
    Result<Source> source = Error{};
    importing_.emplace_back(name);
    try {
        if (check_name(name) && importing_.size() == 1) source = loader_.load_script(name);
    } catch (...) {
        importing_.pop_back();
        throw;
    }
    importing_.pop_back();
    return source;
}

std::string ScriptCache::path_of(std::string_view name) {
    const vm::Lineage* lineage = machine_.find_lineage(name);
    if (lineage != nullptr && lineage->current != nullptr) return std::string{lineage->current->path};
    // A spawned native names the script that it is from, which a load compiles only if the save holds its code.
    const Result<Source> source = ask_loader(name);
    if (!source) return fmt::format("{}.bide", name);
    return source->path.empty() ? std::string{name} : source->path;
}

std::optional<uint64_t> ScriptCache::hash_of_source(std::string_view name) {
    const Result<Source> source = ask_loader(name);
    vm::Text text{&machine_.memory};
    if (!source || compiler::decode_source(name, source->bytes, text)) return std::nullopt;
    return vm::hash_text(text);
}

Value ScriptCache::find(vm::String* name) {
    const auto native = vocabulary_.natives.find(name);
    if (native != vocabulary_.natives.end() && native->second->origin == vm::Native::Origin::host) {
        return Value::of(native->second);
    }
    if (const auto constant = vocabulary_.host_constants.find(name); constant != vocabulary_.host_constants.end())
        return constant->second;
    return vocabulary_.built_ins.contains(name) ? vocabulary_.find_built_in(name) : Value::absent();
}

void ScriptCache::offer_names(compiler::NearestName& nearest) { vocabulary_.offer_names(nearest); }

compiler::Surroundings::Import ScriptCache::import(std::string_view name) {
    if (const auto first = std::ranges::find(importing_, name); first != importing_.end()) {
        return {
            nullptr,
            fmt::format("these files import each other: {} -> {}", base::joined(first, importing_.end(), " -> "), name),
            "move what they share to a file that imports neither", compiler::code::import_cycle};
    }
    if (importing_.size() > deepest_import)
        return {nullptr,
                fmt::format("imports nest more than {} deep", deepest_import),
                {},
                compiler::code::imports_too_deep};
    const bool is_known_to_fail = failures_.contains(name);
    try {
        return {&get(name)};
    } catch (ScriptFailure& failure) {
        if (!is_known_to_fail) std::ranges::move(failure.error.diagnostics, std::back_inserter(import_errors_));
        if (failure.error.kind == "script") return {nullptr, std::move(failure.error.message)};
        return {nullptr,
                fmt::format("cannot import {}, as it has errors", vm::quote(name)),
                {},
                compiler::code::broken_import};
    }
}

}  // namespace bide::runtime
