// A game for attach_test.py, which runs scripts/main.bide. A script sets `$order` to have it do something between
// ticks. usage: attach-host PORT TOKEN [wait]
#include <bide/bide.hpp>
#include <bide/debug_server.hpp>
#include <chrono>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <thread>

namespace {

void say(std::string_view line) { std::cout << line << '\n' << std::flush; }

std::unique_ptr<bide::Vm> make_vm() {
    return std::make_unique<bide::Vm>(bide::Options{.loader = bide::directory("scripts"), .on_print = say});
}

}  // namespace

int main(int count, char** arguments) {
    if (count < 3) return 2;
    std::unique_ptr<bide::Vm> vm = make_vm();
    bide::DebugServer server(*vm, {.port = static_cast<std::uint16_t>(std::stoi(arguments[1])),
                                   .token = arguments[2],
                                   .scripts_folder = "scripts",
                                   .while_waiting = [] { return !std::filesystem::exists("close-window"); }});
    if (!server.status()) {
        std::cerr << server.status().error().message << '\n';
        return 2;
    }
    std::cerr << "Debugging on port " << server.port() << " with token " << server.token() << '\n';
    if (count > 3) server.wait_for_client();
    if (!vm->start("main")) return 1;
    for (bool had_client = false; !std::filesystem::exists("quit");) {
        server.poll();
        if (std::exchange(had_client, server.has_client()) && !had_client) say("the client has gone");
        const std::string order = *vm->global("order")->as<std::string>();
        (void)vm->set_global("order", {});
        if (order == "load" || order == "new vm") {
            const bide::Result<bide::Save> save = bide::Save::open(*vm->save());
            if (order == "new vm") {
                server.forget(*vm);
                vm = make_vm();
                server.hand_over(*vm);
            }
            if (!vm->load(*save)) return 1;
            say("loaded");
        }
        if (!vm->tick(1)) return 1;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return 0;
}
