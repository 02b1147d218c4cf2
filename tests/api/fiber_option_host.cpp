// A host that is built with fiber natives and without. See tests/fiber_option_test.py.
//   usage: HOST save|load FILE
#include <bide/bide.hpp>
#include <iostream>
#include <string_view>

namespace {

constexpr const char* script = R"(
    spawn { wait_ticks(1); print("other"); }
    try { print(Nap()); } catch (error) { print(error.kind, error.message); }
)";

}  // namespace

int main(int count, char** arguments) {
    if (count != 3) return 2;
    bide::Vm vm{{
        .loader = [](std::string_view) { return bide::Source{script}; },
        .on_print = [](std::string_view line) { std::cout << line << '\n'; },
        .on_error = [](const bide::Error& error) { std::cout << error.kind << ' ' << error.message << '\n'; },
    }};
    vm.fiber("Nap", {}, [](bide::Fiber& fiber) { return fiber.call("wait_ticks", 1) ? "rested" : "woken"; });
    if (std::string_view(arguments[1]) == "save")
        return vm.start("nap") && bide::write_file(arguments[2], *vm.save()) ? 0 : 1;
    return vm.load(*bide::Save::open(*bide::read_file(arguments[2])), {}) && vm.tick(1) ? 0 : 1;
}
