#pragma once

#include <memory>
#include <unordered_set>

#include "runtime/language/catalogue.hpp"
#include "runtime/scripts/script_cache.hpp"

namespace bide::runtime {

// The current language, and those that it falls back to. Catalogues are on the C++ heap, and no save holds them.
class Languages final : public vm::Translator {
public:
    Languages(ScriptCache& scripts, const Options& options) : scripts_{&scripts}, options_{options} {}

    // Throws ScriptError, with nothing changed, if it is no tag.
    void set(std::string_view language);
    // Takes over the language of a VM with the same loader, without reading or reporting anything again.
    void follow(const Languages& other);
    // The VM has a new Runtime.
    void attach(ScriptCache& scripts) noexcept { scripts_ = &scripts; }
    // Gives the names of the catalogues that have changed.
    std::vector<std::string> reload();

    std::optional<Translation> translate(const vm::Message& message) override;

    // Whether the host's own lookup is running.
    bool is_asking() const { return is_asking_; }
    // What the host has yet to hear. Each is given once.
    std::vector<std::string> take_complaints() { return std::exchange(complaints_, {}); }

private:
    struct Language {
        std::string tag;
        base::PluralRules rules;
        std::shared_ptr<const Catalogue> catalogue{};  // Or null.
    };

    Status read_catalogue(Language& language);
    std::optional<std::string> ask_host(const Language& language, const vm::Message& message);
    std::optional<std::string> look_up(const Catalogue& catalogue, const vm::Message& message);
    void complain(std::string complaint, std::string_view about = {});

    ScriptCache* scripts_;
    const Options& options_;
    std::vector<Language> chain_;  // The most specific first.
    bool is_pseudo_ = false;
    bool is_asking_ = false;
    std::vector<std::string> complaints_;
    std::unordered_set<uint64_t> complained_of_;
};

}  // namespace bide::runtime
