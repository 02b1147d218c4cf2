#include "editor/editor.hpp"

#include <algorithm>
#include <filesystem>

#include "engine/template_reader.hpp"
#include "scene/scene_file.hpp"

namespace sample {

Editor::Editor(PlayOptions play, std::function<void(std::string_view line)> on_status)
    : play_options_(std::move(play)),
      on_status_(std::move(on_status)),
      document_([this](const std::string& line, Tone tone) { report(line, tone); }),
      files_(document_, play_options_.game.data + "/scenes", [this] { tools_.fit(); }) {
    // Trying out a scene must not cost the player their own savegame.
    if (!play_options_.save_file.empty()) play_options_.save_file += ".editor";
}

bide::Status Editor::start(const std::string& path) {
    bide::Result<Templates> templates = read_templates(play_options_.game.data + "/scripts");
    if (!templates) return templates.error();
    document_.templates = std::move(*templates);
    if (!path.empty()) return files_.load(path);
    files_.begin_new();
    return {};
}

// A name from a file may hold control characters, which a terminal would obey.
void Editor::report(const std::string& line, Tone tone) {
    status_ = line;
    tone_ = tone;
    std::ranges::replace_if(status_, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
    if (on_status_) on_status_(status_);
}

void Editor::update(const Input& input) {
    widgets_.begin_frame(input);
    if (input.wants_to_quit) quit();

    // The key or click that raises a question must not also answer it.
    const bool was_asking = files_.is_asking();
    widgets_.is_listening = !was_asking && !tools_.is_dragging();
    show_toolbar();
    if (files_.is_asking()) widgets_.is_listening = false;
    if (playing_) run_game();
    if (playing_) {
        if (const auto row = processes_.update(widgets_, playing_->game())) report(*row, Tone::plain);
    } else {
        tools_.update(widgets_);
        palette_.update(widgets_);
        inspector_.update();
    }
    show_status_bar();
    widgets_.is_listening = was_asking;
    files_.update(widgets_);
}

void Editor::draw(Canvas& canvas, const Art& art) {
    canvas.clip = Canvas::whole;
    canvas.fill(Canvas::whole, theme::backdrop);
    if (playing_) {
        playing_->draw(canvas, art, theme::game);
    } else {
        tools_.draw(canvas, art);
    }
    widgets_.draw(canvas, art);
}

void Editor::show_toolbar() {
    constexpr int group_gap = 10;
    widgets_.fill(theme::toolbar, theme::bar);
    int x = 6;
    const auto command = [&](std::string_view label, bool is_key_pressed, const ButtonStyle& style) {
        const Rectangle area{x, 4, width_of(label) + 14, 20};
        x += area.width + 2;
        return widgets_.button(area, label, style) || (is_key_pressed && style.is_enabled);
    };
    const bool shift = widgets_.input().is_held("shift");
    const bool edits = !playing_;
    const bool has_selection = edits && !document_.selection().empty();

    if (command("New", widgets_.shortcut("n"), {.tip = "Ctrl+N"})) {
        stop();
        files_.settle_edits([this] { files_.begin_new(); });
    }
    if (command("Open", widgets_.shortcut("o"), {.tip = "Ctrl+O"})) {
        stop();
        files_.open();
    }
    if (command("Save", widgets_.shortcut("s") && !shift, {.tip = "Ctrl+S"})) files_.save();
    if (command("Save as", widgets_.shortcut("s") && shift, {.tip = "Ctrl+Shift+S"})) files_.save_as();
    x += group_gap;

    const bool undoes = edits && widgets_.shortcut("z") && !shift;
    const bool redoes = edits && (widgets_.shortcut("y") || (widgets_.shortcut("z") && shift));
    if (command("Undo", false, {edits && document_.can_undo(), false, "Ctrl+Z"}) || undoes) document_.undo();
    if (command("Redo", false, {edits && document_.can_redo(), false, "Ctrl+Y"}) || redoes) document_.redo();
    x += group_gap;

    const auto offer_tool = [&](std::string_view label, Tool tool, std::string_view key, const std::string& tip) {
        if (command(label, widgets_.plain_key(key), {edits, edits && tools_.tool == tool, tip})) tools_.tool = tool;
    };
    offer_tool("Select", Tool::select, "v", "Select and move entities (V)");
    offer_tool("Paint", Tool::paint, "b", "Paint tiles (B)");
    offer_tool("Place", Tool::place, "t", "Place a template (T)");
    x += group_gap;

    if (command("Duplicate", widgets_.shortcut("d"), {has_selection, false, "Ctrl+D"})) document_.duplicate_selection();
    if (command("Delete", widgets_.plain_key("delete") || widgets_.plain_key("backspace"),
                {has_selection, false, "Delete"}))
        document_.delete_selection();
    if (command("Snap", widgets_.plain_key("g"), {edits, edits && tools_.snaps, "Snap to half tiles (G)"})) {
        tools_.snaps = !tools_.snaps;
        report(tools_.snaps ? "Snapping is on" : "Snapping is off", Tone::plain);
    }
    x += group_gap;

    if (command("Play", widgets_.shortcut("p"), {edits, !edits, "Ctrl+P"})) play();
    if (command("Stop", widgets_.shortcut("p") || widgets_.plain_key("escape"), {!edits, false, "Ctrl+P or Esc"})) {
        stop();
        // Otherwise the same Esc would clear the selection.
        widgets_.is_listening = false;
    }
    if (widgets_.shortcut("q")) quit();

    const std::string name = document_.file_name() + (document_.is_dirty() ? " *" : "");
    const int right = theme::toolbar.width - theme::margin;
    const int width = std::min(width_of(name), right - x);
    widgets_.label({right - width, 4, width, 20}, name, document_.is_dirty() ? theme::gold : theme::text);
}

void Editor::show_status_bar() {
    const Rectangle bar = theme::status_bar;
    const std::string note = playing_ ? "F5 saves   F9 loads   R rewinds   Esc stops" : tools_.describe_view();
    const int note_left = bar.width - theme::margin - width_of(note);
    widgets_.fill(bar, playing_ ? theme::chosen : theme::bar);
    widgets_.fill({bar.x, bar.y, bar.width, 1}, theme::backdrop);
    widgets_.label({theme::margin, bar.y, note_left - 2 * theme::margin, bar.height}, status_,
                   tone_ == Tone::problem ? theme::red : theme::text);
    widgets_.label({note_left, bar.y, width_of(note), bar.height}, note, playing_ ? theme::text : theme::faint);
}

void Editor::quit() {
    tools_.end_drag();
    stop();
    files_.settle_edits([this] { has_quit_ = true; });
}

// The copy is made through the file format, so that it takes up what has changed in the templates since they were read.
void Editor::play() {
    const bide::Result<Templates> templates = read_templates(play_options_.game.data + "/scripts");
    bide::Result<Scene> copy =
        templates ? parse_scene(write_scene(document_.scene, document_.templates), document_.file_name(), *templates)
                  : templates.error();
    auto screen = std::make_unique<PlayScreen>(play_options_);
    const std::string room = std::filesystem::path(document_.file_name()).stem().string();
    if (const bide::Status started = copy ? screen->start(room, std::move(*copy)) : copy.error(); !started)
        return files_.show_error("Cannot play", started.error());
    playing_ = std::move(screen);
    processes_ = {};
    report("Playing " + document_.file_name(), Tone::plain);
}

void Editor::stop() {
    if (!playing_) return;
    playing_.reset();
    report("Stopped", Tone::plain);
}

void Editor::run_game() {
    if (files_.is_asking()) return;
    // The S of Ctrl+S is not a step down.
    const bide::Status updated = playing_->update(widgets_.input().is_held("ctrl") ? Input() : widgets_.input());
    if (updated) return;
    stop();
    files_.show_error("Cannot play", updated.error());
}

}  // namespace sample
