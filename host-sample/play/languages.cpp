#include "play/languages.hpp"

#include <algorithm>
#include <bide/bide.hpp>
#include <filesystem>
#include <set>

#include "engine/session.hpp"
#include "scene/text.hpp"

namespace sample {

namespace {

std::set<std::string> tags_of_languages(const std::string& scripts_folder) {
    std::set<std::string> tags{std::string(Content::source_language)};
    std::error_code problem;
    for (std::filesystem::directory_iterator entry(scripts_folder + "/locale", problem);
         !problem && entry != end(entry); entry.increment(problem)) {
        const std::filesystem::path& path = entry->path();
        if (path.extension() == ".po" && !path.filename().string().starts_with('.')) tags.insert(path.stem().string());
    }
    return tags;
}

std::string plain_tag(std::string_view tag) {
    std::string plain;
    for (const char letter : tag) plain += letter == '_' ? '-' : to_lower(letter);
    return plain;
}

}  // namespace

bide::Result<std::string> find_language(const std::string& scripts_folder, std::string_view wanted) {
    std::set<std::string> tags = tags_of_languages(scripts_folder);
    tags.insert("pseudo");
    const std::string whole = plain_tag(wanted);
    for (const std::string& spelling : {whole, whole.substr(0, whole.find('-'))}) {
        if (const auto found = std::ranges::find(tags, spelling, plain_tag); found != tags.end()) return *found;
    }
    std::string known;
    for (const std::string& tag : tags) known += (known.empty() ? "" : ", ") + tag;
    return bide::Error{"language", "there is no language " + excerpt(wanted) + "; there are " + known};
}

std::map<std::string, std::string> names_of_languages(const std::string& scripts_folder) {
    const std::string source_name = "English";
    std::map<std::string, std::string> names;
    for (const std::string& tag : tags_of_languages(scripts_folder)) {
        Notices notices;
        const std::string name = notices.read(scripts_folder, tag) ? notices.of(source_name) : source_name;
        names[tag] = name != source_name || tag == Content::source_language ? name : tag;
    }
    return names;
}

bide::Status Notices::read(const std::string& scripts_folder, const std::string& language) {
    translations_.clear();
    std::error_code ignored;
    if (!std::filesystem::exists(scripts_folder + "/ui/notices.bide", ignored)) return {};
    bide::Vm vm({.loader = bide::directory(scripts_folder)});
    if (const bide::Status set = vm.set_language(language); !set) return set.error();
    const bide::Result<bide::Process> run = vm.start("ui/notices");
    if (!run) return run.error();
    if (run->state() == bide::ProcessState::failed) return run->error();
    const auto texts = run->result()->as<std::vector<bide::Text>>();
    if (!texts) return bide::Error{"type", "ui/notices must return a List of Texts: " + texts.error().message};
    for (const bide::Text& text : *texts) translations_[*text.source_text()] = *text.text();
    return {};
}

std::string Notices::of(const std::string& words) const {
    const auto found = translations_.find(words);
    return found != translations_.end() ? found->second : words;
}

}  // namespace sample
