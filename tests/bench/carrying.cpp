// The section on what a game carries: the size of a minimal host, and the time to compile its bindings.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <filesystem>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

constexpr std::size_t native_count = 100;

constexpr std::array parameter_types{"int",
                                     "double",
                                     "float",
                                     "bool",
                                     "std::string",
                                     "const std::string&",
                                     "std::string_view",
                                     "Actor&",
                                     "const Actor*",
                                     "bide::Value",
                                     "const std::vector<double>&",
                                     "std::optional<int>",
                                     "Facing"};
constexpr std::array result_types{
    "void", "int", "double", "bool", "std::string", "Actor*", "bide::Result<int>", "std::vector<double>"};

constexpr std::string_view bindings_head = R"(#include <bide/bide.hpp>
struct Actor { double x; };
enum class Facing { up, down };
template <> struct bide::EnumNames<Facing> {
    static constexpr std::pair<Facing, std::string_view> names[] = {{Facing::up, "up"}, {Facing::down, "down"}};
};
void bind(bide::Vm& vm) {
    vm.type<Actor>("Actor");
)";

// Its work is a function of another file, so that no argument can be optimised away.
std::string binding_of(std::size_t number) {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    if (number % 5 == 0) {
        parameters.emplace_back("bide::Call& call");
        arguments.emplace_back("call");
    }
    constexpr std::size_t types = parameter_types.size();
    for (std::size_t index = 0; index <= number % 4; ++index) {
        const std::size_t type = ((number * ((2 * index) + 1)) + (index * (number / types))) % types;
        arguments.push_back(fmt::format("a{}", index));
        parameters.push_back(fmt::format("{} {}", parameter_types.at(type), arguments.back()));
    }
    return fmt::format("    {0} work{1}({2});\n    vm.function(\"Native{1}\", []({2}) {{ return work{1}({3}); }});\n",
                       result_types.at((number + (number / 4)) % result_types.size()), number,
                       fmt::format("{}", fmt::join(parameters, ", ")), fmt::format("{}", fmt::join(arguments, ", ")));
}

}  // namespace

void carrying(Bench& bench) {
    const auto megabytes = [&](const std::string& host) {
        return static_cast<double>(std::filesystem::file_size(bench.hosts + host)) / 1e6;
    };
    // One that had lost what it needs would be smaller still.
    run({bench.hosts + "/stripped-host"});
    const double ours = megabytes("/stripped-host");
    bench.report({"MB for a stripped minimal host",
                  fmt::format("{:.2f} MB, and {:.2f} MB with Lua 5.4", ours, megabytes("/stripped-lua-host")), ours,
                  0.8});

    const std::string file = bench.scratch + "/bindings.cpp";
    const auto compile = [&](std::size_t count) {
        std::string text{bindings_head};
        for (std::size_t number = 0; number < count; ++number) text += binding_of(number);
        write_text(file, text + "}\n");
        return run({"g++", "-std=c++20", "-O2", "-I" + bench.sources + "/../../runtime/include", "-c", file, "-o",
                    file + ".o"})
            .seconds;
    };
    Pairs times;
    for (int round = 0; round < bench.rounds; ++round) times.add(compile(native_count), compile(0));
    bench.report({"seconds to compile a file that binds 100 natives",
                  fmt::format("{:.2f} s, and {:.2f} s with none", median(times.ours), median(times.theirs)),
                  median(times.ours), 5});
}

}  // namespace bide::bench
