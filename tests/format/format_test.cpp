// What must hold of the formatter for the project's scripts and for generated ones, however they are laid out.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "compiler/syntax/source_text.hpp"
#include "compiler/syntax/tree.hpp"
#include "tests/format/scrambling.hpp"
#include "tests/properties/performance.hpp"
#include "tests/properties/program.hpp"
#include "tools/format/formatter.hpp"

namespace bide::tools::formatting {
namespace {

namespace fs = std::filesystem;
using compiler::Node;
using properties::Performance;

constexpr std::uint64_t generated_count = 30;

std::string formatted(const std::string& script) {
    const Formatted result = format_script("", script);
    EXPECT_TRUE(result.errors.empty()) << script;
    EXPECT_EQ(result.refusal, "") << script;
    return result.bytes;
}

void describe(const Node& node, std::string& text) {
    text += fmt::format("({} {} {} {} ", static_cast<int>(node.kind), static_cast<int>(node.operation),
                        static_cast<int>(node.joiner), static_cast<int>(node.holds));
    if (node.holds == Node::Holds::text) text += node.text();
    if (node.holds == Node::Holds::number) text += fmt::format("{}", node.number());
    if (node.kind == compiler::NodeKind::text) {
        text.append(node.details().id).append(" ").append(node.details().wording);
        for (const std::string_view tag : node.details().tags) text.append(" #").append(tag);
    }
    for (const Node& child : node) describe(child, text);
    text += ')';
}

/// The tree, and then each comment with whether it begins its line.
std::string syntax_of(const std::string& script) {
    const std::pmr::string source(script);
    const compiler::Tree tree = compiler::parse(*std::pmr::get_default_resource(), "", source);
    std::string text;
    describe(*tree.file, text);
    bool begins_line = true;
    tree.for_each_piece([&](const compiler::Tree::Piece& piece) {
        if (piece.comment != nullptr)
            text += fmt::format("\n{} {}", begins_line, piece.text.substr(0, piece.text.find_last_not_of(" \t") + 1));
        const bool is_blank = piece.comment == nullptr && piece.token == nullptr;
        begins_line = is_blank && (begins_line || piece.text.find('\n') != std::string_view::npos);
    });
    return text;
}

std::string without_padding_of_comments(std::string_view script) {
    std::string text;
    for (std::size_t at = 0; at < script.size(); ++at) {
        if (script.substr(at).starts_with("//")) text.erase(text.find_last_not_of(' ') + 1);
        text += script[at];
    }
    return text;
}

void check_script(const std::string& script, std::uint64_t seed) {
    const std::string respaced = scrambled(script, Scrambling::spaces, seed);
    for (const std::string& each : {script, respaced, scrambled(script, Scrambling::lines, seed)}) {
        const std::string once = formatted(each);
        ASSERT_EQ(formatted(once), once) << each;
        ASSERT_EQ(syntax_of(once), syntax_of(each)) << each;
    }
    ASSERT_EQ(without_padding_of_comments(formatted(respaced)), without_padding_of_comments(formatted(script)));
}

std::string contents_of(const fs::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

std::string program_with(const std::string& program, const std::function<std::string(const std::string&)>& change) {
    std::string changed;
    for (const char* name : {"main", "child", "kit", "late"}) {
        if (const auto script = properties::find_script(program, name)) changed += change(*script) + '\n';
    }
    return changed;
}

TEST(Format, KeepsTheSyntaxOfTheProjectsScripts) {
    std::uint64_t count = 0;
    for (const char* folder : {"scripts", "host-sample", "tests"}) {
        for (const auto& entry : fs::recursive_directory_iterator{fs::path{BIDE_ROOT} / folder}) {
            if (entry.path().extension() != ".bide" || !entry.is_regular_file()) continue;
            SCOPED_TRACE(entry.path());
            const std::string bytes = contents_of(entry.path());
            if (const Formatted result = format_script("", bytes); !result.errors.empty()) {
                EXPECT_EQ(result.bytes, bytes);
                continue;
            }
            std::pmr::string source;
            compiler::decode_source("", bytes, source);
            ASSERT_NO_FATAL_FAILURE(check_script(std::string(source), ++count));
        }
    }
    EXPECT_GT(count, 1000U);
}

TEST(Format, KeepsTheSyntaxOfGeneratedScripts) {
    for (std::uint64_t seed = 1; seed <= generated_count; ++seed) {
        SCOPED_TRACE(seed);
        program_with(text_of(properties::generate(seed)), [seed](const std::string& script) {
            check_script(script, seed);
            return script;
        });
    }
}

std::vector<std::string> rest_of_log(Performance& performance) {
    const auto before = static_cast<std::ptrdiff_t>(performance.log().size());
    performance.play_to(properties::ticks_to_play);
    return {performance.log().begin() + before, performance.log().end()};
}

// Errors tell their lines, so a process that stayed on the old source would also show in the log.
TEST(Format, IsNoPatchToASave) {
    for (std::uint64_t seed = 1; seed <= generated_count; ++seed) {
        SCOPED_TRACE(seed);
        std::string program = program_with(text_of(properties::generate(seed)), [seed](const std::string& script) {
            return scrambled(script, Scrambling::lines, seed);
        });
        const std::string tidy = program_with(program, formatted);
        ASSERT_NE(program, tidy);
        Performance unbroken(tidy, seed, {});
        Performance patched(program, seed, {});
        const std::uint64_t tick = properties::Dice(seed).below(properties::ticks_to_play / 2);
        unbroken.play_to(tick);
        patched.play_to(tick);
        program = tidy;
        const LoadReport report = patched.reload({});
        for (const ProcessReport& process : report.processes)
            EXPECT_NE(process.fate, ProcessFate::on_old_source) << process.line << ": " << process.reason;
        EXPECT_EQ(rest_of_log(patched), rest_of_log(unbroken));
    }
}

TEST(Format, TheLastGuardSeesAnyChangeButOfBlanks) {
    EXPECT_TRUE(differ_only_in_layout("a=1;//b \n", "a = 1; //b\n"));
    EXPECT_FALSE(differ_only_in_layout("a = 1;", "a = 1.0;"));
    EXPECT_FALSE(differ_only_in_layout("a = 1; // b", "a = 1;"));
    EXPECT_FALSE(differ_only_in_layout("a = /* b */ 1;", "a /* b */ = 1;"));
    EXPECT_FALSE(differ_only_in_layout("// expect: b ", "// expect: b"));
    EXPECT_FALSE(differ_only_in_layout("a?.b;", "a ? .b;"));
    EXPECT_FALSE(differ_only_in_layout("a = ;", "a = ;"));
}

}  // namespace
}  // namespace bide::tools::formatting
