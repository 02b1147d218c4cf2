#include "tools/lines/translations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tools/lines/script_file.hpp"

namespace bide::tools::lines {
namespace {

namespace fs = std::filesystem;

/// Takes off the flag, and the earlier wording that msgmerge notes with it.
void clear_fuzzy(PoEntry& entry) {
    constexpr std::string_view flag = "fuzzy";
    constexpr std::string_view separators = ", \t";
    entry.is_fuzzy = false;
    for (std::string& comment : entry.comments) {
        const std::size_t found = tooling::find_fuzzy_flag(comment);
        if (found == std::string::npos) continue;
        comment.erase(found, comment.find_first_not_of(separators, found + flag.size()) - found);
        comment.erase(comment.find_last_not_of(separators) + 1);
        if (comment == "#" || comment == "#=") comment.clear();
    }
    std::erase_if(entry.comments, [](const std::string& comment) {
        return comment.empty() || comment.starts_with("#|") || comment.starts_with("#~|");
    });
}

}  // namespace

Result<Translations> Translations::read(const fs::path& path) {
    const Result<std::string> bytes = read_bytes(path);
    if (!bytes) return bytes.error();
    Translations all;
    all.path_ = path;
    all.file_ = tooling::read_po(*bytes);
    all.has_crlf_ = bytes->find("\r\n") != std::string::npos;
    const std::vector<PoEntry>& entries = all.file_.entries;
    for (std::size_t position = 0; position < entries.size(); ++position) {
        const PoEntry& entry = entries[position];
        if (!entry.context) continue;
        const auto [first, is_new] = all.positions_[*entry.context].try_emplace(entry.source, position);
        if (is_new || entry.is_obsolete) continue;
        if (entries[first->second].is_obsolete) {
            first->second = position;
        } else {
            all.file_.problems.push_back(
                {entry.line, fmt::format("this entry repeats that of line {}", entries[first->second].line)});
        }
    }
    return all;
}

Result<Translations> Translations::read_to_edit(const fs::path& path) {
    if (std::error_code problem; !fs::is_regular_file(path, problem)) {
        Translations fresh;
        fresh.path_ = path;
        return fresh;
    }
    Result<Translations> all = read(path);
    if (!all || all->file_.problems.empty()) return all;
    const tooling::PoProblem& first = all->file_.problems.front();
    return Error{"file", fmt::format("{}:{}: {}; mend that first, as a rewrite of the file would lose it",
                                     path.string(), first.line, first.message)};
}

std::optional<std::size_t> Translations::position_of(const Line& line) const {
    const auto context = positions_.find(line.context());
    if (context == positions_.end()) return std::nullopt;
    if (const auto exact = context->second.find(line.wording); exact != context->second.end()) return exact->second;
    // The other entries of a script's context are those of other lines.
    if (line.context() == line.script) return std::nullopt;
    std::optional<std::size_t> only;
    for (const auto& [source, position] : context->second) {
        if (file_.entries[position].is_obsolete) continue;
        if (only) return std::nullopt;
        only = position;
    }
    return only;
}

const PoEntry* Translations::filled_entry(std::optional<std::size_t> position) const {
    const PoEntry* entry = position ? &file_.entries[*position] : nullptr;
    return entry != nullptr && !entry->is_obsolete && !entry->translation.empty() ? entry : nullptr;
}

Verdict Translations::judge(const Line& line) const {
    const std::optional<std::size_t> own = position_of(line);
    // As in the VM, a line with no entry has the one that it had before it had an id.
    const bool has_own = own && !file_.entries[*own].is_obsolete;
    const PoEntry* entry = filled_entry(has_own ? own : position_of({.script = line.script, .wording = line.wording}));
    if (entry == nullptr) return {};
    if (entry->is_fuzzy) return {Standing::stale, entry, "it is marked fuzzy"};
    if (std::string fault = fault_of(entry->translation, entry->source); !fault.empty())
        return {Standing::malformed, entry, std::move(fault)};
    if (entry->source != line.wording) return {Standing::stale, entry, "its line has been reworded"};
    return {Standing::translated, entry};
}

void Translations::put(std::optional<std::size_t> position, PoEntry entry) {
    if (position) {
        const PoEntry& old = file_.entries[*position];
        positions_[*old.context].erase(old.source);
    } else {
        position = file_.entries.size();
        file_.entries.emplace_back();
    }
    positions_[*entry.context][entry.source] = *position;
    file_.entries[*position] = std::move(entry);
    has_changed_ = true;
}

void Translations::translate(const Line& line, const std::string& translation) {
    const std::optional<std::size_t> position = position_of(line);
    PoEntry entry = position ? file_.entries[*position] : entry_of(line);
    if (entry.translation == translation && entry.source == line.wording && !entry.is_fuzzy && !entry.is_obsolete)
        return;
    entry.source = line.wording;
    entry.translation = translation;
    entry.is_obsolete = false;
    clear_fuzzy(entry);
    put(position, std::move(entry));
}

std::size_t Translations::follow_ids(const std::vector<Line>& lines) {
    std::map<std::size_t, std::vector<const Line*>> heirs;
    std::set<std::optional<std::size_t>> in_use;
    for (const Line& line : lines) {
        const std::optional<std::size_t> own = position_of(line);
        in_use.insert(own);
        if (line.id.empty() || filled_entry(own) != nullptr) continue;
        const std::optional<std::size_t> old = position_of({.script = line.script, .wording = line.wording});
        if (old && !file_.entries[*old].is_obsolete && (!own || filled_entry(old) != nullptr))
            heirs[*old].push_back(&line);
    }
    std::size_t count = 0;
    for (const auto& [old, its_heirs] : heirs) {
        const PoEntry original = file_.entries[old];
        bool is_vacant = !in_use.contains(old);
        for (const Line* heir : its_heirs) {
            PoEntry entry = original;
            entry.context = heir->id;
            std::optional<std::size_t> position = position_of(*heir);
            if (!position && std::exchange(is_vacant, false)) position = old;
            put(position, std::move(entry));
            count += original.translation.empty() ? 0 : 1;
        }
        file_.entries[old].is_obsolete = is_vacant;
    }
    return count;
}

Status Translations::write() const {
    if (!has_changed_) return {};
    std::string text = po_text(file_.entries);
    if (!file_.last_comments.empty()) text += fmt::format("\n{}\n", fmt::join(file_.last_comments, "\n"));
    if (std::ranges::none_of(file_.entries, &PoEntry::is_header))
        text.insert(0, po_text({header_entry(tooling::language_tag(path_.stem().string()))}) + '\n');
    std::string bytes;
    for (const char byte : text) bytes.append(byte == '\n' && has_crlf_ ? "\r" : "") += byte;
    return write_bytes(path_, bytes);
}

}  // namespace bide::tools::lines
