#include "tests/compiled/arithmetic.hpp"

#include <fmt/format.h>

#include <map>
#include <string_view>
#include <vector>

#include "tests/properties/program.hpp"

namespace bide::properties {
namespace {

using Forms = std::vector<std::string_view>;

// `@` and a letter stands for one of that letter's forms. Deep in a phrase, only the first third of them are taken.
// clang-format off
const std::map<char, Forms> arithmetic_forms{
    // A small whole number, an edge, and now and then what is no Number.
    {'w', {"0", "1", "2", "3", "7", "(-1)", "(-3)", "10", "256"}},
    {'e', {"2147483647", "2147483648", "(-2147483648)", "(-2147483649)", "4294967296", "2251799813685247",
           "2251799813685248", "(-2251799813685249)", "4503599627370497", "9007199254740991", "9007199254740992",
           "(-9007199254740991)", "9223372036854775808", "94906267", "(-0)", "0.5", "(-2.5)", "0.1", "1e308", "5e-324",
           "$infinity", "(-$infinity)", "$nan"}},
    {'n', {"@w", "@e", "@w", "@e", "@w", "@e"}},
    {'o', {"nil", "true", "\"a\"", "vec(1, -0)", "vec(1, 2, 3)", "[1]", "0.25", "(-0)"}},
    {'a', {"@n", "@n", "@n", "@n", "@n", "@n", "@n", "@n", "@n", "@n", "@n", "@o"}},
    // A variable, a place, an operator, a comparison and a condition.
    {'v', {"a", "b", "c", "d", "c", "d"}},
    {'p', {"@v", "@v", "@v", "@v", "@v", "@v", "top", "$shared", "record.x", "point.y", "list[1]", "v.x"}},
    {'+', {"+", "-", "*", "+", "-", "*", "%", "/"}},
    {'<', {"<", "<=", ">", ">=", "==", "!="}},
    {'c', {"@v @< @n", "@v @< @v", "@x @< @x", "@v", "!(@x @< @x)", "@c && @c", "@c || @c"}},
    // A Number, as a rule.
    {'x', {"@v", "@v", "@v", "@v", "@v", "@w", "@w", "@n", "@p", "(@v @+ @w)", "(@v @+ @v)", "(@w @+ @v)", "(@v % @n)",
           "(@x @+ @x)", "(@x @+ @x)", "(@x @+ @x)", "(@x @+ @x)", "(@x @+ @n)", "(-@v)", "floor(@x)", "floor(@x / @w)",
           "ceil(@x)", "round(@x)", "abs(@x)", "sign(@x)", "sqrt(abs(@x))", "min(@x, @x)", "max(@x, @x)",
           "clamp(@x, -3, 2147483648)", "lerp(@x, @x, 0.5)", "pow(@x, @w)", "sin(@x)", "len(list)", "small(@x, @x)",
           "small(@x)", "point.scaled(@x)", "shapes[turn % 5].x", "shapes[turn % 2].scaled(@x)", "length(@V)",
           "dot(@V, @V)", "distance(v, @V)", "@V.y", "rare(@x)", "@r"}},
    {'r', {"list[@v]", "bit_and(@v, @n)", "bit_xor(@v, @w)", "bit_shift(@v, @w)", "bit_not(@v)", "slow(@x)", "slow(@v)",
           "FROZEN.x", "(fn (k) { c @+= k; return c; })(@x)", "(fn () { return slow(d) @+ a; })()", "down(3, @v)"}},
    {'V', {"v", "vec(@v, @w)", "vec(@x, @x)", "(v + @V)", "(@V * @x)", "(v - @V)"}},
    // What is whole as far as a compiler can tell, and a loop of nothing else.
    {'b', {"@w", "@w", "@w", "65537", "2147483647", "(-2147483648)", "4294967296", "94906267", "1125899906842624",
           "2251799813685247", "(-2251799813685248)", "9007199254740991"}},
    {'i', {"i", "i", "m", "n", "@w", "@b", "(@i + @i)", "(@i - @i)", "(@i * @i)", "(@i * @b)", "(@i % 7)", "(@i % @b)",
           "(@i % @i)", "floor(@i / 2)", "abs(@i)", "min(@i, @i)", "max(@i, @i)", "(-@i)"}},
    {'W', {"{ var m = @b; var n = @w; for (i in -3..4) { show(@i % 5); m = @i; show(m); if (@i @< @i) n += @i; } show(n); }",
           "{ var m = @w; var n = @b; for (i in -30..30) { m = m * @w + i; n = (n * @b + @i) % @b; } show(m); show(n); }",
           "{ var m = @b; var n = 0; for (i in -2..3) { n -= @i * @i; show(n); show((i - @i) % 3); if (i == 1) slow(m); } }"}},
    // A statement.
    {'s', {"@v = @x;", "@v @+= @x;", "@v @+= @w;", "@p = @x;", "@p @+= @x;", "show(@x);", "v = @V;", "turn++;",
           "@l", "@l", "@l", "@l", "@l", "if (@c) { @s } else { @s }", "if (@c) { @s @s }",
           "try { @s @s } catch (e) { print(e.kind, e.message, a, b, c, d, v); }",
           "{ defer { show(c); d = @v; } @s @s }", "match (@v) { 0 => { @s } 1, 2147483648 => { @s } else => { @s } }",
           "if (@c) slow(@v);", "if (@c) return @x;", "list[1] = @V.x; record.y = v;",
           "try { shapes[turn % 5].x = @x; } catch (e) { print(e.message); }"}},
    {'l', {"for (i in 0..4) { @v @+= i; @s }", "for (i in -2..3) { @v = @x @+ i; show(i * @w); @s }",
           "for (i in 0..70) { c = c * @w + @w; d @+= c; } show(c); show(d);",
           "for (i in 0..5) { d @+= 1; if (i == 2) d = @a; @s }", "for (var i = 3; i > -2; i--) { show(@x % i); @s }",
           "for (i in 2147483646..2147483650) { show(i * i @+ @v); }", "for (item in list) { @v @+= item; @s }",
           "for (i in 9007199254740989..9007199254740992) { show(i + @w); c = i; }",
           "for (i in @v..@v) { show(i); if (turn % 4 == 3) break; turn++; }",
           "{ var left = 4; while (left > 0 && (@c)) { left--; @s if (@c) continue; @s } }",
           "for (i in 0..3) { var w = v * i; slow(i); v += w; @s }"}},
};
// clang-format on

constexpr std::string_view arithmetic_prelude = R"(// file child
fn idle() {}
// file main
$between_ticks = fn (tick) {};
$infinity = 1e308;
$infinity *= 10;
$nan = $infinity - $infinity;
$shared = 1;
var top = 2;
const FROZEN = {x: 3, y: 4};
struct Point { x = 1; y = 2; fn scaled(k) { return this.x * k + this.y; } }
struct Other { y = 5; x = 6; fn scaled(k) { this.y -= k; return this.y; } }
var shapes = [Point(), Other(), {x: 7}, {y: 8, x: 9}, FROZEN];
fn show(x) { print(x, type(x) == "Number" && x == 0 && atan2(x, -1) < 0); }
fn small(x, y = 2) { return x * y + 1; }
fn rare(x) { if (x == 3) throw "three"; return x - 1; }
fn slow(x) { var kept = vec(x, 1); wait_ticks(1); return kept.x; }
fn down(n, x) { if (n == 0) return rare(x); return down(n - 1, x + x) + 1; }
)";

std::string expand(std::string_view form, Dice& dice, int depth) {
    constexpr int deepest = 4;
    std::string text;
    for (std::size_t at = 0; at < form.size(); ++at) {
        if (form[at] != '@') {
            text += form[at];
            continue;
        }
        const char letter = form[++at];
        const Forms& forms = arithmetic_forms.at(letter);
        const bool ends = depth >= deepest && std::string_view("xscVi").find(letter) != std::string_view::npos;
        text += expand(forms[dice.below(ends ? forms.size() / 3 : forms.size())], dice, depth + 1);
    }
    return text;
}

}  // namespace

std::string generate_arithmetic(std::uint64_t seed) {
    Dice dice(seed);
    std::string text(arithmetic_prelude);
    for (int function = 0; function < 4; ++function) {
        text += fmt::format("fn work{}(a, b) {{\n", function);
        text += expand(
            "var c = @w; var d = @n; var turn = 0; var v = vec(@w, @n);\n"
            "var list = [@w, @n, @n]; var record = {x: @n, y: 0}; var point = Point(@w, @n);\n"
            "@W\n@W\n@s\n@l\n@s\n@s\nprint(a, b, c, d, v, list, record, point);\nreturn @x;\n}\n",
            dice, 0);
        // Each call is a process, so that an error has a trace and ends only that one.
        text += expand("for (pair in [[@w, @w], [@w, @w], [@w, @n], [@n, @w], [@n, @n], [@e, @e], [@a, @a], [@a, @a]])",
                       dice, 0);
        text += fmt::format(" spawn {{ show(work{}(pair[0], pair[1])); }}\n", function);
        text += "wait_ticks(8);\ntop = 2;\n$shared = 1;\n";
    }
    return text + "wait_ticks(100);\n";
}

}  // namespace bide::properties
