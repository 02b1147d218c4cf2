#pragma once

#include <compare>
#include <map>

#include "vm/cells.hpp"
#include "vm/variable_uses.hpp"

namespace bide::vm {

struct Lineage;
class Structure;

// Something that can be renamed. Its Strings are pinned.
struct Name {
    // Saves hold these numbers.
    enum class Sort : uint8_t { global, top_level, member };

    Sort sort;
    Lineage* lineage;  // Null for a global.
    String* owner;     // The struct of a member; otherwise null.
    String* text;

    static Name global(String* text) { return {Sort::global, nullptr, nullptr, text}; }
    static Name top_level(Lineage* lineage, String* text) { return {Sort::top_level, lineage, nullptr, text}; }
    auto operator<=>(const Name&) const = default;
};

// `renamed OLD to NEW;`
struct Rename {
    Name from;
    String* to;

    Name target() const { return {from.sort, from.lineage, from.owner, to}; }
    auto operator<=>(const Rename&) const = default;
};

// The state always has the newest names. These lead to them from the names in one old version of a script.
class Aliases {
public:
    explicit Aliases(Memory& memory);
    // It may give globals and variables new slots, so the script's stores must grow before it has these.
    Aliases(Machine& machine, Script& script, std::span<const Rename> applied);

    // The renames that the state has had since that version was current, in turn.
    std::span<const Rename> renames() const { return renames_; }
    // Of all that they change. A member's `owner` is the newest name of its struct.
    const std::pmr::map<Name, String*>& newest_names() const { return names_; }

    String* newest(const Name& name) const;
    // `structure` may be of any version.
    String* member(const Structure& structure, String* name) const;
    // Of one of that version's top-level functions. Null if another has taken its name.
    String* function(const Function& function) const;

private:
    friend Function* find_namesake(const Script& version, const Function& function);
    friend void exchange_aliases(Machine& machine, Script& script, Aliases& other) noexcept;

    void follow_functions(Machine& machine, Script& script);
    void follow_variables(Machine& machine, Script& script);

    Vector<Rename> renames_;
    std::pmr::map<Name, String*> names_;
    HashMap<const Function*, String*> function_names_;
    HashMap<const String*, Function*> renamed_functions_;  // By newest name.
    Vector<VariableUse> uses_;
};

// Gives the script those aliases, with its code rewritten for them, and leaves its former ones in their place.
void exchange_aliases(Machine& machine, Script& script, Aliases& other) noexcept;

// The function of `version` that has the same newest name as a top-level function of any version, or null.
Function* find_namesake(const Script& version, const Function& function);

}  // namespace bide::vm
