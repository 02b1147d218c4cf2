// `bide native`: scripts as C++, or as a shared library.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/letter_case.hpp"
#include "runtime/tooling/files.hpp"
#include "runtime/tooling/to_cpp.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/gathering.hpp"
#include "tools/commands/native_library.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"
#include "tools/lines/script_file.hpp"

namespace bide::tools {
namespace {

constexpr std::array source_endings{".cpp", ".cc", ".cxx"};
constexpr std::array library_endings{".so", ".dylib", ".dll"};

bool is_identifier(std::string_view name) {
    constexpr std::string_view digits = "0123456789";
    const auto fits = [digits](char letter) {
        return letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
               digits.find(letter) != std::string_view::npos;
    };
    return !name.empty() && digits.find(name.front()) == std::string_view::npos && std::ranges::all_of(name, fits);
}

std::string escaped_for_make(std::string_view path) {
    std::string text;
    for (const char letter : path) {
        if (letter == ' ' || letter == '#') text += '\\';
        if (letter == '$') text += '$';
        text += letter;
    }
    return text;
}

Status write_text_file(const std::string& path, std::string_view text) {
    return write_file(path, std::vector<std::uint8_t>(text.begin(), text.end()));
}

Status write_depfile(const NativeCommand& command, const Gathering& gathering) {
    std::string rule = escaped_for_make(command.output) + ':';
    // Make would stop at an input that has been removed, unless it has a rule of its own.
    std::string empty_rules;
    for (const std::filesystem::path& input : gathering.inputs()) {
        if (std::error_code ignored; std::filesystem::equivalent(input, paths::from(command.depfile), ignored))
            return Error{"file", fmt::format("cannot write {}: it would replace an input", command.depfile)};
        const std::string name = escaped_for_make(paths::text(input.has_filename() ? input : input.parent_path()));
        rule += " \\\n  " + name;
        empty_rules += name + ":\n";
    }
    return write_text_file(command.depfile, rule + '\n' + empty_rules);
}

Status compile_to_native(const NativeCommand& command) {
    const std::string ending = base::lower_ascii_text(paths::text(paths::from(command.output).extension()));
    const bool is_library = std::ranges::count(library_endings, ending) != 0;
    if (!is_library && std::ranges::count(source_endings, ending) == 0) {
        return Error{"file", fmt::format("cannot compile to {}: its name must end in .cpp, .cc or .cxx for C++, or in "
                                         ".so, .dylib or .dll for a library",
                                         command.output)};
    }
    if (!is_identifier(command.options.name))
        return Error{"usage", fmt::format("--name: expected a name for C, but got '{}'", command.options.name)};

    Gathering gathering(command.root, command.host);
    if (Status added = gathering.add(command.path); !added) return added;
    const tooling::Cpp cpp = tooling::to_cpp(gathering.vms(), command.options);
    const Result<std::vector<std::uint8_t>> bytes =
        is_library ? build_library(cpp.source, ending)
                   : std::vector<std::uint8_t>(cpp.source.begin(), cpp.source.end());
    if (!bytes) return bytes.error();
    if (!command.depfile.empty()) {
        if (Status written = write_depfile(command, gathering); !written) return written;
    }
    if (Status written = write_file(command.output, *bytes); !written) return written;
    write_output(fmt::format("compiled {} of {} in {}\n", cpp.compiled_functions,
                             lines::counted(cpp.functions, "function"),
                             lines::counted(gathering.script_count(), "script")));
    return {};
}

}  // namespace

ExitCode execute(const NativeCommand& command) {
    const Status compiled = compile_to_native(command);
    return compiled ? ExitCode::success : refuse_script(compiled.error());
}

}  // namespace bide::tools
