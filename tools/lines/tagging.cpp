#include "tools/lines/tagging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "runtime/tooling/languages.hpp"

namespace bide::tools::lines {
namespace {

bool is_plain_letter(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }

/// Ids name voice files, so they keep to ASCII and one letter case.
std::string id_prefix(const ScriptFile& script) {
    std::string prefix;
    for (const char byte : script.path.stem().string()) {
        if (is_plain_letter(byte) || byte == '_') prefix += static_cast<char>(std::tolower(byte));
    }
    return prefix.empty() || std::isalpha(prefix.front()) == 0 ? "line" + prefix : prefix;
}

}  // namespace

Result<std::size_t> tag_script(ScriptFile& script, std::unordered_set<std::string>& taken) {
    if (script.error) return *script.error;
    const std::string prefix = id_prefix(script);
    ScriptFile tagged{script.path, script.name};
    std::unordered_map<std::string_view, std::size_t> tries;
    std::size_t copied = 0;
    std::size_t count = 0;
    // Two values with the same words are equal, and with an id each they would not be.
    std::unordered_map<std::string_view, std::size_t> values;
    for (const Line& line : script.lines) values[line.wording] += line.id.empty() && line.is_value ? 1 : 0;
    for (const Line& line : script.lines) {
        if (!line.id.empty() || line.is_nested || (line.is_value && values[line.wording] > 1)) continue;
        // A hash, and not a counter, so that writers on two branches do not make the same id.
        std::string id;
        do {
            const std::string seed = fmt::format("{}\n{}\n{}", script.name, line.wording, tries[line.wording]++);
            id = fmt::format("{}_{:06x}", prefix, tooling::hash_text(seed) & 0xFFFFFF);
        } while (!taken.insert(id).second);
        tagged.source.append(script.source, copied, line.end_of_string - copied).append(" @").append(id);
        copied = line.end_of_string;
        if (is_plain_letter(script.source[copied])) tagged.source += ' ';
        ++count;
    }
    if (count == 0) return count;
    tagged.source.append(script.source, copied);
    tagged.form = script.form;
    tagged.parse();
    if (tagged.error) return *tagged.error;
    const std::pmr::string bytes =
        compiler::encode_source(tagged.source, tagged.form, *std::pmr::get_default_resource());
    if (bytes.size() > compiler::largest_source)
        return Error{"file", fmt::format("with ids, {} would be too large; split it", script.path.string())};
    if (const Status written = write_bytes(script.path, bytes); !written) return written.error();
    script = std::move(tagged);
    return count;
}

}  // namespace bide::tools::lines
