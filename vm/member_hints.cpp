#include "vm/member_hints.hpp"

#include <algorithm>
#include <functional>

#include "base/letter_case.hpp"

namespace bide::vm {

namespace {

// No habit is longer, and a script's key may be of any length.
constexpr size_t longest_member = 32;

// tests/core/habits.txt has an example of each.
constexpr MemberHint member_hints[] = {
    {"List", "length len size count", "write `len(list)`"},
    {"List", "is_empty empty", "write `len(list) == 0`"},
    {"List", "push append add push_back", "write `push(list, x)`"},
    {"List", "pop pop_back", "write `pop(list)`, or `remove_at(list, i)`"},
    {"List", "shift pop_front dequeue", "write `remove_at(list, 0)`"},
    {"List", "unshift push_front", "write `insert(list, 0, x)`"},
    {"List", "insert", "write `insert(list, i, x)`"},
    {"List", "remove_at pop_at splice", "`remove_at(list, i)` takes an item out, and `insert(list, i, x)` adds one"},
    {"List", "remove erase", "write `if (has(list, x)) remove_at(list, index_of(list, x));`"},
    {"List", "clear", "write `while (len(list) > 0) pop(list);`"},
    {"List", "includes contains has", "write `has(list, x)`"},
    {"List", "index_of index", "write `index_of(list, x)`"},
    {"List", "find find_index", "`index_of(list, x)` finds a value, and `find(list, f)` an item that passes a test"},
    {"List", "slice get_range", "write `slice(list, from, to)`"},
    {"List", "sort sort_custom order_by", "write `sort(list)`, or `sort(list, fn (a, b) { return a > b; })`"},
    {"List", "reverse", "write `reverse(list)`"},
    {"List", "join", "write `join(list, separator)`"},
    {"List", "copy duplicate clone to_list to_array", "write `copy(list)`"},
    {"List", "first front", "write `list[0]`"},
    {"List", "last back", "write `list[len(list) - 1]`"},
    {"List", "pick_random", "write `pick(list)`"},
    {"List", "fill resize", "`filled(n, x)` makes a List of a given length"},
    {"List", "concat extend add_range append_array", "write `for (x in other) push(list, x);`"},
    {"List", "map filter any all", "write `@(list, f)`"},
    {"List", "select where", "write `map(list, f)` to change each item, or `filter(list, f)` to keep some"},
    {"List", "some every", "write `any(list, f)` or `all(list, f)`"},
    {"List", "sum shuffle", "write `@(list)`"},
    {"List", "for_each reduce", "write a loop: `for (x in list)`"},

    {"Map", "keys values copy", "write `@(map)`"},
    {"Map", "duplicate clone", "write `copy(map)`"},
    {"Map", "size count length len", "write `len(map)`"},
    {"Map", "is_empty", "write `len(map) == 0`"},
    {"Map", "has has_key contains contains_key has_own_property", "write `has(map, key)`"},
    {"Map", "get try_get_value get_value_or_default", "write `map[key]`, or `map[key] ?? fallback`"},
    {"Map", "set add", "write `map[key] = value;`"},
    {"Map", "set_default", "write `map[key] ?\?= value;`"},
    {"Map", "remove delete erase pop", "write `remove(map, key)`"},
    {"Map", "clear", "write `for (key in map) remove(map, key);`"},
    {"Map", "items entries for_each", "write `for (key, value in map)`"},

    {"String", "length len size", "write `len(text)`"},
    {"String", "is_empty empty", "write `text == \"\"`"},
    {"String", "upper to_upper to_upper_case", "write `upper(text)`"},
    {"String", "lower to_lower to_lower_case", "write `lower(text)`"},
    {"String", "pad_left pad_start rjust lpad", "write `pad_left(text, width, fill)`"},
    {"String", "pad_right pad_end ljust rpad", "write `pad_right(text, width, fill)`"},
    {"String", "repeat rep", "write `repeat(text, n)`"},
    {"String", "trim strip strip_edges", "write `trim(text)`"},
    {"String", "split", "write `split(text, separator)`"},
    {"String", "join", "write `join(list, separator)`"},
    {"String", "replace replace_all gsub", "write `replace(text, old, new)`"},
    {"String", "starts_with begins_with", "write `starts_with(text, prefix)`"},
    {"String", "ends_with", "write `ends_with(text, suffix)`"},
    {"String", "includes contains", "write `has(text, part)`"},
    {"String", "index_of index find", "write `index_of(text, part)`"},
    {"String", "slice substring substr sub left right", "write `slice(text, from, to)`"},
    {"String", "char_at", "write `text[i]`"},
    {"String", "format", "put the values in the string, as in \"Gold: {gold}\""},
    {"String", "concat", "join strings with `+`"},
    {"String", "to_int to_float", "write `num(text)`"},
    {"String", "equals", "compare strings with `==`"},

    {"Vec", "length len magnitude", "write `length(v)`"},
    {"Vec", "normalized normalize unit", "write `normalized(v)`"},
    {"Vec", "dot cross", "write `@(a, b)`"},
    {"Vec", "distance distance_to", "write `distance(a, b)`"},
    {"Vec", "angle", "write `angle(v)`"},
    {"Vec", "rotated rotate", "write `rotated(v, radians)`"},
    {"Vec", "lerp", "write `lerp(a, b, t)`"},

    {"Number", "to_fixed", "write `fixed(n, digits)`"},
    {"Number Bool String List Map", "to_string", "write `str(x)`"},
    {"Process", "cancel stop kill abort", "write `cancel(process)`"},
    {"Process", "then join wait result", "write `await(process)`"},
    {"Process", "pause resume", "write `@(process)`"},
    {"Process", "alive is_alive is_running", "write `alive(process)`"},
    {"Function", "call invoke", "call a function as `f(x)`"},
    // Python has modules with the names of the built-ins `random` and `time`.
    {"Function", "randint randrange random uniform", "write `random()`, or `random(a, b)` for a whole Number"},
    {"Function", "choice", "write `pick(list)`"},
    {"Function", "sleep", "write `wait(seconds)`"},
    {"Function", "time", "write `time()`"},
};

bool is_same_but_for_style(std::string_view first, std::string_view second) {
    for (;; first.remove_prefix(1), second.remove_prefix(1)) {
        if (first.starts_with('_')) first.remove_prefix(1);
        if (second.starts_with('_')) second.remove_prefix(1);
        if (first.empty() || second.empty()) return first == second;
        if (base::lower_ascii(first[0]) != base::lower_ascii(second[0])) return false;
    }
}

template <class IsSame>
std::string_view find_word(std::string_view words, std::string_view wanted, IsSame is_same) {
    while (!words.empty()) {
        const std::string_view word = words.substr(0, words.find(' '));
        if (is_same(word, wanted)) return word;
        words.remove_prefix(std::min(word.size() + 1, words.size()));
    }
    return {};
}

}  // namespace

std::string MemberHint::about(std::string_view owner, std::string_view member) const {
    if (find_word(owners, owner, std::equal_to{}).empty()) return {};
    const std::string_view spelling = find_word(members, member, is_same_but_for_style);
    if (spelling.empty() && !members.empty()) return {};
    std::string text{hint};
    if (const size_t mark = text.find('@'); mark != std::string::npos) text.replace(mark, 1, spelling);
    return text;
}

std::string hint_for_member(std::string_view type, std::string_view member) {
    if (member.size() > longest_member) return {};
    for (const MemberHint& row : member_hints) {
        if (std::string hint = row.about(type, member); !hint.empty()) return hint;
    }
    return {};
}

std::string hint_for_call_of_nil(std::string_view before) {
    before.remove_prefix(before.size() - std::min(before.size(), longest_member));
    before = before.substr(0, before.find_last_not_of(' ') + 1);
    const size_t dot = before.rfind('.');
    const std::string hint = dot != std::string_view::npos ? hint_for_member("Map", before.substr(dot + 1)) : "";
    return hint.empty() ? hint : "a Map has no built-in methods, so " + hint;
}

}  // namespace bide::vm
