#include "editor/file_commands.hpp"

#include <algorithm>

#include "scene/scene_file.hpp"

namespace sample {

namespace {

namespace fs = std::filesystem;

std::optional<fs::file_time_type> time_of_writing(const std::string& path) {
    std::error_code problem;
    const fs::file_time_type time = fs::last_write_time(path, problem);
    return problem ? std::nullopt : std::optional(time);
}

std::vector<std::string> scenes_in(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code problem;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, problem); !problem && entry != end(entry);
         entry.increment(problem)) {
        if (entry->path().extension() == ".yaml") names.push_back(entry->path().filename().string());
    }
    std::ranges::sort(names);
    return names;
}

Scene empty_room() {
    constexpr std::size_t width = 16;
    constexpr std::size_t height = 12;
    Scene scene;
    scene.title = "Untitled";
    scene.tiles.assign(height, '%' + std::string(width - 2, '.') + '%');
    scene.tiles.front() = scene.tiles.back() = std::string(width, '%');
    return scene;
}

}  // namespace

FileCommands::FileCommands(Document& document, std::string scenes_folder, Continuation on_replaced)
    : document_(document), scenes_folder_(std::move(scenes_folder)), on_replaced_(std::move(on_replaced)) {}

void FileCommands::update(Widgets& widgets) {
    if (!dialog_) return;
    const std::optional<Answer> answer = dialog_->update(widgets);
    if (!answer) return;
    const std::string typed = dialog_->entry ? dialog_->entry->text : "";
    if (answer->action && dialog_->entry && typed.empty()) return;
    const bool was_a_question = dialog_->answers.size() > 1;
    dialog_.reset();
    if (answer->action) {
        answer->action(typed);
    } else if (was_a_question) {
        document_.report("Cancelled", Tone::plain);
    }
}

void FileCommands::ask(Dialog dialog) {
    if (!dialog.entry) document_.report(dialog.text, Tone::plain);
    dialog_ = std::move(dialog);
}

void FileCommands::show_error(const std::string& title, const bide::Error& error) {
    document_.report(title + ": " + error.message, Tone::problem);
    dialog_ = Dialog{title, error.diagnostics.empty() ? error.message : bide::to_text(error), {{"OK", "enter"}}};
}

void FileCommands::begin_new() {
    document_.reset(empty_room(), "");
    on_replaced_();
    document_.report("New scene", Tone::plain);
}

bide::Status FileCommands::load(const std::string& path) {
    Comments comments;
    bide::Result<Scene> scene = load_scene(path, document_.templates, &comments);
    if (!scene) return scene.error();
    document_.reset(std::move(*scene), path, std::move(comments));
    written_at_ = time_of_writing(path);
    on_replaced_();
    document_.report("Opened " + document_.file_name(), Tone::plain);
    return {};
}

void FileCommands::settle_edits(const Continuation& then) {
    if (!document_.is_dirty()) return then();
    ask({"Unsaved edits",
         "Save the edits to " + document_.file_name() + "?",
         {{"Save (Enter)", "enter", [this, then](const std::string&) { save(then); }},
          {"Discard (D)", "d", [then](const std::string&) { then(); }},
          {"Cancel (Esc)", "escape"}}});
}

void FileCommands::ask_for_file(const std::string& verb, const std::function<void(const std::string&)>& action) {
    const fs::path folder =
        document_.path().empty() ? fs::path(scenes_folder_) : fs::path(document_.path()).parent_path();
    const auto resolve = [folder, action](const std::string& typed) {
        fs::path path = folder / typed;
        if (!path.has_extension()) path += ".yaml";
        action(path.string());
    };
    ask({.title = verb,
         .text =
             "Pick a scene in " + (folder.empty() ? "this folder" : folder.string()) + ", or type a name or a path.",
         .answers = {{verb, "enter", resolve}, {"Cancel", "escape"}},
         .entry = LineEntry{""},
         .choices = scenes_in(folder)});
}

// Edits that were given up stay until another scene has been read whole.
void FileCommands::open() {
    settle_edits([this] {
        ask_for_file("Open", [this](const std::string& path) {
            if (const bide::Status loaded = load(path); !loaded) show_error("Cannot open", loaded.error());
        });
    });
}

void FileCommands::save(const Continuation& then) {
    if (document_.path().empty()) return save_as(then);
    const std::optional<fs::file_time_type> time = time_of_writing(document_.path());
    if (!time || time == written_at_) return write(document_.path(), then);
    confirm_replacing(document_.file_name() + " has been changed by another program. Replace it?", document_.path(),
                      then);
}

void FileCommands::save_as(const Continuation& then) {
    ask_for_file("Save as", [this, then](const std::string& path) {
        std::error_code ignored;
        if (!fs::exists(path, ignored)) return write(path, then);
        if (fs::equivalent(path, document_.path(), ignored)) return save(then);
        confirm_replacing(fs::path(path).filename().string() + " already exists. Replace it?", path, then);
    });
}

// Enter does not answer this one, as it is what the question before was answered with.
void FileCommands::confirm_replacing(const std::string& question, const std::string& path, const Continuation& then) {
    ask({"Replace a file",
         question,
         {{"Replace (R)", "r", [=, this](const std::string&) { write(path, then); }}, {"Cancel (Esc)", "escape"}}});
}

void FileCommands::write(const std::string& path, const Continuation& then) {
    if (const bide::Status saved = save_scene(document_.scene, path, document_.templates, document_.comments()); !saved)
        return show_error("Cannot save", saved.error());
    document_.mark_saved(path);
    written_at_ = time_of_writing(path);
    document_.report("Saved " + document_.file_name(), Tone::plain);
    if (then) then();
}

}  // namespace sample
