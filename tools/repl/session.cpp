#include "tools/repl/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bide/files.hpp>
#include <utility>

#include "runtime/tooling/inspection.hpp"
#include "tools/repl/script_names.hpp"

namespace bide::tools::repl {
namespace {

/// The global that carries the names through a save.
constexpr std::string_view names_global = "_repl_names";
constexpr std::size_t longest_description = 20'000;

using TextMap = std::map<std::string, std::string>;

std::string path_of(std::string_view script) {
    script.remove_prefix(std::min(script_prefix.size(), script.size()));
    return fmt::format("<input {}>", script.substr(0, script.find('/')));
}

}  // namespace

Session::Session(runner::PlayOptions options)
    : tick_seconds_(options.tick_seconds), player_(with_inputs(std::move(options))) {}

runner::PlayOptions Session::with_inputs(runner::PlayOptions options) {
    options.vm.loader = [this, files = std::move(options.vm.loader)](std::string_view name) -> Result<Source> {
        const auto found = sources_.find(std::string(name));
        if (found == sources_.end()) return files(name);
        return Source{found->second, path_of(name)};
    };
    return options;
}

Result<Session::Started> Session::start(const std::string& text) {
    const std::string script = fmt::format("{}{}", script_prefix, ++inputs_);
    const TypedInput input{text, path_of(script), script + "/module"};
    Result<Translation> translation = translate(vm(), input, names_);
    if (!translation) return translation.error();

    if (!translation->module.empty()) sources_[input.module] = translation->module;
    sources_[script] = translation->statements;
    const Status compiled = vm().compile(script);
    sources_.erase(script);
    if (!compiled) return compiled.error();

    if (vm().global(values_global)->type() != Type::map) {
        if (const Status made = vm().set_global(values_global, *vm().map()); !made) return made.error();
    }
    names_ = std::move(translation->names);
    const Result<Process> process = vm().start(script);
    if (!process) return process.error();
    return Started{*process, translation->ending};
}

Status Session::tick() {
    const Status updated = player_.world().update();
    return updated ? vm().tick(tick_seconds_) : updated;
}

Status Session::write_names() {
    if (inputs_ == 0) return {};
    const std::vector<std::string> variables(names_.variables.begin(), names_.variables.end());
    const Result<Value> record = vm().map({{"inputs", inputs_},
                                           {"variables", variables},
                                           {"constants", names_.constants},
                                           {"imports", names_.imports},
                                           {"modules", sources_}});
    return record ? vm().set_global(names_global, *record) : Status(record.error());
}

void Session::read_names() {
    // A member that is missing or of the wrong type reads as empty.
    const Value record = *vm().global(names_global);
    const std::vector<std::string> variables = *record.get<std::vector<std::string>>("variables");
    names_ = {{variables.begin(), variables.end()}, *record.get<TextMap>("constants"), *record.get<TextMap>("imports")};
    sources_ = *record.get<TextMap>("modules");
    std::erase_if(sources_, [](const auto& source) { return !source.first.starts_with(script_prefix); });
    inputs_ = std::max(inputs_, *record.get<std::uint64_t>("inputs"));
}

Status Session::save(const std::string& path) {
    const Status noted = write_names();
    const Result<std::vector<std::uint8_t>> bytes = noted ? player_.save() : noted.error();
    if (!bytes) return Error{"save", fmt::format("cannot save to {}: {}", path, bytes.error().message)};
    const Status written = write_file(path, *bytes);
    return written ? written : Error{"save", written.error().message};
}

Result<LoadReport> Session::load(const std::string& path) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(path);
    if (!bytes) return Error{"save", bytes.error().message};
    // The save's inputs may have the numbers of these, and must not be taken for older versions of them.
    TextMap sources = std::exchange(sources_, {});
    Result<LoadReport> report = player_.load(*bytes);
    if (!report) {
        sources_ = std::move(sources);
        return Error{"save", fmt::format("cannot load {}: {}", path, report.error().message)};
    }
    read_names();
    // Only now can the loader give the save's modules. With them, later inputs share the saved constants.
    if (!sources_.empty()) (void)player_.load(*bytes);
    return report;
}

std::string Session::describe(const Value& value) { return tooling::describe(vm(), value, longest_description); }

std::map<std::string, Value> Session::globals() {
    std::map<std::string, Value> found = tooling::globals(vm());
    found.erase(std::string(values_global));
    found.erase(std::string(names_global));
    return found;
}

Result<Value> Session::find_object(std::uint64_t serial) { return tooling::find_object(vm(), serial); }

}  // namespace bide::tools::repl
