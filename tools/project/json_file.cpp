#include "tools/project/json_file.hpp"

#include <bide/files.hpp>
#include <filesystem>
#include <system_error>

#include "runtime/tooling/files.hpp"
#include "runtime/tooling/text.hpp"

namespace bide::tools {

Status parse_json_file(const std::string& path, nlohmann::json& value) {
    if (std::error_code problem; std::filesystem::is_other(paths::from(path), problem)) {
        return Error{"file", fmt::format("cannot read {}: it is not a plain file", path)};
    }
    const Result<std::vector<std::uint8_t>> bytes = read_file(path);
    if (!bytes) return bytes.error();
    const Result<std::string> text = tooling::decode_text(path, std::string(bytes->begin(), bytes->end()));
    if (!text) return text.error();
    try {
        value = nlohmann::json::parse(*text);
        return {};
    } catch (const nlohmann::json::exception& error) {
        // The library's message has the line and the column, after a code of its own in brackets.
        const std::string_view message = error.what();
        return Error{"file", fmt::format("{}: it is not JSON: {}", path, message.substr(message.find("] ") + 2))};
    }
}

}  // namespace bide::tools
