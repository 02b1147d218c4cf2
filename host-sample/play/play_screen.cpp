#include "play/play_screen.hpp"

#include <chrono>
#include <filesystem>
#include <utility>

#include "view/scene_view.hpp"

namespace sample {

namespace {

constexpr int frames_between_polls = frames_in_a_second / 4;
constexpr int frames_of_a_notice = 90;
constexpr std::size_t rewind_speed = 2;
constexpr std::chrono::microseconds slice_of_a_save(500);
constexpr const char* saving = "Saving";
constexpr const char* not_saved = "Could not save";
constexpr std::size_t most_errors_shown = 4;
constexpr int message_margin = 8;
constexpr Colour message_ink = 0xFFF4ECD8;

bool has_script(const std::string& folder, std::string_view name) {
    std::error_code ignored;
    return std::filesystem::exists(folder + "/" + std::string(name) + ".bide", ignored);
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
      scripts_folder_(options_.game.data + "/scripts"),
      has_menus_(!options_.is_in_editor && has_script(scripts_folder_, Content::menus_script)),
      slots_(options_.save_file),
      game_(game_options()) {}

GameOptions PlayScreen::game_options() {
    GameOptions game = options_.game;
    game.on_error = [this](const bide::Error& error) { show(error); };
    game.on_sound = [this](std::string_view sound) { play(sound); };
    game.shell = has_menus_ ? this : nullptr;
    return game;
}

bide::Status PlayScreen::start(const std::string& room, std::optional<Scene> scene) {
    if (const bide::Status read = settings_.read(slots_.file_beside(".settings")); !read) show(read.error());
    // The player's language may be one that these scripts do not have.
    const bide::Result<std::string> usual = find_language(scripts_folder_, settings_.language);
    speak(!options_.language.empty() ? options_.language : usual ? *usual : std::string(Content::source_language));
    return game_.start(room, std::move(scene));
}

void PlayScreen::speak(const std::string& language) {
    language_ = language;
    if (const bide::Status set = game_.set_language(language); !set) show(set.error());
    if (const bide::Status read = notices_.read(scripts_folder_, language); !read) show(read.error());
}

std::map<std::string, std::string> PlayScreen::languages() const { return names_of_languages(scripts_folder_); }

void PlayScreen::set_language(const std::string& tag) {
    speak(tag);
    settings_.language = tag;
    keep_settings();
}

void PlayScreen::set_volume(double volume) {
    settings_.volume = volume;
    keep_settings();
}

void PlayScreen::keep_settings() {
    if (const bide::Status written = settings_.write(slots_.file_beside(".settings")); !written) show(written.error());
}

void PlayScreen::play(std::string_view sound) const {
    if (options_.on_sound) options_.on_sound(sound, settings_.volume);
}

bide::Status PlayScreen::update(const Input& input) {
    if (notice_frames_ > 0) --notice_frames_;
    if (input.was_pressed("backspace")) errors_.clear();
    if (++frames_since_poll_ == frames_between_polls) {
        frames_since_poll_ = 0;
        (void)reload_changes();
    }
    // At the title there is nothing to save, and a good save to lose.
    if (input.was_pressed("f5") && game_.world().title.empty()) save(quick_slot);
    if (input.was_pressed("f9")) load(quick_slot);
    // A menu lists the slots, and what it finds must not depend on the speed of the disk.
    go_on_saving(game_.is_paused() || input.is_held("escape") || options_.is_in_editor);

    is_rewinding_ =
        !game_.is_paused() && std::ranges::any_of(rewind_keys, [&](auto key) { return input.is_held(key); });
    if (!is_rewinding_) return play_frame(input);
    // At the oldest frame that is kept, the game stands still.
    if (const bide::Status rewound = game_.rewind(rewind_speed); !rewound && rewound.error().kind != "index")
        show(rewound.error());
    return {};
}

bide::Status PlayScreen::play_frame(const Input& input) {
    const Buttons held = buttons_of(input) | (has_menus_ && input.is_held("escape") ? bit_of(Button::menu) : 0);
    spent_buttons_ &= held;
    if (const bide::Status played = game_.frame(held & ~spent_buttons_); !played) return played.error();
    if (const auto slot = std::exchange(slot_to_save_, std::nullopt)) save(*slot);
    if (const auto slot = std::exchange(slot_to_load_, std::nullopt); slot && load(*slot)) spent_buttons_ = held;
    return {};
}

void PlayScreen::save(std::size_t slot) {
    finish_saving();
    if (const bide::Status begun = game_.begin_snapshot(); !begun) {
        show(begun.error());
        return notify(not_saved);
    }
    slot_of_snapshot_ = slot;
    notify(saving);
}

void PlayScreen::finish_saving() { go_on_saving(true); }

void PlayScreen::go_on_saving(bool must_finish) {
    std::optional<bide::Status> outcome;
    if (slot_of_snapshot_) {
        const auto limit = std::chrono::steady_clock::now() + slice_of_a_save;
        const bide::Result<std::optional<bide::Snapshot>> taken =
            game_.snapshot_while([&] { return must_finish || std::chrono::steady_clock::now() < limit; });
        if (!taken) outcome = taken.error();
        if (taken && *taken) slots_.begin_write(*slot_of_snapshot_, **taken);
        if (!taken || *taken) slot_of_snapshot_.reset();
    }
    if (!outcome) outcome = slots_.end_write(must_finish);
    if (!outcome) return;
    // The notice keeps the time that it has left, so that a replay's last frame is always the same.
    if (notice_ == saving) notice_ = *outcome ? "Saved" : not_saved;
    *outcome ? play("save") : show(outcome->error());
}

bool PlayScreen::load(std::size_t slot) {
    finish_saving();
    if (slots_.is_empty(slot)) {
        notify("Nothing is saved yet: press F5");
        return false;
    }
    const bide::Result<std::vector<std::uint8_t>> bytes = slots_.read(slot);
    const bide::Status loaded = bytes ? game_.load(*bytes) : bytes.error();
    notify(loaded ? "Loaded" : "Could not load");
    if (loaded) return true;
    bide::Error error = loaded.error();
    if (const std::string path = slots_.file_of(slot); bytes && !path.empty())
        error.message = path + ": " + error.message;
    show(error);
    return false;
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
    speak(language_);
    behind == 0 ? notify("Scripts reloaded")
                : notify("Scripts reloaded; still on the old source:", " " + std::to_string(behind));
    return {};
}

void PlayScreen::notify(std::string words, std::string detail) {
    notice_ = std::move(words);
    notice_detail_ = std::move(detail);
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
    Captions captions = game_.captions();
    captions.keys = notices_.of("F5: save   F9: load   Hold R: rewind");
    if (has_menus_) captions.keys += "   " + notices_.of("Esc: menu");
    if (captions.menu) captions.keys = notices_.of("Arrows: choose   Enter: pick   Esc: back");
    draw_game(canvas, art, game_.world(), captions, area);
    const Rectangle clip = std::exchange(canvas.clip, area);
    if (is_rewinding_) {
        canvas.fill(area, 0x304070C0);
        draw_notice(canvas, art, notices_.of("<< Rewinding"), area);
    } else if (notice_frames_ > 0 || notice_ == saving) {
        draw_notice(canvas, art, notices_.of(notice_) + notice_detail_, area);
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
    art.write(canvas, notices_.of("Saving a script reloads it. Backspace hides this."), area.x + message_margin, y,
              0xFFE8A860);
}

}  // namespace sample
