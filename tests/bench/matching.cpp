// The section on how the time of a `match` grows with its arms.
#include <fmt/format.h>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

// Its subject is each of the constants in turn.
std::string write_match(const Bench& bench, int arms, std::string_view quote) {
    std::string keys;
    std::string text;
    for (int arm = 0; arm < arms; ++arm) {
        keys += fmt::format("{0}{1}{0}, ", quote, arm * 7);
        text += fmt::format("{0}{1}{0} => total += {2};\n", quote, arm * 7, arm);
    }
    std::string path = fmt::format("{}/match{}.bide", bench.scratch, arms);
    write_text(path, fmt::format("fn run(keys) {{ var total = 0; for (i in 0..5e6) match (keys[i % {}]) {{\n{}}} "
                                 "return total; }}\nprint(run([{}]));\n",
                                 arms, text, keys));
    return path;
}

}  // namespace

void matching(Bench& bench) {
    for (const std::string_view quote : {"", "\""}) {
        const std::string many = write_match(bench, 50, quote);
        const std::string few = write_match(bench, 3, quote);
        Pairs times;
        for (int round = 0; round < bench.rounds; ++round)
            times.add(run({bench.bide, "run", many}).seconds, run({bench.bide, "run", few}).seconds);
        bench.report({fmt::format("`match` on 50 {} / on 3", quote.empty() ? "Numbers" : "Strings"),
                      fmt::format("{:.0f} ms / {:.0f} ms", median(times.ours) * 1e3, median(times.theirs) * 1e3),
                      times.ratio(), 2});
    }
}

}  // namespace bide::bench
