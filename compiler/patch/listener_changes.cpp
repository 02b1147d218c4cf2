#include "compiler/patch/listener_changes.hpp"

#include <algorithm>

#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

// What two sites may have in common.
enum SitePart : uint8_t { by_handle = 1, by_object = 2, by_event = 4, by_function = 8, by_guard = 16 };

// From the surest to the least sure.
constexpr std::array<unsigned, 9> pairing_rounds{
    by_handle | by_object | by_event | by_function | by_guard,
    by_object | by_event | by_function,
    by_handle | by_event,
    by_handle,
    by_object | by_event | by_guard,
    by_object | by_event,
    by_function,
    by_event,
    by_object | by_guard,
};

std::optional<uint64_t> key_of_site(Outline& outline, const ListenerSite& site, unsigned parts) {
    // Having no handle, or no guard, is no evidence by itself.
    if ((parts == by_handle && site.handle == nullptr) || (parts == (by_handle | by_event) && site.handle == nullptr) ||
        (parts == (by_object | by_guard) && site.guard == nullptr))
        return std::nullopt;
    uint64_t key = (parts & by_guard) != 0 ? site.guard_print() : 0;
    if ((parts & by_handle) != 0 && site.handle != nullptr) key = vm::combine(key, site.handle->value_bits);
    for (const auto& [part, node] :
         {std::pair{by_object, site.object}, std::pair{by_event, site.event}, std::pair{by_function, site.function}}) {
        if ((parts & part) != 0 && node != nullptr) key = vm::combine(key, outline.fingerprint(*node).exact);
    }
    return key;
}

bool has_more_inside(const ListenerSites& more, const ListenerSites& fewer, const ListenerSite& site) {
    const uint64_t event = fewer.outline.fingerprint(*site.event).exact;
    const auto count = [event](const ListenerSites& sites) {
        return sites.inner_events.contains(event) ? sites.inner_events.at(event) : 0;
    };
    return count(more) > count(fewer);
}

// Those that have an `on`, and a function that a changed statement calls.
ListenerChanges::Modules listening_modules(vm::Memory& memory, const Match& match, const Outline& importer) {
    ListenerChanges::Modules modules{&memory};
    for (const Outline::Statement& each : importer.statements) {
        if (each.node->kind != NodeKind::expression_statement || match.is_unchanged(*each.node)) continue;
        const Node& call = ExpressionStatement{*each.node}.expression();
        const Node* callee = call.kind == NodeKind::call ? &Call{call}.callee() : nullptr;
        if (callee != nullptr && callee->kind == NodeKind::name && callee->symbol->module != nullptr)
            modules.insert(callee->symbol->module);
    }
    std::erase_if(modules, [](const vm::Script* module) { return !ListenerSites::names_built_in(*module, "on"); });
    return modules;
}

// Of another file only the text is at hand.
bool is_in_any(const ListenerChanges::Modules& modules, const ListenerSites& home, const ListenerSite& site) {
    const std::string_view event = home.outline.unit().tree.spelling(site.event->span);
    return std::ranges::any_of(
        modules, [event](const vm::Script* module) { return module->source.find(event) != std::string::npos; });
}

}  // namespace

ListenerChanges::ListenerChanges(vm::Memory& memory, const Match& match)
    : before{memory, match.before},
      after{memory, match.after},
      memory_{memory},
      match_{match},
      twins_{&memory},
      heirs_{&memory},
      added_{&memory},
      handles_{&memory},
      old_modules_{listening_modules(memory, match, match.before)},
      new_modules_{listening_modules(memory, match, match.after)} {
    for (const unsigned parts : pairing_rounds) pair_by(parts);
    for (const ListenerSite& site : after.all) {
        const bool is_added = twin_of(site) == nullptr && !has_come_from_function(site) && after.can_make(site);
        if (site.handle != nullptr && site.handle->kind != NodeKind::global &&
            (twin_of(site) != nullptr || (is_added && (site.guard == nullptr || site.guard->is_known))))
            handles_.insert(site.handle->symbol);
        if (!is_added) continue;
        added_.emplace(site.call->span.end, site.call->span.begin);
        const Symbol* named = site.function->kind == NodeKind::name ? site.function->symbol : nullptr;
        if (named != nullptr && named->kind == Symbol::Kind::top_level_function && named->module == nullptr &&
            find_namesake(before.outline.script, *named->function) == nullptr)
            added_.emplace(named->declaration->span.end, named->declaration->span.begin);
    }
}

// Of several that are equal in those parts, the first goes with the first.
void ListenerChanges::pair_by(unsigned parts) {
    std::pmr::multimap<uint64_t, const ListenerSite*> unpaired{&memory_};
    for (const ListenerSite& site : before.all) {
        if (twins_.contains(&site)) continue;
        if (const auto key = key_of_site(before.outline, site, parts)) unpaired.emplace(*key, &site);
    }
    for (const ListenerSite& site : after.all) {
        const auto key = twins_.contains(&site) ? std::nullopt : key_of_site(after.outline, site, parts);
        const auto found = key ? unpaired.lower_bound(*key) : unpaired.end();
        if (found == unpaired.end() || found->first != key) continue;
        twins_.insert({{&site, found->second}, {found->second, &site}});
        find_heir(*found->second, site);
        unpaired.erase(found);
    }
}

void ListenerChanges::find_heir(const ListenerSite& old_site, const ListenerSite& site) {
    if (old_site.function->kind != NodeKind::function || site.function->kind != NodeKind::function) return;
    // The handler has the payload of the old event.
    if (differs(old_site.event, site.event) && differs(old_site.function, site.function)) return;
    const vm::Function& old_function = *old_site.function->scope->function;
    vm::Function& function = *site.function->scope->function;
    const auto was_captured = [&](const vm::Capture& capture) {
        return std::ranges::count(old_function.captures, capture.name, &vm::Capture::name) > 0;
    };
    if (function.parameters == old_function.parameters && std::ranges::all_of(function.captures, was_captured))
        heirs_.emplace(&old_function, &function);
}

vm::Function* ListenerChanges::heir_of(const vm::Function& old_function) const {
    const auto found = heirs_.find(&old_function);
    return found != heirs_.end() && !old_function.is_held ? found->second : nullptr;
}

const ListenerSite* ListenerChanges::twin_of(const ListenerSite& site) const {
    const auto found = twins_.find(&site);
    return found != twins_.end() ? found->second : nullptr;
}

bool ListenerChanges::has_gone_into_function(const ListenerSite& old_site) const {
    return has_more_inside(after, before, old_site) || is_in_any(new_modules_, before, old_site);
}

bool ListenerChanges::has_come_from_function(const ListenerSite& new_site) const {
    return has_more_inside(before, after, new_site) || is_in_any(old_modules_, after, new_site);
}

bool ListenerChanges::differs(const Node* old_part, const Node* new_part) const {
    if (old_part == nullptr || new_part == nullptr) return old_part != new_part;
    return before.outline.fingerprint(*old_part).exact != after.outline.fingerprint(*new_part).exact;
}

bool ListenerChanges::is_in_added(uint32_t offset) const {
    const auto found = added_.upper_bound(offset);
    return found != added_.end() && found->second <= offset;
}

// It is past the last top-level statement that is behind it in both, and whatever follows that and cannot lock.
uint32_t ListenerChanges::progress_of(uint32_t old_offset) const {
    vm::HashMap<uint32_t, uint32_t> old_ends{&memory_};
    for (const Node& statement : *before.outline.file) old_ends.emplace(statement.span.begin, statement.span.end);
    uint32_t progress = 0;
    bool is_following = true;
    for (const Node& statement : *after.outline.file) {
        const auto matched = match_.statements.find(statement.span.begin);
        const auto old_end = matched != match_.statements.end() ? old_ends.find(matched->second) : old_ends.end();
        const auto site = std::ranges::lower_bound(after.all, statement.span.begin, {}, &ListenerSite::offset);
        if (old_end != old_ends.end()) {
            is_following = old_end->second <= old_offset;
        } else if (statement.has_call && (site == after.all.end() || site->statement != &statement)) {
            is_following = false;
        }
        if (is_following) progress = statement.span.end;
    }
    return progress;
}

}  // namespace bide::compiler
