// Plays a story from one menu to the next, and goes back to any.
#pragma once

#include <bide/history.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/tooling/playing.hpp"
#include "runtime/tooling/probe.hpp"
#include "tools/explore/reading.hpp"
#include "tools/stage/answers.hpp"

namespace bide::tools::explore {

/// A main script, and the world that it runs in.
struct Story {
    std::string script;
    runner::PlayOptions play;
    /// What the venue's worlds call for an answer. Each Walker sets it for as long as it lives.
    Answers::Ask* ask = nullptr;
};

/// What happened between one state and the next.
struct Leg {
    enum class End : std::uint8_t {
        menu,
        over,      ///< The run has ended.
        failed,    ///< The main process has failed or is deadlocked.
        circling,  ///< It goes round for ever with no menu.
        too_long,  ///< It has met no menu for a very long time, and has not come round.
        stopped,   ///< Time ran out.
    };

    End end = End::stopped;
    std::vector<std::uint32_t> answers;  ///< Mostly one, but two processes may ask in the same tick.
    std::vector<std::uint32_t> option_counts;
    std::vector<std::pair<Error, std::size_t>> errors;  ///< Each with the number of answers before it.
    std::string option;                                 ///< The last that was picked.
    std::string last_line;
    std::optional<std::string> closing_line;  ///< The last line as the main process ended, if it has.
    std::uint64_t menu_site = 0;
};

/// Members throw an Error if the VM or the world cannot go on, as `start` does if the script cannot be run.
class Walker {
public:
    Walker(const Story& story, std::uint64_t seed, Reading& reading, std::function<bool()> must_stop);
    ~Walker() { *story_.ask = {}; }
    Walker(const Walker&) = delete;
    Walker& operator=(const Walker&) = delete;

    const Leg& start();
    /// Gives these answers, and 0 to any further menu of the same tick.
    const Leg& play(const Save& from, std::span<const std::uint32_t> answers);

    /// With the bytes that it holds.
    std::pair<Save, std::size_t> snapshot();
    [[nodiscard]] std::uint64_t identity();
    [[nodiscard]] const tooling::Probe& probe() const { return *probe_; }
    /// Where the main process is, and what it waits for.
    [[nodiscard]] ProcessInfo describe_main();

    /// Whether a script has come in that notices more, so that states which were merged may differ after all.
    [[nodiscard]] bool notices_more() const { return notices_more_; }

private:
    runner::PlayOptions hooked_options(std::uint64_t seed);
    void note_error(const Error& error);
    std::uint64_t answer(const std::vector<std::string>& options);
    Leg::End play_on();
    const Leg& finish_leg();
    void read_new_scripts();

    const Story& story_;
    Reading& reading_;
    std::function<bool()> must_stop_;
    runner::Player player_;
    std::optional<tooling::Probe> probe_;
    History newest_{{.entries = 1, .bytes = 0}};
    Leg leg_;
    std::span<const std::uint32_t> planned_;
    std::size_t scripts_read_ = 0;
    std::size_t source_bytes_ = 0;
    bool has_main_failed_ = false;
    bool notices_more_ = false;
};

}  // namespace bide::tools::explore
