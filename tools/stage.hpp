// The headless host that scripts run on when there is no game. It uses the public headers alone.
#pragma once

#include <bide/bide.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace bide::tools {

struct Sprite {
    static constexpr double default_speed = 60;
    static constexpr std::uint64_t ticks_per_line = 30;

    std::string name;
    std::string animation;
    double x = 0;
    double y = 0;
    double speed = default_speed;
    double target_x = 0;
    double target_y = 0;
    bool moving = false;
    std::uint64_t speech_ticks = 0;  ///< Left of the line under way.
    std::uint64_t order = 0;         ///< Of creation.
    std::list<Sprite>::iterator place;
};

struct StageOptions {
    Options vm;
    std::vector<std::uint64_t> choices;
    /// Asks a person, once the choices have run out. If it is empty the answer is 0.
    std::function<std::uint64_t(const std::vector<std::string>& options)> ask;
};

class Stage {
public:
    explicit Stage(StageOptions options);

    /// Starts the main script and runs the ready queue.
    Status start(std::string_view script);

    /// Takes the place of `start`.
    Result<LoadReport> load(std::span<const std::uint8_t> bytes);

    [[nodiscard]] Result<std::vector<std::uint8_t>> save();

    /// Updates the sprites, then ticks the VM.
    Status tick();

    [[nodiscard]] bool has_quit() const { return quit_; }

    /// Whether any process can still wake.
    [[nodiscard]] bool can_wake() const;

    /// An error of the kind `deadlock` if the main process is still locked.
    [[nodiscard]] Status check_main_ended();

    [[nodiscard]] std::uint64_t asserts_run() const { return vm_.asserts_run(); }

    Vm& vm() { return vm_; }

private:
    void bind_sprite();
    void bind_natives();

    Sprite& create(std::string_view name);
    Sprite* find(const std::string& name);
    Status destroy(Sprite& sprite);
    Outcome move(Call& call, Sprite& sprite, double x, double y);
    Outcome say(Call& call, Sprite& sprite, std::string_view text);
    Result<std::uint64_t> next_choice(const std::vector<Value>& options);
    Status update(Sprite& sprite);

    // In stage_data.cpp.
    [[nodiscard]] std::vector<std::uint8_t> write_world() const;
    Status read_world(std::span<const std::uint8_t> bytes, ObjectStore& store);

    StageOptions options_;
    /// Each list is oldest first. Its nodes never move, so their addresses can be the Objects' pointers.
    std::unordered_map<std::string, std::list<Sprite>> by_name_;
    /// Those that may be moving or speaking, by order of creation. A tick touches no others.
    std::map<std::uint64_t, Sprite*> busy_;
    std::uint64_t created_ = 0;
    std::uint64_t choices_used_ = 0;
    std::uint64_t main_process_ = 0;
    std::string label_;
    bool quit_ = false;
    Vm vm_;
};

}  // namespace bide::tools
