#include "engine/session.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "engine/natives.hpp"
#include "engine/world_data.hpp"
#include "scene/scene_file.hpp"

namespace sample {

namespace {

/// The share of the way to its entity that the camera goes in a frame.
constexpr double camera_glide = 0.12;
constexpr std::uint64_t frames_between_letter_sounds = 4;

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

bide::Result<Scene> Content::scene_of(const std::string& room) const {
    if (const auto given = given_scenes.find(room); given != given_scenes.end()) return given->second;
    if (room.find_first_of("/\\") != std::string::npos)
        return bide::Error{"scene", "a room's name has no folder: " + room};
    return load_scene(scenes_folder + "/" + room + ".yaml", templates);
}

Session::Session(const Content& game_content)
    : content(game_content),
      vm({.loader = bide::directory(content.scripts_folder),
          .on_print = content.on_story,
          .on_error = content.on_error,
          .trace = content.trace,
          .compiled = content.compiled}) {
    bind_entity_class(*this);
    bind_natives(*this);
    bind_menu_natives(*this);
    report(vm.set_language(content.language));
}

Session::~Session() {
    if (content.debug_server != nullptr) content.debug_server->forget(vm);
}

void Session::take_debugger() {
    if (content.debug_server != nullptr) content.debug_server->hand_over(vm);
}

void Session::report(const bide::Status& status) const {
    if (!status && content.on_error) content.on_error(status.error());
}

bide::Status Session::begin(const std::string& room) {
    bide::Result<Scene> scene = content.scene_of(room);
    if (!scene) return scene.error();
    if (const bide::Status attached = texts.attach(vm, world.texts); !attached) return attached.error();
    if (const bide::Status started = vm.start("main"); !started) return started.error();
    present({room, ""}, std::move(*scene));
    report(vm.run_ready());
    animate(true);
    return {};
}

bide::Status Session::load(const bide::Save& save) {
    bide::ObjectStore store;
    bide::Result<World> saved = unpack_world(save.host_data(), store);
    if (!saved) return saved.error();
    world = std::move(*saved);
    if (const bide::Status loaded = vm.load(save, store); !loaded) return loaded.error();
    if (const bide::Status attached = texts.attach(vm, world.texts); !attached) return attached.error();
    return take_up_locks();
}

// Handles are not saved or stowed, so they come back from the locks.
bide::Status Session::take_up_locks() {
    const bide::Result<std::vector<bide::PendingLock>> locks = vm.pending_locks();
    for (const bide::PendingLock& lock : *locks) {
        if (lock.ticket.pending()) (lock.native == "Menu" ? menu_ticket : dialogue_ticket) = lock.ticket;
        if (lock.native == "Move" && !lock.arguments.empty())
            walkers.emplace(*lock.arguments.front().as<Entity*>(), lock.process);
    }
    return locks ? bide::Status() : locks.error();
}

void Session::frame(Buttons held, ThreadPool& pool) {
    const Buttons pressed = held & ~std::exchange(world.held, held);
    if (is_paused()) {
        press_in_menu(pressed);
        return report(vm.tick(1.0 / frames_in_a_second));
    }
    if ((pressed & bit_of(Button::menu)) != 0 && content.shell != nullptr) return open_menu("paused");
    move_on(pressed, pool);
}

void Session::move_on(Buttons pressed, ThreadPool& pool) {
    const auto start = std::chrono::steady_clock::now();
    systems_.run(world.scene, pool, [this](const Entity& entity) {
        const auto walker = walkers.find(&entity);
        return walker != walkers.end() && walker->second.paused();
    });
    times.systems = seconds_since(start);

    // The systems leave out the entities that are leaving, so no event below is about one that is removed here.
    remove_leavers();
    add_arrivals();

    raise_events();
    for (const auto& [button, name] : bide::EnumNames<Button>::names) {
        if ((pressed & bit_of(button)) != 0) press(button);
    }
    const bool is_new_room = world.room_change.has_value();
    if (is_new_room) change_room();

    report(vm.tick(1.0 / frames_in_a_second));
    times.scripts = seconds_since(start) - times.systems;
    animate(is_new_room);
    ++world.frame;
}

// A hook may spawn and remove. What it queues waits for the next frame.
void Session::add_arrivals() {
    const std::size_t first = world.scene.entities.size();
    for (auto& entity : std::exchange(world.arrivals, {})) world.scene.entities.push_back(std::move(entity));
    run_first_hooks(first);
}

void Session::remove_leavers() {
    std::vector<Entity*> leavers;
    for (const auto& entity : world.scene.entities) {
        if (entity->is_leaving) leavers.push_back(entity.get());
    }
    if (leavers.empty()) return;
    run_entity_hooks(leavers, "removed");
    for (const Entity* entity : leavers) {
        report(vm.destroy(entity));
        walkers.erase(entity);
    }
    std::ranges::sort(leavers);
    std::erase_if(world.scene.entities,
                  [&](const auto& entity) { return std::ranges::binary_search(leavers, entity.get()); });
}

void Session::run_first_hooks(std::size_t first) {
    const auto& entities = world.scene.entities;
    std::vector<Entity*> added;
    for (std::size_t index = first; index < entities.size(); ++index) added.push_back(entities[index].get());
    run_entity_hooks(added, "added");
    run_entity_hooks(added, "behave");
}

void Session::run_entity_hooks(const std::vector<Entity*>& entities, std::string_view name) {
    for (Entity* entity : entities) {
        if (entity->script) run_hook(entity->script->name, name, entity, entity->script->arguments);
    }
}

void Session::run_hook(std::string script, std::string_view name, Entity* owner, const bide::Input& argument) {
    while (!script.empty()) {
        const bide::Result<bide::Value> hook = vm.find_function(script, name);
        if (hook) {
            const bide::Value self = owner != nullptr ? *vm.value(owner) : bide::Value();
            // A hook may leave its parameter out.
            const bide::Status called = vm.call_for(self, *hook, {*vm.value(argument)});
            return report(called.error().kind == "argument" ? bide::Status(vm.call_for(self, *hook)) : called);
        }
        if (hook.error().kind != "argument") return report(hook);
        // It has no such hook, so a template's base may.
        if (!script.starts_with(Content::template_prefix)) return;
        const auto found = content.templates.find(script.substr(Content::template_prefix.size()));
        if (found == content.templates.end() || found->second.base.empty()) return;
        script = std::string(Content::template_prefix) + found->second.base;
    }
}

void Session::raise_events() {
    for (const Systems::Step& step : systems_.steps()) {
        if (step.has_arrived) report(vm.raise(step.entity, "MoveDone", true));
        if (step.has_bumped) report(vm.raise(step.entity, "Bump"));
        for (Entity* other : step.touched) report(vm.raise(step.entity, "Touch", other));
    }
    Hud& hud = world.hud;
    if (hud.fade_step == 0) return;
    const double left = hud.fade_target - hud.darkness;
    if (std::abs(left) > hud.fade_step + 1e-9) {
        hud.darkness += std::copysign(hud.fade_step, left);
        return;
    }
    hud.darkness = hud.fade_target;
    hud.fade_step = 0;
    report(vm.raise("FadeDone"));
}

void Session::press(Button button) {
    const bool confirms = button == Button::use || button == Button::attack;
    const bool steers = button == Button::up || button == Button::down;
    if (!world.dialogue || (!confirms && !steers)) return report(vm.raise("Press", button));
    Dialogue& dialogue = *world.dialogue;
    if (steers) return steer(dialogue, button);
    if (dialogue.shown < dialogue.text.size()) {
        dialogue.shown = static_cast<std::uint32_t>(dialogue.text.size());
        return;
    }
    const bool is_choice = !dialogue.options.empty();
    if (is_choice) play("pick");
    if (is_choice && content.on_line)
        content.on_line("> " + texts.translate(world).dialogue->options[dialogue.selected]);
    if (dialogue_ticket.pending())
        report(is_choice ? vm.complete(dialogue_ticket, dialogue.selected) : vm.complete(dialogue_ticket));
    world.dialogue.reset();
}

void Session::press_in_menu(Buttons pressed) {
    if (!world.menu) return;
    for (const Button button : {Button::up, Button::down}) {
        if ((pressed & bit_of(button)) != 0) steer(*world.menu, button);
    }
    const bool confirms = (pressed & (bit_of(Button::use) | bit_of(Button::attack))) != 0;
    if (!confirms && (pressed & (bit_of(Button::menu) | bit_of(Button::ghost))) == 0) return;
    play(confirms ? "pick" : "move");
    if (menu_ticket.pending())
        report(confirms ? vm.complete(menu_ticket, world.menu->selected) : vm.complete(menu_ticket));
    world.menu.reset();
}

void Session::steer(Dialogue& box, Button button) const {
    const auto count = static_cast<std::uint32_t>(box.options.size());
    if (count == 0) return;
    box.selected = (box.selected + (button == Button::up ? count - 1 : 1)) % count;
    play("move");
}

void Session::dismiss_dialogue() {
    if (dialogue_ticket.pending()) {
        const bool was_choice = world.dialogue && !world.dialogue->options.empty();
        was_choice ? vm.fail(dialogue_ticket, "this menu was closed before it was answered")
                   : vm.complete(dialogue_ticket);
    }
    world.dialogue.reset();
}

void Session::open_menu(std::string_view hook) {
    report(vm.group("menu")->call(vm.find_function(Content::menus_script, hook)));
}

void Session::close_menu() {
    if (is_paused()) report(vm.group("menu")->cancel());
}

bool Session::is_paused() { return world.menu || vm.group("main")->paused(); }

void Session::play(std::string_view sound) const {
    if (content.on_sound) content.on_sound(sound);
}

void Session::animate(bool is_new_room) {
    if (std::optional<Dialogue>& line = world.dialogue; line && line->shown < line->text.size()) {
        line->shown = after_character(line->text, line->shown);
        if (world.frame % frames_between_letter_sounds == 0) play("letter");
    }
    for (std::uint32_t* frames : {&world.hud.banner_frames, &world.hud.shake_frames}) *frames -= *frames > 0 ? 1 : 0;
    Camera& camera = world.camera;
    if (const Entity* followed = world.scene.find(camera.follows)) {
        const double share = is_new_room ? 1 : camera_glide;
        camera.x += (followed->transform.x - camera.x) * share;
        camera.y += (followed->transform.y - camera.y) * share;
    }
}

}  // namespace sample
