// New, open, save and quit, with the questions that keep work from being lost.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "editor/dialog.hpp"
#include "editor/document.hpp"

namespace sample {

class FileCommands {
public:
    using Continuation = std::function<void()>;

    /// `on_replaced` is called when the document has become another scene.
    FileCommands(Document& document, std::string scenes_folder, Continuation on_replaced);

    // These two ask nothing.
    void begin_new();
    bide::Status load(const std::string& path);

    /// Calls `then` at once if there are no unsaved edits, and else once they are saved or given up.
    void settle_edits(const Continuation& then);
    void open();
    /// `then` is called only if it was saved.
    void save(const Continuation& then = {});
    void save_as(const Continuation& then = {});
    void show_error(const std::string& title, const bide::Error& error);

    [[nodiscard]] bool is_asking() const { return dialog_.has_value(); }
    /// Shows the question, if there is one.
    void update(Widgets& widgets);

private:
    void ask(Dialog dialog);
    void ask_for_file(const std::string& verb, const std::function<void(const std::string& path)>& action);
    void confirm_replacing(const std::string& question, const std::string& path, const Continuation& then);
    void write(const std::string& path, const Continuation& then);

    Document& document_;
    std::string scenes_folder_;
    Continuation on_replaced_;
    std::optional<Dialog> dialog_;
    std::optional<std::filesystem::file_time_type> written_at_;  ///< Of the file, when it was last read or saved.
};

}  // namespace sample
