// One PO file, with all that it holds, to judge and to edit.
#pragma once

#include <bide/error.hpp>
#include <filesystem>
#include <map>

#include "tools/lines/po_text.hpp"

namespace bide::tools::lines {

enum class Standing : std::uint8_t { translated, missing, stale, malformed };

struct Verdict {
    Standing standing = Standing::missing;
    const PoEntry* entry = nullptr;  ///< Null if it is missing. It lasts until the next edit.
    std::string reason{};            ///< Why it is stale or malformed.
};

class Translations {
public:
    /// Errors: `file`.
    static Result<Translations> read(const std::filesystem::path& path);
    /// There need be no file yet. It refuses one with a problem, as a rewrite would lose that entry. Errors: `file`.
    static Result<Translations> read_to_edit(const std::filesystem::path& path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] const tooling::PoFile& file() const { return file_; }
    [[nodiscard]] Verdict judge(const Line& line) const;

    /// The entry keeps its comments, and is no longer fuzzy.
    void translate(const Line& line, const std::string& translation);
    /// Gives each line with an id, unless it has a translation, the one that it had without the id. `lines` are all
    /// those of the root. Tells how many.
    std::size_t follow_ids(const std::vector<Line>& lines);
    /// Only if it has changed. Errors: `file`.
    Status write() const;

private:
    using BySource = std::map<std::string, std::size_t>;

    /// The position of the entry with its wording, obsolete or not, or else of the only other one that its id has.
    [[nodiscard]] std::optional<std::size_t> position_of(const Line& line) const;
    [[nodiscard]] const PoEntry* filled_entry(std::optional<std::size_t> position) const;
    void put(std::optional<std::size_t> position, PoEntry entry);

    std::filesystem::path path_;
    tooling::PoFile file_;
    std::map<std::string, BySource> positions_;  ///< By context.
    bool has_crlf_ = false;
    bool has_changed_ = false;
};

}  // namespace bide::tools::lines
