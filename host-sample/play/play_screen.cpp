#include "play/play_screen.hpp"

#include <bide/files.hpp>
#include <filesystem>
#include <utility>

#include "view/scene_view.hpp"

namespace sample {

namespace {

constexpr int frames_between_polls = frames_in_a_second / 4;
constexpr int frames_of_a_notice = 90;
constexpr std::size_t rewind_speed = 2;
constexpr std::size_t most_errors_shown = 4;
constexpr int message_margin = 8;
constexpr Colour message_ink = 0xFFF4ECD8;

GameOptions with_error_handler(GameOptions options, std::function<void(const bide::Error&)> on_error) {
    options.on_error = std::move(on_error);
    return options;
}

void draw_notice(Canvas& canvas, const Art& art, std::string_view text, Rectangle area) {
    constexpr int scale = 2;
    const int width = (width_of(text) * scale) + (2 * message_margin);
    const Rectangle box{area.x + ((area.width - width) / 2), area.y + (8 * message_margin), width,
                        (Art::line_height * scale) + message_margin};
    canvas.fill(box, 0xD0100C18);
    canvas.outline(box, 0xFF6A6288);
    art.write(canvas, text, box.x + message_margin, box.y + (message_margin * 3 / 4), message_ink, scale);
}

}  // namespace

PlayScreen::PlayScreen(PlayOptions options)
    : options_(std::move(options)),
      game_(with_error_handler(options_.game, [this](const bide::Error& error) { show(error); })) {}

bide::Status PlayScreen::start(const std::string& room, std::optional<Scene> scene) {
    return game_.start(room, std::move(scene));
}

bide::Status PlayScreen::update(const Input& input) {
    if (notice_frames_ > 0) --notice_frames_;
    if (input.was_pressed("backspace")) errors_.clear();
    if (++frames_since_poll_ == frames_between_polls) {
        frames_since_poll_ = 0;
        (void)reload_changes();
    }
    if (input.was_pressed("f5")) save();
    if (input.was_pressed("f9")) load();

    is_rewinding_ = input.is_held("r");
    if (!is_rewinding_) return game_.frame(buttons_of(input));
    // At the oldest frame that is kept, the game stands still.
    if (const bide::Status rewound = game_.rewind(rewind_speed); !rewound && rewound.error().kind != "index")
        show(rewound.error());
    return {};
}

void PlayScreen::save() {
    bide::Result<std::vector<std::uint8_t>> bytes = game_.save();
    if (!bytes) return show(bytes.error());
    if (options_.save_file.empty()) {
        save_in_memory_ = std::move(*bytes);
    } else if (const bide::Status written = bide::write_file(options_.save_file, *bytes); !written) {
        return show(written.error());
    }
    notify("Saved");
}

void PlayScreen::load() {
    const std::string& path = options_.save_file;
    std::error_code problem;
    if (path.empty() ? save_in_memory_.empty() : !std::filesystem::exists(path, problem) && !problem)
        return notify("Nothing is saved yet: press F5");
    const bide::Result<std::vector<std::uint8_t>> bytes = path.empty() ? save_in_memory_ : bide::read_file(path);
    if (!bytes) return show(bytes.error());
    if (const bide::Status loaded = game_.load(*bytes); !loaded) {
        bide::Error error = loaded.error();
        if (!path.empty()) error.message = path + ": " + error.message;
        return show(error);
    }
    notify("Loaded");
}

bide::Status PlayScreen::reload_changes() {
    if (!game_.have_scripts_changed()) return {};
    errors_.clear();
    const bide::Result<bide::LoadReport> report = game_.reload();
    if (!report) {
        show(report.error());
        return report.error();
    }
    const auto behind =
        std::ranges::count(report->processes, bide::ProcessFate::on_old_source, &bide::ProcessReport::fate);
    notify(behind == 0 ? "Scripts reloaded" : "Scripts reloaded; still on the old source: " + std::to_string(behind));
    return {};
}

void PlayScreen::notify(std::string text) {
    notice_ = std::move(text);
    notice_frames_ = frames_of_a_notice;
}

// The first errors are the ones kept, as the later are often their results.
void PlayScreen::show(const bide::Error& error) {
    if (options_.game.on_error) options_.game.on_error(error);
    // Without its process's number, one mistake in many entities reads the same.
    std::string text = bide::to_text({error.kind, error.message, error.trace, error.diagnostics});
    const std::string folder = options_.game.data + "/";
    if (text.starts_with(folder)) text.erase(0, folder.size());
    if (errors_.size() < most_errors_shown && std::ranges::find(errors_, text) == errors_.end())
        errors_.push_back(std::move(text));
}

void PlayScreen::draw(Canvas& canvas, const Art& art, Rectangle area) const {
    draw_game(canvas, art, game_.world(), area);
    const Rectangle clip = std::exchange(canvas.clip, area);
    if (is_rewinding_) {
        canvas.fill(area, 0x304070C0);
        draw_notice(canvas, art, "<< Rewinding", area);
    } else if (notice_frames_ > 0) {
        draw_notice(canvas, art, notice_, area);
    }
    if (!errors_.empty()) draw_errors(canvas, art, area);
    canvas.clip = clip;
}

void PlayScreen::draw_errors(Canvas& canvas, const Art& art, Rectangle area) const {
    const int columns = std::max(1, (area.width - (2 * message_margin)) / Art::letter_width);
    std::vector<std::string> lines;
    for (const std::string& error : errors_) {
        for (std::string& line : wrap(error, columns)) lines.push_back(std::move(line));
    }
    lines.resize(std::min(lines.size(), static_cast<std::size_t>(std::max(1, area.height / 2 / Art::line_height))));
    const int height = (static_cast<int>(lines.size() + 1) * Art::line_height) + (2 * message_margin);
    canvas.fill({area.x, area.y, area.width, height}, 0xF0481018);
    int y = area.y + message_margin;
    for (const std::string& line : lines) {
        art.write(canvas, line, area.x + message_margin, y, message_ink);
        y += Art::line_height;
    }
    art.write(canvas, "Saving a script reloads it. Backspace hides this.", area.x + message_margin, y, 0xFFE8A860);
}

}  // namespace sample
