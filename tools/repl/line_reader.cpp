#include "tools/repl/line_reader.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <utility>

#include "compiler/syntax/source_text.hpp"
#include "tools/console/console.hpp"
#include "tools/system/system.hpp"

namespace bide::tools::repl {
namespace {

std::atomic<bool> interrupt_flag = false;

void note_interrupt(int number) {
    // On Windows a handler is forgotten as it is called.
    (void)std::signal(number, note_interrupt);
    interrupt_flag = true;
}

}  // namespace

bool is_interrupted() { return interrupt_flag; }

LineReader::LineReader() : previous_handler_(std::signal(SIGINT, note_interrupt)) {
    if (os::is_terminal(stdin)) editor_ = make_line_editor();
}

LineReader::~LineReader() { (void)std::signal(SIGINT, previous_handler_); }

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
    interrupt_flag = false;
    if (!editor_) {
        const Event event = read_plain(line);
        interrupt_flag = false;
        return event;
    }
    std::optional<std::string> typed = editor_->read(std::move(prompt));
    if (!typed) {
        write_error("\n");
        return is_interrupted() ? Event::interrupt : Event::end;
    }
    line = std::move(*typed);
    return Event::line;
}

void LineReader::remember(const std::string& line) {
    if (editor_ && line.find_first_not_of(" \t") != std::string::npos) editor_->remember(line);
}

}  // namespace bide::tools::repl
