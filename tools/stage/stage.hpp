// The headless host that scripts run on when there is no game. It uses the public headers alone.
#pragma once

#include <bide/testing.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tools/stage/answers.hpp"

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

class Stage final : public TestWorld {
public:
    using Ask = Answers::Ask;

    Stage(Vm& vm, const TestSetup& setup, Ask ask);

    Status update() override;
    [[nodiscard]] bool is_busy() const override;
    [[nodiscard]] bool has_quit() const override { return quit_; }
    [[nodiscard]] std::optional<std::uint64_t> choices_asked() const override { return answers_.asked; }

    /// Whether a `Choose` may be under way, so that the next tick may ask.
    [[nodiscard]] bool may_ask();

    /// In the order of their creation, and at most that many.
    [[nodiscard]] std::vector<const Sprite*> sprites(std::size_t limit = SIZE_MAX) const;
    [[nodiscard]] std::size_t sprite_count() const;

    // In stage_data.cpp.
    Result<std::vector<std::uint8_t>> save() override;
    Status load(std::span<const std::uint8_t> bytes, ObjectStore& store) override;
    /// The same for two stages that will go on alike.
    [[nodiscard]] std::vector<std::uint8_t> identity() const { return write_data(true); }

private:
    [[nodiscard]] std::vector<std::uint8_t> write_data(bool is_identity) const;
    void bind_sprite();
    void bind_natives();

    Sprite& create(std::string_view name);
    Sprite* find(const std::string& name);
    Status destroy(Sprite& sprite);
    Outcome move(Call& call, Sprite& sprite, double x, double y);
    Outcome say(Call& call, Sprite& sprite, std::string_view text);
    Outcome narrate(Call& call, const std::optional<std::string>& name, std::string_view text);
    Result<bool> finish_move(Sprite& sprite);
    Result<bool> finish_line(Sprite& sprite);
    Outcome choose(Call& call, const std::vector<Value>& options);
    Status update_sprite(Sprite& sprite);

    Vm& vm_;
    const TestSetup& setup_;
    Answers answers_;
    /// Each list is oldest first. Its nodes never move, so their addresses can be the Objects' pointers.
    std::unordered_map<std::string, std::list<Sprite>> by_name_;
    /// Those that may be moving or speaking, by order of creation. A tick touches no others.
    std::map<std::uint64_t, Sprite*> busy_;
    std::uint64_t created_ = 0;
    /// False only if no `Choose` is under way. It spares most ticks a search of all the locks.
    bool may_be_choosing_ = false;
    bool quit_ = false;
};

}  // namespace bide::tools
