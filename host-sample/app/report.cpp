#include "app/report.hpp"

#include <iomanip>
#include <iostream>
#include <sstream>

namespace sample {

namespace {

std::string hexadecimal(std::uint64_t value, int digits) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << std::hex << std::setw(digits) << std::setfill('0') << value;
    return text.str();
}

std::string dump_line_of(const Entity& entity) {
    std::ostringstream line;
    line.imbue(std::locale::classic());
    line << "entity " << entity.name << " (" << entity.template_name << ") at " << std::fixed << std::setprecision(2)
         << entity.transform.x << " " << entity.transform.y << std::defaultfloat << std::setprecision(6);
    if (entity.health) line << " health " << entity.health->current << "/" << entity.health->maximum;
    return line.str();
}

void print_options(const Dialogue& box) {
    for (std::size_t index = 0; index < box.options.size(); ++index)
        print_line((index == box.selected ? "  > " : "    ") + box.options[index]);
}

}  // namespace

void print_line(std::string_view line) {
    for (const char letter : line) {
        const auto byte = static_cast<unsigned char>(letter);
        if ((byte < ' ' && letter != '\n' && letter != '\t') || byte == 0x7F) {
            std::cout << "\\x" << hexadecimal(byte, 2);
        } else {
            std::cout << letter;
        }
    }
    std::cout << '\n' << std::flush;
}

void print_error(const bide::Error& error) { std::cerr << bide::to_text(error); }

bide::Status print_dump(Game& game) {
    const bide::Result<std::vector<std::uint8_t>> bytes = game.save();
    const bide::Result<bide::Save> save = bytes ? bide::Save::open(*bytes) : bytes.error();
    const bide::Result<bide::SaveContents> contents = save ? save->inspect() : save.error();
    if (!contents) return contents.error();
    const World& world = game.world();
    print_line("frame " + std::to_string(world.frame));
    print_line("room " + world.room);
    for (const auto& entity : world.scene.entities) print_line(dump_line_of(*entity));
    for (const bide::GlobalInfo& global : contents->globals) print_line("$" + global.name + " = " + global.text);
    const Captions captions = game.captions();
    if (const std::optional<Dialogue>& dialogue = captions.dialogue) {
        print_line("dialogue (" + std::to_string(dialogue->shown) + " of " + std::to_string(dialogue->text.size()) +
                   " shown) " + dialogue->speaker + ": " + dialogue->text);
        print_options(*dialogue);
    }
    if (!captions.title.empty()) print_line("title " + captions.title);
    if (captions.menu) {
        print_line("menu " + captions.menu->text);
        print_options(*captions.menu);
    }
    return {};
}

bide::Status print_hash(Game& game) {
    const bide::Result<std::uint64_t> hash = game.hash();
    if (!hash) return hash.error();
    print_line("hash " + hexadecimal(*hash, 16));
    return {};
}

}  // namespace sample
