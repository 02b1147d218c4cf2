#include "tools/playground/engine/files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/tooling/text.hpp"
#include "tools/playground/engine/replies.hpp"

namespace bide::tools::playground {
namespace {

constexpr std::size_t longest_path = 200;

bool is_catalogue(std::string_view path) {
    return path.starts_with("locale/") && path.ends_with(".po") && std::ranges::count(path, '/') == 1;
}

std::string_view fault_in_path(std::string_view path) {
    const auto is_odd = [](unsigned char letter) {
        return letter < ' ' || letter == 0x7F ||
               std::string_view("\\:<>\"|?*").find(static_cast<char>(letter)) != std::string_view::npos;
    };
    if (path.empty()) return "it is empty";
    if (path.size() > longest_path) return "it is longer than 200 bytes";
    if (std::ranges::any_of(path, is_odd)) return "it has a control character, or one of \\ : < > \" | ? *";
    const std::string whole = fmt::format("/{}", path);
    if (whole.find("//") != std::string::npos) return "it starts with a /, or has two in a row";
    if (whole.find("/.") != std::string::npos) return "a part of it starts with a dot";
    if (!is_script(path) && !is_catalogue(path)) return "a script ends in .bide, and a catalogue is like locale/fr.po";
    return {};
}

}  // namespace

void check_path(std::string_view path) {
    const std::string_view fault = fault_in_path(path);
    if (fault.empty()) return;
    throw Error{"file",
                fmt::format("a file cannot be named {}: {}", tooling::quote(shortened(path, longest_path)), fault)};
}

std::string script_name(const Files& files, std::string_view path) {
    if (!is_script(path) || !files.contains(path))
        throw Error{"file", fmt::format("there is no script {}", tooling::quote(shortened(path, longest_path)))};
    return std::string(path.substr(0, path.size() - script_extension.size()));
}

Loader loader_of(const Files& files) {
    return [&files](std::string_view name) -> Result<Source> {
        const std::string path = is_catalogue(name) ? std::string(name) : path_of_script(name);
        const auto found = files.find(path);
        if (found == files.end()) return Error{"file", fmt::format("there is no file {}", path)};
        return Source{found->second, path};
    };
}

}  // namespace bide::tools::playground
