#include "app/run.hpp"

#include <algorithm>
#include <atomic>
#include <bide/debug_server.hpp>
#include <bide/files.hpp>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "app/report.hpp"
#include "app/window.hpp"
#include "editor/editor.hpp"
#include "play/languages.hpp"
#include "play/play_screen.hpp"
#include "play/recording.hpp"

namespace sample {

namespace {

std::atomic<int> stopping_signal = 0;

/// The run stops after this frame, and finishes its files. A signal that is ignored stays so.
void stop_on(std::initializer_list<int> signals) {
    for (const int number : signals) {
        if (std::signal(number, [](int caught) { stopping_signal = caught; }) == SIG_IGN)
            (void)std::signal(number, SIG_IGN);
    }
}

/// Keeps the steps at 60 a second. A slow machine draws less often, and only then slows down.
class Pacer {
public:
    bool should_draw() {
        due_ += std::chrono::nanoseconds(std::chrono::seconds(1)) / frames_in_a_second;
        const auto now = std::chrono::steady_clock::now();
        if (now > due_ && ++skipped_ <= most_skipped) return false;
        due_ = std::max(due_, now);
        skipped_ = 0;
        return true;
    }
    void wait() const { std::this_thread::sleep_until(due_); }

private:
    static constexpr int most_skipped = 4;

    std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now();
    int skipped_ = 0;
};

class Application {
public:
    explicit Application(const RunOptions& options) : options_(options) {}

    bide::Status start() {
        if (!options_.language.empty()) {
            const bide::Result<std::string> found = find_language(options_.data + "/scripts", options_.language);
            if (!found) return found.error();
            language_ = *found;
        }
        if (!options_.trace.empty()) {
            // Standard output may be a log that the shell is adding to.
            const bool is_added_to = options_.trace == "/dev/stdout";
            trace_file_.open(options_.trace, std::ios::binary | (is_added_to ? std::ios::app : std::ios::trunc));
            if (const bide::Status opened = flush_trace(); !opened) return opened.error();
            trace_.emplace([this](std::string_view piece) { trace_file_ << piece; });
        }
        if (!options_.replay.empty()) {
            bide::Result<Recording> replay = Recording::read(options_.replay);
            if (!replay) return replay.error();
            replay_ = std::move(*replay);
        }
        if (!options_.headless || !options_.screenshot.empty()) {
            bide::Result<Art> art = Art::read(options_.data + "/art");
            if (!art) return art.error();
            art_ = std::move(*art);
        }
        if (!options_.headless) {
            const bide::Status opened = window_.emplace().open(options_.edit ? "Crypt editor" : "Crypt");
            if (!opened) return opened.error();
        }
        if (const bide::Status served = serve_debugger(); !served) return served.error();
        const bide::Status started = options_.edit
                                         ? editor_.emplace(play_options(), print_line).start(options_.scene_file)
                                         : screen_.emplace(play_options()).start(options_.room);
        if (started && options_.title) screen_->game().show_title();
        // Better to learn now that it cannot be written than after an hour's play. An old one is kept until the end,
        // and a pipe must get it only once.
        std::error_code ignored;
        const std::filesystem::file_status old = std::filesystem::status(options_.record, ignored);
        return !started || is_regular_file(old) || is_other(old) ? started : write_recording();
    }

    void loop() {
        Pacer pacer;
        for (std::uint64_t frame = 0; frame != options_.frames && stopping_signal == 0; ++frame) {
            if (debug_server_) debug_server_->poll();
            const std::optional<Input> input = next_input();
            if (!input) return;
            if (!options_.record.empty()) recorded_.add(*input);
            if (!update(*input)) return;
            if (!window_ || !pacer.should_draw()) continue;
            draw();
            window_->show(canvas_);
            pacer.wait();
        }
    }

    ExitCode finish() {
        if (screen_) screen_->finish_saving();
        bool has_written = check(write_recording());
        trace_.reset();
        has_written = check(flush_trace()) && has_written;
        if (!options_.screenshot.empty()) {
            draw();
            has_written = check(write_png(canvas_, options_.screenshot)) && has_written;
        }
        if (screen_ && options_.dump) check(print_dump(screen_->game()));
        if (screen_ && options_.headless) check(print_hash(screen_->game()));
        if (!has_written) return exit_bad_input;
        if (!options_.headless) return exit_success;
        const bool is_only_a_picture = !options_.screenshot.empty() && options_.replay.empty();
        if (screen_ && !is_only_a_picture && !screen_->game().world().has_won) {
            std::cerr << "The game was not won.\n";
            return exit_failure;
        }
        return has_had_error_ ? exit_failure : exit_success;
    }

private:
    bide::Status serve_debugger() {
        if (!options_.debug_port) return {};
        debug_server_.emplace(bide::DebugOptions{
            .port = *options_.debug_port,
            .token = options_.debug_token,
            .scripts_folder = options_.data + "/scripts",
            .while_waiting = [this] { return stopping_signal == 0 && (!window_ || window_->keep_alive(canvas_)); },
            .reload = [this] { return screen_ ? screen_->reload_changes() : editor_->reload_changes(); }});
        if (const bide::Status status = debug_server_->status(); !status) return status.error();
        std::cerr << "Debugging on port " << debug_server_->port() << " with token " << debug_server_->token() << '\n';
        if (options_.debug_wait) debug_server_->wait_for_client();
        return {};
    }

    PlayOptions play_options() {
        PlayOptions play{.game = {.data = options_.data,
                                  .threads = options_.threads,
                                  .stress = options_.stress,
                                  .on_story = print_line,
                                  .on_error = [this](const bide::Error& error) { check(error); },
                                  .trace = trace_ ? &*trace_ : nullptr,
                                  .debug_server = debug_server_ ? &*debug_server_ : nullptr},
                         .save_file = options_.save_file,
                         .language = language_,
                         .is_in_editor = options_.edit};
        if (options_.lines) play.game.on_line = print_line;
        if (window_) play.on_sound = [this](std::string_view sound, double volume) { window_->play(sound, volume); };
        // A recording's F5 must not replace the player's own save.
        if (play.save_file.empty() && !options_.headless && options_.replay.empty())
            play.save_file = default_save_file();
        if (options_.headless && std::ranges::none_of(rewind_keys, [&](auto key) { return replay_.ever_holds(key); }))
            play.game.rewind_frames = 0;
        return play;
    }

    bool check(const bide::Status& status) {
        if (status) return true;
        print_error(status.error());
        has_had_error_ = true;
        return false;
    }

    // In a window, the player takes over where the recording ends.
    std::optional<Input> next_input() {
        std::optional<Input> replayed = replay_.next();
        if (!window_) return replayed || !options_.frames ? replayed : Input{};
        Input live = window_->poll();
        if (!replayed) return live;
        if (live.wants_to_quit) {
            replay_ = {};
            replayed->wants_to_quit = true;
        }
        return replayed;
    }

    /// Whether to go on.
    bool update(const Input& input) {
        if (screen_) return !input.wants_to_quit && check(screen_->update(input)) && !screen_->has_quit();
        editor_->update(input);
        return !editor_->has_quit();
    }

    void draw() {
        if (screen_) return screen_->draw(canvas_, art_);
        editor_->draw(canvas_, art_);
    }

    [[nodiscard]] bide::Status write_recording() const {
        if (options_.record.empty()) return {};
        const std::string text = recorded_.to_text();
        return bide::write_file(options_.record, std::vector<std::uint8_t>(text.begin(), text.end()));
    }

    bide::Status flush_trace() {
        if (options_.trace.empty() || trace_file_.flush()) return {};
        return bide::Error{"file", "cannot write " + options_.trace};
    }

    const RunOptions& options_;
    std::string language_;
    std::ofstream trace_file_;
    std::optional<bide::Trace> trace_;
    Recording replay_;
    Recording recorded_;
    Art art_;
    Canvas canvas_;
    bool has_had_error_ = false;
    std::optional<Window> window_;
    std::optional<bide::DebugServer> debug_server_;
    std::optional<PlayScreen> screen_;
    std::optional<Editor> editor_;
};

}  // namespace

ExitCode run(const RunOptions& options) {
    stop_on({SIGHUP, SIGPIPE});
    // With a window, SDL makes these a request to quit, at which the editor can ask about unsaved work.
    if (options.headless) stop_on({SIGINT, SIGTERM});
    Application application(options);
    if (const bide::Status started = application.start(); !started) {
        print_error(started.error());
        return exit_bad_input;
    }
    application.loop();
    const ExitCode code = application.finish();
    if (stopping_signal != 0) {
        (void)std::signal(stopping_signal, SIG_DFL);
        (void)std::raise(stopping_signal);
    }
    return code;
}

ExitCode describe_host() {
    const Content content;
    const bide::Result<std::string> json = Session(content).vm.describe();
    if (!json) {
        print_error(json.error());
        return exit_failure;
    }
    std::cout << *json;
    return exit_success;
}

}  // namespace sample
