// What `bide/files.hpp` promises on every system.
#include <gtest/gtest.h>

#include <bide/files.hpp>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "runtime/api/paths.hpp"

namespace bide {
namespace {

class Files : public testing::Test {
protected:
    Files() { std::filesystem::create_directories(folder_ / u8"Ägypten"); }
    ~Files() override { std::filesystem::remove_all(folder_); }

    [[nodiscard]] std::string at(const std::string& name) const { return paths::text(folder_) + '/' + name; }
    [[nodiscard]] auto entries() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

    // Text mode would change each of these.
    const std::vector<std::uint8_t> old_{'\n', 0x1A, '\r', '\n', 0};
    const std::vector<std::uint8_t> new_{1, 2, 3};
    const std::filesystem::path folder_ =
        (std::filesystem::temp_directory_path() / u8"bide é 日本 🗝 ").concat(std::to_string(std::random_device()()));
};

TEST_F(Files, APathIsUtf8AndASaveReplacesTheOldOne) {
    ASSERT_TRUE(write_file(at("слот 1.save"), old_));
    EXPECT_TRUE(std::filesystem::exists(folder_ / u8"слот 1.save"));
    EXPECT_EQ(*read_file(at("слот 1.save")), old_);
    ASSERT_TRUE(write_file(at("слот 1.save"), new_));
    EXPECT_EQ(*read_file(at("слот 1.save")), new_);
    EXPECT_EQ(entries(), 2);
}

TEST_F(Files, AFailureSaysWhy) {
    EXPECT_TRUE(read_file(at("none")).error().message.ends_with("none: No such file or directory"));
    EXPECT_TRUE(write_file(at("none/save"), new_).error().message.ends_with("save: No such file or directory"));
    EXPECT_TRUE(read_file(at("Ägypten")).error().message.ends_with("it is a folder"));
    EXPECT_TRUE(write_file(at("Ägypten"), new_).error().message.ends_with("it is a folder"));
    EXPECT_FALSE(read_file(at("\xFF")));
    EXPECT_FALSE(directory(at("\xFF"))("\xFF"));
}

TEST_F(Files, AScriptHasOneSpelling) {
    ASSERT_TRUE(write_file(at("Ägypten/Wache.bide"), old_));
    const Loader load = directory(at(""));
    ASSERT_TRUE(load("Ägypten/Wache"));
    EXPECT_EQ(load("Ägypten/Wache")->path, at("Ägypten/Wache.bide"));
    EXPECT_TRUE(load("./Ägypten/Wache"));
    EXPECT_TRUE(load("Ägypten/wache").error().message.ends_with("write \"Ägypten/Wache\""));
    for (const char* name : {"ägypten/Wache", "Ägypten\\Wache", "Ägypten./Wache", "Ägypten/W*", "Ägypten/Wache.bide:x",
                             "Ägypten/../Ägypten/Wache", "Ägypten/.. /Ägypten/Wache", "nul", "con"}) {
        EXPECT_FALSE(load(name)) << name;
    }
    EXPECT_FALSE(load(at("Ägypten/Wache")));
}

#if defined(_WIN32)
TEST_F(Files, ASaveThatAnotherProgramHoldsStaysWhole) {
    ASSERT_TRUE(write_file(at("save"), old_));
    std::ifstream holder(folder_ / "save");
    EXPECT_FALSE(write_file(at("save"), new_));
    EXPECT_EQ(*read_file(at("save")), old_);
    EXPECT_EQ(entries(), 2);

    const std::jthread scanner([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        holder.close();
    });
    EXPECT_TRUE(write_file(at("save"), new_));
    EXPECT_EQ(*read_file(at("save")), new_);
}

TEST_F(Files, WindowsHasPathsOfItsOwn) {
    EXPECT_TRUE(write_file("NUL", new_));
    EXPECT_TRUE(write_file(at("\xFF"), new_).error().message.ends_with("the path is not UTF-8"));
    ASSERT_TRUE(write_file(at("Ägypten\\main.bide"), old_));
    const std::string whole = paths::text(paths::absolute(folder_ / u8"Ägypten"));
    EXPECT_TRUE(directory(whole)("main"));
    // Without its drive, it would still lead there.
    EXPECT_FALSE(directory(whole)(whole.substr(2) + "/main"));
    EXPECT_EQ(paths::text(paths::normal(R"(\\server\share\a\..\b)")), "//server/share/b");
    EXPECT_EQ(paths::text(paths::absolute("//server/share/b")), "//server/share/b");
}
#endif

}  // namespace
}  // namespace bide
