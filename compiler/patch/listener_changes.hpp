#pragma once

#include "compiler/patch/listener_sites.hpp"
#include "compiler/patch/match.hpp"

namespace bide::compiler {

// Which top-level `on` of an old version is which of a new one. They go by what they say and not by where they stand,
// as a listener outlasts its statement.
class ListenerChanges {
public:
    using Modules = std::pmr::unordered_set<const vm::Script*>;

    ListenerChanges(vm::Memory& memory, const Match& match);

    ListenerSites before;
    ListenerSites after;

    // Its counterpart in the other version, or null.
    const ListenerSite* twin_of(const ListenerSite& site) const;
    // Of a site with no twin: whether the other version has that `on` inside a function, so that the listener is
    // neither new nor deleted.
    bool has_gone_into_function(const ListenerSite& old_site) const;
    bool has_come_from_function(const ListenerSite& new_site) const;
    // For a function that is written in an `on`: the one in its twin, if a handler that has yet to begin can run that
    // instead. Otherwise null.
    vm::Function* heir_of(const vm::Function& old_function) const;
    // Of an argument of two twins.
    bool differs(const Node* old_part, const Node* new_part) const;
    // Whether the offset is in code that only a listener which the patch adds can run.
    bool is_in_added(uint32_t offset) const;
    // Whether the variable gets its value when the run is given its listeners.
    bool is_handle(const Symbol& variable) const { return handles_.contains(&variable); }
    // How far the new top level counts as done, for a frame that stays at that offset of the old.
    uint32_t progress_of(uint32_t old_offset) const;

private:
    void pair_by(unsigned parts);
    void find_heir(const ListenerSite& old_site, const ListenerSite& site);

    vm::Memory& memory_;
    const Match& match_;
    vm::HashMap<const ListenerSite*, const ListenerSite*> twins_;
    vm::HashMap<const vm::Function*, vm::Function*> heirs_;
    std::pmr::map<uint32_t, uint32_t> added_;  // Spans that do not overlap, from end to beginning.
    std::pmr::unordered_set<const Symbol*> handles_;
    Modules old_modules_;  // In which a listener that one version lacks may be made.
    Modules new_modules_;
};

}  // namespace bide::compiler
