#if !defined(_WIN32)

#include <histedit.h>
#include <langinfo.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <utility>

#include "tools/console/console.hpp"
#include "tools/repl/line_editor.hpp"

namespace bide::tools::repl {
namespace {

constexpr int most_history_lines = 1000;

std::string find_history_file() {
    namespace fs = std::filesystem;
    const char* state = std::getenv("XDG_STATE_HOME");
    const char* home = std::getenv("HOME");
    fs::path folder;
    if (state != nullptr && fs::path(state).is_absolute()) {
        folder = fs::path(state) / "bide";
    } else if (home != nullptr && *home != '\0') {
        folder = fs::path(home) / ".local/state/bide";
    } else {
        return "";
    }
    // If this fails, so will the first write, which tells of it.
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    return folder / "history";
}

/// Scripts are UTF-8 whatever the locale, and libedit would drop what its locale cannot decode.
void use_utf8() {
    if (std::setlocale(LC_CTYPE, "") == nullptr || std::string_view(nl_langinfo(CODESET)) != "UTF-8") {
        (void)std::setlocale(LC_CTYPE, "C.UTF-8");
    }
}

class Libedit final : public LineEditor {
public:
    Libedit() {
        use_utf8();
        history_.reset(history_init());
        editor_.reset(el_init("bide", stdin, stderr, stderr));
        if (!history_ || !editor_) throw std::bad_alloc();
        HistEvent event{};
        history(history_.get(), &event, H_SETSIZE, most_history_lines);
        history(history_.get(), &event, H_SETUNIQUE, 1);
        history_file_ = find_history_file();
        history(history_.get(), &event, H_LOAD, history_file_.c_str());

        EditLine* editor = editor_.get();
        el_set(editor, EL_CLIENTDATA, this);
        el_set(editor, EL_PROMPT, prompt_of);
        el_set(editor, EL_EDITOR, "emacs");
        el_set(editor, EL_SIGNAL, 1);
        el_set(editor, EL_HIST, history, history_.get());
        el_set(editor, EL_BIND, "^I", "ed-insert", nullptr);
        el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
        el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
        el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
        el_source(editor, nullptr);
    }

    std::optional<std::string> read(std::string prompt) override {
        prompt_ = std::move(prompt);
        int count = 0;
        const char* typed = el_gets(editor_.get(), &count);
        if (typed == nullptr) return std::nullopt;
        std::string line = typed;
        if (line.ends_with('\n')) line.pop_back();
        return line;
    }

    void remember(const std::string& line) override {
        HistEvent event{};
        history(history_.get(), &event, H_ENTER, line.c_str());
        if (!history_file_.empty() && history(history_.get(), &event, H_SAVE, history_file_.c_str()) < 0) {
            complain("warning: cannot keep the history in " + std::exchange(history_file_, ""));
        }
    }

private:
    static char* prompt_of(EditLine* editor) {
        void* self = nullptr;
        el_get(editor, EL_CLIENTDATA, &self);
        return static_cast<Libedit*>(self)->prompt_.data();
    }

    std::unique_ptr<::History, void (*)(::History*)> history_{nullptr, history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
    std::string history_file_;  ///< Empty if there is nowhere to keep it.
    std::string prompt_;
};

}  // namespace

std::unique_ptr<LineEditor> make_line_editor() { return std::make_unique<Libedit>(); }

}  // namespace bide::tools::repl

#endif
