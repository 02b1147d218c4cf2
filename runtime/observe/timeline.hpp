#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace bide::runtime {

// A trace with a gap is better than a game that stops.
template <class Body>
void quietly(Body body) noexcept {
    try {
        body();
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
}

// The `args` of an event, which Perfetto shows when it is picked.
class Details {
public:
    // Empty text and zero are left out.
    Details& add(std::string_view key, std::string_view text);
    Details& add(std::string_view key, uint64_t number);
    std::string_view members() const { return members_.empty() ? "" : std::string_view{members_}.substr(1); }

private:
    std::string members_;
};

// Writes Chrome's trace-event JSON. It holds nothing of a VM's, so it can follow a game from one VM to the next.
class Timeline {
public:
    struct Slice {
        std::string_view category;
        std::string name;
        Details details;
        uint64_t begin = 0;
    };
    struct Track {
        uint64_t id = 0;
        std::string name{};
        std::optional<Slice> open{};
        uint64_t seen_by = 0;  // The last follower to ask for it.
    };
    // The process; and for a branch, its parent's track and its position.
    using Key = std::tuple<uint64_t, uint64_t, uint64_t>;
    // A slice of one microsecond, which an arrow can leave or reach.
    struct Mark {
        uint64_t track;
        uint64_t time;
    };

    static constexpr uint64_t host_track = 1;

    explicit Timeline(std::function<void(std::string_view)> write);

    // Begins to follow another VM, or another state of the same. Ask for each of its tracks, then call `drop_unseen`.
    uint64_t follow(uint64_t ticks, double seconds);
    void drop_unseen();
    bool follows(uint64_t follower) const { return follower == follower_; }
    bool is_finished() const { return !write_; }
    void set_clock(uint64_t ticks, double seconds) noexcept;

    Track& track(const Key& key, std::string name);
    void drop_tracks(uint64_t process) noexcept;

    void open(Track& track, Slice slice);
    // Tells whether a slice was open.
    bool close(Track& track, std::string_view key, std::string_view text);
    Mark mark(uint64_t track, std::string_view category, std::string_view name, const Details& details);
    void arrow(Mark from, Mark to);

    void finish() noexcept;

private:
    uint64_t stamp();
    void write_slice(uint64_t track, const Slice& slice, uint64_t end);
    void write_name(uint64_t track, std::string_view name);
    void write(std::string_view piece) noexcept;

    std::function<void(std::string_view)> write_;
    std::map<Key, Track> tracks_;
    uint64_t last_track_ = host_track;
    uint64_t last_arrow_ = 0;
    uint64_t follower_ = 1;  // None has this, nor zero.
    uint64_t ticks_ = 0;
    double seconds_ = 0;
    double shift_ = 0;  // Microseconds added to game time, so that a rewind goes on to the right.
    uint64_t last_stamp_ = 0;
};

}  // namespace bide::runtime
