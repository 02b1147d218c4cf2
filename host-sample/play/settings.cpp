#include "play/settings.hpp"

#include <bide/files.hpp>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "scene/text.hpp"

namespace sample {

namespace {

bool take_setting(Settings& settings, const std::string& line) {
    std::istringstream words(line);
    words.imbue(std::locale::classic());
    std::string name;
    if (!(words >> name)) return true;
    if (name == "language") return static_cast<bool>(words >> settings.language);
    int percent = 0;
    if (name != "volume" || !(words >> percent) || !words.eof() || percent < 0 || percent > 100) return false;
    settings.volume = percent / 100.0;
    return true;
}

}  // namespace

bide::Status Settings::read(const std::string& path) {
    std::error_code ignored;
    if (path.empty() || !std::filesystem::exists(path, ignored)) return {};
    const bide::Result<std::vector<std::uint8_t>> bytes = bide::read_file(path);
    const bide::Result<std::string> text =
        bytes ? decode_lines(std::string(bytes->begin(), bytes->end()), path) : bytes.error();
    if (!text) return bide::Error{bytes ? "settings" : "file", text.error().message};
    std::istringstream lines(*text);
    bide::Status status;
    int number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
        if (take_setting(*this, line) || !status) continue;
        status = bide::Error{"settings", path + ":" + std::to_string(number) +
                                             ": expected `language TAG`, or `volume` and 0 to 100, but got " +
                                             excerpt(line)};
    }
    return status;
}

bide::Status Settings::write(const std::string& path) const {
    if (path.empty()) return {};
    std::string text = "volume " + std::to_string(std::lround(volume * 100)) + "\n";
    if (!language.empty()) text += "language " + language + "\n";
    return bide::write_file(path, std::vector<std::uint8_t>(text.begin(), text.end()));
}

}  // namespace sample
