// The author throws the same dice for every version: an edit changes what is written, and never what is decided.
// C++ evaluates arguments in any order, so no expression here holds two calls that throw dice or number something.
#pragma once

#include <fmt/format.h>

#include <functional>

#include "tests/edits/story.hpp"
#include "tests/properties/program.hpp"

namespace bide::edits {

class Author {
public:
    Author(std::uint64_t seed, const Numbers& edited_sites, const Numbers& omitted_parts, const Numbers& earlier_sites)
        : dice_(seed), edited_sites_(edited_sites), omitted_parts_(omitted_parts), earlier_sites_(earlier_sites) {}

    Story write();

private:
    using Text = std::string;
    using Writer = std::function<Text()>;
    /// Gives the statements that act on an expression's value.
    using Reader = std::function<Text(const Text& value)>;

    /// An option, a row or a state.
    struct Item {
        Text word;
        Text label;         ///< A String literal that ends in the word.
        Text code{};        ///< What stands for it in this version.
        std::size_t place;  ///< In this version, or `absent`.
    };
    /// In the order of the first version, and then one that an edit may add.
    using Items = std::vector<Item>;
    static constexpr std::size_t absent = SIZE_MAX;

    // story.cpp: the tools, and the episodes that hold others.
    std::size_t below(std::size_t bound) { return dice_.below(bound); }
    bool one_in(std::size_t bound) { return below(bound) == 0; }
    bool edit(Edit kind);
    Text part(const Writer& writer);
    Text word();
    Text name(std::string_view stem, Edit kind = Edit::rename_variable);
    Text lasting_name(std::string_view stem);
    void declare(const Text& declaration) { declarations_[script_] += declaration; }
    Text in_script(const Text& script, const Writer& writer);
    Text declare_somewhere(const Text& declared, const Writer& declaration, bool is_moved = false);
    Text function(std::string_view stem, const Text& parameters, const Writer& body);
    Text scene(const Writer& body);
    Text episodes(std::size_t count);
    Text episode();
    Text pause();
    Text deed();
    Text talk();
    Text flag();
    Text loop();
    Text errand();
    Text listener();
    Text threads();

    // meanings.cpp: the episodes in which a value stands for something.
    Items items(bool can_reorder);
    static Text listed(const Items& items, const std::function<Text(const Item&)>& text_of);
    Text menu();
    Text options(const Items& items, Text& preparation);
    Text table();
    Text table_loop(const Text& table, const Text& member);
    Text states();
    Text branch_on(const Text& value, const Items& items);
    Text index_with(const Text& value, const Items& items);

    // journeys.cpp: the ways from where a value is made to where it is read.
    Text carry(const Text& made, const Reader& read);
    Text carry_in_data(const Text& made, const Reader& read);
    Text carry_by_call(const Text& made, const Reader& read);
    Text carry_to_process(const Text& made, const Reader& read);
    Text meanwhile();

    properties::Dice dice_;
    const Numbers& edited_sites_;
    const Numbers& omitted_parts_;
    const Numbers& earlier_sites_;
    Story story_;
    Scripts declarations_;
    Text script_ = "main";
    Text gold_;
    std::size_t words_ = 0;
    std::size_t names_ = 0;
    int depth_ = 0;
};

}  // namespace bide::edits
