// What the title and the pause menu ask of the program round the game.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace sample {

/// Slot 0 is the quick save.
inline constexpr std::size_t slot_count = 4;

struct SlotSummary {
    enum class State : std::uint8_t { empty, damaged, saved };

    State state = State::empty;
    std::string title{};  ///< Of the room, as its scene has it.
    double seconds = 0;   ///< Played, which leaves out the time in menus.
};

/// Natives call it, so it saves and loads only once the frame is over.
class Shell {
public:
    virtual ~Shell() = default;

    [[nodiscard]] virtual SlotSummary summary_of(std::size_t slot) const = 0;
    virtual void ask_to_save(std::size_t slot) = 0;
    virtual void ask_to_load(std::size_t slot) = 0;
    virtual void ask_to_quit() = 0;

    /// Each one's tag, and what it calls itself.
    [[nodiscard]] virtual std::map<std::string, std::string> languages() const = 0;
    virtual void set_language(const std::string& tag) = 0;
    [[nodiscard]] virtual double volume() const = 0;
    virtual void set_volume(double volume) = 0;
};

}  // namespace sample
