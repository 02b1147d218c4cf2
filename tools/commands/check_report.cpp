#include "tools/commands/check_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/console/console.hpp"

namespace bide::tools {

void show_remark(const Remark& remark) {
    const Diagnostic& diagnostic = remark.diagnostic;
    const bool is_error = remark.warning.empty();
    const std::string place = fmt::format("{}:{}:{}:", printable(diagnostic.file), diagnostic.line, diagnostic.column);
    // The marked line and the hint are as in every other command.
    const std::string text = to_text(diagnostic);
    write_output(
        fmt::format("{} {} {}{}{}", paint(Stream::output, Tone::strong, place),
                    paint(Stream::output, is_error ? Tone::error : Tone::warning, is_error ? "error:" : "warning:"),
                    printable(diagnostic.message),
                    is_error ? "" : paint(Stream::output, Tone::faint, fmt::format(" [{}]", remark.warning)),
                    text.substr(text.find('\n'))));
}

void show_remarks_as_json(const std::vector<Remark>& remarks) {
    using Object = nlohmann::ordered_json;
    Object list = Object::array();
    for (const auto& [warning, diagnostic] : remarks) {
        list.push_back({{"severity", warning.empty() ? "error" : "warning"},
                        {"name", warning.empty() ? Object() : Object(warning)},
                        {"file", diagnostic.file},
                        {"line", diagnostic.line},
                        {"column", diagnostic.column},
                        {"length", diagnostic.length},
                        {"message", diagnostic.message},
                        {"hint", diagnostic.hint.empty() ? Object() : Object(diagnostic.hint)},
                        {"code", diagnostic.code}});
    }
    const Object report = {{"findings", std::move(list)}};
    write_output(report.dump(2, ' ', false, Object::error_handler_t::replace) + '\n');
}

}  // namespace bide::tools
