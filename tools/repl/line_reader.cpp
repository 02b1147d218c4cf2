#include "tools/repl/line_reader.hpp"

#include <langinfo.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <utility>

#include "compiler/syntax/source_text.hpp"
#include "tools/console/console.hpp"

namespace bide::tools::repl {
namespace {

constexpr int most_history_lines = 1000;

volatile std::sig_atomic_t interrupt_flag = 0;

void note_interrupt(int /*number*/) { interrupt_flag = 1; }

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

}  // namespace

bool is_interrupted() { return interrupt_flag != 0; }

LineReader::LineReader() : previous_handler_(std::signal(SIGINT, note_interrupt)) {
    if (isatty(STDIN_FILENO) == 0) return;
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

LineReader::~LineReader() { (void)std::signal(SIGINT, previous_handler_); }

char* LineReader::prompt_of(EditLine* editor) {
    void* reader = nullptr;
    el_get(editor, EL_CLIENTDATA, &reader);
    return static_cast<LineReader*>(reader)->prompt_.data();
}

/// Passes over UTF-8's mark. Input with UTF-16's is a saved file, so it is read whole and decoded as a script is.
void LineReader::read_mark() {
    read_ahead_.emplace();
    const int first = std::ungetc(std::getchar(), stdin);
    if (first != 0xEF && first != 0xFE && first != 0xFF) return;
    std::string bytes;
    for (int byte = std::getchar(); byte != EOF; byte = std::getchar()) {
        bytes.push_back(static_cast<char>(byte));
        if (bytes.size() == 3 && first == 0xEF) break;
        if (bytes.size() > compiler::largest_source) break;
    }
    std::pmr::string text;
    // Bytes that do not decode go on to the compiler, which says why.
    if (!compiler::decode_source("", bytes, text)) bytes = text;
    read_ahead_->assign(bytes.begin(), bytes.end());
}

int LineReader::read_byte() {
    if (!read_ahead_) read_mark();
    if (read_ahead_->empty()) return std::getchar();
    const auto byte = static_cast<unsigned char>(read_ahead_->front());
    read_ahead_->pop_front();
    return byte;
}

LineReader::Event LineReader::read_plain(std::string& line) {
    int byte = read_byte();
    if (is_after_return_ && byte == '\n') byte = read_byte();
    for (; byte != '\n' && byte != '\r' && byte != EOF; byte = read_byte()) line.push_back(static_cast<char>(byte));
    is_after_return_ = byte == '\r';
    return byte == EOF && line.empty() ? Event::end : Event::line;
}

LineReader::Event LineReader::read(std::string prompt, std::string& line) {
    (void)std::fflush(stdout);
    line.clear();
    interrupt_flag = 0;
    if (!editor_) {
        const Event event = read_plain(line);
        interrupt_flag = 0;
        return event;
    }
    prompt_ = std::move(prompt);
    int count = 0;
    const char* typed = el_gets(editor_.get(), &count);
    if (typed == nullptr) {
        write_error("\n");
        return is_interrupted() ? Event::interrupt : Event::end;
    }
    line = typed;
    if (line.ends_with('\n')) line.pop_back();
    return Event::line;
}

void LineReader::remember(const std::string& line) {
    if (!history_ || line.find_first_not_of(" \t") == std::string::npos) return;
    HistEvent event{};
    history(history_.get(), &event, H_ENTER, line.c_str());
    if (!history_file_.empty() && history(history_.get(), &event, H_SAVE, history_file_.c_str()) < 0) {
        complain("warning: cannot keep the history in " + std::exchange(history_file_, ""));
    }
}

}  // namespace bide::tools::repl
