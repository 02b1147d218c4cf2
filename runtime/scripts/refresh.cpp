#include <algorithm>
#include <set>

#include "runtime/scripts/script_cache.hpp"
#include "runtime/scripts/supersede.hpp"

// The part of a hot reload that finds the new version of each script.
namespace bide::runtime {

namespace {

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

// Each pass goes through all the scripts, and relinks what it can. If some of those turn out to need a version of their
// own, the next pass begins again and compiles them.
class ScriptCache::Refresh {
public:
    Refresh(ScriptCache& cache, LoadReport& report, Relinker& relinker)
        : cache_{cache}, machine_{cache.machine_}, report_{report}, relinker_{relinker}, may_relink_{cache.may_relink} {
        for (const auto& script : machine_.scripts_in_use()) {
            before_.insert(script.get());
            if (!script->is_internal) previous_.emplace(script->name(), script->lineage->current);
        }
        cache_.refresh_ = this;
    }
    Refresh(const Refresh&) = delete;
    Refresh& operator=(const Refresh&) = delete;
    ~Refresh() { cache_.refresh_ = nullptr; }

    vm::Vector<vm::Script*> run(const Review& review) {
        constexpr int most_passes = 4;
        for (int number = 1;; ++number) {
            may_relink_ = may_relink_ && number < most_passes;
            pass();
            if (relinker_.scripts().empty() || !bar_affected(review)) break;
            undo_links();
        }
        vm::Vector<vm::Script*> edited{&machine_.memory};
        for (const auto& script : machine_.scripts_in_use()) {
            const bool is_edited = before_.contains(script.get()) && !script->is_internal &&
                                   script->lineage->current != previous(script->name());
            if (is_edited || script->awaits_migration) edited.push_back(script.get());
        }
        // A superseded version runs as before, so this much may be left behind.
        for (vm::Script* script : edited) supersede(*script);
        for (vm::Script* script : edited) script->awaits_migration = true;
        return edited;
    }

    void undo() noexcept {
        undo_links();
        for (const auto& lineage : machine_.lineages()) {
            if (!is_internal(lineage->name->view())) lineage->current = previous(lineage->name->view());
        }
        remove_unwanted();
    }

    // An editor that saves by renaming leaves no file for a moment. Its imports may have changed all the same.
    Result<vm::Script*> keep_missing(std::string_view name, Error error) {
        const vm::Script* kept = previous(name);
        if (kept == nullptr) return error;
        report_.missing_scripts.emplace_back(name);
        report_.script_errors.push_back(std::move(error));
        return &keep_or_compile(name, kept->path, kept->source);
    }

    vm::Script& keep_or_compile(std::string_view name, std::string_view path, std::string_view source) {
        const auto is_found = [this](const vm::Import& each) {
            const vm::Script* now = cache_.import(each.name->view()).script;
            return now != nullptr && now->lineage == each.script->lineage;
        };
        const auto is_same = [this](const vm::Import& each) {
            return each.script == each.script->lineage->current && !relinker_.has(*each.script);
        };
        const auto fits = [&](const vm::Script* script) {
            return script != nullptr && cache_.has_source(*script, source) &&
                   std::ranges::all_of(script->imports, is_found);
        };
        if (vm::Script* old = previous(name); fits(old)) {
            if (std::ranges::all_of(old->imports, is_same)) return *old;
            if (may_relink_ && !barred_.contains(old) && relinker_.relink(*old)) return *old;
        }
        vm::Script*& compiled = compiled_[std::string{name}];
        if (!fits(compiled) || !std::ranges::all_of(compiled->imports, is_same))
            compiled = &cache_.add_present(name, path, source);
        return *compiled;
    }

private:
    vm::Script* previous(std::string_view name) const {
        const auto found = previous_.find(name);
        return found != previous_.end() ? found->second : nullptr;
    }

    void pass() {
        report_ = {};
        for (const auto& lineage : machine_.lineages()) {
            if (!is_internal(lineage->name->view())) lineage->current = nullptr;
        }
        Error failure;
        for (const auto& [name, old] : previous_) {
            try {
                const vm::Script& now = cache_.get(name);
                if (&now != old || relinker_.has(now)) report_.changed_scripts.emplace_back(name);
            } catch (const ScriptFailure& failed) {
                if (old != nullptr) {
                    add_failure(failure, failed.error);
                } else {
                    report_.missing_scripts.emplace_back(name);
                    report_.script_errors.push_back(failed.error);
                }
            }
        }
        if (!failure.kind.empty()) throw ScriptFailure{std::move(failure)};
        std::erase_if(compiled_, [](const auto& each) {
            return each.second == nullptr || each.second->lineage->current != each.second;
        });
        if (!barred_.empty()) remove_unwanted();
    }

    // Tells whether there is any.
    bool bar_affected(const Review& review) {
        forget_relinked();
        vm::Vector<vm::Script*> waiting = review(relinker_);
        forget_relinked();
        const bool has_any = !waiting.empty();
        while (!waiting.empty()) {
            const vm::Script* script = waiting.back();
            waiting.pop_back();
            if (!relinker_.has(*script) || !barred_.insert(script).second) continue;
            for (const vm::Import& import : script->imports) waiting.push_back(import.script);
        }
        return has_any;
    }

    // What patches know of a script names the functions of its imports.
    void forget_relinked() noexcept {
        machine_.hooks->forget_scripts([this](const vm::Script& script) { return relinker_.has(script); });
    }

    void undo_links() noexcept {
        forget_relinked();
        relinker_.undo();
    }

    void remove_unwanted() noexcept {
        machine_.heap.finish_marking();
        machine_.remove_scripts([this](const vm::Script& script) {
            return !before_.contains(&script) && script.lineage->current != &script;
        });
    }

    ScriptCache& cache_;
    vm::Machine& machine_;
    LoadReport& report_;
    Relinker& relinker_;
    bool may_relink_;
    std::set<const vm::Script*> before_;
    std::map<std::string_view, vm::Script*> previous_;  // Null where only old versions are left.
    std::map<std::string, vm::Script*> compiled_;       // A later pass may keep these.
    std::set<const vm::Script*> barred_;                // From being relinked.
};

vm::Vector<vm::Script*> ScriptCache::refresh(LoadReport& report, Relinker& relinker, const Review& review) {
    Refresh under_way{*this, report, relinker};
    try {
        return under_way.run(review);
    } catch (...) {
        under_way.undo();
        throw;
    }
}

Result<vm::Script*> ScriptCache::keep_missing(std::string_view name, Error error) {
    return refresh_->keep_missing(name, std::move(error));
}

vm::Script& ScriptCache::keep_or_compile(std::string_view name, std::string_view path, std::string_view source) {
    return refresh_->keep_or_compile(name, path, source);
}

}  // namespace bide::runtime
