// `bide lines check`: how far each language has got.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "runtime/tooling/files.hpp"
#include "tools/commands/lines_commands.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"
#include "tools/lines/script_file.hpp"
#include "tools/lines/translations.hpp"

namespace bide::tools {
namespace {

using lines::Standing;
using Catalogues = std::map<std::string, lines::Translations, std::less<>>;

class LanguageReport {
public:
    LanguageReport(const std::string& language, const Catalogues& all)
        : language_(language), all_(all), catalogue_(all.at(language)) {}

    /// Tells whether nothing is malformed.
    bool show(const std::vector<lines::Line>& current) {
        std::string spelling = language_;
        std::ranges::replace(spelling, '_', '-');
        if (const std::string tag = tooling::language_tag(language_); tag != spelling) {
            add(Standing::malformed, 0, place_of(1),
                "no language is read from this file; name it " + (tag.empty() ? "like pt-BR" : tag) + ".po");
        }
        for (const tooling::PoProblem& problem : catalogue_.file().problems)
            add(Standing::malformed, 0, place_of(problem.line), problem.message);
        for (const lines::Line& line : current) judge(line);
        for (const lines::PoEntry& entry : catalogue_.file().entries) {
            if (!entry.is_header() && !entry.is_obsolete && !entry.translation.empty() && !used_.contains(&entry))
                judge_unused(entry);
        }
        std::string summary = printable(language_) + ":";
        for (std::size_t index = 0; index < names.size(); ++index) {
            summary += fmt::format("{} {} {}", index > 0 ? "," : "", tallies_[index].lines, names[index]);
            if (tallies_[index].words > 0)
                summary += fmt::format(" ({})", lines::counted(tallies_[index].words, "word"));
        }
        write_output(summary + '\n');
        return tallies_[static_cast<std::size_t>(Standing::malformed)].lines == 0;
    }

private:
    static constexpr std::array<std::string_view, 4> names{"translated", "missing", "stale", "malformed"};

    struct Tally {
        std::size_t lines = 0;
        std::size_t words = 0;
    };

    [[nodiscard]] std::string place_of(std::uint32_t line) const {
        return fmt::format("{}:{}", catalogue_.path().string(), line);
    }

    void add(Standing standing, std::size_t words, std::string_view place, std::string_view detail) {
        const auto index = static_cast<std::size_t>(standing);
        ++tallies_[index].lines;
        tallies_[index].words += words;
        if (standing == Standing::translated) return;
        const std::string heading = fmt::format("{} in {}:", names[index], printable(language_));
        const Tone tone = standing == Standing::malformed ? Tone::error : Tone::warning;
        write_output(
            fmt::format("{}: {} {}\n", printable(place), paint(Stream::output, tone, heading), printable(detail)));
    }

    [[nodiscard]] bool is_inherited(const lines::Line& line) const {
        for (std::string& tag : tooling::fallback_languages(tooling::language_tag(language_))) {
            if (!all_.contains(tag)) std::ranges::replace(tag, '-', '_');
            const auto parent = all_.find(tag);
            if (parent != all_.end() && parent->second.judge(line).standing == Standing::translated) return true;
        }
        return false;
    }

    void judge(const lines::Line& line) {
        // Lines that share an entry are translated, and paid for, once.
        if (!judged_.emplace(line.context(), line.wording).second) return;
        const lines::Verdict verdict = catalogue_.judge(line);
        const std::size_t words = lines::count_words(line.wording);
        const std::string title = fmt::format("\"{}\"{}{}", line.wording, line.id.empty() ? "" : " @", line.id);
        if (verdict.entry == nullptr)
            return add(is_inherited(line) ? Standing::translated : Standing::missing, words, line.place(), title);
        used_.insert(verdict.entry);
        add(verdict.standing, words, place_of(verdict.entry->line), fmt::format("{}: {}", title, verdict.reason));
    }

    /// The game reads these too, and complains of a bad one.
    void judge_unused(const lines::PoEntry& entry) {
        const std::string fault = entry.is_fuzzy ? "" : lines::fault_of(entry.translation, entry.source);
        const char* reason = entry.context ? "no script has this line" : "it has no msgctxt";
        add(fault.empty() ? Standing::stale : Standing::malformed, 0, place_of(entry.line),
            fmt::format("\"{}\": {}", entry.source, fault.empty() ? reason : fault));
    }

    const std::string& language_;
    const Catalogues& all_;
    const lines::Translations& catalogue_;
    std::array<Tally, names.size()> tallies_{};
    std::set<std::pair<std::string_view, std::string_view>> judged_;
    std::set<const lines::PoEntry*> used_;
};

}  // namespace

ExitCode execute(const CheckLinesCommand& command) {
    const Result<std::filesystem::path> root = lines::named_root(paths::from(command.root));
    if (!root) return refuse_script(root.error());
    const Result<std::vector<lines::Line>> current = lines::read_lines(*root);
    if (!current) return refuse_script(current.error());
    Catalogues all;
    for (const auto& [language, path] : lines::find_catalogues(*root)) {
        Result<lines::Translations> read = lines::Translations::read(path);
        if (!read) return refuse_script(read.error());
        all.emplace(language, std::move(*read));
    }
    if (all.empty()) {
        write_output(fmt::format("{}, and no catalogue in {}\n", lines::counted(current->size(), "line"),
                                 printable(paths::text(paths::normal(*root / "locale")))));
    }
    bool is_sound = true;
    for (const auto& [language, catalogue] : all) is_sound &= LanguageReport(language, all).show(*current);
    return is_sound ? ExitCode::success : ExitCode::failure;
}

}  // namespace bide::tools
