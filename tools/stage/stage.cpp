#include "tools/stage/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/maths.hpp"

namespace bide::tools {

struct SpritePosition {
    double x = 0;
    double y = 0;
};

}  // namespace bide::tools

template <>
struct bide::Converter<bide::tools::SpritePosition> : VecConverter<tools::SpritePosition> {};

namespace bide::tools {
namespace {

constexpr double ticks_per_second = 60;
/// Rounding must not make a move of a whole number of steps take one tick more.
constexpr double arrival_slack = 1e-9;

constexpr std::string_view move_done = "SpriteMoveDone";
constexpr std::string_view say_done = "SayDone";

double distance_left(const Sprite& sprite) {
    const double across = sprite.target_x - sprite.x;
    const double down = sprite.target_y - sprite.y;
    return base::sqrt((across * across) + (down * down));
}

/// Takes one step, and tells whether it reached the target.
bool step(Sprite& sprite) {
    const double distance = distance_left(sprite);
    const double length = sprite.speed / ticks_per_second;
    if (distance <= length + arrival_slack) {
        sprite.x = sprite.target_x;
        sprite.y = sprite.target_y;
        return true;
    }
    if (std::isfinite(distance)) {
        sprite.x += (sprite.target_x - sprite.x) / distance * length;
        sprite.y += (sprite.target_y - sprite.y) / distance * length;
    }
    return false;
}

bool will_raise(const Sprite& sprite) {
    if (sprite.speech_ticks > 0) return true;
    if (!sprite.moving) return false;
    const double distance = distance_left(sprite);
    return distance <= sprite.speed + arrival_slack || (sprite.speed > 0 && std::isfinite(distance));
}

auto coordinate_setter(double Sprite::* coordinate) {
    return [coordinate](Sprite& sprite, double value) -> Status {
        if (!std::isfinite(value)) return Error{"argument", "a sprite's position must be finite"};
        sprite.*coordinate = value;
        return {};
    };
}

Status set_position(Sprite& sprite, SpritePosition position) {
    if (!std::isfinite(position.x) || !std::isfinite(position.y))
        return Error{"argument", "a sprite's position must be finite"};
    sprite.x = position.x;
    sprite.y = position.y;
    return {};
}

Status set_speed(Sprite& sprite, double speed) {
    if (std::isnan(speed) || speed < 0) return Error{"argument", "a sprite's speed must be 0 or more"};
    sprite.speed = speed;
    return {};
}

}  // namespace

Stage::Stage(Vm& vm, const TestSetup& setup, Ask ask) : vm_(vm), setup_(setup), answers_(setup, std::move(ask)) {
    bind_sprite();
    bind_natives();
}

void Stage::bind_sprite() {
    vm_.type<Sprite>("Sprite")
        .doc("A character or a thing on the stage.")
        .read_only("name", &Sprite::name)
        .doc("The name that it was created with.")
        .property("x", &Sprite::x, coordinate_setter(&Sprite::x))
        .doc("Its position across.")
        .property("y", &Sprite::y, coordinate_setter(&Sprite::y))
        .doc("Its position down.")
        .property(
            "position", [](const Sprite& sprite) { return SpritePosition{sprite.x, sprite.y}; }, set_position)
        .doc("Its x and y as one Vec.")
        .property("speed", &Sprite::speed, set_speed)
        .doc("How far it moves in a second.")
        .property("animation", &Sprite::animation)
        .doc("The name of the animation that it plays.")
        .event<bool>(move_done, "A move has ended: with true if it arrived, or false if another took its place.")
        .event<bool>(say_done, "A line has ended: with true if it was finished, or false if another took its place.");
}

void Stage::bind_natives() {
    vm_.function("CreateSprite", [this](std::string_view name, Rest) -> Sprite& { return create(name); })
        .parameters({"name"})
        .doc("Makes a Sprite at 0, 0. Further arguments are ignored.");
    vm_.function("FindSprite", [this](const std::string& name) { return find(name); })
        .parameters({"name"})
        .doc("The oldest living Sprite of that name, or a gone Object.");
    vm_.function("Destroy", [this](Sprite& sprite) { return destroy(sprite); })
        .parameters({"sprite"})
        .doc("Removes the Sprite, and cancels the processes that it owns.");
    vm_.function("Animate", [](Sprite& sprite, std::string_view name) { sprite.animation = name; })
        .parameters({"sprite", "name"})
        .doc("Sets the Sprite's animation.");
    vm_.function("Move", [this](Call& call, Sprite& sprite, double x, double y) { return move(call, sprite, x, y); })
        .parameters({"sprite", "x", "y"})
        .returns<bool>()
        .doc("Walks the Sprite to a place, and locks until it arrives. Gives false if another move took over.")
        .on_cancel([](Sprite& sprite) { sprite.moving = false; })
        .on_skip([this](Sprite& sprite) { return finish_move(sprite); });
    vm_.function("Say", [this](Call& call, Sprite& sprite, std::string_view text) { return say(call, sprite, text); })
        .parameters({"sprite", "text"})
        .returns<bool>()
        .doc("Prints a line of dialogue, and locks for 30 ticks. Gives false if another line took over.")
        .on_cancel([](Sprite& sprite) { sprite.speech_ticks = 0; })
        .on_skip([this](Sprite& sprite) { return finish_line(sprite); });
    vm_.overload("Say", [this](Call& call, const std::optional<std::string>& name,
                               std::string_view text) { return narrate(call, name, text); })
        .parameters({"name", "text"})
        .returns<bool>()
        .doc("Prints a line under that name, or by itself for nil, and locks for 30 ticks.")
        .on_resume([] { return true; })
        .on_skip([] {});
    vm_.function("Choose", [this](Call& call, const std::vector<Value>& options) { return choose(call, options); })
        .parameters({"options"})
        .doc("Locks until the player picks one of the options, and gives its position, from 0.")
        .on_resume([this](const std::vector<Value>& options) { return answers_.next(options); });
    vm_.function("Quit", [this] { quit_ = true; }).doc("Ends the run after this tick.");
}

Sprite& Stage::create(std::string_view name) {
    std::list<Sprite>& namesakes = by_name_[std::string(name)];
    Sprite& sprite = namesakes.emplace_back();
    sprite.name = name;
    sprite.order = ++created_;
    sprite.place = std::prev(namesakes.end());
    return sprite;
}

Sprite* Stage::find(const std::string& name) {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : &found->second.front();
}

std::vector<const Sprite*> Stage::sprites(std::size_t limit) const {
    std::vector<const Sprite*> all;
    for (const auto& [name, namesakes] : by_name_) {
        auto next = namesakes.begin();
        for (std::size_t left = std::min(limit, namesakes.size()); left > 0; --left) all.push_back(&*next++);
    }
    if (all.size() > limit) {
        std::ranges::nth_element(all, all.begin() + static_cast<std::ptrdiff_t>(limit), {}, &Sprite::order);
        all.resize(limit);
    }
    std::ranges::sort(all, {}, &Sprite::order);
    return all;
}

std::size_t Stage::sprite_count() const {
    std::size_t count = 0;
    for (const auto& [name, namesakes] : by_name_) count += namesakes.size();
    return count;
}

Status Stage::destroy(Sprite& sprite) {
    if (Status destroyed = vm_.destroy(sprite); !destroyed) return destroyed;
    busy_.erase(sprite.order);
    const auto namesakes = by_name_.find(sprite.name);
    namesakes->second.erase(sprite.place);
    if (namesakes->second.empty()) by_name_.erase(namesakes);
    return {};
}

Outcome Stage::move(Call& call, Sprite& sprite, double x, double y) {
    if (!std::isfinite(x) || !std::isfinite(y)) return call.fail("argument", "the target must be finite");
    // Inside a defer block the lock throws, and the sprite must be left as it was.
    if (!call.can_lock()) return call.lock(sprite, move_done);
    if (sprite.moving) {
        if (const Status ended = vm_.raise(sprite, move_done, false); !ended) return call.give(ended);
    }
    sprite.moving = true;
    sprite.target_x = x;
    sprite.target_y = y;
    busy_.try_emplace(sprite.order, &sprite);
    return call.lock(sprite, move_done);
}

Outcome Stage::say(Call& call, Sprite& sprite, std::string_view text) {
    if (!call.can_lock()) return call.lock(sprite, say_done);
    if (sprite.speech_ticks > 0) {
        if (const Status ended = vm_.raise(sprite, say_done, false); !ended) return call.give(ended);
    }
    setup_.print(fmt::format("{}: {}", sprite.name, text));
    sprite.speech_ticks = Sprite::ticks_per_line;
    busy_.try_emplace(sprite.order, &sprite);
    return call.lock(sprite, say_done);
}

Outcome Stage::narrate(Call& call, const std::optional<std::string>& name, std::string_view text) {
    // An optional also reads a gone Object as empty, but a sprite that is gone is no narrator.
    if (!name && detail::CallAccess::bits(call, 0) != detail::nil_bits) return call.fail("gone", "the speaker is gone");
    if (call.can_lock()) setup_.print(name ? fmt::format("{}: {}", *name, text) : std::string(text));
    return call.wait_ticks(Sprite::ticks_per_line);
}

Result<bool> Stage::finish_move(Sprite& sprite) {
    sprite.x = sprite.target_x;
    sprite.y = sprite.target_y;
    sprite.moving = false;
    if (const Status raised = vm_.raise(sprite, move_done, true); !raised) return raised.error();
    return true;
}

Result<bool> Stage::finish_line(Sprite& sprite) {
    sprite.speech_ticks = 0;
    if (const Status raised = vm_.raise(sprite, say_done, true); !raised) return raised.error();
    return true;
}

Outcome Stage::choose(Call& call, const std::vector<Value>& options) {
    if (options.empty()) return call.fail("argument", "there must be at least one option");
    may_be_choosing_ = true;
    return call.wait_ticks(1);
}

bool Stage::may_ask() {
    if (!may_be_choosing_) return false;
    const Result<std::vector<PendingLock>> locks = vm_.pending_locks();
    if (!locks || std::ranges::count(*locks, "Choose", &PendingLock::native) > 0) return true;
    // A process that was paused just as it woke has no lock to show.
    const Result<std::vector<Process>> processes = vm_.processes();
    may_be_choosing_ = !processes || std::ranges::any_of(*processes, &Process::paused);
    return may_be_choosing_;
}

Status Stage::update_sprite(Sprite& sprite) {
    if (sprite.moving && step(sprite)) {
        sprite.moving = false;
        if (Status raised = vm_.raise(sprite, move_done, true); !raised) return raised;
    }
    if (sprite.speech_ticks > 0 && --sprite.speech_ticks == 0) return vm_.raise(sprite, say_done, true);
    return {};
}

Status Stage::update() {
    for (auto entry = busy_.begin(); entry != busy_.end();) {
        Sprite& sprite = *entry->second;
        if (Status updated = update_sprite(sprite); !updated) return updated;
        entry = sprite.moving || sprite.speech_ticks > 0 ? std::next(entry) : busy_.erase(entry);
    }
    return {};
}

bool Stage::is_busy() const {
    return std::ranges::any_of(busy_, [](const auto& entry) { return will_raise(*entry.second); });
}

}  // namespace bide::tools
