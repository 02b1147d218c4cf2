// Which languages a game has, and the program's own words in each.
#pragma once

#include <bide/error.hpp>
#include <map>
#include <string>
#include <string_view>

namespace sample {

/// The tag of the source language, of `pseudo` or of a catalogue, however it is spelt. `fr_CA` falls back to `fr`.
/// Errors: `language`, with those that there are.
bide::Result<std::string> find_language(const std::string& scripts_folder, std::string_view wanted);

/// Each one's tag, and what it calls itself.
std::map<std::string, std::string> names_of_languages(const std::string& scripts_folder);

/// What the program itself says. The script `ui/notices` lists it as Texts, so one catalogue translates everything.
/// It is read by a VM of its own, as a notice must leave the game's state alone.
class Notices {
public:
    /// A game need not have the script. Errors: those of the script.
    bide::Status read(const std::string& scripts_folder, const std::string& language);

    /// The translation of these source words, or else the words.
    [[nodiscard]] std::string of(const std::string& words) const;

private:
    std::map<std::string, std::string> translations_;
};

}  // namespace sample
