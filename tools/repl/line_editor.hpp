// Editing and history at a terminal: by libedit, or on Windows by the console itself.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace bide::tools::repl {

class LineEditor {
public:
    virtual ~LineEditor() = default;

    /// The line has no end. Gives nothing at the end of the input, or after Ctrl+C.
    virtual std::optional<std::string> read(std::string prompt) = 0;
    virtual void remember(const std::string& line) = 0;
};

std::unique_ptr<LineEditor> make_line_editor();

}  // namespace bide::tools::repl
