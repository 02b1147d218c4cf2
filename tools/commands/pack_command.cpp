// `bide pack`: one bundle of a release's scripts and catalogues, and of the scripts of earlier releases.
#include <fmt/format.h>

#include <filesystem>

#include "compiler/syntax/comments.hpp"
#include "runtime/tooling/bundles.hpp"
#include "runtime/tooling/files.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/commands/check_command.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"
#include "tools/lines/po_text.hpp"
#include "tools/lines/script_file.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;
using tooling::BundleContents;

/// A project file above the folder does not count, as an earlier release may be kept inside today's project.
Result<fs::path> root_of_release(const fs::path& folder) {
    std::error_code problem;
    if (!fs::is_directory(folder, problem)) return Error{"file", fmt::format("{} is not a folder", folder.string())};
    return fs::exists(folder / "bide.json", problem) ? lines::named_root(folder) : folder;
}

Error clash_of(std::string_view name) {
    return {"file", fmt::format("{} has the hash of another source: add a space to one of them", name)};
}

Result<std::pmr::string> source_to_ship(const fs::path& root, const std::string& name) {
    if (const Status named = tooling::check_name(name); !named) return named.error();
    const Result<Source> file = directory(root.string())(name);
    if (!file) return file.error();
    std::pmr::string source;
    if (compiler::decode_source(file->path, file->bytes, source) || !compiler::blank_comments(source))
        return Error{"file", fmt::format("{} does not compile", file->path)};
    return source;
}

Status add_scripts(const fs::path& root, bool are_current, BundleContents& contents) {
    const Result<std::vector<fs::path>> paths = analysis::find_scripts(root);
    if (!paths) return paths.error();
    if (paths->empty()) return Error{"file", fmt::format("there is no script in {}", root.string())};
    for (const fs::path& path : *paths) {
        const std::string name = path.lexically_relative(root).replace_extension().generic_string();
        const Result<std::pmr::string> source = source_to_ship(root, name);
        if (!source && are_current) return source.error();
        if (!source) {
            complain(fmt::format("warning: {}, so the bundle goes without it", source.error().message));
        } else if (!(are_current ? contents.add_current(name, *source) : contents.add_earlier(name, *source))) {
            return clash_of(path.string());
        }
    }
    return {};
}

Status add_earlier_release(const std::string& path, BundleContents& contents) {
    std::error_code problem;
    if (fs::is_directory(paths::from(path), problem)) {
        const Result<fs::path> root = root_of_release(paths::from(path));
        return root ? add_scripts(*root, false, contents) : root.error();
    }
    const Result<Bundle> bundle = open_bundle(path);
    if (!bundle) return bundle.error();
    for (const auto& [name, versions] : BundleContents::of(*bundle)->scripts()) {
        if (versions.current != nullptr && !contents.add_earlier(name, *versions.current)) return clash_of(name);
        for (const auto& [hash, source] : versions.earlier) {
            if (!contents.add_earlier(name, *source)) return clash_of(name);
        }
    }
    return {};
}

/// Only what the game reads of it. Its comments quote those of the scripts, and have the translators' own.
Result<std::string> catalogue_to_ship(const Source& file) {
    std::string problems;
    const tooling::Catalogue checked{file.bytes, [&](const tooling::PoProblem& problem, const tooling::PoEntry*) {
                                         if (problems.empty())
                                             problems =
                                                 fmt::format("{}:{}: {}", file.path, problem.line, problem.message);
                                     }};
    if (!problems.empty()) return Error{"file", problems + "; `bide lines check` lists all that is wrong"};
    std::vector<tooling::PoEntry> entries(1);
    for (const tooling::PoEntry& entry : tooling::read_po(file.bytes).entries) {
        if (entry.is_obsolete || !entry.context) continue;
        entries.push_back(
            {.context = entry.context, .source = entry.source, .translation = entry.is_fuzzy ? "" : entry.translation});
    }
    return lines::po_text(entries);
}

Status add_catalogues(const fs::path& root, BundleContents& contents) {
    for (const auto& [language, path] : lines::find_catalogues(root)) {
        const std::string name = fmt::format("locale/{}.po", language);
        if (Status named = tooling::check_name(name); !named) return named;
        const Result<Source> file = directory(root.string())(name);
        Result<std::string> text = file ? catalogue_to_ship(*file) : file.error();
        if (!text) return text.error();
        contents.catalogues.emplace(name, std::move(*text));
    }
    return {};
}

Status write_bundle(const PackCommand& command, const fs::path& root) try {
    BundleContents contents;
    if (Status added = add_scripts(root, true, contents); !added) return added;
    const std::size_t scripts = contents.scripts().size();
    if (Status added = add_catalogues(root, contents); !added) return added;
    for (const std::string& path : command.earlier) {
        if (Status added = add_earlier_release(path, contents); !added) return added;
    }
    const std::vector<std::uint8_t> bytes = tooling::pack_bundle(contents, default_bundle_size);
    if (Status written = write_file(command.output, bytes); !written) return written;
    std::size_t earlier = 0;
    for (const auto& [name, versions] : contents.scripts()) earlier += versions.earlier.size();
    write_output(fmt::format("packed {}, {} and {}\n", lines::counted(scripts, "script"),
                             lines::counted(contents.catalogues.size(), "catalogue"),
                             lines::counted(earlier, "earlier version")));
    return {};
} catch (const tooling::SaveFailure& failure) {
    return Error{"file", failure.message};
}

}  // namespace

ExitCode execute(const PackCommand& command) {
    if (const fs::path ending = paths::from(command.output).extension(); ending == ".bide" || ending == ".po") {
        return refuse_script(
            {"file", fmt::format("cannot pack to {}: it would replace a script or a catalogue", command.output)});
    }
    const Result<fs::path> root = root_of_release(paths::from(command.root));
    if (!root) return refuse_script(root.error());
    Result<std::vector<Remark>> remarks =
        find_remarks({.paths = {root->string()}, .root = root->string(), .host = command.host});
    if (!remarks) return refuse_script(remarks.error());
    Error mistakes{"compile"};
    for (Remark& remark : *remarks) {
        if (remark.warning.empty()) mistakes.diagnostics.push_back(std::move(remark.diagnostic));
    }
    if (!mistakes.diagnostics.empty()) return refuse_script(mistakes);
    const Status written = write_bundle(command, *root);
    return written ? ExitCode::success : refuse_script(written.error());
}

}  // namespace bide::tools
