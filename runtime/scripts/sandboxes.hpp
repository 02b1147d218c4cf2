#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bide/options.hpp"
#include "compiler/compiler.hpp"

namespace bide::runtime {

// No script's name and no global's can hold it, so it parts the two in the name of a mod's own global.
constexpr char after_prefix = ':';

// Whether a script's name is under a prefix. Letter case does not count, as to many file systems it does not.
bool is_under(std::string_view prefix, std::string_view name);
// The name without the prefix of the mod whose own it is.
inline std::string_view written_name_of_global(std::string_view name) {
    return name.substr(name.find(after_prefix) + 1);
}

// What one mod may do. It is plain data, and knows nothing of a VM.
class Sandbox {
public:
    Sandbox(std::string_view its_prefix, const SandboxOptions& given);

    std::string prefix;
    SandboxOptions options;

    // For a constant too.
    bool allows_native(std::string_view name) const;
    bool allows_class(const vm::Class& type) const;
    // For a method or a property, on an Object of that class.
    bool allows_member(const vm::Class& type, const vm::Native& member) const;
    bool allows_script(std::string_view name) const;
    bool allows_event(std::string_view name) const { return has(events_, name); }
    // Whether it could have been compiled here.
    bool allows_names_of(const vm::Script& script) const;
    bool allows_meaning(const vm::FreeName& free) const;

    // As in: the mod "mods/a" may not use `Quit`.
    std::string refusal(std::string_view action) const;

private:
    using Names = std::set<std::string, std::less<>>;

    static bool has(const Names& names, std::string_view name) { return names.contains(name) || names.contains("*"); }

    Names natives_;
    Names classes_;
    Names events_;
};

// They are numbered from one, and none is ever taken away. Zero stands for the game.
class Sandboxes {
public:
    static constexpr size_t most = UINT16_MAX;

    bool empty() const { return all_.empty(); }
    size_t size() const { return all_.size(); }
    const Sandbox& operator[](uint16_t number) const { return all_[number - 1]; }
    uint16_t number_of(std::string_view script_name) const;
    // Of one whose prefix is under this, or the other way round.
    uint16_t overlapping(std::string_view prefix) const;
    // It takes the place of one with the same prefix, and must overlap no other.
    void put(Sandbox sandbox);

    // Before a script is compiled. Gives its sandbox, or null.
    const Sandbox* place(vm::Machine& machine, std::string_view script_name) const;

private:
    struct IgnoringCase {
        using is_transparent = void;  // NOLINT(readability-identifier-naming)
        bool operator()(std::string_view first, std::string_view second) const;
    };

    std::vector<Sandbox> all_;
    std::map<std::string, uint16_t, IgnoringCase> numbers_;  // By prefix.
};

// Hides from a script what its sandbox forbids.
class ConfinedSurroundings final : public compiler::Surroundings {
public:
    ConfinedSurroundings(const Sandbox& sandbox, compiler::Surroundings& all) : sandbox_{sandbox}, all_{all} {}

    vm::Value find(vm::String* name) override;
    bool is_namespace(vm::String* name) override { return all_.is_namespace(name); }
    std::string refusal_of(vm::String* name) override;
    void offer_names(compiler::NearestName& nearest) override { all_.offer_names(nearest); }
    Import import(std::string_view name) override;

private:
    const Sandbox& sandbox_;
    compiler::Surroundings& all_;
};

}  // namespace bide::runtime
