#include "engine/natives.hpp"

#include <algorithm>
#include <cmath>

#include "scene/fields.hpp"
#include "sound/sounds.hpp"

namespace sample {

namespace {

using bide::Call;
using bide::Error;
using bide::Outcome;
using bide::Result;
using bide::Status;
using bide::Text;
using MaybeText = std::optional<Text>;

/// A script that spawns without end gets an error before the game crawls.
constexpr std::size_t most_entities = 100'000;
constexpr double longest_effect = 3600;

bool is_position(double x, double y) { return std::abs(x) <= farthest_position && std::abs(y) <= farthest_position; }

Result<std::uint32_t> frames_of(double seconds) {
    if (!(seconds >= 0 && seconds <= longest_effect)) return Error{"argument", "expected from 0 to 3600 seconds"};
    return static_cast<std::uint32_t>(std::lround(seconds * frames_in_a_second));
}

/// With those that are about to arrive, and without those that are about to leave.
template <class Test>
std::vector<Entity*> entities_where(World& world, Test test) {
    std::vector<Entity*> found;
    for (const auto* entities : {&world.scene.entities, &world.arrivals}) {
        for (const auto& entity : *entities) {
            if (!entity->is_leaving && test(*entity)) found.push_back(entity.get());
        }
    }
    return found;
}

Result<Entity*> spawn_entity(Session& session, const std::string& name, double x, double y,
                             const std::map<std::string, Scalar>& arguments) {
    World& world = session.world;
    const auto found = session.content.templates.find(name);
    if (found == session.content.templates.end()) return Error{"argument", "there is no template " + name};
    if (!is_position(x, y)) return Error{"argument", "the position is out of range"};
    if (world.scene.entities.size() + world.arrivals.size() >= most_entities)
        return Error{"native", "the room is full"};
    auto entity = std::make_unique<Entity>();
    static_cast<Components&>(*entity) = found->second.components;
    entity->id = world.uuids.next();
    entity->name = entity->template_name = name;
    entity->transform.x = x;
    entity->transform.y = y;
    if (!entity->script && !arguments.empty()) entity->script.emplace();
    for (const auto& [key, value] : arguments) entity->script->arguments[key] = value;
    return world.arrivals.emplace_back(std::move(entity)).get();
}

std::vector<Entity*> entities_near(World& world, double x, double y, double radius) {
    const auto distance = [x, y](const Entity& entity) {
        const double across = entity.transform.x - x;
        const double down = entity.transform.y - y;
        return std::sqrt((across * across) + (down * down));
    };
    std::vector<Entity*> found =
        entities_where(world, [&](const Entity& entity) { return distance(entity) <= radius; });
    std::ranges::sort(found, {}, [&](const Entity* entity) { return std::pair(distance(*entity), entity->id); });
    return found;
}

void bind_entities(Session& session) {
    bide::Vm& vm = session.vm;
    World& world = session.world;
    vm.overload(
          "Spawn",
          [&session](const std::string& name, double x, double y, const std::map<std::string, Scalar>& arguments) {
              return spawn_entity(session, name, x, y, arguments);
          })
        .defaults(std::map<std::string, Scalar>())
        .parameters({"template", "x", "y", "arguments"})
        .doc("Makes an entity. It joins the room, and its hooks run, in the next frame.");
    vm.overload("Spawn",
                [&session](const std::string& name, Point position, const std::map<std::string, Scalar>& arguments) {
                    return spawn_entity(session, name, position.x, position.y, arguments);
                })
        .defaults(std::map<std::string, Scalar>())
        .parameters({"template", "position", "arguments"})
        .doc("The same with a Vec.");
    vm.function("Remove", [](Entity& entity) { entity.is_leaving = true; })
        .parameters({"entity"})
        .doc("Takes it out of the room in the next frame, which cancels its processes.");
    vm.function("Find",
                [&world](std::string_view name) {
                    const auto found = entities_where(world, [name](const Entity& each) { return each.name == name; });
                    return found.empty() ? nullptr : found.front();
                })
        .parameters({"name"})
        .doc("The first entity of that name, or a gone Object.");
    vm.function("FindAll",
                [&session](std::string_view name) {
                    return entities_where(session.world, [&](const Entity& each) {
                        return is_made_from(each, name, session.content.templates);
                    });
                })
        .parameters({"template"})
        .doc("Every entity that was made from that template, or from one that inherits it.");
    vm.overload("Near", [&world](double x, double y, double radius) { return entities_near(world, x, y, radius); })
        .parameters({"x", "y", "radius"})
        .doc("The entities whose centres are within the radius, nearest first.");
    vm.overload("Near",
                [&world](Point centre, double radius) { return entities_near(world, centre.x, centre.y, radius); })
        .parameters({"centre", "radius"})
        .doc("The same with a Vec.");
}

Outcome start_walk(Session& session, Call& call, Entity& entity, double x, double y) {
    if (!entity.movement) return call.fail("type", "the entity \"" + entity.name + "\" has no movement component");
    if (!is_position(x, y)) return call.fail("argument", "the target is out of range");
    // Where the lock would throw, the entity must be left as it was.
    if (!call.can_lock()) return call.lock(entity, "MoveDone");
    if (entity.movement->has_target) call.vm().raise(entity, "MoveDone", false);
    entity.movement->has_target = true;
    entity.movement->target_x = x;
    entity.movement->target_y = y;
    session.walkers.insert_or_assign(&entity, *call.process());
    return call.lock(entity, "MoveDone");
}

// A damaged save may hold a Move of an entity that cannot move.
bool finish_walk(Call& call, Entity& entity) {
    if (!entity.movement) return false;
    Transform& transform = entity.transform;
    const double across = entity.movement->target_x - transform.x;
    const double down = entity.movement->target_y - transform.y;
    if (const double length = std::sqrt((across * across) + (down * down)); length > 1e-9) {
        transform.facing_x = across / length;
        transform.facing_y = down / length;
    }
    transform.x = entity.movement->target_x;
    transform.y = entity.movement->target_y;
    entity.movement->has_target = false;
    call.vm().raise(entity, "MoveDone", true);
    return true;
}

void log_dialogue(const Session& session) {
    const auto& on_line = session.content.on_line;
    if (!on_line) return;
    const Dialogue box = *session.texts.translate(session.world).dialogue;
    if (!box.text.empty()) on_line(box.speaker.empty() ? box.text : box.speaker + ": " + box.text);
    for (const std::string& option : box.options) on_line("  " + option);
}

// The box has no entity to raise an event on, so it takes a ticket.
void open_dialogue(Session& session, Call& call, const MaybeText& speaker, const MaybeText& text,
                   const std::vector<Text>& options = {}) {
    const bide::Ticket ticket = call.ticket();
    if (!ticket.pending()) return;
    session.dismiss_dialogue();
    session.dialogue_ticket = ticket;
    session.world.dialogue = session.texts.hold("dialogue", speaker, text, options);
    log_dialogue(session);
}

Status open_choice(Session& session, Call& call, const MaybeText& prompt, const std::vector<Text>& options) {
    if (options.empty() || options.size() > Dialogue::most_options)
        return Error{"argument", "a menu has from 1 to 6 options"};
    open_dialogue(session, call, {}, prompt, options);
    return {};
}

void bind_dialogue(Session& session) {
    bide::Vm& vm = session.vm;
    const auto close_dialogue = [&session] { session.world.dialogue.reset(); };
    vm.function("Say", [&session](Call& call, const MaybeText& speaker,
                                  const Text& text) { open_dialogue(session, call, speaker, text); })
        .on_cancel(close_dialogue)
        .on_skip(close_dialogue)
        .parameters({"speaker", "text"})
        .doc("Shows a line until the player has read it. With no speaker it is narration.");
    vm.overload("Choose",
                [&session](Call& call, const Text& prompt, const std::vector<Text>& options) {
                    return open_choice(session, call, prompt, options);
                })
        .on_cancel(close_dialogue)
        .returns<int>()
        .parameters({"prompt", "options"})
        .doc("Shows a menu, and gives the position of the player's answer. A skip stops here.");
    vm.overload("Choose",
                [&session](Call& call, const std::vector<Text>& options) {
                    return open_choice(session, call, session.texts.take("prompt"), options);
                })
        .on_cancel(close_dialogue)
        .returns<int>()
        .parameters({"options"})
        .doc("The same under the words of any Prompt, which is what `choose` calls.");
    vm.function("Prompt", [&session](const Text& text) { session.texts.hold("prompt", text); })
        .repeatable()
        .parameters({"text"})
        .doc("Gives the next `choose` a line above its options.");
}

Outcome start_fade(Hud& hud, Call& call, double darkness, double seconds) {
    const Result<std::uint32_t> frames = frames_of(seconds);
    if (!frames) return call.give(frames);
    if (!(darkness >= 0 && darkness <= 1)) return call.fail("argument", "expected a darkness from 0 to 1");
    if (!call.can_lock()) return call.lock("FadeDone");
    if (hud.fade_step != 0) call.vm().raise("FadeDone");
    hud.fade_target = darkness;
    // Never zero, which would mean that no fade is under way.
    hud.fade_step = std::max(std::abs(darkness - hud.darkness) / std::max(*frames, 1U), 1e-6);
    return call.lock("FadeDone");
}

void bind_cutscenes(Session& session) {
    bide::Vm& vm = session.vm;
    World& world = session.world;
    const auto stop_walk = [](Entity& entity) {
        if (entity.movement) entity.movement->has_target = false;
    };
    vm.overload("Move", [&session](Call& call, Entity& entity, double x,
                                   double y) { return start_walk(session, call, entity, x, y); })
        .on_cancel(stop_walk)
        .on_skip(finish_walk)
        .returns<bool>()
        .parameters({"entity", "x", "y"})
        .doc("Walks straight there, through anything. Gives false if another Move took its place.");
    vm.overload("Move", [&session](Call& call, Entity& entity,
                                   Point target) { return start_walk(session, call, entity, target.x, target.y); })
        .on_cancel(stop_walk)
        .on_skip(finish_walk)
        .returns<bool>()
        .parameters({"entity", "target"})
        .doc("The same with a Vec.");

    Hud& hud = world.hud;
    vm.function("Fade", [&hud](Call& call, double darkness,
                               double seconds) { return start_fade(hud, call, darkness, seconds); })
        .on_cancel([&hud] { hud.fade_step = 0; })
        .on_skip([&hud](Call& call) {
            hud.darkness = hud.fade_target;
            hud.fade_step = 0;
            call.vm().raise("FadeDone");
        })
        .parameters({"darkness", "seconds"})
        .doc("Fades the picture, where 1 is black.");
    vm.event("FadeDone", "A Fade has ended.");

    vm.function("Follow", [&world](Entity& entity) { world.camera.follows = entity.id; })
        .parameters({"entity"})
        .doc("Has the camera glide after it.");
    vm.function("Shake",
                [&hud](Call& call, std::uint16_t frames) {
                    if (!call.skipping()) hud.shake_frames = frames;
                })
        .never_locks()
        .parameters({"frames"})
        .doc("Shakes the picture, unless the scene is being skipped.");
    vm.function("Sound",
                [&session](Call& call, const std::string& name) -> Status {
                    if (!sample::is_sound(name)) return Error{"argument", "there is no sound " + name};
                    if (!call.skipping()) session.play(name);
                    return {};
                })
        .never_locks()
        .repeatable()
        .parameters({"name"})
        .doc("Plays it, unless the scene is being skipped.");
    vm.function("Letterbox", [&hud](bool is_on) { hud.letterbox = is_on; })
        .parameters({"on"})
        .doc("Shows or hides a cutscene's black bars.");
}

void bind_hud(bide::Vm& vm, Hud& hud, const Texts& texts) {
    vm.function("Hearts",
                [&hud](double current, std::uint8_t most) -> Status {
                    if (std::isnan(current)) return Error{"argument", "expected a number of hearts"};
                    hud.most_hearts = most;
                    hud.hearts = std::clamp(current, 0.0, hud.most_hearts);
                    return {};
                })
        .parameters({"current", "most"})
        .doc("Shows the player's health. With a most of 0 it is hidden.");
    vm.function("Hint", [&hud, &texts](const MaybeText& text) { hud.hint = texts.hold("hint", text); })
        .parameters({"text"})
        .doc("Says what the player can do now.");
    vm.function("Goal", [&hud, &texts](const MaybeText& text) { hud.goal = texts.hold("goal", text); })
        .parameters({"text"})
        .doc("Says what the player is after.");
    vm.function("Banner",
                [&hud, &texts](const Text& text, double seconds) -> Status {
                    const Result<std::uint32_t> frames = frames_of(seconds);
                    if (!frames) return frames.error();
                    hud.banner = texts.hold("banner", text);
                    hud.banner_frames = *frames;
                    return {};
                })
        .parameters({"text", "seconds"})
        .doc("Shows a title across the screen.");
    vm.function("BossBar",
                [&hud, &texts](Entity* entity, const MaybeText& name) {
                    hud.boss = entity != nullptr ? entity->id : Uuid();
                    texts.hold("boss", name);
                })
        .parameters({"entity", "name"})
        .doc("Shows its health as a bar, under that name or its own. With nil, shows none.");
}

Status set_tile(Scene& scene, int column, int row, std::string_view symbol) {
    if (!scene.contains(column, row)) return Error{"index", "that tile is outside the room"};
    if (symbol.size() != 1 || find_tile(symbol.front()) == nullptr) return Error{"argument", "there is no such tile"};
    scene.tiles[static_cast<std::size_t>(row)][static_cast<std::size_t>(column)] = symbol.front();
    return {};
}

void bind_room(Session& session) {
    bide::Vm& vm = session.vm;
    World& world = session.world;
    vm.function("Tile", [&world](int column, int row) { return std::string(1, world.scene.tile_at(column, row)); })
        .parameters({"column", "row"})
        .doc("The symbol of a tile.");
    vm.function("SetTile", [&world](int column, int row,
                                    std::string_view symbol) { return set_tile(world.scene, column, row, symbol); })
        .parameters({"column", "row", "symbol"})
        .doc("Changes a tile, for as long as the room lasts.");
    vm.function("GoTo", [&world](std::string room,
                                 std::string entrance) { world.room_change = {std::move(room), std::move(entrance)}; })
        .defaults(std::string())
        .parameters({"room", "entrance"})
        .doc("In the next frame, leaves this room and presents that one.");
    vm.function("KeepRoom", [&world] {
          world.keeps_room = true;
      }).doc("Has this room stowed whenever it is left, so that it comes back as it was.");

    vm.function("Held", [&world](Button button) { return !world.dialogue && (world.held & bit_of(button)) != 0; })
        .parameters({"button"})
        .doc("Whether the player is holding it. It is false while a dialogue box is open.");
    vm.event<Button>("Press", "A button has gone down, and no dialogue box has taken it.");

    vm.function("Story",
                [&session](std::string_view line) {
                    if (session.content.on_story) session.content.on_story(line);
                })
        .parameters({"text"})
        .doc("Adds a line to the story's log.");
    vm.function("Win", [&world] { world.has_won = true; }).doc("Marks the game as won.");
}

}  // namespace

void bind_natives(Session& session) {
    bind_entities(session);
    bind_cutscenes(session);
    bind_dialogue(session);
    bind_hud(session.vm, session.world.hud, session.texts);
    bind_room(session);
}

}  // namespace sample
