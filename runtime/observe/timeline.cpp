#include "runtime/observe/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/maths.hpp"
#include "runtime/observe/json_string.hpp"

namespace bide::runtime {

namespace {

constexpr double microseconds_in_a_second = 1e6;
// Perfetto counts nanoseconds in 63 bits.
constexpr double latest_stamp = 9e15;
constexpr std::string_view after_a_load = "still waiting when a load replaced it";

}  // namespace

Details& Details::add(std::string_view key, std::string_view text) {
    if (!text.empty()) members_ += fmt::format(R"(,"{}":{})", key, json_string(text));
    return *this;
}

Details& Details::add(std::string_view key, uint64_t number) {
    if (number != 0) members_ += fmt::format(R"(,"{}":{})", key, number);
    return *this;
}

Timeline::Timeline(std::function<void(std::string_view)> write) : write_{std::move(write)} {
    this->write(R"({"traceEvents":[)"
                "\n"
                R"({"ph":"M","name":"process_name","pid":1,"tid":1,"args":{"name":"Bide"}})");
    quietly([this] { write_name(host_track, "the host"); });
}

uint64_t Timeline::follow(uint64_t ticks, double seconds) {
    // A save that is loaded at the moment it was made changes nothing, so its locks go on as they were.
    if (ticks != ticks_ || seconds != seconds_) {
        for (auto& [key, track] : tracks_) close(track, "unfinished", after_a_load);
        if (seconds < seconds_) shift_ += (seconds_ - seconds) * microseconds_in_a_second;
        set_clock(ticks, seconds);
        mark(host_track, "load", fmt::format("go on from tick {}", ticks), {});
    }
    return ++follower_;
}

void Timeline::drop_unseen() {
    for (auto next = tracks_.begin(); next != tracks_.end();) {
        auto& [key, track] = *next;
        if (track.seen_by != follower_) close(track, "unfinished", after_a_load);
        // A living process keeps the tracks of its earlier branches, to use again.
        const auto root = tracks_.find({std::get<0>(key), 0, 0});
        next = root == tracks_.end() || root->second.seen_by != follower_ ? tracks_.erase(next) : std::next(next);
    }
}

void Timeline::set_clock(uint64_t ticks, double seconds) noexcept {
    ticks_ = ticks;
    seconds_ = seconds;
}

Timeline::Track& Timeline::track(const Key& key, std::string name) {
    Track& track = tracks_[key];
    // After a load, the number may be another process's.
    if (track.name != name) {
        close(track, "unfinished", after_a_load);
        write_name(++last_track_, name);
        track = {last_track_, std::move(name)};
    }
    track.seen_by = follower_;
    return track;
}

void Timeline::drop_tracks(uint64_t process) noexcept {
    tracks_.erase(tracks_.lower_bound({process, 0, 0}), tracks_.upper_bound({process, UINT64_MAX, UINT64_MAX}));
}

void Timeline::open(Track& track, Slice slice) {
    slice.details.add("tick", ticks_);
    slice.begin = stamp();
    track.open = std::move(slice);
}

bool Timeline::close(Track& track, std::string_view key, std::string_view text) {
    std::optional<Slice> slice = std::exchange(track.open, std::nullopt);
    if (!slice) return false;
    slice->details.add(key, text);
    write_slice(track.id, *slice, stamp());
    return true;
}

Timeline::Mark Timeline::mark(uint64_t track, std::string_view category, std::string_view name,
                              const Details& details) {
    Slice slice{category, std::string{name}, details, stamp()};
    slice.details.add("tick", ticks_);
    write_slice(track, slice, slice.begin + 1);
    return {track, slice.begin};
}

void Timeline::arrow(Mark from, Mark to) {
    write(
        fmt::format(",\n"
                    R"({{"ph":"s","cat":"cause","name":"cause","id":{0},"pid":1,"tid":{1},"ts":{2}}},)"
                    "\n"
                    R"({{"ph":"f","bp":"e","cat":"cause","name":"cause","id":{0},"pid":1,"tid":{3},"ts":{4}}})",
                    ++last_arrow_, from.track, from.time, to.track, to.time));
}

void Timeline::finish() noexcept {
    for (auto& entry : tracks_) {
        quietly([&] {
            std::optional<Slice>& slice = entry.second.open;
            if (slice && slice->category == "lock") slice->name = "still waiting: " + slice->name;
            close(entry.second, "unfinished", "still waiting when the trace ended");
        });
    }
    write("\n]}\n");
    write_ = nullptr;
}

uint64_t Timeline::stamp() {
    const double now = base::round(seconds_ * microseconds_in_a_second + shift_);
    return last_stamp_ = std::max(last_stamp_ + 1, static_cast<uint64_t>(now < latest_stamp ? now : latest_stamp));
}

void Timeline::write_slice(uint64_t track, const Slice& slice, uint64_t end) {
    write(fmt::format(
        ",\n"
        R"({{"ph":"X","cat":"{}","name":{},"pid":1,"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
        slice.category, json_string(slice.name), track, slice.begin, end - slice.begin, slice.details.members()));
}

void Timeline::write_name(uint64_t track, std::string_view name) {
    write(
        fmt::format(",\n"
                    R"({{"ph":"M","name":"thread_name","pid":1,"tid":{},"args":{{"name":{}}}}})",
                    track, json_string(name)));
}

void Timeline::write(std::string_view piece) noexcept {
    try {
        if (write_) write_(piece);
    } catch (...) {
        write_ = nullptr;
    }
}

}  // namespace bide::runtime
