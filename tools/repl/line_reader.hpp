// Lines from standard input: edited and remembered at a terminal, and plain from a pipe. It also catches Ctrl+C.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "tools/repl/line_editor.hpp"

namespace bide::tools::repl {

/// Whether Ctrl+C was pressed since the last line was asked for.
bool is_interrupted();

/// There can be one at a time.
class LineReader {
public:
    enum class Event : std::uint8_t { line, interrupt, end };

    LineReader();
    ~LineReader();
    LineReader(const LineReader&) = delete;
    LineReader& operator=(const LineReader&) = delete;

    [[nodiscard]] bool is_interactive() const { return editor_ != nullptr; }

    /// `line` gets no line end.
    Event read(std::string prompt, std::string& line);
    void remember(const std::string& line);

private:
    void read_mark();
    int read_byte();
    Event read_plain(std::string& line);

    std::unique_ptr<LineEditor> editor_;
    void (*previous_handler_)(int);
    std::optional<std::deque<char>> read_ahead_;  ///< Of a pipe, once its byte-order mark has been looked for.
    bool is_after_return_ = false;
};

}  // namespace bide::tools::repl
