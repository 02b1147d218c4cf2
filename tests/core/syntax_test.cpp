// The syntax library by itself. That this links shows that it needs no VM.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "compiler/syntax/source_text.hpp"
#include "compiler/syntax/tree.hpp"
#include "compiler/syntax/views.hpp"

namespace bide::compiler {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

std::pmr::memory_resource& memory() { return *std::pmr::new_delete_resource(); }

struct Parsed {
    explicit Parsed(std::string_view text) : source{text} {}

    Node& statement() const { return BlockSyntax{*tree.file}.statements().front(); }
    Node& expression() const { return ExpressionStatement{statement()}.expression(); }
    std::string_view operator()(const Node& node) const { return tree.spelling(node.span); }

    std::pmr::string source;
    Tree tree = parse(memory(), "", source);
};

bool is_blank(std::string_view text) {
    for (size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view blank :
             {" ", "\t", "\n", "\f", "\v", "\xC2\xA0", "\xE2\x80\x87", "\xE2\x80\xAF", "\xEF\xBB\xBF"}) {
            if (text.starts_with(blank)) text.remove_prefix(blank.size());
        }
    }
    return text.empty();
}

/// The bytes as they come back from the tree, in which only blanks may be outside the tokens and comments.
std::string round_trip(std::string_view bytes) {
    SourceForm form{memory()};
    std::pmr::string source;
    decode_source("", bytes, source, &form);
    std::string text;
    parse(memory(), "", source).for_each_piece([&](const Tree::Piece& piece) {
        if (piece.token != nullptr || piece.comment != nullptr || is_blank(piece.text)) text += piece.text;
    });
    return std::string{encode_source(text, form, memory())};
}

std::vector<std::pair<fs::path, std::string>> project_scripts() {
    std::vector<std::pair<fs::path, std::string>> scripts;
    for (const char* folder : {"scripts", "host-sample", "tests"}) {
        for (const auto& entry : fs::recursive_directory_iterator{fs::path{BIDE_ROOT} / folder}) {
            if (entry.path().extension() != ".bide" || !entry.is_regular_file()) continue;
            std::ostringstream bytes;
            bytes << std::ifstream{entry.path(), std::ios::binary}.rdbuf();
            scripts.emplace_back(entry.path(), bytes.str());
        }
    }
    std::ranges::sort(scripts);
    return scripts;
}

TEST(Syntax, GivesEveryScriptBack) {
    const auto scripts = project_scripts();
    ASSERT_GT(scripts.size(), 100U);
    for (const auto& [path, bytes] : scripts) EXPECT_TRUE(round_trip(bytes) == bytes) << path;
}

TEST(Syntax, GivesMutatedScriptsBack) {
    const std::string splinters[] = {"",     "\"", "{", "}", "/*",   "*/",   "//",   "\\",  "\n",           "\r",
                                     "\r\n", "'",  "#", "$", "-- x", "\\u{", "\xFF", "\0"s, "\xEF\xBB\xBF", "é",
                                     "“",    "0x", "(", ";", "fn",   "\"{"};
    std::mt19937 random{1};
    for (auto [path, bytes] : project_scripts()) {
        bytes.resize(std::min<size_t>(bytes.size(), 2000));
        for (int round = 0; round < 5; ++round) {
            const size_t at = random() % (bytes.size() + 1);
            const size_t cut = random() % 4;
            bytes.replace(at, cut, splinters[random() % std::size(splinters)]);
            ASSERT_EQ(round_trip(bytes), bytes) << path;
        }
    }
}

TEST(Syntax, GivesEveryFormOfFileBack) {
    std::string hopeless;
    for (int line = 0; line < 80; ++line) hopeless += "x = @; // why\n";
    const std::string files[] = {"",
                                 "#!/usr/bin/env bide",
                                 "\xEF\xBB\xBFx = 1;\r\n",
                                 "a;\r\nb;\nc;\rd;\r\r\n\n\r",
                                 "\xFF\xFEx\0;\0\r\0\n\0\x3D\xD8\x00\xDE"s,
                                 "\xFE\xFF\0x\0;\0\n\xD8\x3D\xDE\x00"s,
                                 "\xFF\xFEx\0\x3D\xD8;\0"s,
                                 "\xFF\xFEx\0;"s,
                                 "\xFF\xFE\0\0x\0\0\0"s,
                                 "x\0;\0"s,
                                 "// caf\xE9\r\nx;\r\n",
                                 "x; /* open",
                                 "\"a{b",
                                 hopeless};
    for (const std::string& bytes : files) EXPECT_EQ(round_trip(bytes), bytes);
}

TEST(Syntax, EndsAddedLinesAsTheLast) {
    SourceForm form{memory()};
    std::pmr::string source;
    ASSERT_FALSE(decode_source("", "a;\r\n", source, &form));
    EXPECT_EQ(encode_source("a;\nb;\n", form, memory()), "a;\r\nb;\r\n");
}

TEST(Syntax, KeepsComments) {
    const Parsed parsed{"#!run\nx = /* one */ \"// no\"; // two\n"};
    std::vector<std::pair<Comment::Kind, std::string_view>> found;
    for (const auto [kind, span] : parsed.tree.comments) found.emplace_back(kind, parsed.tree.spelling(span));
    using enum Comment::Kind;
    EXPECT_EQ(found, (decltype(found){{shebang, "#!run"}, {block, "/* one */"}, {line, "// two"}}));
}

TEST(Syntax, NamesFields) {
    const Parsed call{R"(a.b(1, "x\n");)"};
    const Call parts{call.expression()};
    EXPECT_EQ(call(MemberAccess{parts.callee()}.container()), "a");
    ASSERT_EQ(parts.arguments().size(), 2U);
    EXPECT_EQ(parts.arguments().front().number(), 1);
    EXPECT_EQ(parts.arguments().back().text(), "x\n");

    const Parsed chain{"if (a) b; else if (c) d; else e;"};
    std::string arms;
    for (const auto [condition, body] : IfChain{chain.statement()}.arms()) (arms += chain(condition)) += chain(body);
    EXPECT_EQ(arms, "abcd");
    EXPECT_EQ(chain(*IfChain{chain.statement()}.else_body()), "e");

    const Parsed rounds{"race for (i in 0..n) { }"};
    const Branching race{rounds.statement()};
    EXPECT_TRUE(race.is_range());
    EXPECT_EQ(rounds(race.subjects().back()), "n");
    EXPECT_EQ(rounds(FunctionSyntax{race.branches().front()}.body()), "{ }");
}

TEST(Syntax, KnowsTheWordsThatTheLexerReserves) {
    for (const auto [spelling, kind] : reserved_words) EXPECT_EQ(Parsed{spelling}.tree.tokens.front().kind, kind);
}

TEST(Syntax, TakesItsMemoryFromTheResource) {
    const std::pmr::string source{"var text = \"an escape\\t, and more than fits in a short string\"; // c\nif x: y"};
    EXPECT_THROW(parse(*std::pmr::null_memory_resource(), "", source), std::bad_alloc);
    std::pmr::memory_resource* usual = std::pmr::set_default_resource(std::pmr::null_memory_resource());
    EXPECT_NO_THROW(parse(memory(), "", source));
    std::pmr::set_default_resource(usual);
}

}  // namespace
}  // namespace bide::compiler
