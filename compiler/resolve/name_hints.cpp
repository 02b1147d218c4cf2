#include "compiler/resolve/name_hints.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "vm/member_hints.hpp"

namespace bide::compiler {

namespace {

constexpr std::string_view math_libraries = "Math math Mathf MathF";
constexpr std::string_view string_libraries = "string String";

// The first row that fits wins. In place of members, `(` asks for a call and `;` for the end of a statement. So a
// variable that only lacks its declaration is not taken for a habit. tests/core/habits.txt has an example of each.
constexpr vm::MemberHint name_hints[] = {
    {"null undefined None NULL nullptr Nil", "", "did you mean `nil`?"},
    {"True TRUE", "", "did you mean `true`?"},
    {"False FALSE", "", "did you mean `false`?"},
    {"Infinity INF", "", "write `1 / 0`"},
    {"NaN NAN", "", "write `0 / 0`"},
    {"this", "", "only a struct's method has `this`; `self` is the Object that owns the process"},
    {"_ default", "=", "write `else =>` for the arm that fits everything"},
    {"pass", ";", "leave it out: a block is in `{ }`, and may be empty"},
    {"yield", ";", "`wait_ticks(1)` waits for the next tick"},

    {"not", "(", "write `!` for `not`"},
    {"range xrange", "(", "count with `for (i in 0..n)`, which stops before `n`"},
    {"ipairs enumerate", "(", "write `for (i, x in list)`, where `i` counts from 0"},
    {"pairs", "(", "write `for (key, value in map)`"},
    {"tostring String string repr", "(", "write `str(x)`"},
    {"tonumber Number float parseFloat", "(", "write `num(text)`"},
    {"int parseInt", "(", "`floor(x)` makes a Number whole, and `num(text)` reads one"},
    {"bool Boolean", "(", "write `!!x`"},
    {"typeof isinstance", "(", "`type(x)` gives the name of a type, such as \"Number\""},
    {"size strlen", "(", "write `len(x)`"},
    {"append", "(", "write `push(list, x)`"},
    {"sorted", "(", "`sort(list)` sorts a List in place"},
    {"reversed", "(", "`reverse(list)` turns a List round in place"},
    {"list Array", "(", "write a List as `[a, b]`, or `filled(n, x)`"},
    {"Vector2 Vector3 Vec2 Vec3 vec2 vec3 Vec", "(", "write `vec(x, y)` or `vec(x, y, z)`"},
    {"dict Dictionary", "(", "write a Map as `{key: value}`"},
    {"zip", "(", "write a loop: `for (x in list)`"},
    {"printf println puts alert prints printerr print_debug push_warning", "(", "write `print(x)`"},
    {"error Error Exception push_error", "(", "write `throw \"message\";`, which takes any value"},
    {"pcall xpcall", "(", "write `try { ... } catch (e) { ... }`"},
    {"require dofile load preload", "(", "write `import \"path/name\" as name;` at the top of the file"},
    {"setmetatable", "(", "there are no metatables: keep data in a Map, and pass it to functions"},
    {"sleep delay WaitForSeconds", "(", "write `wait(seconds)`"},
    {"yield", "(", "`wait(seconds)` waits for a time, and `lock(object, \"Event\")` for an event"},
    {"setTimeout", "(", "write `spawn { wait(seconds); ... }`"},
    {"setInterval", "(", "write `every(seconds, f)`"},
    {"StartCoroutine", "(", "write `spawn f(x)`"},
    {"clearTimeout clearInterval StopCoroutine", "(", "write `cancel(process)`, with the Process that `spawn` gave"},
    {"emit_signal emit", "(", "write `raise(object, \"Event\", payload)`"},
    {"connect addEventListener", "(", "write `on(object, \"Event\", f)`"},
    {"is_instance_valid", "(", "write `alive(object)`"},
    {"rand randf randi randi_range randf_range randint", "(", "write `random()`, or `random(a, b)` for a whole Number"},

    {"console Console Debug GD io System", "log write write_line print info warn error log_warning log_error out",
     "write `print(x)`"},
    {"console Debug", "assert", "write `assert(condition)`"},
    {math_libraries, "abs sign floor ceil round sqrt exp log sin cos tan asin acos", "write `@(x)`"},
    {math_libraries, "min max pow", "write `@(a, b)`"},
    {math_libraries, "atan2", "write `atan2(y, x)`"},
    {math_libraries, "clamp", "write `clamp(x, low, high)`"},
    {math_libraries, "lerp", "write `lerp(a, b, t)`"},
    {math_libraries, "floor_to_int", "write `floor(x)`"},
    {math_libraries, "ceiling ceil_to_int", "write `ceil(x)`"},
    {math_libraries, "round_to_int", "write `round(x)`"},
    {math_libraries, "pi", "write `PI`"},
    {math_libraries, "huge inf infinity", "write `1 / 0`"},
    {"Math math Random", "random range value next", "write `random()`, or `random(a, b)` for a whole Number"},
    {"table", "insert", "write `push(list, x)`, or `insert(list, i, x)`"},
    {"table", "remove", "write `pop(list)`, or `remove_at(list, i)`"},
    {"table", "concat", "write `join(list, separator)`"},
    {"table", "sort", "write `sort(list)`"},
    {string_libraries, "format", "put the values in the string, as in \"Gold: {gold}\""},
    {string_libraries, "upper lower", "write `@(text)`"},
    {string_libraries, "len", "write `len(text)`"},
    {string_libraries, "sub", "write `slice(text, from, to)`, where positions count from 0"},
    {string_libraries, "find", "write `index_of(text, part)`"},
    {string_libraries, "gsub", "write `replace(text, old, new)`"},
    {string_libraries, "join", "write `join(list, separator)`"},
    {string_libraries, "is_null_or_empty", "write `(text ?? \"\") == \"\"`"},
    {"int float double Number", "parse try_parse parse_int parse_float", "write `num(text)`"},
    {"Object", "keys values", "write `@(map)`"},
    {"Object", "entries", "write `for (key, value in map)`"},
    {"Array", "is_array", "write `type(x) == \"List\"`"},
    {"JSON json", "stringify dumps", "`str(x)` gives any value as text, though not as JSON"},
    {"os Date Time performance", "time clock now get_ticks_msec", "`time()` gives the game's time in seconds"},
    {"Thread Task task asyncio", "sleep delay wait", "write `wait(seconds)`"},
    {"coroutine task", "create wrap spawn", "write `spawn f(x)`"},
    {"coroutine", "yield", "`wait_ticks(1)` waits for the next tick"},
    {"Promise Task asyncio", "all when_all gather", "write `together { a(); b(); }`"},
    {"Promise Task", "race any when_any", "write `race { a(); b(); }`"},
};

// The habits that another name mends. It takes the place of the member too.
constexpr vm::MemberHint name_replacements[] = {
    {"null undefined None NULL nullptr Nil", "", "nil"},
    {"True TRUE", "", "true"},
    {"False FALSE", "", "false"},
    {"_ default", "=", "else"},
    {"not", "(", "!"},
    {"tostring String string repr", "(", "str"},
    {"tonumber Number float parseFloat", "(", "num"},
    {"size strlen", "(", "len"},
    {"append", "(", "push"},
    {"Vector2 Vector3 Vec2 Vec3 vec2 vec3 Vec", "(", "vec"},
    {"println puts alert prints printerr print_debug push_warning", "(", "print"},
    {"sleep delay WaitForSeconds", "(", "wait"},
    {"is_instance_valid", "(", "alive"},
    {"console Console Debug GD io", "log write write_line print info warn error log_warning log_error", "print"},
    {"console Debug", "assert", "assert"},
    {math_libraries, "abs sign floor ceil round sqrt exp log sin cos tan asin acos min max pow atan2 clamp lerp", "@"},
    {math_libraries, "floor_to_int", "floor"},
    {math_libraries, "ceiling ceil_to_int", "ceil"},
    {math_libraries, "round_to_int", "round"},
    {math_libraries, "pi", "PI"},
    {"table", "concat", "join"},
    {"table", "sort", "sort"},
    {string_libraries, "upper lower len", "@"},
    {"Object", "keys values", "@"},
};

std::string_view member_in(std::string_view after) {
    after.remove_prefix(std::min(after.find_first_not_of(' '), after.size()));
    return after.starts_with('.') ? after.substr(1, base::name_size(after.substr(1))) : after.substr(0, 1);
}

}  // namespace

std::optional<Fix> fix_for_name(std::string_view source, Span name) {
    const std::string_view member = member_in(source.substr(name.end));
    for (const vm::MemberHint& row : name_replacements) {
        std::string text = row.about(source.substr(name.begin, name.end - name.begin), member);
        if (text.empty()) continue;
        if (base::name_size(row.members) > 0)
            name.end = static_cast<uint32_t>(source.find(member, name.end) + member.size());
        return Fix{name, std::move(text)};
    }
    return std::nullopt;
}

std::string hint_for_name(std::string_view name, std::string_view after) {
    const std::string_view member = member_in(after);
    for (const vm::MemberHint& row : name_hints) {
        if (std::string hint = row.about(name, member); !hint.empty()) return hint;
    }
    return {};
}

}  // namespace bide::compiler
