#include "runtime/language/languages.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "base/wording.hpp"
#include "vm/hash.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

namespace {

// What stays plain, or outside the brackets, would stay untranslated.
std::string pseudo_wording(std::string_view wording) {
    constexpr std::u32string_view accented = U"ÅƁÇÐÉƑĜĤÎĴĶĻṀÑÖÞǪŔŠŢÛṼŴẊÝŽåƀçðéƒĝĥîĵķļṁñöþǫŕšţûṽŵẋýž";
    constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    static_assert(accented.size() == plain.size());
    base::WordingParts parts;
    base::parse_wording(wording, parts);
    std::string marked = "[";
    size_t done = 0;
    for (const base::WordingPart& part : parts) {
        if (part.kind != base::WordingPart::Kind::words) continue;
        const auto start = static_cast<size_t>(part.text.data() - wording.data());
        marked += wording.substr(done, start - done);
        for (const char byte : part.text) {
            if (const size_t letter = plain.find(byte); letter != std::string_view::npos) {
                base::append_code_point(marked, accented[letter]);
            } else {
                marked += byte;
            }
        }
        done = start + part.text.size();
    }
    return marked.append(wording.substr(done)) + ']';
}

std::string problem_for(const vm::Message& message, std::string_view wording) {
    return problem_of_translation(
        wording, [&message](std::string_view name) { return message.position_of(name) < message.names.size(); });
}

}  // namespace

void Languages::set(std::string_view language) {
    const std::string tag = base::language_tag(language);
    if (tag.empty() && !language.empty())
        fail(vm::ErrorKind::argument, "{} is not a language tag, such as fr or pt-BR", vm::quote(language));
    std::vector<Language> chain;
    Status first_read;
    bool is_met = options_.translate != nullptr;
    const std::string source = base::language_tag(options_.source_language);
    for (const std::string& each : base::fallback_languages(tag != "pseudo" ? tag : "")) {
        Language& link = chain.emplace_back(Language{each, base::PluralRules::of(each)});
        const Status read = options_.translate ? Status{} : read_catalogue(link);
        if (each == tag) first_read = read;
        is_met |= read.ok() || each == source || source.starts_with(link.tag + '-');
    }
    if (!chain.empty() && !is_met)
        complain(fmt::format("nothing is translated into {}: {}", tag, first_read.error().message));
    chain_ = std::move(chain);
    is_pseudo_ = tag == "pseudo";
}

void Languages::follow(const Languages& other) {
    chain_ = other.chain_;
    is_pseudo_ = other.is_pseudo_;
    complained_of_ = other.complained_of_;
}

// One that is missing for now stays as it was, as a script does.
std::vector<std::string> Languages::reload() {
    std::vector<std::string> changed;
    for (Language& language : chain_) {
        const std::shared_ptr<const Catalogue> before = language.catalogue;
        if (!options_.translate && read_catalogue(language) && language.catalogue != before)
            changed.push_back(language.catalogue->name);
    }
    return changed;
}

Status Languages::read_catalogue(Language& language) {
    std::string name = fmt::format("locale/{}.po", language.tag);
    Result<Source> source = scripts_->ask_loader(name);
    if (!source && language.tag.find('-') != std::string::npos) {
        // gettext's own tools write pt_BR.
        std::ranges::replace(name, '-', '_');
        if (Result<Source> other = scripts_->ask_loader(name)) source = std::move(other);
    }
    if (!source) return source.error();
    const uint64_t hash = vm::hash_text(source->bytes);
    if (language.catalogue != nullptr && language.catalogue->hash == hash) return {};
    const std::string& path = source->path.empty() ? name : source->path;
    // An entry is the same one when an edit has only moved it.
    auto catalogue = std::make_shared<Catalogue>(source->bytes, [&](const PoProblem& problem, const PoEntry* entry) {
        complain(fmt::format("{}:{}: {}", path, problem.line, problem.message),
                 entry != nullptr
                     ? fmt::format("{} {} {} {}", name, entry->context.value_or(""), entry->source, entry->translation)
                     : "");
    });
    catalogue->path = path;
    catalogue->name = std::move(name);
    catalogue->hash = hash;
    language.catalogue = std::move(catalogue);
    return {};
}

std::optional<Languages::Translation> Languages::translate(const vm::Message& message) {
    if (is_pseudo_)
        return Translation{pseudo_wording(message.wording->view()), scripts_->machine().messages.source_rules};
    for (const Language& language : chain_) {
        auto wording =
            language.catalogue != nullptr ? look_up(*language.catalogue, message) : ask_host(language, message);
        if (wording) return Translation{std::move(*wording), language.rules};
    }
    return std::nullopt;
}

std::optional<std::string> Languages::look_up(const Catalogue& catalogue, const vm::Message& message) {
    const std::string_view wording = message.wording->view();
    const Catalogue::Entry* entry = nullptr;
    if (message.id != nullptr) {
        entry = catalogue.find(message.id->view(), wording);
        // The line may have been reworded. But an id that is also a script's name would find another line.
        if (entry == nullptr && scripts_->machine().find_lineage(message.id->view()) == nullptr)
            entry = catalogue.find(message.id->view());
    }
    // It may have been translated before it had an id.
    if (entry == nullptr) entry = catalogue.find(message.script->name->view(), wording);
    if (entry == nullptr || entry->translation.empty()) return std::nullopt;
    const std::string problem = problem_for(message, entry->translation);
    if (problem.empty()) return entry->translation;
    complain(fmt::format("{}:{}: {}", catalogue.path, entry->line, problem));
    return std::nullopt;
}

std::optional<std::string> Languages::ask_host(const Language& language, const vm::Message& message) {
    if (!options_.translate || is_asking_) return std::nullopt;
    std::optional<std::string> wording;
    std::string_view thrown;
    is_asking_ = true;
    try {
        wording = options_.translate({language.tag, message.id != nullptr ? message.id->view() : "",
                                      message.script->name->view(), message.wording->view()});
    } catch (...) {
        thrown = "a C++ exception was thrown";
    }
    is_asking_ = false;
    const std::string problem = wording ? problem_for(message, *wording) : std::string{thrown};
    if (problem.empty()) return wording && !wording->empty() ? wording : std::nullopt;
    complain(fmt::format("the host's translation of {} into {}: {}", vm::quote(message.wording->view()), language.tag,
                         problem));
    return std::nullopt;
}

void Languages::complain(std::string complaint, std::string_view about) {
    if (complained_of_.insert(vm::hash_text(about.empty() ? std::string_view{complaint} : about)).second)
        complaints_.push_back(std::move(complaint));
}

}  // namespace bide::runtime
