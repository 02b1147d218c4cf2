#include <algorithm>
#include <sstream>
#include <utility>

#include "tests/edits/author.hpp"

namespace bide::edits {
namespace {

constexpr int deepest = 2;

constexpr std::array nouns{"sword",  "potion", "rope",   "lantern", "bridge", "wolf",   "crown",  "apple",
                           "dagger", "mill",   "bishop", "ferry",   "gem",    "oxcart", "quill",  "tavern",
                           "anvil",  "key",    "shield", "harp",    "idol",   "jug",    "nettle", "urchin"};

std::string indented(const std::string& text) {
    std::string result;
    std::size_t depth = 0;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('}')) --depth;
        result += std::string(4 * depth, ' ') + line + '\n';
        if (line.ends_with('{')) ++depth;
    }
    return result;
}

}  // namespace

Story write_story(std::uint64_t seed, const Numbers& edited_sites, const Numbers& omitted_parts,
                  const Numbers& earlier_sites) {
    return Author(seed, edited_sites, omitted_parts, earlier_sites).write();
}

Story Author::write() {
    words_ = below(nouns.size());
    gold_ = lasting_name("$gold");
    const Text body = episodes(1 + below(2));
    declare(gold_ + " = 0;\n" + body + "Do(\"{" + gold_ + "}\");\n");
    for (const auto& [script, text] : declarations_) {
        const bool imports = text.find("lib.") != Text::npos;
        story_.scripts[script] = (imports ? "import \"lib\" as lib;\n" : "") + indented(text);
    }
    return story_;
}

bool Author::edit(Edit kind) {
    story_.sites.push_back(kind);
    return edited_sites_.contains(story_.sites.size() - 1);
}

Author::Text Author::part(const Writer& writer) {
    if (!omitted_parts_.contains(story_.parts++)) return writer();
    const Scripts before = declarations_;
    writer();
    declarations_ = before;
    return "";
}

Author::Text Author::word() {
    const std::size_t round = words_ / nouns.size();
    return nouns.at(words_++ % nouns.size()) + (round > 0 ? std::to_string(round) : "");
}

Author::Text Author::name(std::string_view stem, Edit kind) {
    const bool is_renamed = edit(kind);
    return fmt::format("{}{}{}", is_renamed ? "my_" : "", stem, ++names_);
}

// Of a global or a top-level variable. A second patch may change it back.
Author::Text Author::lasting_name(std::string_view stem) {
    const bool was_renamed = earlier_sites_.contains(story_.sites.size());
    const bool is_renamed = edit(Edit::rename_with_a_line);
    const Text first = fmt::format("{}{}", stem, ++names_);
    const Text second = first + "_now";
    Text& lines = declarations_[stem.starts_with('$') ? "main" : script_];
    if (was_renamed || is_renamed) lines += fmt::format("renamed {} to {};\n", first, second);
    if (was_renamed && !is_renamed) lines += fmt::format("renamed {} to {};\n", second, first);
    return is_renamed ? second : first;
}

Author::Text Author::in_script(const Text& script, const Writer& writer) {
    const Text outer = std::exchange(script_, script);
    Text text = writer();
    script_ = outer;
    return text;
}

// Declares a function or a constant here or in the library, and gives what it is called here.
Author::Text Author::declare_somewhere(const Text& declared, const Writer& declaration, bool is_moved) {
    const Text home = one_in(4) != is_moved ? "lib" : script_;
    const Text text = in_script(home, declaration);
    declarations_[home] += text;
    return (home != script_ ? "lib." : "") + declared;
}

Author::Text Author::function(std::string_view stem, const Text& parameters, const Writer& body) {
    const Text called = name(stem, Edit::rename_function);
    const auto declaration = [&] { return fmt::format("fn {}({}) {{\n{}}}\n", called, parameters, body()); };
    return declare_somewhere(called, declaration, edit(Edit::move_function));
}

// Makes a script, and gives its name as a literal.
Author::Text Author::scene(const Writer& body) {
    const Text script = fmt::format("scene{}", ++names_);
    const Text text = in_script(script, body);
    declarations_[script] += text;
    return '"' + script + '"';
}

Author::Text Author::episodes(std::size_t count) {
    Text text;
    while (count-- > 0) text += part([this] { return episode(); });
    return text;
}

Author::Text Author::episode() {
    static constexpr std::array kinds{&Author::talk,     &Author::menu,   &Author::menu,  &Author::menu,
                                      &Author::menu,     &Author::table,  &Author::table, &Author::table,
                                      &Author::states,   &Author::errand, &Author::flag,  &Author::loop,
                                      &Author::listener, &Author::threads};
    const bool is_a_function = one_in(4);
    const bool is_wrapped = one_in(8);
    const bool changes_function = edit(is_a_function ? Edit::inline_function : Edit::extract_function);
    const bool changes_wrapping = edit(is_wrapped ? Edit::unwrap : Edit::wrap);
    const Text called = name("act", Edit::rename_function);
    const bool is_moved = is_a_function && edit(Edit::move_function) && !changes_function;
    const auto kind = depth_ >= deepest || (depth_ > 0 && one_in(2)) ? &Author::talk : kinds.at(below(kinds.size()));

    const Text home = is_moved ? "lib" : script_;
    ++depth_;
    Text text = in_script(home, [&] { return (this->*kind)(); });
    --depth_;
    if (is_wrapped != changes_wrapping) text = "if (!$never) {\n" + text + "}\n";
    if (is_a_function == changes_function) return text;
    declarations_[home] += fmt::format("fn {}() {{\n{}}}\n", called, text);
    return fmt::format("{}{}();\n", home != script_ ? "lib." : "", called);
}

Author::Text Author::pause() {
    switch (below(6)) {
        case 0: return "wait_ticks(1);\n";
        case 1: return "Say(\"Hm\");\n";
        case 2: return fmt::format("Walk(\"{}\");\n", word());
        default: break;
    }
    constexpr std::array openings{"Have you seen the", "Mind the", "I once had a"};
    const char* opening = openings.at(below(openings.size()));
    const bool is_reworded = edit(Edit::reword);
    return fmt::format("Say(\"{}{} {}\");\n", opening, is_reworded ? " old" : "", word());
}

Author::Text Author::deed() {
    return one_in(3) ? fmt::format("{} += {};\n", gold_, 1 + below(99)) : fmt::format("Do(\"{}\");\n", word());
}

Author::Text Author::talk() {
    Text text;
    for (std::size_t count = 1 + below(2); count > 0; --count) {
        text += part([this] {
            const Text added = one_in(2) ? "wait_ticks(1);\n" : fmt::format("Say(\"Mind the {}\");\n", added_word);
            Text line = pause();
            const Text done = one_in(2) ? deed() : "";
            const bool is_a_deed = line.starts_with("Walk");
            if (edit(Edit::remove_line) && !is_a_deed) line.clear();
            if (edit(Edit::add_line)) line.insert(0, added);
            return edit(Edit::move_line) && !is_a_deed ? done + line : line + done;
        });
    }
    return text;
}

Author::Text Author::flag() {
    const Text global = lasting_name("$met");
    const Text between = episodes(1);
    const Text again = episodes(1);
    return fmt::format("{0} = !{0};\n{1}if ({0}) {{\n{2}}} else {{\n{3}}}\n", global, between, again, deed());
}

Author::Text Author::loop() {
    const Text round = name("round");
    const Text body = episodes(1);
    switch (below(3)) {
        case 0: return fmt::format("for ({0} in 0..2) {{\n{1}Do(\"{{{0}}}\");\n}}\n", round, body);
        case 1: return fmt::format("for (var {0} = 0; {0} < 2; {0}++) {{\n{1}}}\n", round, body);
        default: return fmt::format("var {0} = 0;\nwhile ({0} < 2) {{\n{0}++;\n{1}}}\n", round, body);
    }
}

// A function with two parameters, which is called twice.
Author::Text Author::errand() {
    const Text first = name("what");
    const Text second = name("where");
    const bool is_swapped = edit(Edit::reorder_parameters);
    const auto pair = [&](const Text& one, const Text& other) {
        return is_swapped ? other + ", " + one : one + ", " + other;
    };
    const auto body = [&] {
        const Text before = meanwhile();
        return fmt::format("{}Do({});\n{}Walk({});\n", before, first, meanwhile(), second);
    };
    const bool is_a_closure = one_in(3);
    Text called = is_a_closure ? fmt::format("fn ({}) {{\n{}}}", pair(first, second), body())
                               : function("errand", pair(first, second), body);
    Text text;
    if (is_a_closure || one_in(3)) {
        // A frame stays with a function in a variable, but moves away from one in a global.
        const Text variable = name("job");
        const bool is_global = names_ % 2 == 0;
        text =
            is_global ? fmt::format("$job{} = {};\n", names_, called) : fmt::format("var {} = {};\n", variable, called);
        called = is_global ? fmt::format("$job{}", names_) : variable;
    }
    for (int call = 0; call < 2; ++call) {
        text += part([&] {
            const Text what = '"' + word() + '"';
            const Text where = '"' + word() + '"';
            return fmt::format("{}{}({});\n", meanwhile(), called, pair(what, where));
        });
    }
    return text;
}

Author::Text Author::listener() {
    const Text event = word();
    const Text ear = name("ear");
    const auto body = [&] { return fmt::format("{}raise(\"{} done\");\n", episodes(1), event); };
    const Text handler = one_in(2) ? function("hear", "", body) : "fn () {\n" + body() + "}";
    const bool is_kept = depth_ > 1 || one_in(2);
    return fmt::format("{0}on(\"{1}\", {2});\n{3}raise(\"{1}\");\nlock(\"{1} done\");\n{4}",
                       is_kept ? "var " + ear + " = " : "", event, handler, meanwhile(),
                       is_kept ? "cancel(" + ear + ");\n" : "");
}

Author::Text Author::threads() {
    const std::size_t kind = below(4);
    if (kind == 0) return fmt::format("await(start({}));\n", scene([this] { return episodes(1); }));
    const Text first = episodes(1);
    const Text added = edit(Edit::add_branch) ? "wait_ticks(1);\n" : "";
    if (kind == 1) return fmt::format("race {{\n{{\n{}}}\nlock(\"Never\");\n}}\n", first);
    story_.has_one_thread = false;
    const Text second = episodes(1);
    if (kind == 2) return fmt::format("together {{\n{}{{\n{}}}\n{{\n{}}}\n}}\n", added, first, second);
    return fmt::format("var {0} = spawn {{\n{1}}};\n{2}await({0});\n", name("aside"), first, second);
}

}  // namespace bide::edits
