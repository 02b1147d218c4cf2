// A host for stories, and its player.
#pragma once

#include <bide/bide.hpp>
#include <compare>

#include "tests/edits/story.hpp"
#include "tests/properties/violation.hpp"

namespace bide::edits {

using properties::Violation;

/// All that the game keeps outside its VM.
struct World {
    std::vector<std::string> deeds;  ///< And errors.
    std::map<std::string, int> lines;
    std::map<std::string, std::size_t> times_asked;  ///< By a menu's first word in the alphabet.
    bool has_ended = false;
};

struct Moment {
    Save save;
    World world;
};

struct Place {
    std::string file;
    std::uint32_t line;

    auto operator<=>(const Place&) const = default;
};

/// What `bide compat` says of a patch.
struct Forecast {
    std::set<Place> staying;
    bool has_escape = false;
};

/// Every call may throw a Violation.
class Game {
public:
    Game(Scripts scripts, std::uint64_t seed);
    Game(const Game&) = delete;
    Game& operator=(const Game&) = delete;
    ~Game() = default;

    void start();
    /// Every lock lasts for one.
    void tick();
    /// Gives up on a story that does not end.
    const World& finish();

    Moment save();
    LoadReport load(const Moment& moment);
    LoadReport reload(Scripts scripts, bool may_relink = true);
    /// Reloads while all that the story has started is in a parcel.
    void reload_while_stowed(Scripts scripts);

    [[nodiscard]] const World& world() const { return world_; }
    bool compiles();
    /// The frames that are on old source.
    std::set<Place> old_frames();
    /// The closures that are, but for those that such frames run in.
    std::set<Place> old_closures();
    /// For a game that has not started.
    Forecast forecast(Scripts patched);

private:
    Options options();
    void note(std::string_view deed);
    std::size_t answer(const std::vector<std::string>& labels);

    Scripts scripts_;
    std::uint64_t seed_;
    World world_;
    Vm vm_;
};

}  // namespace bide::edits
