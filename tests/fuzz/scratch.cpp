#include "tests/fuzz/scratch.hpp"

#include <unistd.h>

#include <fstream>
#include <iterator>

namespace bide::fuzz {

Scratch::Scratch() {
    std::string name = std::filesystem::canonical(std::filesystem::temp_directory_path()) / "bide-fuzz-XXXXXX";
    expect(::mkdtemp(name.data()) != nullptr, "a scratch folder can be made");
    folder = name;
    std::filesystem::current_path(folder);
    write("bide.json", R"({"root": "."})");
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
    std::filesystem::remove_all(folder, ignored);
}

void Scratch::write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((folder / name).parent_path());
    std::ofstream file(folder / name, std::ios::binary);
    expect((file << bytes).flush().good(), "a scratch file can be written", name);
}

std::string Scratch::read(const std::string& name) const {
    std::ifstream file(folder / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

void Scratch::write(const Scripts& scripts) const {
    for (const auto& [name, source] : scripts) write(name + ".bide", source);
}

bool is_plain_name(std::string_view name) {
    constexpr std::size_t longest = 64;
    return !name.empty() && name.size() <= longest &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

Scripts split_plain_scripts(std::string_view input) {
    Scripts scripts = split_scripts(input);
    std::erase_if(scripts, [](const auto& script) { return !is_plain_name(script.first); });
    return scripts;
}

}  // namespace bide::fuzz
