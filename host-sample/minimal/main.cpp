// A complete host. It plays a cutscene, saves in the middle of a move, loads into a new world and finishes there.
#include <algorithm>
#include <bide/bide.hpp>
#include <cstdlib>
#include <deque>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace {

// A game would load its scripts with bide::directory("scripts"). This one is inside, so the program runs anywhere.
constexpr const char* cutscene = R"(
    guard = CreateSprite("Guard");
    guard.Say("Who goes there?");
    Move(guard, 60);
    guard.Say("Nobody. I walked to {guard.x} for nothing.");
)";

struct Sprite {
    std::string name;
    double x = 0;
    double target = 0;
    bool walking = false;

    void say(std::string_view text) const { std::cout << name << ": " << text << '\n'; }
};

void stop(const bide::Error& error) {
    std::cerr << bide::to_text(error);
    std::exit(EXIT_FAILURE);
}

template <class T>
T must(bide::Result<T> result) {
    if (!result) stop(result.error());
    return *std::move(result);
}

struct World {
    World() {
        vm.type<Sprite>("Sprite").read_only("x", &Sprite::x).method("Say", &Sprite::say);
        vm.function("CreateSprite",
                    [this](std::string name) { return &sprites.emplace_back(Sprite{std::move(name)}); });
        vm.function("Move", [](bide::Call& call, Sprite& sprite, double x) {
              sprite.target = x;
              sprite.walking = true;
              return call.lock(sprite, "Arrived");  // The script waits here until `update` raises the event.
          }).on_cancel([](Sprite& sprite) { sprite.walking = false; });
    }

    void update() {
        for (Sprite& sprite : sprites) {
            if (!sprite.walking) continue;
            sprite.x = std::clamp(sprite.target, sprite.x - 1, sprite.x + 1);
            sprite.walking = sprite.x != sprite.target;
            if (!sprite.walking) vm.raise(sprite, "Arrived");
        }
        vm.tick(1.0 / 60);
    }

    // Bide saves the scripts. The game saves its sprites, each with the pointer by which the scripts know it.
    std::vector<std::uint8_t> save() {
        std::ostringstream out;
        out.imbue(std::locale::classic());  // A save must not depend on the player's language.
        out.precision(17);
        for (Sprite& sprite : sprites) {
            out << must(vm.pointer(sprite)) << ' ' << std::quoted(sprite.name) << ' ' << sprite.x << ' '
                << sprite.target << ' ' << sprite.walking << '\n';
        }
        const std::string text = out.str();
        return must(
            vm.save({.label = "At the gate", .host_data = std::vector<std::uint8_t>(text.begin(), text.end())}));
    }

    // The store tells Bide which new sprite takes the place of each old pointer.
    void load(const bide::Save& save) {
        std::istringstream in(std::string(save.host_data().begin(), save.host_data().end()));
        in.imbue(std::locale::classic());
        bide::ObjectStore store;
        std::uint64_t pointer = 0;
        for (Sprite read; in >> pointer >> std::quoted(read.name) >> read.x >> read.target >> read.walking;) {
            store.add(pointer, sprites.emplace_back(read));
        }
        must(vm.load(save, store));
    }

    std::deque<Sprite> sprites;  // A deque keeps each sprite at its address as it grows.
    bide::Vm vm{{.loader = [](std::string_view) { return bide::Source{cutscene}; }, .on_error = stop}};
};

}  // namespace

int main() {
    World first;
    must(first.vm.start("cutscene"));
    for (int frame = 0; frame < 25; ++frame) first.update();
    const std::vector<std::uint8_t> bytes = first.save();
    std::cout << "Saved in the middle of a move, at x = " << first.sprites.at(0).x << ".\n";

    World second;
    const bide::Save save = must(bide::Save::open(bytes));
    second.load(save);
    std::cout << "Loaded \"" << save.header().label << "\" into a new world.\n";
    while (!must(second.vm.processes()).empty()) second.update();
    std::cout << "The cutscene finished after " << second.vm.ticks() << " ticks.\n";
}
