// The section on `bide test`: how its time grows with the tests and the library that they share.
#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

constexpr int library_lines_for_a_test = 10;

std::string write_suite(const Bench& bench, int tests) {
    std::string folder = fmt::format("{}/suite-{}", bench.scratch, tests);
    std::filesystem::create_directories(folder + "/lib");
    std::string library;
    for (int line = 0; line < tests * library_lines_for_a_test; ++line)
        library += fmt::format("fn price{0}(count) {{ return count > 9 ? count * {0} - 1 : count * {0}; }}\n", line);
    write_text(folder + "/lib/prices.bide", library);
    for (int test = 0; test < tests; ++test) {
        write_text(fmt::format("{}/test{}.bide", folder, test),
                   fmt::format("import \"lib/prices\" as prices;\nwait_ticks(1);\nassert(prices.price{0}(1) == {0});\n",
                               test));
    }
    return folder;
}

double time_suite(const Bench& bench, const std::string& folder, int tests) {
    const Run tested = run({bench.bide, "test", folder});
    if (tested.output != fmt::format("{} passed, 0 failed\n", tests))
        throw std::runtime_error("bide test gave " + tested.output);
    return tested.seconds;
}

}  // namespace

void test_suites(Bench& bench) {
    constexpr int few = 200;
    constexpr int many = 10 * few;
    const std::string start_up = write_suite(bench, 1);
    const std::string small = write_suite(bench, few);
    const std::string large = write_suite(bench, many);
    Pairs times;
    for (int round = 0; round < bench.rounds; ++round) {
        const double fixed = time_suite(bench, start_up, 1);
        times.add(time_suite(bench, large, many) - fixed, time_suite(bench, small, few) - fixed);
    }
    bench.report({"time for 2,000 tests of 20,000 lines / 200 of 2,000",
                  fmt::format("{:.1f} ms / {:.1f} ms", median(times.ours) * 1e3, median(times.theirs) * 1e3),
                  times.ratio(), 13});
}

}  // namespace bide::bench
