#include "compiler/syntax/syntax_hints.hpp"

// tests/core/habits.txt has an example of each row.
namespace bide::compiler {

namespace {

constexpr std::string_view comment_way = "a comment begins with `//`, or is in `/* */`";
constexpr std::string_view step_way = "`++` and `--` go after the variable, in a statement of their own: `i++;`";
constexpr std::string_view variable_way = "declare a variable with `var`, as in `var x = 1;`";
constexpr std::string_view untyped_way = "declare a variable with `var` and no type, as in `var x = 1;`";
constexpr std::string_view function_way = "declare a function with `fn`, as in `fn name(a, b) { ... }`";
constexpr std::string_view closure_way = "write a function value as `fn (x) => x + 1`";
constexpr std::string_view signature_way = "parameters and results have no types: write `fn name(a, b) { ... }`";
constexpr std::string_view async_way = "any function may wait, so leave out `async`: write `fn name() { ... }`";
constexpr std::string_view one_variable_way = "give each variable a statement of its own";
constexpr std::string_view colon_way = "a block is in `{ }`, with no `:` before it";
constexpr std::string_view end_way = "a block is in `{ }`, with no `end`";
constexpr std::string_view each_way = "write `for (x in list) { ... }`, or `for (key, value in map) { ... }`";
constexpr std::string_view count_way = "count with `for (i in 0..n) { ... }`, which stops before `n`";
constexpr std::string_view switch_way = "write `match (x) { 1, 2 => a(); 3..9 => b(); else => c(); }`";
constexpr std::string_view catch_way = "write `catch (e) { ... }`, which catches everything";
constexpr std::string_view finally_way = "to clean up, put `defer { ... }` before the work";
constexpr std::string_view import_way = "write `import \"path/name\" as name;`; built-ins need no import";
constexpr std::string_view class_way = "there are no classes: write `struct Name { field = 0; fn method() { ... } }`";
constexpr std::string_view and_way = "write `&&` for `and`";
constexpr std::string_view or_way = "write `||` for `or`";
constexpr std::string_view not_equal_way = "write `!=`";
constexpr std::string_view power_way = "for a power, write `pow(x, y)`";
constexpr std::string_view type_way = "`type(x)` gives the name of a type, as in `type(x) == \"Number\"`";
constexpr std::string_view convert_way = "there are no casts: convert with `floor(x)`, `num(text)` or `str(x)`";
constexpr std::string_view join_way = "join strings with `+`, or put a value in one, as in \"Gold: {gold}\"";
constexpr std::string_view interpolate_way = "any string in double quotes can hold values, as in \"Gold: {gold}\"";
constexpr std::string_view list_way = "write a List as `[a, b]`, and a Map as `{key: value}`";
constexpr std::string_view key_way = "a key is followed by `:`, as in `{hp: 3}`";
constexpr std::string_view point_way = "a point needs a digit on each side, as in `0.5` or `1.0`";
constexpr std::string_view bits_way =
    "there are no operators on bits: write `bit_shift(x, n)`, or `bit_shift(x, -n)` to go right";
constexpr std::string_view argument_way = "arguments go by position and have no names; to compare, use ==";

constexpr SyntaxHint token_patterns[] = {
    // Comments, and what looks like them.
    {"^ -- GLUED VALUE ;/)/./[", step_way},
    {"^ -- ;/)", step_way},
    {"SPACED ^ --", comment_way},
    {"SPACED -- ^", comment_way},
    {"^ ++/--", step_way},
    {"START STRING ^ GLUED STRING", comment_way},

    // Loops.
    {"for ^ ... in range (", count_way},
    {"for ^ NAME in NUMBER", count_way},
    {"for ^ NAME =", count_way},
    {"in ... .. ^ GLUED ./=/<", count_way},
    {"for ^ ... in ipairs/enumerate (", "write `for (i, x in list) { ... }`, where `i` counts from 0"},
    {"for ^ NAME", each_way},
    {"for ( ... ^ ... of/in", each_way},
    {"for ( ... ^ :", each_way},
    {"for ( NAME ^ NAME :", each_way},
    {"START << foreach >> ( ... ^", each_way, "for"},
    {"START << foreach >> ( ... ) ^", each_way, "for"},
    {"START do ^ {", "there is no `do`: write `while (true) { ...; if (!condition) break; }`"},
    {"START repeat ^ BREAK", "write `while (true) { ...; if (condition) break; }`"},
    {"START until ^ VALUE", "end a `while (true)` loop with `if (condition) break;`"},
    {"START << loop >> ^ {", "write `while (true) { ... }`", "while (true)"},

    // Conditions and blocks.
    {"START << elif/elseif/elsif >> ... ^", "write `else if (condition) { ... }`", "else if"},
    {"if ^ ... then/:", "write `if (condition) { ... }`"},
    {"while ^ ... do/:", "write `while (condition) { ... }`"},
    {"if/while ^ VALUE/!", "put the condition in `( )`"},
    {") then/do ^", "a block is in `{ }`, with no `then`, `do` or `end`"},
    {"START end ^ BREAK/)", end_way},
    {"^ end BREAK/)", end_way},
    {"START pass ^ BREAK", "leave it out: a block is in `{ }`, and may be empty"},
    {"START if/while/for ( ... ) ^ :", colon_way},
    {"fn ... ) ^ : BREAK", colon_way},
    {"else/try ^ :", colon_way},
    {"^ else :", colon_way},
    {"START switch/match ( ... ) ^ {/:", switch_way},
    {"START switch/match ^ VALUE", switch_way},
    {"START case ^ ... :/=", switch_way},
    {"START default ^ :", switch_way},
    {"=/(/,/return match ( ... ) ^ {", "`match` is a statement and gives no value: assign or `return` in each arm"},
    {"VALUE/else = GLUED > ... ^ ,", "an arm is a statement: end it with `;`"},
    {"^ if ... else", "write `condition ? a : b`"},

    // Errors.
    {"START except ^ NAME/:", catch_way},
    {"catch ^ << { >>", catch_way, "(e) {"},
    {"catch ( NAME ^ NAME", catch_way},
    {"^ finally {/:", finally_way},
    {"START finally ^ {/:", finally_way},
    {"START raise ^ NAME", "write `throw value;` for an error, or `raise(\"Event\")` for an event"},

    // Functions.
    {"START << local ^ function >>", function_way, "fn"},
    {"START << async ^ function/def/fn/func >>", async_way, "fn"},
    {"=/(/, async ... ^", async_way},
    {"START << function/def/func/fun >> ^ NAME", function_way, "fn"},
    {"<< function/func >> ( ... ) ^", closure_way, "fn"},
    {"lambda ^ NAME/:", closure_way},
    {"if/while ( VALUE ^ << = GLUED > >>", "write `>=`", ">="},
    {"(/,/=/:/return NAME ^ = GLUED >", closure_way},
    {"(/,/=/:/return ( NAME ) ^ = GLUED >", closure_way},
    {"( ^ ) = GLUED >", closure_way},
    {"( NAME ^ , ... ) = GLUED >", closure_way},
    {"fn ... ) ^ = GLUED >", "only a function with no name can have `=>`: write `fn name(x) { return x + 1; }`"},
    {"fn ... NAME ^ :", signature_way},
    {"fn ... int/float/double/bool/string ^ NAME", signature_way},
    {"fn ... ) ^ :/-", signature_way},
    {"^ .. GLUED .", "there is no `...`: pass a List, or copy one with `copy(list)`"},
    {"VALUE/)/] ^ << : >> GLUED NAME (", "call a method with `.`, as in `object.name(x)`", "."},
    {"NAME << - ^ GLUED > >>", "reach a member with `.`", "."},
    {"NAME ( NAME ^ =/:", argument_way},
    {"NAME ( ... , NAME ^ =/:", argument_way},
    {"START print/assert/wait/raise ^ VALUE", "a call needs `( )` around its arguments"},
    {"await ^ VALUE", "a call waits by itself, so leave out `await`; for a Process, write `await(process)`"},
    {"yield ^ VALUE/return/break/BREAK", "there is no `yield`: write `wait(seconds)`, or `wait_ticks(1)` for one tick"},

    // Files and classes.
    {"START import ^", import_way},
    {"START import STRING ^ ;/BREAK", import_way},
    {"START from ^ ... import", import_way},
    {"START using ^ NAME", import_way},
    {"require ^ STRING", import_way},
    {"START << export >> ^ NAME/const/var/fn",
     "leave out `export`: an importer sees all top-level functions and constants", ""},
    {"START namespace ^ NAME", "there are no namespaces: each file is a module, which others `import`"},
    {"START class/struct/interface/class_name/extends ^ NAME", class_way},
    {"START public/private/static/abstract ^ ... class/struct", class_way},
    {"<< new >> ^ NAME", "there is no `new`: call a struct by its name, and write a List as `[]` and a Map as `{}`",
     ""},
    {"=/(/,/return NAME ^ { NAME :", "make an instance with a call, as in `Quest(stage: 1)`"},
    {"START enum ^ NAME/{", "there is no `enum`: write `const STATE = {idle: 0, alert: 1};`"},
    {"START signal ^ NAME", "an event needs no declaration: write `raise(\"Event\")` and `on(\"Event\", f)`"},
    {"START public/private/protected/static/readonly ^ NAME/const/var/fn",
     "a declaration begins with `var`, `const` or `fn`, and has no modifier or type"},

    // Declarations.
    {"START/( << let/local/auto/val >> ^ NAME", variable_way, "var"},
    {"START global/nonlocal ^ NAME",
     "a function can assign to any variable around it; `$name` is shared by all scripts"},
    {"START delete/del ^ VALUE", "write `remove(map, key)`, or `remove_at(list, i)`"},
    {"var/const NAME ^ << : GLUED = >>", "write `=` for `:=`", "="},
    {"START NAME ^ : GLUED =", variable_way},
    {"var/const NAME ^ :", untyped_way},
    {"START NAME ^ : NAME ... =", untyped_way},
    {"const NAME ^ NAME =", "a constant has no type: write `const NAME = 1;`"},
    {"var/const ^ [/{/(", one_variable_way},
    {"var/const NAME ... ^ , NAME", one_variable_way},
    {"START NAME ^ , ... =", one_variable_way},
    {"START NAME = NAME ^ =", "an assignment has no value: give each a statement of its own; to compare, use =="},
    {"return ... ^ ,", "a function gives one value: write `return [a, b];`"},

    // Operators.
    {"^ << and >>", and_way, "&&"},
    {"^ << or >>", or_way, "||"},
    {") << and >> ( ... ) ^", and_way, "&&"},
    {") << or >> ( ... ) ^", or_way, "||"},
    {"^ not/! in", "write `!(x in container)`"},
    {"<< not >> ^ VALUE", "write `!` for `not`", "!"},
    {"^ << is not >>", not_equal_way, "!="},
    {"^ << is None/null/nil >>", "write `== nil`", "== nil"},
    {"^ is/instanceof NAME", type_way},
    {"typeof ^ VALUE", type_way},
    {"^ as NAME", convert_way},
    {"( int/float/double/string ) ^ VALUE", convert_way},
    {"<< == ^ GLUED = >>", "write `==`, which never converts its operands", "=="},
    {"<< != ^ GLUED = >>", not_equal_way, "!="},
    {"<< < ^ GLUED > >>", not_equal_way, "!="},
    {"^ = GLUED >", "to compare, write `>=`; a function value is `fn (x) => x + 1`"},
    {"^ << = GLUED < >>", "write `<=`", "<="},
    {"* ^ GLUED */*=", power_way},
    {"< ^ GLUED <", bits_way},
    {"> ^ GLUED >", bits_way},
    {"|| ^ GLUED =", "`x ?\?= value;` sets `x` if it is nil"},
    {"VALUE/)/] [ ... ^ :/..", "write `slice(x, from, to)`"},
    {"? GLUED . ^ [/(", "a name follows `?.`: for an item or a call, write `a == nil ? nil : a[i]`"},
    {"if/while ( ... in ... ^ ..", "`in` takes no range: write `x >= a && x < b`, or use `match`"},
    {"NUMBER ^ .. VALUE", "a range belongs in a loop: `for (i in 0..n)`"},
    {"STRING ^ << .. >>", join_way, "+"},
    {"^ << .. >> STRING", join_way, "+"},
    {"^ ..", "join strings with `+`; a range belongs in a loop, as in `for (i in 0..n)`"},

    // Literals.
    {"<< f >> ^ GLUED STRING", interpolate_way, ""},
    {"STRING ^ GLUED STRING", "join strings with `+`, and write \\n for a line break or \\\" for a quote"},
    {"^ << . >> GLUED NUMBER", point_way, "0."},
    {"NUMBER . ^", point_way},
    {"[ ... ^ for", "write `map(list, fn (x) => x * 2)`, or `filter(list, f)`"},
    {"{ ^ NUMBER ,/}", list_way},
    {"=/(/[/,/:/return { VALUE ^ ,/}", list_way},
    {"=/return/in ( ... ^ ,", list_way},
    {"{/, NAME/STRING ^ << = >>", key_way, ":"},
    {"{ BREAK NAME/STRING ^ << = >>", key_way, ":"},
    {"{ [ ... ] ^ << = >>", key_way, ":"},

    // Any word may be a type, so these come last.
    {"START << FOREIGN >> ^ NAME ( ... ) {", function_way, "fn"},
    {"START/( << FOREIGN >> ^ NAME =", untyped_way, "var"},
    {"START << int/float/double/bool/string >> ^ NAME", untyped_way, "var"},
    {"START FOREIGN [ ^ ] NAME", untyped_way},
    {"START FOREIGN < ... > NAME ^ =", untyped_way},
    {"START FOREIGN < NAME ^ , ... > NAME", untyped_way},
};

// Here a pattern is plain text.
constexpr SyntaxHint character_patterns[] = {
    {"--", comment_way},
    {"# ", comment_way},
    {"#", "a comment begins with `//`, and a length is `len(x)`"},
    {"~=", not_equal_way},
    {"^", power_way},
    {"$\"", interpolate_way},
    {"@export", "leave it out: a script gets its settings from `args`, as given to `start`"},
    {"@onready", "leave it out: a script's top level runs when the script starts"},
    {"\\\n", "leave it out: a statement goes on until its `;`"},
};

}  // namespace

std::span<const SyntaxHint> syntax_hints() { return token_patterns; }

std::string_view hint_for_characters(std::string_view rest) {
    for (const SyntaxHint& row : character_patterns) {
        if (rest.starts_with(row.pattern)) return row.hint;
    }
    return {};
}

}  // namespace bide::compiler
