#pragma once

#include <functional>
#include <map>
#include <string>

#include "bide/info.hpp"
#include "bide/options.hpp"
#include "runtime/scripts/bundle_contents.hpp"
#include "runtime/scripts/relinker.hpp"
#include "runtime/scripts/vocabulary.hpp"

namespace bide::runtime {

// What the script cache asks of the host.
class ScriptLoader {
public:
    virtual Result<Source> load_script(std::string_view name) = 0;

protected:
    ~ScriptLoader() = default;
};

// A script cannot be found (the kind `script`) or has mistakes (`compile`).
struct ScriptFailure {
    Error error;
};

// Errors: `script`, unless a script may have that name.
Status check_name(std::string_view name);

// Finds scripts through the host's loader, and compiles each once.
class ScriptCache final : private compiler::Surroundings {
public:
    // Importing compiles on the C++ stack.
    static constexpr size_t deepest_import = 200;

    ScriptCache(vm::Machine& machine, const Vocabulary& vocabulary, ScriptLoader& loader, const Options& options)
        : machine_{machine}, vocabulary_{vocabulary}, loader_{loader}, options_{options} {}

    vm::Machine& machine() const { return machine_; }
    const compiler::Intrinsics& intrinsics() const { return vocabulary_.intrinsics; }
    const Sandboxes& sandboxes() const { return vocabulary_.sandboxes; }
    static bool is_name(std::string_view name);
    // Or null.
    const BundleContents* bundle() const { return BundleContents::of(options_.bundle); }

    // Of the loader's scripts, and the newest that a save may hold. Only tests change it, to play a later Bide.
    uint32_t language_version = vm::language_version;

    // Throws ScriptFailure.
    vm::Script& get(std::string_view name);
    // The same, but it gives the failure, as throwing that would cost a script far more than the steps of its error.
    Result<vm::Script*> try_get(std::string_view name);
    // A failure is remembered while scripts run, so that one which retries in a loop does not compile each time.
    void begin_run() {
        forget_failures();
        is_in_run_ = true;
    }
    void end_run() { is_in_run_ = false; }
    void forget_failures() {
        if (!failures_.empty()) failures_.clear();
    }
    // While this holds, the loader is running and no script may.
    bool is_compiling() const { return !importing_.empty(); }

    // Gives those of the relinked scripts whose frames the edits may hold back, and that so need a new version.
    using Review = std::function<vm::Vector<vm::Script*>(const Relinker& relinker)>;
    // Asks the loader again for each current script, and supersedes those that have changed. One whose imports have
    // is relinked if it can be. Gives every version that now has a new current one. Throws ScriptFailure, with nothing
    // changed.
    vm::Vector<vm::Script*> refresh(LoadReport& report, Relinker& relinker, const Review& review);
    // For tests, which hold relinking against compiling.
    bool may_relink = true;
    uint64_t compiles = 0;

    // Compiles with the meanings that `surroundings` gives. Throws ScriptFailure.
    vm::Script& add(const compiler::Request& request, compiler::Surroundings& surroundings);
    // Makes that the current version, unless there is one, as if the loader had given it. Throws ScriptFailure.
    void provide(std::string_view name, std::string_view path, std::string_view source, uint64_t written_hash);
    // For a file that is not to be compiled.
    Result<Source> ask_loader(std::string_view name);
    std::string path_of(std::string_view name);
    // Of the source that the loader has now, without compiling it. Nothing if it has none that can be read.
    std::optional<uint64_t> hash_of_source(std::string_view name);

    // A few functions are written in Bide, so that they have frames like any other. Their scripts' names begin with
    // `<`.
    static bool is_internal(std::string_view name) { return name.starts_with('<'); }
    static std::string internal_source(std::string_view name);
    // Whether it is a process's first frame, with the script and the line that began it as its second and third values.
    static bool keeps_place_of_spawn(const vm::Script& script) {
        return script.name().starts_with("<call") || script.name() == "<every>";
    }
    // fn (native, script, line, `count` arguments)
    vm::Closure& native_caller(uint32_t count);
    // For a built-in that calls a script's function. It takes that built-in's arguments, but `every`'s takes (f,
    // script, line, seconds).
    vm::Closure& helper_of(const vm::Native& built_in);
    // fn (`ignored` arguments), which calls the first item of `call` with the others.
    vm::Closure& redirection(uint32_t ignored, vm::List& call);
    // fn (`count` arguments), which runs the fiber native whose record the caller makes the `args` of its store.
    vm::Closure& fiber_runner(uint32_t count);
    // What stands in for a function of a mod that has been removed, and the constructor of a struct that stands in for
    // one of its structs. That has the same fields, and one method.
    vm::Closure& removed_function() { return internal_function("<removed>"); }
    vm::Closure& removed_struct(const vm::Structure& structure);
    static bool is_husk(const vm::Script& script) { return script.name().starts_with("<removed"); }
    static bool is_fiber_runner(const vm::Script& script) { return script.name().starts_with("<fiber"); }

    // What a free name means in a script that is compiled now, or absent.
    vm::Value meaning_of(vm::String* name) { return find(name); }

private:
    class Refresh;

    Result<vm::Script*> load(std::string_view name);
    vm::Script& add_present(std::string_view name, std::string_view path, std::string_view source);
    bool has_source(const vm::Script& script, std::string_view written) const;
    // In refresh.cpp, for `load` while a refresh is under way.
    Result<vm::Script*> keep_missing(std::string_view name, Error error);
    vm::Script& keep_or_compile(std::string_view name, std::string_view path, std::string_view source);
    void share_source(vm::Script& script) const;
    vm::Closure& internal_function(std::string_view name);

    vm::Value find(vm::String* name) override;
    bool is_namespace(vm::String* name) override { return vocabulary_.namespaces.contains(name); }
    void offer_names(compiler::NearestName& nearest) override;
    Import import(std::string_view name) override;

    vm::Machine& machine_;
    const Vocabulary& vocabulary_;
    ScriptLoader& loader_;
    const Options& options_;
    bool is_in_run_ = false;
    Refresh* refresh_ = nullptr;  // While one is under way.
    std::vector<std::string> importing_;
    std::vector<Diagnostic> import_errors_;
    std::map<std::string, Error, std::less<>> failures_;
};

}  // namespace bide::runtime
