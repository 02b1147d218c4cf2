// Any source through the formatter, the checker and the translator of `bide native`.
#include <algorithm>

#include "compiler/syntax/source_text.hpp"
#include "runtime/tooling/to_cpp.hpp"
#include "tests/fuzz/scratch.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/format/formatter.hpp"

namespace bide::fuzz {
namespace {

void check_formatting(std::string_view source) {
    const tools::formatting::Formatted once = tools::formatting::format_script("main.bide", source);
    expect(once.refusal.empty(), "a short script is not refused", once.refusal);
    if (!once.errors.empty()) return expect(once.bytes == source, "a script with errors is left alone");
    std::pmr::string before;
    std::pmr::string after;
    expect(!compiler::decode_source("", source, before) && !compiler::decode_source("", once.bytes, after) &&
               without_any_blanks(before) == without_any_blanks(after),
           "formatting changes only blanks", once.bytes);
    const tools::formatting::Formatted twice = tools::formatting::format_script("main.bide", once.bytes);
    expect(twice.errors.empty() && twice.bytes == once.bytes, "formatting twice changes nothing more",
           once.bytes + "\nagainst\n" + twice.bytes);
}

/// Gives the first error, or nothing.
std::string run_checker(const Scripts& scripts) {
    const Scratch scratch;
    scratch.write(scripts);
    const auto workspace = tools::analysis::Workspace::open({.root = scratch.folder, .host = {}});
    expect(workspace.ok(), "a folder can be checked", workspace.error().message);
    (*workspace)->update();
    std::string error;
    for (const tools::analysis::Document* document : (*workspace)->documents()) {
        for (const tools::analysis::Finding& finding : (*workspace)->findings(*document)) {
            expect(finding.span.begin <= finding.span.end && finding.span.end <= document->source.size(),
                   "a finding is in its script", finding.message);
            if (finding.is_error() && error.empty()) error = finding.message;
        }
    }
    return error;
}

}  // namespace

void fuzz_tools(std::string_view input) {
    Run run(split_plain_scripts(input));
    check_formatting(run.scripts["main"]);
    const std::string error = run_checker(run.scripts);
    const Status compiled = run.player.compile("main");
    if (compiled.error().kind == "memory") return;
    expect(compiled || !error.empty(), "the checker finds what the compiler refuses", to_text(compiled.error()));
    if (!compiled) return;
    expect(error.empty() || run.scripts.size() > 1, "the checker accepts what the compiler does", error);
    const tooling::Cpp cpp = tooling::to_cpp(run.player.vm(), {.is_everything = input.size() % 2 == 0});
    expect(cpp.compiled_functions <= cpp.functions && cpp.functions > 0, "the translator sees each function");
}

}  // namespace bide::fuzz
