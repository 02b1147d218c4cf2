#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "tests/edits/author.hpp"

namespace bide::edits {

Author::Items Author::items(bool can_reorder) {
    constexpr std::array openings{"", "", "Take the ", "Ask the innkeeper about the "};
    const std::size_t count = 2 + below(2);
    const Text opening = openings.at(below(openings.size()));
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    const std::size_t one = below(count);
    const std::size_t other = (one + 1 + below(count - 1)) % count;
    const auto gap = static_cast<std::ptrdiff_t>(one_in(2) ? 0 : below(count + 1));
    if (can_reorder && edit(Edit::reorder)) std::swap(order[one], order[other]);
    if (edit(Edit::insert)) order.insert(order.begin() + gap, count);
    const bool is_reworded = edit(Edit::reword);

    Items all;
    for (std::size_t index = 0; index <= count; ++index) {
        const Text own = index < count ? word() : Text(added_word);
        const auto place = static_cast<std::size_t>(std::ranges::find(order, index) - order.begin());
        all.push_back({own, fmt::format("\"{}{}{}\"", opening, is_reworded && index == one ? "old " : "", own),
                       std::to_string(place), place < order.size() ? place : absent});
    }
    return all;
}

Author::Text Author::listed(const Items& items, const std::function<Text(const Item&)>& text_of) {
    std::map<std::size_t, Text> texts;
    for (const Item& item : items) {
        if (item.place != absent) texts[item.place] = text_of(item);
    }
    Text list;
    for (const auto& [place, text] : texts) list += (place > 0 ? ", " : "") + text;
    return list;
}

// Gives an expression for the List of labels, which is right after the statements of `preparation`.
Author::Text Author::options(const Items& items, Text& preparation) {
    Text labels = '[' + listed(items, &Item::label) + ']';
    const std::size_t kind = below(7);
    if (kind < 2) return labels;
    if (kind == 2) return function("offers", "", [&] { return "return " + labels + ";\n"; }) + "()";
    if (kind == 3) {
        const Text constant = name("OPTIONS");
        return declare_somewhere(constant, [&] { return fmt::format("const {} = {};\n", constant, labels); });
    }
    const Text variable = name("options");
    preparation = fmt::format("var {} = {};\n", variable, kind == 4 ? labels : "[]");
    if (kind == 5) {
        Items in_order = items;
        std::ranges::sort(in_order, {}, &Item::place);
        for (const Item& item : in_order) {
            if (item.place != absent) preparation += fmt::format("push({}, {});\n", variable, item.label);
        }
    } else if (kind == 6) {
        preparation += fmt::format("for (label in {}) push({}, label);\n", labels, variable);
    }
    preparation += meanwhile();
    return variable;
}

Author::Text Author::menu() {
    const Items all = items(true);
    Text preparation;
    Text asked;
    const std::size_t kind = below(8);
    if (kind == 0) {
        asked = fmt::format("Pick({})", listed(all, &Item::label));
    } else {
        const Text offered = options(all, preparation);
        const auto helper = [this] {
            const Text before = meanwhile();
            const Text answer = name("answer");
            if (one_in(2)) return before + "return Choose(offered);\n";
            return fmt::format("{0}var {1} = Choose(offered);\n{2}return {1};\n", before, answer, meanwhile());
        };
        const Text asker = kind == 1 ? "Favourite" : kind < 4 ? function("ask", "offered", helper) : "Choose";
        asked = fmt::format("{}({})", asker, offered);
    }
    const bool is_an_index = one_in(3);
    return preparation + carry(asked, [&](const Text& value) {
               return is_an_index ? index_with(value, all) : branch_on(value, all);
           });
}

Author::Text Author::branch_on(const Text& value, const Items& items) {
    const std::size_t form = below(5);
    const bool has_else = one_in(2);
    struct Arm {
        std::size_t place;
        Text test;
        Text body;
    };
    std::vector<Arm> arms;
    for (const Item& item : items) {
        const std::size_t kind = form == 0 ? 0 : below(item.word == added_word ? 2 : 5);
        Text body = fmt::format("{}(\"{}\");\n", kind == 1 ? "Say" : "Do", item.word);
        if (form == 0) body = '"' + item.word + '"';
        if (kind == 2) body = fmt::format("{} += {};\n", gold_, 1 + below(99));
        if (kind == 3) body.insert(0, meanwhile());
        if (kind == 4) body += episodes(1);
        if (item.place != absent) arms.push_back({item.place, fmt::format("{} == {}", value, item.code), body});
    }
    // Either the arms follow their items, or they stay where they are and their numbers change.
    if (one_in(2)) std::ranges::sort(arms, {}, &Arm::place);
    Text text;
    for (const Arm& arm : arms) {
        const bool is_first = &arm == &arms.front();
        const bool is_last = &arm == &arms.back();
        if (form == 0) {
            text += is_last ? arm.body : fmt::format("{} ? {} : ", arm.test, arm.body);
        } else if (form == 1) {
            text += fmt::format("if ({}) {{\n{}}}\n", arm.test, arm.body);
        } else {
            const Text test = is_last && has_else ? "" : "if (" + arm.test + ") ";
            text += fmt::format("{}{}{{\n{}}}{}", is_first ? "" : " else ", test, arm.body, is_last ? "\n" : "");
        }
    }
    return form == 0 ? "Do(" + text + ");\n" : text;
}

Author::Text Author::index_with(const Text& value, const Items& items) {
    const Text words = '[' + listed(items, [](const Item& item) { return '"' + item.word + '"'; }) + ']';
    const Text constant = name("PRIZES");
    switch (below(5)) {
        case 0: return fmt::format("Do({}[{}]);\n", words, value);
        case 1: {
            const auto action = [](const Item& item) { return fmt::format("fn () {{ Walk(\"{}\"); }}", item.word); };
            return fmt::format("[{}][{}]();\n", listed(items, action), value);
        }
        case 2: {
            const auto entry = [](const Item& item) { return fmt::format("[{}]: \"{}\"", item.code, item.word); };
            return fmt::format("Do({{{}}}[{}]);\n", listed(items, entry), value);
        }
        case 3: {
            const auto price = [&](const Item& item) { return std::to_string(10 + (&item - items.data())); };
            return fmt::format("{} += [{}][{}];\n", gold_, listed(items, price), value);
        }
        default:
            const auto declaration = [&] { return fmt::format("const {} = {};\n", constant, words); };
            return fmt::format("Do({}[{}]);\n", declare_somewhere(constant, declaration), value);
    }
}

Author::Text Author::table() {
    const std::size_t use = below(5);
    const bool is_looped_over = use == 0;
    const Items all = items(!is_looped_over);
    const std::size_t shape = below(4);
    const Text member = std::array{"", ".name", ".name", "[0]"}.at(shape);
    const Text rows = '[' +
                      listed(all,
                             [&](const Item& item) {
                                 const auto price = 5 * (1 + (&item - all.data()));
                                 if (shape == 0) return item.label;
                                 if (shape == 1) return fmt::format("{{name: {}, price: {}}}", item.label, price);
                                 if (shape == 2) return fmt::format("{{kind: \"ware\", name: {}}}", item.label);
                                 return fmt::format("[{}, {}]", item.label, price);
                             }) +
                      ']';

    const std::size_t home = below(5);
    Text declared = name(home == 0 ? "wares" : "WARES");
    // A variable is within reach of this script alone.
    const bool is_variable = home == 0 && (is_looped_over || use > 2);
    const Text text = is_variable ? fmt::format("var {} = {};\n", declared, rows) : "";
    const auto table = [&] {
        if (is_variable) return declared;
        const Text value = home == 1 ? "{rows: " + rows + "}" : rows;
        return declare_somewhere(declared, [&] { return fmt::format("const {} = {};\n", declared, value); }) +
               (home == 1 ? ".rows" : "");
    };
    if (is_looped_over) return text + table_loop(table(), member);
    const Text code = all.at(below(all.size() - 1)).code;
    if (use <= 2) {
        return carry(code, [&](const Text& place) { return fmt::format("Do({}[{}]{});\n", table(), place, member); });
    }
    const Text index = '[' + code + ']';
    const bool carries_row = use == 3;
    return text + carry(table() + (carries_row ? index : ""), [&](const Text& value) {
               return fmt::format("Do({}{}{});\n", value, carries_row ? "" : index, member);
           });
}

Author::Text Author::table_loop(const Text& table, const Text& member) {
    const Text row = name("row");
    const std::size_t form = below(5);
    const Text read = (form < 2 ? row : fmt::format("{}[{}]", table, row)) + member;
    const Text body = fmt::format("{}Walk({});\n", one_in(2) ? fmt::format("Say({});\n", read) : "", read);
    switch (form) {
        case 0: return fmt::format("for ({} in {}) {{\n{}}}\n", row, table, body);
        case 1: return fmt::format("for (place, {} in {}) {{\n{}}}\n", row, table, body);
        case 2: return fmt::format("for ({} in 0..len({})) {{\n{}}}\n", row, table, body);
        case 3: return fmt::format("for ({}, unused in {}) {{\n{}}}\n", row, table, body);
        default: return fmt::format("var {0} = 0;\nwhile ({0} < len({1})) {{\n{2}{0}++;\n}}\n", row, table, body);
    }
}

Author::Text Author::states() {
    Items all = items(true);
    const std::size_t first = edit(Edit::renumber_states) ? 1 : 0;
    const bool is_named = !one_in(3);
    for (Item& item : all) {
        const Text constant = name("STATE");
        if (item.place == absent) continue;
        item.code = std::to_string(first + item.place);
        if (!is_named) continue;
        // Whoever reads the state may be in another script.
        declarations_["lib"] += fmt::format("const {} = {};\n", constant, item.code);
        item.code = constant;
    }
    const auto here = [&] {
        Items named = all;
        for (Item& item : named) item.code = (is_named && script_ != "lib" ? "lib." : "") + item.code;
        return named;
    };
    const Items own = here();
    if (!one_in(3)) {
        return carry(own.at(below(own.size() - 1)).code, [&](const Text& value) { return branch_on(value, here()); });
    }
    const Text state = name("state");
    const Text first_step = meanwhile();
    return fmt::format(
        "var {0} = {1};\nwhile (true) {{\n{3}if ({0} == {1}) {{\n{0} = {2};\nWalk(\"{4}\");\n"
        "}} else if ({0} == {2}) {{\nWalk(\"{5}\");\nbreak;\n}}\n}}\n",
        state, own[0].code, own[1].code, first_step, own[0].word, own[1].word);
}

}  // namespace bide::edits
