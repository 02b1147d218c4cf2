#include "tools/playground/engine/saves.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <map>
#include <tuple>

#include "runtime/tooling/inspection.hpp"
#include "tools/commands/load_report.hpp"
#include "tools/playground/engine/performance.hpp"
#include "tools/playground/engine/waiting.hpp"

namespace bide::tools::playground {
namespace {

constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::size_t most_remarks = 200;

// In the order of ProcessFate.
constexpr std::array fate_names{"unchanged", "moved", "onOldSource", "dropped"};

std::string name_of(const Process& process) {
    const ProcessInfo info = insist(process.info());
    if (info.stack.empty()) return "listener";
    return process_name(info.stack.front().function, info.stack.front().file);
}

Json fates_in(const LoadReport& report, Vm& loaded) {
    Json fates = Json::array();
    std::map<std::tuple<ProcessFate, std::string, std::string, std::uint32_t, std::string>, std::size_t> positions;
    std::map<std::uint64_t, std::string> names;
    for (const Process& process : insist(loaded.processes())) names[process.number()] = name_of(process);
    for (const ProcessReport& process : report.processes) {
        const std::string& name = names[process.number];
        const auto [found, is_new] =
            positions.try_emplace({process.fate, name, process.file, process.line, process.reason}, fates.size());
        if (found->second >= most_remarks) continue;
        if (is_new) {
            fates.push_back({{"fate", fate_names.at(static_cast<std::size_t>(process.fate))},
                             {"count", 0U},
                             {"name", name},
                             {"place", place_json(process.file, process.line)},
                             {"reason", shortened(process.reason)}});
        }
        ++fates[found->second]["count"].get_ref<Json::number_unsigned_t&>();
    }
    return fates;
}

/// The command's own, as sentences, without those that a fate tells.
Json warnings_in(LoadReport report) {
    std::erase_if(report.processes, [](const ProcessReport& process) { return process.unnamed_event.empty(); });
    for (ProcessReport& process : report.processes) process.fate = ProcessFate::unchanged;
    Json warnings = Json::array();
    for (std::string& line : report_lines(report, Detail::problems)) {
        if (warnings.size() == most_remarks) break;
        if (constexpr std::string_view prefix = "warning: "; line.starts_with(prefix)) {
            line.erase(0, prefix.size());
            line[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(line[0])));
        }
        warnings.push_back(shortened(line) + '.');
    }
    return warnings;
}

}  // namespace

std::string to_base64(std::span<const std::uint8_t> bytes) {
    std::string text;
    std::uint32_t bits = 0;
    std::uint32_t count = 0;
    for (const std::uint8_t byte : bytes) {
        bits = bits << 8U | byte;
        for (count += 8; count >= 6; count -= 6) text += base64_digits[bits >> (count - 6) & 63U];
    }
    if (count > 0) text += base64_digits[bits << (6 - count) & 63U];
    return text.append((4 - text.size() % 4) % 4, '=');
}

std::vector<std::uint8_t> from_base64(std::string_view text) {
    std::vector<std::uint8_t> bytes;
    std::uint32_t bits = 0;
    std::uint32_t count = 0;
    for (const char letter : text.substr(0, text.find_last_not_of('=') + 1)) {
        const std::size_t digit = base64_digits.find(letter);
        if (digit == std::string_view::npos) throw refusal_of_save("it is not in base64");
        bits = bits << 6U | static_cast<std::uint32_t>(digit);
        for (count += 6; count >= 8; count -= 8) bytes.push_back(static_cast<std::uint8_t>(bits >> (count - 8)));
    }
    return bytes;
}

Error refusal_of_save(std::string_view reason) { return {"save", fmt::format("cannot open the save: {}", reason)}; }

Save open_save(std::span<const std::uint8_t> bytes) {
    Result<Save> save = Save::open(bytes, largest_save);
    if (!save) throw refusal_of_save(save.error().message);
    Vm vm;
    const TestSetup setup;
    ObjectStore store;
    if (const Status read = Stage(vm, setup, {}).load(save->host_data(), store); !read)
        throw refusal_of_save("it is of another game, and not of the playground or `bide run`");
    return *save;
}

Json unpack(std::span<const std::uint8_t> bytes) {
    const std::string started = path_of_script(open_save(bytes).header().label);
    const Files none;
    Vm vm(play_options(none).vm);
    if (const Status read = runner::load_to_inspect(vm, bytes); !read) throw refusal_of_save(read.error().message);
    Files files;
    for (auto& [name, source] : tooling::newest_sources(vm)) {
        const std::string path = path_of_script(name);
        check_path(path);
        files[path] = std::move(source);
    }
    if (files.empty()) throw refusal_of_save("it carries no script, as nothing was running when it was made");
    return {{"files", files}, {"file", files.contains(started) ? started : files.begin()->first}};
}

Json report_json(LoadReport report, Vm& loaded) {
    Json changed = Json::array();
    for (const std::string& script : report.changed_scripts) changed.push_back(path_of_script(script));
    Json fates = fates_in(report, loaded);
    return {{"changedFiles", std::move(changed)},
            {"fates", std::move(fates)},
            {"warnings", warnings_in(std::move(report))}};
}

}  // namespace bide::tools::playground
