// A Text's wording with its `plural` and `select`, as a script has it and as a translation does.
#include <fmt/format.h>

#include "base/utf8.hpp"
#include "tests/fuzz/harness.hpp"
#include "tools/lines/po_text.hpp"
#include "tools/lines/script_file.hpp"

namespace bide::fuzz {
namespace {

namespace lines = tools::lines;

void check_jumps(std::string_view wording) {
    using Kind = base::WordingPart::Kind;
    base::WordingParts parts;
    if (!base::is_valid_utf8(wording) || !base::parse_wording(wording, parts).empty()) return;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const base::WordingPart& part = parts[at];
        const bool jumps = part.kind != Kind::words && part.kind != Kind::escape && part.kind != Kind::value;
        expect(!jumps || (part.next > at && part.next <= parts.size()), "a wording's jumps go forwards", wording);
    }
}

/// With an empty translation, there is no entry.
void show_in(Run& run, const std::string& language, const lines::Line& line, std::string_view translation) {
    lines::PoEntry entry = lines::entry_of(line);
    entry.translation = translation;
    run.scripts[fmt::format("locale/{}.po", language)] = lines::po_text({entry});
    if (!run.player.compile("main")) return;
    const Status chosen = run.player.vm().set_language(language);
    expect(chosen || is_limit(chosen), "a language can be chosen", chosen.error().message);
    (void)run.player.run_main("main");
}

}  // namespace

void fuzz_messages(std::string_view input) {
    const auto [wording, translation, language] = split_parts<3>(input);
    check_jumps(wording);
    check_jumps(translation);

    const std::string source =
        fmt::format(R"(var s = "he"; for (n in [0, 1, 2, 5, 21, 1.5, -1, 1e15]) print(@"{}");)", wording);
    lines::ScriptFile script{"main.bide", "main"};
    if (compiler::decode_source("main.bide", source, script.source)) return;
    script.parse();
    if (script.error || script.lines.size() != 1) return;
    const lines::Line& line = script.lines.front();
    expect(lines::fault_of(line.wording, line.wording).empty(), "a script's wording can be read", line.wording);
    if (!lines::fits_po(line.wording)) return;

    Run plain({{"main", source}});
    Run copied(plain.scripts);
    show_in(plain, "en-GB", line, "");
    show_in(copied, "en-GB", line, line.wording);
    expect_same(plain, copied, "a translation that copies its source shows the same");

    if (!lines::fits_po(translation) || !base::is_valid_utf8(translation)) return;
    const std::string tag = base::language_tag(language);
    Run translated(plain.scripts);
    show_in(translated, tag.empty() ? "ru" : tag, line, translation);
}

}  // namespace bide::fuzz
