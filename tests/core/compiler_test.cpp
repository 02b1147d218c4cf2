// The text of each compile error, and the compiler's limits from both sides.
#include <algorithm>
#include <fstream>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

/// One case of diagnostics.txt, whose first lines give the format.
struct Example {
    std::string title;
    std::map<std::string, std::string> scripts;
    std::string text;
};

std::vector<Example> read_examples() {
    std::ifstream file(BIDE_TESTS_FOLDER "/core/diagnostics.txt");
    std::vector<Example> examples;
    std::string* section = nullptr;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("== ")) {
            section = &examples.emplace_back(Example{line.substr(3)}).scripts["main"];
        } else if (section == nullptr || line.empty()) {
            continue;
        } else if (line.starts_with("++ ")) {
            section = &examples.back().scripts[line.substr(3)];
        } else if (line == "--") {
            section = &examples.back().text;
        } else {
            *section += line + "\n";
        }
    }
    return examples;
}

TEST(Diagnostics, ReadAsTheirSnapshots) {
    const std::vector<Example> examples = read_examples();
    ASSERT_FALSE(examples.empty());
    for (const Example& example : examples) {
        Host host;
        host.scripts = example.scripts;
        EXPECT_EQ(to_text(host.vm.compile("main").error()), example.text) << example.title;
    }
}

TEST(Diagnostics, HaveCodes) {
    const std::pair<std::string, std::string> examples[] = {
        {"\xFF", "wrong-encoding"},
        {"x = @;", "unexpected-character"},
        {"x = 'a';", "wrong-quotes"},
        {"x = \"a", "unclosed-string"},
        {"/*", "unclosed-comment"},
        {"x = 1_;", "invalid-number"},
        {"x = \"\\q\";", "invalid-escape"},
        {"var = 1;", "unexpected-token"},
        {"x =", "unexpected-end"},
        {"x = 1 2;", "missing-semicolon"},
        {"x = 1", "missing-last-semicolon"},
        {"{", "unclosed-block"},
        {"}", "unopened-block"},
        {"1 = 2;", "invalid-target"},
        {"if (1) var x;", "lone-declaration"},
        {"for (var x in []) {}", "invalid-loop-header"},
        {"race {}", "too-few-branches"},
        {"spawn 1;", "invalid-spawn"},
        {"fn f(a = 1, b) {}", "missing-default"},
        {"glod;", "unknown-name"},
        {"var x; var x;", "declared-twice"},
        {"x; var x;", "used-before-declared"},
        {"const X = 1; X = 2;", "not-assignable"},
        {"len();", "wrong-argument-count"},
        {"break;", "outside-loop"},
        {"race { return; {} }", "cannot-leave"},
        {"defer {}", "idle-defer"},
        {"fn f() { renamed a to b; }", "misplaced-rename"},
        {"renamed $a to b;", "invalid-rename"},
        {"renamed A.a to b;", "invalid-rename"},
        {"renamed a to a;", "invalid-rename"},
        {"renamed A.a to B.a;", "invalid-rename"},
        {"{ struct A {} }", "misplaced-struct"},
        {"struct A { var x = 1; }", "invalid-member"},
        {"struct A { x; fn x() {} }", "declared-twice"},
        {"struct List {}", "invalid-struct-name"},
        {"const A = [1, 1, 1, 1]; const B = [A, A, A, A, A, A, A, A]; const C = [B, B, B, B, B, B, B, B];"
         "const D = [C, C, C, C, C, C, C, C]; const E = [D, D, D, D, D, D, D, D]; struct S { x = [E, E, E, E, E]; }",
         "struct-too-large"},
        {"len(x: 1);", "invalid-named-argument"},
        {"struct A { x; } spawn A(x: 1);", "invalid-named-argument"},
        {"struct A { x; } A(y: 1);", "unknown-field"},
        {"x = `a\n", "unclosed-backtick"},
        {"goto done;", "invalid-goto"},
        {"try { goto len([]); } catch (e) {}", "cannot-leave"},
        {"defer { goto len([]); } $x;", "cannot-leave"},
        {"race { goto len([]); {} }", "cannot-leave"},
        {"match (1) { else => {} 1 => {} }", "misplaced-else"},
        {"match (1) { $x => {} }", "invalid-pattern"},
        {"match (1) { [1] => {} }", "invalid-pattern"},
        {"match (1) { 1..\"z\" => {} }", "invalid-pattern"},
        {"match (1) { [][0] => {} }", "constant-fails"},
        {"$a?.b = 1;", "invalid-target"},
        {"import \"none\" as m;", "missing-import"},
        {"import \"broken\" as m;", "broken-import"},
        {"import \"main\" as m;", "import-cycle"},
        {"{ import \"sound\" as m; }", "misplaced-import"},
        {"import \"sound\" as m; m;", "import-as-value"},
        {"import \"sound\" as m; m.x;", "unknown-export"},
        {"const X = $x;", "not-constant"},
        {"const X = X;", "constant-cycle"},
        {"const X = [][0];", "constant-fails"},
    };
    for (const auto& [source, code] : examples) {
        Host host;
        host.scripts = {{"main", source}, {"broken", "}"}, {"sound", ""}};
        const auto compiled = host.vm.compile("main");
        ASSERT_FALSE(compiled) << source;
        const std::vector<Diagnostic>& all = compiled.error().diagnostics;
        const auto own = std::ranges::find(all, "pack/main", &Diagnostic::file);
        ASSERT_NE(own, all.end()) << source;
        EXPECT_EQ(own->code, code) << source;
    }
}

TEST(Diagnostics, NameTheEncoding) {
    using namespace std::string_literals;
    const std::string hint = "    hint: save the file as UTF-8\n";
    const std::pair<std::string, std::string> examples[] = {
        {"x = 1;\n// caf\xE9\n",
         "2:7: error: the file is not UTF-8: the byte 0xE9 here suggests an encoding such as Windows-1252\n"
         " 2 | // caf\n"
         "   |       ^\n"},
        {"x\0;\0"s, "1:1: error: the file is not UTF-8: it looks like UTF-16 or UTF-32 with no byte-order mark\n"},
        {"\xFF\xFE\0\0x\0\0\0"s, "1:1: error: the file is encoded as UTF-32\n"},
        {"\xFF\xFE\n\0\0\xD8"s, "2:1: error: the file is not valid UTF-16 here\n"},
    };
    for (const auto& [source, text] : examples) {
        EXPECT_EQ(Host().run(source), ("pack/script0:" + text).append(hint));
    }
}

/// `count` copies of `pattern`, in which each `#` stands for the number of the copy.
std::string repeat(std::string_view pattern, int count) {
    std::string text;
    for (int copy = 0; copy < count; ++copy) {
        for (const char letter : pattern) letter == '#' ? text += std::to_string(copy) : text += letter;
    }
    return text;
}

TEST(Diagnostics, StopAtFifty) { EXPECT_EQ(Host().start(repeat("unknown#;\n", 60)).error().diagnostics.size(), 50U); }

TEST(SourceLimits, AFileHoldsSixteenMebibytes) {
    std::string source = "print(1); /*";
    source.resize((std::size_t{16} << 20U) - 2, ' ');
    source += "*/";
    EXPECT_EQ(Host().run(source), "1");
    EXPECT_EQ(Host().run(source + " "),
              "pack/script0:1:1: error: the file is larger than 16 MiB\n    hint: split it into several scripts\n");
}

TEST(SourceLimits, EachConstructNestsTwoHundredDeep) {
    struct Nest {
        const char* before;
        const char* open;
        const char* middle;
        const char* close;
        const char* after;
    };
    for (const Nest& nest : {
             Nest{"", "{", "$x = 1;", "}", ""},
             Nest{"", "if (true) ", "$x = 1;", "", ""},
             Nest{"", "spawn {", "$x = 1;", "}", ""},
             Nest{"", "together { $y = 1; ", "$x = 1;", "}", ""},
             Nest{"", "match (1) { 1 => ", "$x = 1;", "}", ""},
             Nest{"$x = ", "fn () => ", "1", "", ";"},
             Nest{"$x = ", "(", "1", ")", ";"},
             Nest{"$x = ", "[", "1", "]", ";"},
             Nest{"$x = ", "{a: ", "1", "}", ";"},
             Nest{"$x = ", "abs(", "1", ")", ";"},
             Nest{"$x = ", "!", "1", "", ";"},
             Nest{"$x = ", "\"{", "1", "}\"", ";"},
             Nest{"$x = ", "$y ? 0 : ", "1", "", ";"},
             Nest{"$x = ", "fn () { return ", "1", "; }", ";"},
         }) {
        const auto run = [&](int depth) {
            return Host().run(nest.before + repeat(nest.open, depth) + nest.middle + repeat(nest.close, depth) +
                              nest.after + "print($x != nil);");
        };
        EXPECT_EQ(run(200), "true") << nest.open;
        EXPECT_TRUE(mentions(run(201), "error: this nests more than 200 deep")) << nest.open;
    }
}

TEST(SourceLimits, AFunctionHoldsAHundredThousandStatementsAndConstants) {
    EXPECT_EQ(Host().run("fn f(n) {" + repeat("n += #;", 100'000) + "return n; } print(f(0));"), "4999950000");
}

TEST(SourceLimits, ASumOfFiftyThousandTermsIsNotNesting) {
    EXPECT_EQ(Host().run("fn f(n) { return n" + repeat("+n", 49'999) + "; } print(f(2));"), "100000");
}

TEST(SourceLimits, AThousandVariablesAreSavedAndTooManyValuesAreRefused) {
    Host host;
    host.run("fn f() {" + repeat("var v# = #;", 1000) + "wait(0); print(0" + repeat("+ v#", 1000) + "); } f();");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.tick(), "499500");
    const std::string wide_call = "print(" + repeat("1,", 33'000);
    EXPECT_TRUE(mentions(host.run(wide_call + wide_call + "));"), "holds too many values at once"));
}

TEST(SourceLimits, LongChainsAreRefusedAndDoNotOverflowTheStack) {
    EXPECT_EQ(Host().run("m = {}; m.a = m; print(m" + repeat(".a", 1000) + " == m);"), "true");
    EXPECT_TRUE(mentions(Host().run("x = $m" + repeat(".a", 5000) + ";"), "this expression is too long a chain"));
    const auto chain = [](int length, std::string_view open, std::string_view close) {
        std::string source = "const c" + std::to_string(length) + " = 1; print(c0 != nil);";
        for (int link = 0; link < length; ++link) {
            source.append("const c").append(std::to_string(link)).append(" = ").append(open);
            source.append("c").append(std::to_string(link + 1)).append(close).append(";");
        }
        return Host().run(source);
    };
    EXPECT_EQ(chain(200, "[", "]"), "true");
    EXPECT_TRUE(mentions(chain(201, "[", "]"), "this constant nests more than 200 deep"));
    EXPECT_TRUE(mentions(chain(2000, "", ""), "constants depend on one another too deeply"));
}

}  // namespace
}  // namespace bide::tests
