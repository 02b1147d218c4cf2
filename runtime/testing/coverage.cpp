#include "runtime/testing/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bide/files.hpp>
#include <system_error>
#include <utility>
#include <vector>

#include "runtime/api/paths.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/api/system.hpp"

namespace bide::runner {
namespace {

namespace fs = std::filesystem;
using vm::Tally;

/// One file's counts, summed over every path that leads to it.
struct FileCounts {
    std::map<std::uint32_t, std::map<std::uint32_t, std::uint64_t>> statements;  ///< By line, then offset.
    std::map<std::pair<std::uint32_t, std::string>, std::uint64_t> calls;        ///< By line and name.
};

/// Only the folders are resolved, since the file may be a link to somewhere else.
fs::path full_path_of(const fs::path& file) {
    std::error_code problem;
    const fs::path folder = paths::real(file.has_parent_path() ? file.parent_path() : ".", problem);
    return problem ? file : folder / file.filename();
}

/// LCOV tells functions apart by name, and only those of the top level have one of their own.
std::string lcov_name_of(const Tally::Body& body) {
    if (body.role == vm::Function::Role::top_level) return body.name;
    return fmt::format("{}@{}", body.name.empty() ? "fn" : body.name, body.line);
}

void add_counts(FileCounts& counts, const Tally::File& file) {
    for (const auto& [place, body] : file.bodies) {
        const bool is_function = body.role == vm::Function::Role::top_level || body.role == vm::Function::Role::nested;
        for (const auto& [key, site] : body.sites) {
            if (key.second == Tally::Kind::statement) counts.statements[site.line][key.first] += site.count;
            if (key.second == Tally::Kind::call && is_function)
                counts.calls[{body.line, lcov_name_of(body)}] += site.count;
        }
    }
}

struct Hits {
    std::size_t found = 0;
    std::size_t hit = 0;

    void add(std::uint64_t count) {
        ++found;
        hit += count > 0 ? 1 : 0;
    }
};

std::string lcov_record_of(const std::string& path, const FileCounts& counts, Hits& all_lines) {
    std::string record = fmt::format("TN:\nSF:{}\n", detail::printable(path));
    Hits functions;
    for (const auto& [key, count] : counts.calls) {
        record += fmt::format("FN:{0},{1}\nFNDA:{2},{1}\n", key.first, key.second, count);
        functions.add(count);
    }
    record += fmt::format("FNF:{}\nFNH:{}\n", functions.found, functions.hit);
    std::map<std::uint32_t, std::uint64_t> runs;
    // LCOV 2 rejects a function whose first line has no count, so one with no statement counts the calls.
    for (const auto& [key, count] : counts.calls) runs[key.first] = std::max(runs[key.first], count);
    Hits branches;
    for (const auto& [line, statements] : counts.statements) {
        std::uint64_t most = 0;
        std::size_t position = 0;
        for (const auto& [offset, count] : statements) {
            most = std::max(most, count);
            if (statements.size() == 1) continue;
            // A line such as `if (angry) Say(...);` can be reached though its dialogue is not.
            record += fmt::format("BRDA:{},0,{},{}\n", line, position++, count);
            branches.add(count);
        }
        runs[line] = most;
    }
    record += fmt::format("BRF:{}\nBRH:{}\n", branches.found, branches.hit);
    Hits lines;
    for (const auto& [line, count] : runs) {
        record += fmt::format("DA:{},{}\n", line, count);
        lines.add(count);
        all_lines.add(count);
    }
    return record + fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.found, lines.hit);
}

Result<std::set<fs::path>> scripts_under(const std::string& root) {
    std::set<fs::path> scripts;
    std::error_code problem;
    for (fs::recursive_directory_iterator entry(paths::from(root), problem), end; !problem && entry != end;
         entry.increment(problem)) {
        if (std::error_code ignored; entry->path().extension() == ".bide" && !entry->is_directory(ignored))
            scripts.insert(entry->path());
    }
    if (problem)
        return Error{"file", fmt::format("cannot list the scripts of {}: {}", root, detail::reason_of(problem))};
    return scripts;
}

/// Compiles each script of the root but the tests, which puts it in the tally. Gives their full paths.
Result<std::set<fs::path>> tally_root(const Venue& venue, Tally& tally, const std::set<fs::path>& tests,
                                      const TestOptions& suite) {
    const Result<std::set<fs::path>> scripts = scripts_under(venue.root);
    if (!scripts) return scripts.error();
    PlayOptions options{.venue = venue, .tally = &tally};
    options.vm.loader = directory(venue.root);
    options.vm.on_print = [](std::string_view /*line*/) {};
    Player player(std::move(options));
    if (const Status made = player.make_world(); !made) return made.error();
    std::set<fs::path> covered;
    for (const fs::path& script : *scripts) {
        const fs::path full = full_path_of(script);
        if (tests.contains(full)) continue;
        covered.insert(full);
        const std::string name = paths::text(script.lexically_relative(paths::from(venue.root)).replace_extension());
        if (const Status compiled = player.vm().compile(name); !compiled)
            suite.on_report(fmt::format("not in the coverage: {}\n", detail::printable(compiled.error().message)));
    }
    return covered;
}

}  // namespace

Tally& Coverage::add_test(const Venue& venue) {
    return roots_.try_emplace(venue.root, Root{venue}).first->second.tally;
}

Status Coverage::write(const TestOptions& options, const std::set<fs::path>& tests) {
    std::set<fs::path> full_tests;
    for (const fs::path& test : tests) full_tests.insert(full_path_of(test));
    std::map<fs::path, FileCounts> files;
    for (auto& [folder, root] : roots_) {
        const Result<std::set<fs::path>> covered =
            folder.empty() ? std::set<fs::path>() : tally_root(root.venue, root.tally, full_tests, options);
        if (!covered) return covered.error();
        for (const auto& [key, file] : root.tally.files) {
            const fs::path full = full_path_of(paths::from(key.first));
            if (folder.empty() || covered->contains(full)) add_counts(files[full], file);
        }
    }
    std::string lcov;
    Hits lines;
    for (const auto& [path, counts] : files) {
        if (!counts.statements.empty() || !counts.calls.empty())
            lcov += lcov_record_of(paths::text(path), counts, lines);
    }
    options.on_report(fmt::format("{} of {} lines reached\n", lines.hit, lines.found));
    return write_file(options.coverage, std::vector<std::uint8_t>(lcov.begin(), lcov.end()));
}

}  // namespace bide::runner
