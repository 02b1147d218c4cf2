// `bide native` knows a game only by its description, and must still make just what the game's own VM asks for.
#include <gtest/gtest.h>

#include <filesystem>

#include "engine/game.hpp"
#include "tests/compiled/library.hpp"

namespace sample {
namespace {

TEST(CompiledCrypt, RunsEveryScriptCompiledAndPlaysTheSame) {
    const std::string scripts = CRYPT_DATA "/scripts";
    Game compiled(
        {.data = CRYPT_DATA, .compiled = &bide::tests::library_by_command({BIDE_COMMAND, "native", scripts})});
    Game interpreted({.data = CRYPT_DATA});
    for (Game* game : {&compiled, &interpreted}) {
        ASSERT_TRUE(game->start("cloister"));
        for (int frame = 0; frame < 200; ++frame) ASSERT_TRUE(game->frame({}));
    }
    EXPECT_EQ(*compiled.hash(), *interpreted.hash());

    std::size_t count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scripts)) {
        if (entry.path().extension() != ".bide") continue;
        ++count;
        EXPECT_TRUE(compiled.vm().compile(entry.path().lexically_relative(scripts).replace_extension().string()));
    }
    const std::vector<bide::ScriptExecution> executions = *compiled.vm().executions();
    EXPECT_EQ(executions.size(), count);
    for (const auto& [script, execution] : executions) EXPECT_EQ(execution, bide::Execution::compiled) << script;
}

}  // namespace
}  // namespace sample
