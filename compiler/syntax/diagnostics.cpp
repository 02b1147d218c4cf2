#include "compiler/syntax/diagnostics.hpp"

#include <algorithm>
#include <utility>

#include "base/utf8.hpp"

namespace bide::compiler {

void Diagnostics::error(Code code, Span span, std::string message, std::string hint, std::optional<Fix> fix) {
    if (is_full()) return;
    const std::string_view before = source_.substr(0, span.begin);
    const size_t line_start = before.rfind('\n') + 1;
    const size_t line_end = std::min(source_.find('\n', span.begin), source_.size());
    const size_t end = std::clamp<size_t>(span.end, span.begin, line_end);
    Diagnostic found{
        .path = std::string{path_},
        .line = static_cast<uint32_t>(std::ranges::count(before, '\n')) + 1,
        .column = static_cast<uint32_t>(base::count_code_points(before.substr(line_start))) + 1,
        .width =
            std::max(static_cast<uint32_t>(base::count_code_points(source_.substr(span.begin, end - span.begin))), 1U),
        .source_line = std::string{source_.substr(line_start, line_end - line_start)},
        .message = std::move(message),
        .hint = std::move(hint),
        .code = code,
        .fix = std::move(fix),
    };
    const auto place = [](const Diagnostic& one) { return std::pair{one.line, one.column}; };
    const auto after = std::ranges::upper_bound(found_, place(found), {}, place);
    found_.insert(after, std::move(found));
}

void Diagnostics::move_to(std::vector<Diagnostic>& output) {
    std::ranges::move(found_, std::back_inserter(output));
    found_.clear();
}

std::optional<Fix> respelling(Span span, const NearestName& nearest) {
    if (nearest.best().empty()) return std::nullopt;
    return Fix{span, nearest.best()};
}

}  // namespace bide::compiler
