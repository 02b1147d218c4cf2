// One World with its VM, and the frame that moves them on. A load makes a new one.
#pragma once

#include <bide/bide.hpp>
#include <bide/debug_server.hpp>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "engine/shell.hpp"
#include "engine/systems.hpp"
#include "engine/texts.hpp"
#include "engine/thread_pool.hpp"
#include "engine/world.hpp"

namespace sample {

/// What a game is made from, and where it reports. It outlives its sessions.
struct Content {
    /// A template's script is named this, and then the template's name.
    static constexpr std::string_view template_prefix = "templates/";
    /// Its hooks are `title` and `paused`.
    static constexpr std::string_view menus_script = "ui/menus";
    static constexpr std::string_view source_language = "en";

    std::string scripts_folder;
    std::string scenes_folder;
    Templates templates{};
    std::map<std::string, Scene> given_scenes{};  ///< These take the place of files.
    std::function<void(std::string_view line)> on_story{};
    std::function<void(const bide::Error& error)> on_error{};
    bide::Trace* trace = nullptr;
    const bide_compiled* compiled = nullptr;
    bide::DebugServer* debug_server = nullptr;
    std::function<void(std::string_view line)> on_line{};
    std::function<void(std::string_view sound)> on_sound{};
    Shell* shell = nullptr;
    std::string language{source_language};

    [[nodiscard]] bide::Result<Scene> scene_of(const std::string& room) const;
};

/// In seconds.
struct FrameTimes {
    double systems = 0;
    double scripts = 0;  ///< Hooks, events and the VM's tick.
};

class Session {
public:
    explicit Session(const Content& game_content);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// Makes its VM the one that is debugged, if any is.
    void take_debugger();

    /// Starts the script `main`, and presents the room.
    bide::Status begin(const std::string& room);
    /// For a new Session, in place of `begin`.
    bide::Status load(const bide::Save& save);

    void frame(Buttons held, ThreadPool& pool);

    /// Calls a hook of the menus' script, in the group `menu`.
    void open_menu(std::string_view hook);
    void close_menu();
    /// The world stands still while a menu is up, or the scripts' group `main` is paused.
    [[nodiscard]] bool is_paused();

    /// Closes the box. Its line counts as read, and its choice fails.
    void dismiss_dialogue();
    void play(std::string_view sound) const;

    const Content& content;
    World world;
    bide::Ticket dialogue_ticket;
    bide::Ticket menu_ticket;
    /// Who last began a Move of each entity, which stands still while that process is paused.
    std::unordered_map<const Entity*, bide::Process> walkers;
    bide::Vm vm;
    Texts texts;
    FrameTimes times;

private:
    bide::Status take_up_locks();
    void move_on(Buttons pressed, ThreadPool& pool);
    void add_arrivals();
    void remove_leavers();
    void change_room();
    void present(const RoomChange& change, Scene scene);
    bool stow_room();
    bool restore_room(const RoomChange& change);
    /// Of the scene's entities from that position on.
    void run_first_hooks(std::size_t first);
    void run_entity_hooks(const std::vector<Entity*>& entities, std::string_view name);
    void run_hook(std::string script, std::string_view name, Entity* owner, const bide::Input& argument);
    void raise_events();
    void press(Button button);
    void press_in_menu(Buttons pressed);
    void steer(Dialogue& box, Button button) const;
    void animate(bool is_new_room);
    void report(const bide::Status& status) const;

    Systems systems_;
};

}  // namespace sample
