// The base protocol: messages with a Content-Length header, on standard input and output.
#pragma once

#include <optional>
#include <string_view>

#include "debug/framing.hpp"

namespace bide::tools::lsp {

using debug::Frame;

class Transport {
public:
    /// The input ends when that process has gone. A child of the editor could otherwise hold it open for ever.
    void follow(int editor) { editor_ = editor; }
    /// Gives nothing at the end of the input. After a bad header it goes on at the next good one.
    std::optional<Frame> read();
    /// Whether `read` has something to start on.
    [[nodiscard]] bool has_input() const;
    static void write(std::string_view body);

private:
    bool fill();

    debug::Framer framer_;
    int editor_ = 0;
};

}  // namespace bide::tools::lsp
