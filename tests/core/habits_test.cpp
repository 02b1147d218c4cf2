// The hint for each habit from another language.
#include <fstream>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

/// The hint of the first compile error, or what follows the `;` in the message of an error at run time.
std::string first_hint(const std::string& source) {
    Host host;
    host.scripts["main"] = source;
    if (const auto compiled = host.vm.compile("main"); !compiled) return compiled.error().diagnostics.at(0).hint;
    const std::string message =
        host.run("try {" + source + "\nprint(\"; no error\"); } catch (e) { print(e.message); }");
    const std::size_t mark = message.find("; ");
    return mark == std::string::npos ? "" : message.substr(mark + 2);
}

TEST(Habits, EachGetsItsHint) {
    std::ifstream file(BIDE_TESTS_FOLDER "/core/habits.txt");
    std::optional<std::string> hint;
    int count = 0;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with("==")) {
            hint = line.substr(std::min<std::size_t>(line.size(), 3));
        } else if (hint && !line.empty()) {
            for (std::size_t at = 0; (at = line.find(" \\n ")) != std::string::npos;) line.replace(at, 4, "\n");
            EXPECT_EQ(first_hint(line), *hint) << line;
            ++count;
        }
    }
    EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace bide::tests
