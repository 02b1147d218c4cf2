// `bide fmt`.
#include "tools/commands/format_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>

#include "compiler/syntax/source_text.hpp"
#include "runtime/tooling/files.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"
#include "tools/format/formatter.hpp"
#include "tools/lines/script_file.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;

/// It stops soon after the largest source, which is enough for the error.
Result<std::string> read_standard_input() {
    std::string bytes;
    std::array<char, 16384> block{};
    while (bytes.size() <= compiler::largest_source && std::feof(stdin) == 0) {
        bytes.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
        if (std::ferror(stdin) != 0) return Error{"file", "cannot read standard input"};
    }
    return bytes;
}

class FormatRun {
public:
    explicit FormatRun(bool only_checks) : only_checks_(only_checks) {}

    void add(const std::string& path) {
        const Status done = path == "-" ? format_input() : format_path(paths::from(path));
        if (!done) code_ = refuse_script(done.error());
    }

    [[nodiscard]] ExitCode code() const { return code_; }

private:
    /// The formatted bytes, if they are to be written.
    Result<std::optional<std::string>> format(const std::string& name, std::string_view bytes) {
        formatting::Formatted formatted = formatting::format_script(name, bytes);
        if (!formatted.errors.empty()) return lines::compile_error(formatted.errors);
        if (!formatted.refusal.empty())
            return Error{"file", fmt::format("cannot format {}: {}", name, formatted.refusal)};
        if (formatted.edits.empty()) return std::optional<std::string>();
        if (!only_checks_) return std::optional(std::move(formatted.bytes));
        write_output(printable(name) + '\n');
        code_ = std::max(code_, ExitCode::failure);
        return std::optional<std::string>();
    }

    Status format_input() {
        const Result<std::string> bytes = read_standard_input();
        if (!bytes) return bytes.error();
        const auto formatted = format("<stdin>", *bytes);
        if (!formatted) return formatted.error();
        if (!only_checks_) write_output(formatted->value_or(*bytes));
        return {};
    }

    Status format_file(const fs::path& path) {
        const std::string name = paths::text(paths::normal(path));
        std::error_code problem;
        const std::uintmax_t size = fs::file_size(path, problem);
        if (problem) return Error{"file", fmt::format("cannot format {}: {}", name, problem.message())};
        if (size > compiler::largest_source)
            return Error{"file", fmt::format("cannot format {}: it is larger than {} MiB", name,
                                             compiler::largest_source >> 20)};
        if (path.extension() != ".bide")
            return Error{"file", fmt::format("cannot format {}: a script's name must end in .bide", name)};
        if (!seen_.insert(paths::real(path, problem)).second) return {};
        const Result<std::string> bytes = lines::read_bytes(path);
        if (!bytes) return bytes.error();
        const auto formatted = format(name, *bytes);
        if (!formatted) return formatted.error();
        const std::optional<std::string>& changed = *formatted;
        return changed ? lines::write_bytes(path, *changed) : Status();
    }

    Status format_path(const fs::path& path) {
        if (std::error_code problem; !fs::is_directory(path, problem)) return format_file(path);
        std::set<std::string> warnings;
        const Result<std::vector<fs::path>> scripts = analysis::find_scripts(path, &warnings);
        for (const std::string& warning : warnings) complain(warning);
        if (!scripts) return scripts.error();
        if (scripts->empty()) return Error{"file", fmt::format("there is no script in {}", paths::text(path))};
        for (const fs::path& script : *scripts) {
            if (const Status done = format_file(script); !done) code_ = refuse_script(done.error());
        }
        return {};
    }

    bool only_checks_;
    std::set<fs::path> seen_;
    ExitCode code_ = ExitCode::success;
};

}  // namespace

ExitCode execute(const FormatCommand& command) {
    FormatRun run(command.check);
    if (command.paths.empty()) run.add("-");
    for (const std::string& path : command.paths) run.add(path);
    return run.code();
}

}  // namespace bide::tools
