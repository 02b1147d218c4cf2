// Who sets and reads each global and each field, and who raises and awaits each event, over a whole project.
#pragma once

#include <unordered_set>

#include "tools/analysis/warnings.hpp"

namespace bide::tools::analysis {

/// Its upkeep costs only as much as the script that changed.
class Ledger {
public:
    explicit Ledger(const HostDescription& host);

    /// Either may be null. Adds to `changed` the scripts whose warnings may differ now. The name and the new facts must
    /// last until they are replaced.
    void replace(const std::string& script, const Facts* before, const Facts* after, Names& changed);

    void add_warnings(const Facts& facts, std::vector<Finding>& warnings) const;

    [[nodiscard]] bool is_set(std::string_view global) const;
    /// Of all that scripts give it.
    [[nodiscard]] KnownType type_of(std::string_view global) const;
    /// Of all that scripts give to a field of that name, in any struct.
    [[nodiscard]] KnownType type_of_field(std::string_view name) const;
    /// Whether another script names the top-level function.
    [[nodiscard]] bool is_borrowed(const vm::Function& function) const;
    [[nodiscard]] bool has_struct(std::string_view name) const;
    [[nodiscard]] std::vector<std::string_view> structs() const;
    [[nodiscard]] Names globals() const { return globals_.names(); }
    [[nodiscard]] Names events() const { return events_.names(); }

private:
    struct Account {
        int givers = 0;                                ///< The places that set it or raise it.
        std::vector<std::pair<KnownType, int>> types;  ///< Of a global or a field, with how many places give it each.
        std::unordered_set<const std::string*> users;

        [[nodiscard]] KnownType type() const;
    };

    struct Book {
        std::unordered_map<std::string_view, Account> accounts;
        std::unordered_set<std::string_view> unmet;  ///< Those with users and no givers.

        void tidy(std::string_view name);
        [[nodiscard]] Names names() const;
        [[nodiscard]] compiler::NearestName nearest(std::string_view name) const;
    };

    void count(const Facts& facts, int step, Names& changed);
    static void count_write(Book& book, const Write& write, int step, Names& changed, bool& are_hints_stale);
    static void count_giver(Book& book, std::string_view name, int step, Names& changed, bool& are_hints_stale);
    static void set_uses(Book& book, const std::string& script, const std::vector<Mention>& uses, bool is_user);

    void warn_of_unknown_ids(const Facts& facts, std::vector<Finding>& warnings) const;
    void count_ids(const std::string& script, const Facts& facts, bool is_added, Names& changed);

    std::map<std::string, std::map<const Facts*, const std::string*>, std::less<>> scripts_by_id_;
    Book globals_;
    Book events_;
    Book fields_;
    Book structs_;
    std::map<std::pair<std::string_view, std::string_view>, int> borrowers_;
    std::unordered_set<const Facts*> all_;
    std::unordered_set<const std::string*> askers_;   ///< The scripts that ask `seen` of an id.
    std::unordered_set<const std::string*> quoters_;  ///< The scripts whose texts may name a global.
};

}  // namespace bide::tools::analysis
