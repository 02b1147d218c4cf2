// What tells the tools about a game: its host description, its project file, and the notation for parameters.
#include <algorithm>
#include <bide/dynamic.hpp>

#include "tests/fuzz/scratch.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/project/json_file.hpp"
#include "tools/project/project.hpp"
#include "tools/stage/stand_ins.hpp"

namespace bide::fuzz {
namespace {

bool leads_out_of_folder(const nlohmann::json& value) {
    if (!value.is_string()) return false;
    const auto& path = value.get_ref<const std::string&>();
    return path.starts_with('/') || path.starts_with('\\') || path.find("..") != std::string::npos;
}

void read_as_project_file(const Scratch& scratch, std::string_view text) {
    scratch.write("bide.json", text);
    nlohmann::json value;
    if (tools::parse_json_file("bide.json", value) && std::any_of(value.begin(), value.end(), leads_out_of_folder))
        return;
    const Result<tools::Project> project = tools::find_project("main.bide");
    expect(project || project.error().message.find("bide.json") != std::string::npos, "an error names the project file",
           project.error().message);
}

/// The scripts are checked against it, and played on its stand-ins.
void read_as_description(const Scratch& scratch, std::string_view text, const Scripts& scripts) {
    scratch.write("host.json", text);
    const Result<tools::HostDescription> description = tools::read_host_description("host.json");
    expect(description || description.error().kind == "file", "a description is refused as a file",
           description.error().message);
    if (!description) return;
    const Result<TestWorldFactory> factory = tools::make_stand_ins(*description);
    if (!factory) return;
    const auto workspace = tools::analysis::Workspace::open({.root = scratch.folder, .host = "host.json"});
    expect(workspace.ok(), "the checker takes what has stand-ins", workspace.error().message);
    (*workspace)->update();
    for (const auto* document : (*workspace)->documents()) (void)(*workspace)->findings(*document);
    Run run(scripts);
    runner::PlayOptions options = run.options();
    options.venue = {.factory = *factory, .has_stand_ins = true};
    options.ticks = 3;
    (void)runner::Player(options).start("main");
}

/// Each line is the parameters of a native, then a `;` and a type.
void read_as_notation(std::string_view text, const Scripts& scripts) {
    Run run(scripts);
    Vm vm(run.options().vm);
    const Result<DynamicClass> door = define_class(vm, {.name = "Door", .by_id = true});
    const DynamicFunction nothing = [](Call& /*call*/, const Rest& /*arguments*/) {};
    for (const std::string_view line : split_parts<3>(text, "\n")) {
        const auto [parameters, type] = split_parts<2>(line, ";");
        const NativeDefinition go{
            .name = "Go", .parameters = parameters, .result = type, .function = nothing, .overload = true};
        for (const Status& defined :
             {define_function(vm, go), door->method(go), define_event(vm, "Went", type),
              door->property({.name = "state", .type = type, .get = nothing, .set = nothing})}) {
            expect(defined || defined.error().kind == "usage", "a mistake is one of usage", defined.error().message);
        }
    }
    const Result<std::string> json = vm.describe();
    expect(json.ok(), "a VM can be described", json.error().message);
    const Result<tools::HostDescription> description = tools::parse_host_description(*json);
    expect(description.ok(), "what a VM describes can be read", description.error().message + '\n' + *json);
    const Result<TestWorldFactory> factory = tools::make_stand_ins(*description);
    expect(factory.ok(), "what a VM describes has stand-ins", factory.error().message + '\n' + *json);
    (void)vm.start("main");
}

}  // namespace

void fuzz_descriptions(std::string_view input) {
    const auto [text, sources] = split_parts<2>(input);
    const Scripts scripts = split_plain_scripts(sources);
    if (text.find('{') == std::string_view::npos) return read_as_notation(text, scripts);
    const Scratch scratch;
    scratch.write(scripts);
    read_as_description(scratch, text, scripts);
    read_as_project_file(scratch, text);
}

}  // namespace bide::fuzz
