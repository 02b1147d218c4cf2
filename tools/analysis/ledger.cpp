#include "tools/analysis/ledger.hpp"

#include <fmt/format.h>

#include "runtime/tooling/text.hpp"

namespace bide::tools::analysis {
namespace {

// Each goes through every name of the project.
constexpr std::size_t most_hints_in_a_script = 100;

void add_users(const std::unordered_set<const std::string*>& users, Names& changed) {
    for (const std::string* user : users) changed.insert(*user);
}

std::span<const Mention> ids_of(const Facts* facts) {
    return facts != nullptr ? facts->ids : std::span<const Mention>();
}

}  // namespace

Ledger::Ledger(const HostDescription& host) {
    for (const EventDescription& event : host.events) ++events_.accounts[event.name].givers;
    for (const ClassDescription& owner : host.classes) {
        for (const EventDescription& event : owner.events) ++events_.accounts[event.name].givers;
    }
}

KnownType Ledger::Account::type() const {
    KnownType all{0};
    for (const auto& [each, count] : types) all |= each;
    return all;
}

bool Ledger::is_set(std::string_view global) const {
    const auto found = globals_.accounts.find(global);
    return found != globals_.accounts.end() && found->second.givers > 0;
}

KnownType Ledger::type_of(std::string_view global) const {
    return is_set(global) ? globals_.accounts.at(global).type() : KnownType();
}

KnownType Ledger::type_of_field(std::string_view name) const {
    KnownType all{0};
    for (const std::string_view key : {name, computed_field}) {
        if (const auto found = fields_.accounts.find(key); found != fields_.accounts.end()) all |= found->second.type();
    }
    return all;
}

bool Ledger::is_borrowed(const vm::Function& function) const {
    return borrowers_.contains({function.script->name(), function.name->view()});
}

bool Ledger::has_struct(std::string_view name) const {
    const auto found = structs_.accounts.find(name);
    return found != structs_.accounts.end() && found->second.givers > 0;
}

std::vector<std::string_view> Ledger::structs() const {
    std::vector<std::string_view> all;
    for (const auto& [name, account] : structs_.accounts) {
        if (account.givers > 0) all.push_back(name);
    }
    std::ranges::sort(all);
    return all;
}

void Ledger::Book::tidy(std::string_view name) {
    const auto found = accounts.find(name);
    const Account& account = found->second;
    if (account.givers == 0 && !account.users.empty()) {
        unmet.insert(name);
    } else if (!unmet.empty()) {
        unmet.erase(name);
    }
    if (account.givers == 0 && account.users.empty()) accounts.erase(found);
}

Names Ledger::Book::names() const {
    Names all;
    for (const auto& [name, account] : accounts) all.emplace(name);
    return all;
}

compiler::NearestName Ledger::Book::nearest(std::string_view name) const {
    compiler::NearestName nearest(name);
    for (const auto& [other, account] : accounts) {
        if (account.givers > 0) nearest.offer(other);
    }
    return nearest;
}

void Ledger::set_uses(Book& book, const std::string& script, const std::vector<Mention>& uses, bool is_user) {
    for (const Mention& use : uses) {
        if (is_user) {
            if (book.accounts[use.name].users.insert(&script).second) book.tidy(use.name);
        } else if (const auto found = book.accounts.find(use.name); found != book.accounts.end()) {
            if (found->second.users.erase(&script) > 0) book.tidy(use.name);
        }
    }
}

void Ledger::count_giver(Book& book, std::string_view name, int step, Names& changed, bool& are_hints_stale) {
    Account& account = book.accounts[name];
    const int before = std::exchange(account.givers, account.givers + step);
    if (before != 0 && account.givers != 0) return;
    are_hints_stale = true;
    add_users(account.users, changed);
    book.tidy(name);
}

void Ledger::count_write(Book& book, const Write& write, int step, Names& changed, bool& are_hints_stale) {
    Account& account = book.accounts[write.name];
    const KnownType before = account.type();
    auto counted = std::ranges::find(account.types, write.type, &std::pair<KnownType, int>::first);
    if (counted == account.types.end()) counted = account.types.emplace(counted, write.type, 0);
    counted->second += step;
    if (counted->second == 0) account.types.erase(counted);
    if (account.type() != before) add_users(account.users, changed);
    count_giver(book, write.name, step, changed, are_hints_stale);
}

void Ledger::count(const Facts& facts, int step, Names& changed) {
    bool are_globals_stale = false;
    bool are_events_stale = false;
    bool are_structs_stale = false;
    bool are_fields_stale = false;  // No hint goes by them.
    for (const Write& write : facts.global_writes) count_write(globals_, write, step, changed, are_globals_stale);
    for (const Write& write : facts.field_writes) count_write(fields_, write, step, changed, are_fields_stale);
    for (const std::string_view name : facts.structs) count_giver(structs_, name, step, changed, are_structs_stale);
    for (const auto& function : facts.borrowed) {
        const int now = borrowers_[function] += step;
        if (now == 0 || now == step) changed.emplace(function.first);
        if (now == 0) borrowers_.erase(function);
    }
    for (const std::string_view event : facts.raises) count_giver(events_, event, step, changed, are_events_stale);
    if (are_globals_stale) add_users(quoters_, changed);
    for (const auto& [book, is_stale] :
         {std::pair(&globals_, are_globals_stale), {&events_, are_events_stale}, {&structs_, are_structs_stale}}) {
        if (!is_stale) continue;
        for (const std::string_view name : book->unmet) add_users(book->accounts.at(name).users, changed);
    }
}

void Ledger::count_ids(const std::string& script, const Facts& facts, bool is_added, Names& changed) {
    for (const Mention& id : facts.ids) {
        const auto place = scripts_by_id_.try_emplace(std::string(id.name)).first;
        place->second.erase(&facts);
        for (const auto& [other, name] : place->second) changed.insert(*name);
        if (is_added) place->second.emplace(&facts, &script);
        if (place->second.empty()) scripts_by_id_.erase(place);
    }
}

void Ledger::replace(const std::string& script, const Facts* before, const Facts* after, Names& changed) {
    // The new are counted first, so that what both have never drops to none.
    if (after != nullptr) count(*after, 1, changed);
    if (before != nullptr) count(*before, -1, changed);
    for (const auto& [facts, is_user] : {std::pair(before, false), {after, true}}) {
        if (facts == nullptr) continue;
        count_ids(script, *facts, is_user, changed);
        set_uses(globals_, script, facts->global_reads, is_user);
        set_uses(events_, script, facts->waits, is_user);
        set_uses(fields_, script, facts->field_uses, is_user);
        set_uses(structs_, script, facts->type_tests, is_user);
    }
    askers_.erase(&script);
    if (after != nullptr && !after->asked_ids.empty()) askers_.insert(&script);
    if (!std::ranges::equal(ids_of(before), ids_of(after), {}, &Mention::name, &Mention::name))
        add_users(askers_, changed);
    quoters_.erase(&script);
    if (after != nullptr && after->may_quote_global) quoters_.insert(&script);
    all_.erase(before);
    if (after != nullptr) all_.insert(after);
    for (const std::string_view event : events_.unmet) {
        if ((before != nullptr && before->may_raise(event)) != (after != nullptr && after->may_raise(event))) {
            add_users(events_.accounts.at(event).users, changed);
        }
    }
}

void Ledger::warn_of_unknown_ids(const Facts& facts, std::vector<Finding>& warnings) const {
    std::size_t unknown = 0;
    for (const auto& [id, span] : facts.asked_ids) {
        if (scripts_by_id_.contains(id)) continue;
        compiler::NearestName nearest(id);
        if (++unknown <= most_hints_in_a_script) {
            for (const auto& [other, scripts] : scripts_by_id_) nearest.offer(other);
        }
        std::string hint = id.starts_with('@') ? "leave out the `@`" : nearest.hint();
        if (hint.empty()) hint = "an id goes after the words of a line or an option, as in `mira: \"Hello.\" @hello;`";
        warnings.push_back({warning::unknown_id, span,
                            fmt::format("nothing has the id {}, so this is always 0", tooling::quote(id)),
                            std::move(hint)});
        warnings.back().meant = id.starts_with('@') ? id.substr(1) : nearest.best();
    }
}

void Ledger::add_warnings(const Facts& facts, std::vector<Finding>& warnings) const {
    std::unordered_map<std::string_view, std::string> nearest;
    for (const auto& [name, span] : facts.global_reads) {
        if (!globals_.unmet.contains(name)) continue;
        const auto [meant, is_new] = nearest.try_emplace(name);
        if (is_new && nearest.size() <= most_hints_in_a_script) meant->second = globals_.nearest(name).best();
        warnings.push_back({warning::unset_global, span, fmt::format("no script sets `${}`", name),
                            meant->second.empty()
                                ? fmt::format("if the game sets it, write `${} ?\?= nil;` in any script", name)
                                : fmt::format("did you mean `${}`?", meant->second)});
        warnings.back().meant = meant->second;
    }
    for (const auto& [id, span] : facts.ids) {
        const auto holders = scripts_by_id_.find(id);
        if (holders == scripts_by_id_.end()) continue;
        std::string_view first;
        for (const auto& [other, script] : holders->second) {
            if (other != &facts && (first.empty() || *script < first)) first = *script;
        }
        if (first.empty()) continue;
        warnings.push_back({warning::shared_id, span, fmt::format("{} has the id `@{}` too", tooling::quote(first), id),
                            "give one of them another, or they share a translation and a count of `seen`"});
    }
    warn_of_unknown_ids(facts, warnings);
    std::size_t unraised = 0;
    for (const Mention& wait : facts.waits) {
        const auto may_raise = [&wait](const Facts* other) { return other->may_raise(wait.name); };
        if (!events_.unmet.contains(wait.name) || std::ranges::any_of(all_, may_raise)) continue;
        const compiler::NearestName event =
            ++unraised <= most_hints_in_a_script ? events_.nearest(wait.name) : compiler::NearestName(wait.name);
        warnings.push_back(
            {warning::unraised_event, wait.span,
             fmt::format("no script raises {}, and the host does not declare it", tooling::quote(wait.name)),
             event.hint()});
        warnings.back().meant = event.best();
    }
}

}  // namespace bide::tools::analysis
