#include "engine/texts.hpp"

#include <algorithm>

namespace sample {

namespace {

bool begins_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }

std::uint64_t characters_in(std::string_view text) {
    return static_cast<std::uint64_t>(std::ranges::count_if(text, begins_character));
}

std::string place_of_option(const std::string& box, std::size_t index) { return box + " " + std::to_string(index); }

}  // namespace

std::uint32_t after_character(std::string_view text, std::uint32_t position) {
    if (position < text.size()) ++position;
    while (position < text.size() && !begins_character(text[position])) ++position;
    return position;
}

bide::Status Texts::attach(bide::Vm& vm, std::uint64_t& number) {
    if (number == 0) {
        const bide::Result<std::uint64_t> kept = vm.keep(vm.map());
        if (!kept) return kept.error();
        number = *kept;
    }
    places_ = *vm.kept(number);
    if (places_.type() != bide::Type::map) return bide::Error{"save", "this save's world is damaged: it has no texts"};
    return {};
}

std::string Texts::hold(std::string_view place, const std::optional<bide::Text>& text) const {
    places_.set(place, text);
    return text ? *text->source_text() : "";
}

Dialogue Texts::hold(const std::string& box, const std::optional<bide::Text>& speaker,
                     const std::optional<bide::Text>& text, const std::vector<bide::Text>& options) const {
    Dialogue dialogue{hold(box + " speaker", speaker), hold(box, text)};
    for (const bide::Text& option : options)
        dialogue.options.push_back(hold(place_of_option(box, dialogue.options.size()), option));
    // Only a line is typed out.
    if (!options.empty()) dialogue.shown = static_cast<std::uint32_t>(dialogue.text.size());
    return dialogue;
}

std::optional<bide::Text> Texts::take(std::string_view place) const {
    std::optional<bide::Text> text = *places_.get<std::optional<bide::Text>>(place);
    places_.remove(place);
    return text;
}

// A save of world version 1 has words with no Text, which stay as they are.
void Texts::translate(std::string_view place, std::string& words) const {
    if (const auto text = *places_.get<std::optional<bide::Text>>(place)) words = *text->text();
}

// A translation is as far typed out as its source, so a line takes the same time and presses in every language.
void Texts::translate(const std::string& box, Dialogue& dialogue) const {
    const std::uint64_t whole = characters_in(dialogue.text);
    const std::uint64_t typed = characters_in(std::string_view(dialogue.text).substr(0, dialogue.shown));
    translate(box + " speaker", dialogue.speaker);
    translate(box, dialogue.text);
    for (std::size_t index = 0; index < dialogue.options.size(); ++index)
        translate(place_of_option(box, index), dialogue.options[index]);
    const std::uint64_t length = characters_in(dialogue.text);
    dialogue.shown = 0;
    for (std::uint64_t left = typed == whole ? length : length * typed / whole; left > 0; --left)
        dialogue.shown = after_character(dialogue.text, dialogue.shown);
}

Captions Texts::translate(const World& world) const {
    Captions captions(world);
    translate("hint", captions.hud.hint);
    translate("goal", captions.hud.goal);
    translate("banner", captions.hud.banner);
    translate("boss", captions.boss);
    translate("title", captions.title);
    if (captions.dialogue) translate("dialogue", *captions.dialogue);
    if (captions.menu) translate("menu", *captions.menu);
    return captions;
}

}  // namespace sample
