#include "tools/dap/plan.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "debug/client.hpp"

namespace bide::tools::dap {
namespace {

using debug::Json;

/// `tickBudget`, `tick_budget` and `--tick-budget` are one flag.
std::string flag_of(std::string_view name) {
    std::string flag;
    for (const char letter : name.substr(name.starts_with("--") ? 2 : 0)) {
        if (letter >= 'A' && letter <= 'Z') {
            flag += {'-', static_cast<char>(letter | 0x20)};
        } else {
            flag += letter == '_' ? '-' : letter;
        }
    }
    return flag;
}

std::string word_of(const std::string& name, const Json& value) {
    if (value.is_structured()) throw debug::Refusal{'`' + name + "` must be a string or a number, or a list of them"};
    return value.is_string() ? debug::Client::path_from(value.get<std::string>()) : value.dump();
}

void add_flag(const std::string& flag, const Json& value, std::vector<std::string>& words) {
    const bool is_blank = value.is_string() && value.get<std::string>().empty();
    // An editor's own `trace` is about its log.
    if (value.is_null() || value == false || is_blank || (flag == "trace" && value == true)) return;
    if (value == true) return words.push_back("--" + flag);
    if (!value.is_object() || !flag.starts_with("alias-")) {
        for (const Json& item : value.is_array() ? value : Json::array({value}))
            words.push_back("--" + flag + '=' + word_of(flag, item));
        return;
    }
    for (const auto& alias : value.items())
        words.push_back("--" + flag + '=' + alias.key() + '=' + word_of(flag, alias.value()));
}

}  // namespace

Result<LaunchArguments> read_launch_arguments(std::string_view json, const std::vector<std::string>& flags) try {
    const Json given = Json::parse(json);
    const auto path = [&given](const char* name) { return debug::Client::path_from(debug::text_in(given, name)); };
    LaunchArguments read{
        .folder = path("cwd"), .program = path("program"), .inspect = path("inspect"), .bundle = path("bundle")};
    for (const auto& member : given.items()) {
        const std::string flag = flag_of(member.key());
        if (std::ranges::count(flags, flag) > 0) add_flag(flag, member.value(), read.words);
    }
    for (const Json& word : debug::list_in(given, "args")) read.words.push_back(word_of("args", word));
    // A save that is named with no script is there to be looked at.
    if (read.program.empty() && read.inspect.empty()) read.inspect = path("load");
    if (read.program.empty() && read.inspect.empty()) read.inspect = path("save");
    if (!read.program.empty()) read.words.insert(read.words.end(), {"--", read.program});
    if (read.program.empty() && read.inspect.empty() && debug::list_in(given, "args").empty())
        return Error{"argument", "`launch` needs a `program` to run, or a save to `inspect`"};
    return read;
} catch (const debug::Refusal& refusal) {
    return Error{"argument", refusal.message};
}

std::string command_of(std::string_view json) {
    const Json message = Json::parse(json, nullptr, false);
    const auto command = message.find("command");
    return command != message.end() && command->is_string() ? command->get<std::string>() : "";
}

}  // namespace bide::tools::dap
