// Writes a story from a seed, in as many versions as are wanted. They all mean the same.
//
// A story speaks to the game through `Say`, `Do` and the natives that ask the player something. Only the last word of a
// line, a deed or an option counts, so the rest can be reworded. What an edit adds ends in `added_word`, which the
// player never picks and the game never notes.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace bide::edits {

constexpr std::string_view added_word = "novelty";

enum class Edit : std::uint8_t {
    reorder,
    insert,
    renumber_states,
    rename_variable,
    rename_function,
    reorder_parameters,
    extract_function,
    inline_function,
    move_function,
    wrap,
    unwrap,
    reword,
    add_line,
    remove_line,
    move_line,
    add_branch,
    rename_with_a_line,
};

using Scripts = std::map<std::string, std::string, std::less<>>;
using Numbers = std::set<std::size_t>;

struct Story {
    Scripts scripts;          ///< It begins with `main`.
    std::vector<Edit> sites;  ///< The edits that could be made. Neighbours belong to the same episode.
    std::size_t parts = 0;    ///< How many could be left out.
    bool has_one_thread = true;
};

/// Sites and parts have the same numbers whichever are edited or left out. `earlier_sites` are those that the
/// release before had edited, whose `renamed` lines stay.
Story write_story(std::uint64_t seed, const Numbers& edited_sites, const Numbers& omitted_parts,
                  const Numbers& earlier_sites = {});

}  // namespace bide::edits
