// Errors and diagnostics as text for people.
#include "bide/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/extensions.hpp"
#include "base/utf8.hpp"
#include "runtime/api/printable.hpp"

namespace bide {
namespace {

using detail::printable;

/// A source line may be megabytes long, so only this many code points are shown on each side of the mark.
constexpr std::size_t context_width = 80;
/// Of a long trace, this many frames are shown from each end.
constexpr std::size_t frames_at_each_end = 10;

/// Removes up to `count` code points from the front of `text`, and gives them.
std::string_view take(std::string_view& text, std::size_t count) {
    std::size_t size = 0;
    for (; count > 0 && size < text.size(); --count) {
        ++size;
        while (size < text.size() && base::is_continuation(text[size])) ++size;
    }
    const std::string_view taken = text.substr(0, size);
    text.remove_prefix(size);
    return taken;
}

std::string marked_line(const Diagnostic& diagnostic) {
    std::string_view rest = diagnostic.source_line;
    const std::size_t column = diagnostic.column > 0 ? diagnostic.column - 1 : 0;
    const std::size_t skipped = column > context_width ? column - context_width : 0;
    take(rest, skipped);
    const std::string before = (skipped > 0 ? "..." : "") + printable(take(rest, column - skipped));
    const std::string marked = printable(take(rest, std::min<std::size_t>(diagnostic.length, context_width)));
    const std::string after = printable(take(rest, context_width));

    // Tabs are kept, so that the mark lines up at any tab width.
    std::string indent;
    for (const char byte : before) {
        if (!base::is_continuation(byte)) indent += byte == '\t' ? '\t' : ' ';
    }
    const std::string number = std::to_string(diagnostic.line);
    return fmt::format(" {} | {}{}{}{}\n {:{}} | {}{}\n", number, before, marked, after, rest.empty() ? "" : "...", "",
                       number.size(), indent,
                       std::string(std::max<std::size_t>(base::count_code_points(marked), 1), '^'));
}

std::string frame_line(const StackFrame& frame) {
    return fmt::format("    at {}:{}{}{}\n", printable(frame.file), frame.line, frame.function.empty() ? "" : " in ",
                       printable(frame.function));
}

}  // namespace

std::string detail::printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::string_view sequence = text.substr(0, base::sequence_size(text[0]));
        if (!base::is_valid_utf8(sequence)) {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
            text.remove_prefix(1);
            continue;
        }
        const char32_t point = base::first_code_point(sequence);
        const bool is_control = (point < ' ' && point != '\t') || (point >= 0x7F && point < 0xA0);
        if (point == '\n' || point == '\r') {
            result += point == '\n' ? "\\n" : "\\r";
        } else if (is_control || point == 0xFFFE || point == 0xFFFF) {
            result += fmt::format("\\u{{{:x}}}", static_cast<std::uint32_t>(point));
        } else {
            result += sequence;
        }
        text.remove_prefix(sequence.size());
    }
    return result;
}

std::string to_text(const Diagnostic& diagnostic) {
    std::string text = printable(diagnostic.file);
    if (diagnostic.line != 0) text += fmt::format(":{}:{}", diagnostic.line, diagnostic.column);
    text += fmt::format(": error: {}\n", printable(diagnostic.message));
    if (diagnostic.line != 0 && !diagnostic.source_line.empty()) text += marked_line(diagnostic);
    if (!diagnostic.hint.empty()) text += fmt::format("    hint: {}\n", printable(diagnostic.hint));
    return text;
}

std::string to_text(const Error& error) {
    std::string text;
    // A script that failed to start another has a trace of its own as well.
    if (error.diagnostics.empty() || !error.trace.empty()) {
        if (!error.trace.empty()) text = fmt::format("{}:{}: ", printable(error.trace[0].file), error.trace[0].line);
        text += fmt::format("{} error", printable(error.kind));
        if (error.process != 0) text += fmt::format(" in <Process {}>", error.process);
        text += fmt::format(": {}\n", printable(error.message));
    }
    for (std::string_view rest = error.detail; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        text += fmt::format("    {}\n", printable(line));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    const std::size_t count = error.trace.size();
    for (std::size_t index = 0; index < count; ++index) {
        if (index < frames_at_each_end || count - index <= frames_at_each_end) {
            text += frame_line(error.trace[index]);
        } else if (index == frames_at_each_end) {
            text += fmt::format("    ... {} more\n", count - (2 * frames_at_each_end));
        }
    }
    for (const Diagnostic& diagnostic : error.diagnostics) text += to_text(diagnostic);
    return text;
}

BIDE_NOINLINE void Status::copy(const Error& error) {
    std::construct_at(&error_, error);
    failed_ = true;
}

BIDE_NOINLINE void Status::take(Error& error) noexcept {
    std::construct_at(&error_, std::move(error));
    failed_ = true;
}

BIDE_NOINLINE void Status::clear() noexcept {
    std::destroy_at(&error_);
    failed_ = false;
}

const Error& Status::no_error() noexcept {
    static const Error none;
    return none;
}

}  // namespace bide
