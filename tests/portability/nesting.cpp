#include "tests/portability/nesting.hpp"

#include <fmt/format.h>

#include <bide/bide.hpp>
#include <map>
#include <string>

namespace bide::tests {
namespace {

constexpr int nearly_the_limit = 195;

/// Two chains of imports, which end in syntax and in constants that nest too deep.
std::map<std::string, std::string, std::less<>> deep_scripts() {
    std::map<std::string, std::string, std::less<>> scripts{{"main", "fn down() { Enter(down); } down();"}};
    for (const char* chain : {"syntax", "constants"}) {
        for (int link = 0; link < nearly_the_limit; ++link) {
            scripts[fmt::format("{}{}", chain, link)] = fmt::format("import \"{}{}\" as next;", chain, link + 1);
        }
    }
    std::string& syntax = scripts[fmt::format("syntax{}", nearly_the_limit)];
    for (int level = 0; level < 1000; ++level) syntax += "print([";
    std::string& constants = scripts[fmt::format("constants{}", nearly_the_limit)];
    for (int level = 0; level < 2000; ++level) constants += fmt::format("const c{} = c{} + 1;\n", level, level + 1);
    constants += "const c2000 = 0;";
    return scripts;
}

void print_cause(const Error& error) {
    if (error.diagnostics.empty()) fmt::print("{}: {}\n", error.kind, error.message);
    for (const auto& diagnostic : error.diagnostics) fmt::print("{}\n", diagnostic.message);
}

}  // namespace

void nest_to_the_limits() {
    const auto scripts = deep_scripts();
    Vm vm({.loader = [&](std::string_view name) -> Result<Source> { return Source{scripts.find(name)->second}; },
           .on_error = print_cause});
    int depth = 0;
    vm.function("Enter", [&](const Value& function) {
        if (++depth == nearly_the_limit) {
            for (const char* name : {"syntax0", "constants0"}) {
                if (const auto compiled = vm.compile(name); !compiled) print_cause(compiled.error());
            }
        }
        if (const auto called = vm.call(function); !called) print_cause(called.error());
    });
    if (const auto started = vm.start("main"); !started) print_cause(started.error());
}

}  // namespace bide::tests
