// The command line of `bide`.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>
#include <exception>
#include <new>

#include "runtime/tooling/dialogue.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/format_command.hpp"
#include "tools/commands/lines_commands.hpp"
#include "tools/console/console.hpp"
#include "tools/console/interruption.hpp"
#include "tools/system/system.hpp"

namespace bide::tools {
namespace {

constexpr const char* exit_codes = R"(Exit codes:
  0  success
  1  an uncaught script error, a failed test or a finding
  2  a compile error, or a wrong command line, project file or host description
  3  a save that cannot be read, loaded or written)";

/// CLI11 would read 010 as octal and wrap a negative number round, so counts are parsed here.
std::uint64_t read_count(const std::string& flag, const std::string& text) {
    const std::optional<std::uint64_t> count = runner::parse_count(text);
    if (!count) throw CLI::ValidationError(flag, "expected a whole number from 0 up, but got '" + text + "'");
    return *count;
}

template <class Target>
void add_count(CLI::App& app, const std::string& flag, Target& target, const std::string& help) {
    const auto read = [flag, &target](const std::string& text) { target = read_count(flag, text); };
    app.add_option_function<std::string>(flag, read, help)->type_name("N");
}

/// An empty path is mostly an unset shell variable, and must not pass for a flag that was left out.
CLI::Option* add_path(CLI::App& app, const std::string& flag, std::string& target, const std::string& help) {
    return app.add_option(flag, target, help)->check([](const std::string& path) {
        return path.empty() ? "the path is empty" : "";
    });
}

void add_checks(CLI::App& app, TestChecks& checks) {
    app.add_flag("--stress", checks.stress, "Save after every tick and go on in a new VM and world");
    app.add_flag("--gc-stress", checks.collector_stress, "Collect garbage at every chance");
    app.add_flag("--no-optimise", checks.no_optimise, "Turn the optimiser off");
}

CLI::Option* add_host(CLI::App& app, std::string& host) {
    return add_path(app, "--host", host, "Use stand-ins for the natives that FILE describes (default: from bide.json)")
        ->type_name("FILE");
}

CLI::Option* add_bundle(CLI::App& app, std::string& bundle) {
    return add_path(app, "--bundle", bundle, "Take the scripts from a bundle, and only mods from --root")
        ->type_name("FILE");
}

void add_library(CLI::App& app, std::string& library) {
    add_path(app, "--native", library, "Run the scripts as `bide native` has compiled them into LIB")->type_name("LIB");
}

void add_language(CLI::App& app, std::string& language) {
    app.add_option("--language", language, "Show Texts from locale/LANGUAGE.po, or marked if it is pseudo")
        ->type_name("LANGUAGE")
        ->check([](const std::string& tag) {
            return tooling::language_tag(tag).empty() ? "expected a language tag, such as fr or pt-BR" : "";
        });
}

void add_script(CLI::App& app, ScriptFlags& script) {
    add_path(app, "FILE", script.file, "The script")->required()->type_name("");
    add_path(app, "--root", script.root, "Where script names start (default: from bide.json, or FILE's folder)")
        ->type_name("DIR");
    add_host(app, script.host);
}

Alias read_alias(const std::string& flag, const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos || sign == 0 || sign + 1 == text.size()) {
        throw CLI::ValidationError(flag, "expected OLD=NEW, but got '" + text + "'");
    }
    return {text.substr(0, sign), text.substr(sign + 1)};
}

/// A flag that may be repeated, with one item each time.
template <class Item>
CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<Item>& items,
                      Item (*read)(const std::string& flag, const std::string& text), const std::string& help) {
    const auto read_all = [flag, &items, read](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) items.push_back(read(flag, text));
    };
    return app.add_option_function<std::vector<std::string>>(flag, read_all, help)->allow_extra_args(false);
}

/// Gives the flags, which mean nothing without a load.
std::vector<CLI::Option*> add_load_options(CLI::App& app, LoadOptions& options) {
    return {
        add_list(app, "--drop", options.drop, read_count, "Leave out the process of that number")->type_name("N"),
        add_list(app, "--alias-native", options.renamed_natives, read_alias, "A native that was renamed since the save")
            ->type_name("OLD=NEW"),
        add_list(app, "--alias-script", options.renamed_scripts, read_alias, "A script that was renamed since the save")
            ->type_name("OLD=NEW"),
        app.add_flag("--refuse-saved-source", options.refuse_saved_source,
                     "Drop what cannot move to the scripts of the root"),
    };
}

CLI::App* add_run(CLI::App& parent, RunCommand& command) {
    CLI::App& app = *parent.add_subcommand("run", "Run a script on the stage");
    add_script(app, command.script);
    add_count(app, "--seed", command.play.vm.seed, "The seed of random() (default: 0)");
    const auto read_choices = [&command](const std::vector<std::string>& lists) {
        std::vector<std::uint64_t>& all = command.play.choices;
        for (const std::string& list : lists) {
            const Result<std::vector<std::uint64_t>> choices = runner::parse_choices(list);
            if (!choices) throw CLI::ValidationError("--choose", choices.error().message);
            all.insert(all.end(), choices->begin(), choices->end());
        }
    };
    app.add_option_function<std::vector<std::string>>("--choose", read_choices, "The answers to Choose, such as 0,2")
        ->allow_extra_args(false)
        ->type_name("LIST");
    command.play.vm.step_budget = 0;
    add_count(app, "--budget", command.play.vm.step_budget, "Steps for a process in one tick (default: none)");
    add_count(app, "--tick-budget", command.play.vm.tick_budget, "Steps for all processes in one tick (default: none)");
    add_count(app, "--ticks", command.play.ticks, "Stop after N ticks of this run");
    add_path(app, "--save", command.save, "Save when the run stops")->type_name("OUT");
    CLI::Option* load = add_path(app, "--load", command.load, "Go on from a save, in place of starting FILE");
    load->type_name("IN");
    for (CLI::Option* option : add_load_options(app, command.load_options)) option->needs(load);
    add_language(app, command.play.language);
    add_checks(app, command.play.checks);
    add_library(app, command.native);
    add_path(app, "--trace", command.trace, "Write a timeline of locks and wake-ups, for Perfetto")->type_name("FILE");
    app.add_flag("--profile", command.profile, "Print the costliest functions and lines to standard error");
    // Each load of --stress would take in edits by itself, half written or not.
    app.add_flag("--watch", command.watch, "Run in real time, and reload scripts when they are edited")
        ->excludes("--stress");
    add_bundle(app, command.script.bundle)->excludes("--watch");
    return &app;
}

CLI::App* add_repl(CLI::App& parent, ReplCommand& command) {
    CLI::App& app = *parent.add_subcommand("repl", "Try code line by line, tick, raise events and see what is waiting");
    add_script(app, command.script);
    app.get_option("FILE")->required(false)->description("A script to start first");
    add_path(app, "--load", command.load, "Go on from a save, in place of starting FILE")->type_name("SAVE");
    add_bundle(app, command.script.bundle);
    add_language(app, command.language);
    add_count(app, "--seed", command.seed, "The seed of random() (default: 0)");
    return &app;
}

CLI::App* add_test(CLI::App& parent, TestCommand& command) {
    CLI::App& app = *parent.add_subcommand("test", "Run scripts and check their // expect comments");
    app.add_option("PATH", command.options.paths, "Scripts, and folders to search outside lib")
        ->required()
        ->type_name("");
    add_host(app, command.host);
    app.add_option("--filter", command.options.filter, "Run only the tests with TEXT in their path");
    add_path(app, "--junit", command.options.junit, "Also write the results as JUnit XML")->type_name("FILE");
    add_path(app, "--coverage", command.options.coverage, "Write the lines that were reached as LCOV")
        ->type_name("FILE");
    add_language(app, command.options.language);
    add_checks(app, command.options.checks);
    add_library(app, command.native);
    return &app;
}

CLI::App* add_check(CLI::App& parent, CheckCommand& command) {
    CLI::App& app = *parent.add_subcommand("check", "Find compile errors and likely mistakes, with nothing run");
    app.add_option("PATH", command.paths, "Scripts, and folders to search")->required()->type_name("");
    add_path(app, "--root", command.root, "Where script names start (default: from bide.json, or PATH's folder)")
        ->type_name("DIR");
    add_host(app, command.host);
    app.add_flag("--json", command.json, "Write JSON");
    return &app;
}

CLI::App* add_explore(CLI::App& parent, ExploreCommand& command) {
    CLI::App& app = *parent.add_subcommand("explore", "Play every path of a story, and report what goes wrong");
    add_script(app, command.script);
    explore::Bounds& bounds = command.bounds;
    add_count(app, "--states", bounds.states, "Stop after N states, or never with 0 (default: 1000000)");
    app.add_option("--seconds", bounds.seconds, "Stop after N seconds, or never with 0 (default: 60)")->type_name("N");
    add_count(app, "--seeds", bounds.seeds, "Search with each seed from 0 to N - 1 (default: 1)");
    app.add_flag("--json", command.json, "Write JSON");
    add_path(app, "--graph", command.graph, "Write the story as DOT, for Graphviz")->type_name("FILE");
    app.callback([&bounds] {
        if (bounds.seeds == 0) throw CLI::ValidationError("--seeds", "expected a whole number from 1 up, but got 0");
        if (!std::isfinite(bounds.seconds) || bounds.seconds < 0)
            throw CLI::ValidationError("--seconds", "expected a finite number from 0 up");
    });
    return &app;
}

CLI::App* add_inspect(CLI::App& parent, InspectCommand& command) {
    CLI::App& app = *parent.add_subcommand("inspect", "Show what a save holds");
    add_path(app, "SAVE", command.save, "The save")->required()->type_name("");
    add_path(app, "--root", command.root, "Also show what a load under these scripts would do")->type_name("DIR");
    add_bundle(app, command.bundle);
    std::vector<CLI::Option*> for_a_load = add_load_options(app, command.load_options);
    for_a_load.push_back(add_host(app, command.host));
    app.callback([&command, for_a_load] {
        for (const CLI::Option* option : for_a_load) {
            if (*option && command.root.empty() && command.bundle.empty())
                throw CLI::RequiresError(option->get_name(), "--root or --bundle");
        }
    });
    app.add_flag("--json", command.json, "Write JSON");
    return &app;
}

CLI::App* add_compat(CLI::App& parent, CompatCommand& command) {
    CLI::App& app = *parent.add_subcommand("compat", "Find the places where a save would not move to patched scripts");
    add_path(app, "OLD_ROOT", command.old_root, "The scripts that players have")->required()->type_name("");
    add_path(app, "NEW_ROOT", command.new_root, "The patched scripts")->required()->type_name("");
    add_host(app, command.host);
    app.add_flag("--json", command.json, "Write JSON");
    app.add_flag("--allow-late", command.allow_late,
                 "Fail only if something is lost, and not for a fix that comes late");
    return &app;
}

std::string read_path(const std::string& flag, const std::string& text) {
    if (text.empty()) throw CLI::ValidationError(flag, "the path is empty");
    return text;
}

CLI::App* add_pack(CLI::App& parent, PackCommand& command) {
    CLI::App& app = *parent.add_subcommand("pack", "Make one bundle of the scripts and catalogues, to ship");
    add_path(app, "ROOT", command.root, "The scripts, with their locale folder")->required()->type_name("");
    add_path(app, "-o,--output", command.output, "The bundle")->required()->type_name("FILE");
    add_list(app, "--earlier", command.earlier, read_path,
             "A release that players may have saves of: a folder or a bundle")
        ->type_name("PATH");
    add_host(app, command.host);
    return &app;
}

CLI::App* add_native(CLI::App& parent, NativeCommand& command) {
    CLI::App& app = *parent.add_subcommand("native", "Compile scripts to C++, or to a shared library");
    add_path(app, "PATH", command.path, "A script, or a folder to search")->required()->type_name("");
    add_path(app, "-o,--output", command.output, "C++ (.cpp, .cc, .cxx), or a library (.so, .dylib, .dll)")
        ->required()
        ->type_name("FILE");
    add_path(app, "--root", command.root, "Where script names start (default: from bide.json, or PATH's folder)")
        ->type_name("DIR");
    add_host(app, command.host);
    app.add_option("--name", command.options.name, "The function that it defines (default: bide_compiled_scripts)")
        ->type_name("SYMBOL");
    app.add_flag("--all", command.options.is_everything, "Also compile the functions that gain nothing");
    add_path(app, "--depfile", command.depfile, "Write what the output depends on, for Make or Ninja")
        ->type_name("FILE");
    return &app;
}

std::uint64_t read_id(const std::string& flag, const std::string& text, std::uint64_t most) {
    const std::uint64_t id = runner::parse_count(text).value_or(0);
    if (id > 0 && id <= most) return id;
    throw CLI::ValidationError(flag,
                               "expected a number from 1 to " + std::to_string(most) + ", but got '" + text + "'");
}

CLI::App* add_lsp(CLI::App& parent, LspCommand& command) {
    CLI::App& app = *parent.add_subcommand("lsp", "Serve an editor, with the Language Server Protocol");
    CLI::Option* stdio = app.add_flag("--stdio")->description("Use standard input and output, as it does by default");
    CLI::Option* pipe =
        add_path(app, "--pipe", command.channel.pipe, "Connect to the editor's socket file")->type_name("FILE");
    pipe->excludes(stdio);
    // The protocol allows `--socket N` and `--socket --port=N`.
    CLI::Option* port = app.add_option("--socket,--port")->description("Connect to the editor's port on 127.0.0.1");
    port->type_name("N")->expected(0, 1)->take_last()->excludes(stdio)->excludes(pipe);
    const auto read_editor = [&command](const std::string& text) {
        command.editor = static_cast<int>(read_id("--clientProcessId", text, INT32_MAX));
    };
    app.add_option_function<std::string>("--clientProcessId", read_editor, "Exit when that process has gone")
        ->type_name("N");
    const CLI::Option* node = app.add_flag("--node-ipc")->group("");
    app.callback([&command, port, node] {
        if (*node) throw CLI::ValidationError("--node-ipc", "only a server that runs in Node has it; use --stdio");
        if (*port)
            command.channel.port = static_cast<std::uint16_t>(read_id("--socket", port->results().back(), UINT16_MAX));
    });
    return &app;
}

CLI::App* add_format(CLI::App& parent, FormatCommand& command) {
    CLI::App& app = *parent.add_subcommand("fmt", "Lay scripts out in the one style");
    app.add_option("PATH", command.paths, "Scripts, and folders to search (default, or -: standard input)")
        ->type_name("");
    app.add_flag("--check", command.check, "Write nothing, and name the scripts that would change");
    return &app;
}

CLI::App* add_disassemble(CLI::App& parent, DisassembleCommand& command) {
    CLI::App& app = *parent.add_subcommand("disassemble", "Show the instructions that a script compiles to");
    add_script(app, command.script);
    app.add_flag("--no-optimise", command.no_optimise, "Turn the optimiser off");
    return &app;
}

/// `bide lines`, which has subcommands of its own.
class LinesCommands {
public:
    explicit LinesCommands(CLI::App& parent)
        : app_(*parent.add_subcommand("lines", "Give lines ids, and send them to translators and back")) {
        app_.require_subcommand(1);
        CLI::App& tag = *app_.add_subcommand("tag", "Write an id onto each Text that has none");
        tag.add_option("PATH", tag_.paths, "Scripts, and folders to search")->required()->type_name("");
        CLI::App& out = *app_.add_subcommand("export", "Write every Text to a .pot or a .csv file");
        add_path(out, "ROOT", export_.root, "The scripts")->required()->type_name("");
        add_path(out, "-o,--output", export_.output, "The .pot or .csv file")->required()->type_name("FILE");
        out.add_option("--language", export_.language, "Fill a sheet with the translations so far")
            ->type_name("LANGUAGE");
        CLI::App& in = *app_.add_subcommand("import", "Take the translations of a sheet into a PO file");
        add_path(in, "SHEET", import_.sheet, "The sheet, saved as CSV")->required()->type_name("");
        add_path(in, "-o,--output", import_.output, "The PO file, such as locale/fr.po")->required()->type_name("FILE");
        in.add_option("--column", import_.column, "Their heading (default: translation, or the language)")
            ->type_name("NAME");
        CLI::App& check = *app_.add_subcommand("check", "List what is missing, stale or malformed in each language");
        add_path(check, "ROOT", check_.root, "The scripts, with their locale folder")->required()->type_name("");
    }

    [[nodiscard]] bool is_asked_for() const { return app_.parsed(); }

    [[nodiscard]] ExitCode run() const {
        if (app_.got_subcommand("tag")) return execute(tag_);
        if (app_.got_subcommand("export")) return execute(export_);
        return app_.got_subcommand("import") ? execute(import_) : execute(check_);
    }

private:
    CLI::App& app_;
    TagLinesCommand tag_;
    ExportLinesCommand export_;
    ImportLinesCommand import_;
    CheckLinesCommand check_;
};

/// CLI11 reads `[a,b]` as a list, gives meanings of its own to `{}`, `%%` and `++`, and takes the next word for the
/// value of `--flag=`. None of that can be turned off, so such a value goes through it behind this mark.
constexpr char verbatim_mark = '\x1f';

std::string marked_if_special(const std::string& value) {
    const bool is_special =
        value.starts_with('[') || value.starts_with(verbatim_mark) || value == "{}" || value == "%%" || value == "++";
    return is_special ? verbatim_mark + value : value;
}

std::string unmarked(const std::string& value) { return value.substr(value.starts_with(verbatim_mark) ? 1 : 0); }

void unmark_values(CLI::App& app) {
    for (CLI::App* command : app.get_subcommands({})) {
        for (CLI::Option* option : command->get_options()) option->transform(unmarked);
        unmark_values(*command);
    }
}

void parse_verbatim(CLI::App& app, const std::vector<std::string>& words) {
    unmark_values(app);
    std::vector<std::string> passed;
    for (const std::string& word : words) {
        const std::size_t value_at = word.starts_with("--") ? word.find('=') + 1 : 0;
        const std::string value = word.substr(value_at);
        passed.push_back(word.substr(0, value_at) +
                         (value_at > 0 && value.empty() ? std::string{verbatim_mark} : marked_if_special(value)));
    }
    std::ranges::reverse(passed);
    app.parse(passed);
}

/// Reads the words that would follow `bide run`.
Result<RunCommand> read_run(std::vector<std::string> words) {
    CLI::App app;
    app.allow_windows_style_options(false);
    RunCommand run;
    add_run(app, run);
    words.insert(words.begin(), "run");
    try {
        parse_verbatim(app, words);
    } catch (const CLI::ParseError& error) {
        std::string message = error.what();
        std::erase(message, verbatim_mark);
        return Error{"argument", message};
    }
    return run;
}

DapCommand dap_command(const CLI::App& run_app) {
    DapCommand command{.read_run = read_run};
    for (const CLI::Option* option : run_app.get_options()) {
        for (const std::string& name : option->get_lnames()) command.run_flags.push_back(name);
    }
    return command;
}

ExitCode dispatch(const std::vector<std::string>& arguments) {
    CLI::App app("Bide runs game scripts that can be saved in the middle of anything.", "bide");
    app.set_version_flag("--version", "bide " BIDE_VERSION);
    app.footer(exit_codes);
    // On Windows, CLI11 would take a path that starts with a slash for a flag.
    app.allow_windows_style_options(false);
    app.require_subcommand(0, 1);
    RunCommand run;
    ReplCommand repl;
    TestCommand test;
    CheckCommand check;
    FormatCommand format;
    ExploreCommand explore;
    InspectCommand inspect;
    CompatCommand compat;
    PackCommand pack;
    NativeCommand native;
    LspCommand lsp;
    DisassembleCommand disassemble;
    const CLI::App* run_app = add_run(app, run);
    const CLI::App* repl_app = add_repl(app, repl);
    const CLI::App* test_app = add_test(app, test);
    const CLI::App* check_app = add_check(app, check);
    const CLI::App* format_app = add_format(app, format);
    const CLI::App* explore_app = add_explore(app, explore);
    const CLI::App* inspect_app = add_inspect(app, inspect);
    const CLI::App* compat_app = add_compat(app, compat);
    const CLI::App* pack_app = add_pack(app, pack);
    const CLI::App* native_app = add_native(app, native);
    LinesCommands lines(app);
    const CLI::App* lsp_app = add_lsp(app, lsp);
    CLI::App* dap_app = app.add_subcommand("dap", "Serve an editor's debugger, with the Debug Adapter Protocol");
    dap_app->add_flag("--stdio")->description("Use standard input and output, as it does anyway");
    const CLI::App* disassemble_app = add_disassemble(app, disassemble);
    try {
        parse_verbatim(app, arguments);
    } catch (const CLI::CallForVersion& version) {
        write_output(std::string(version.what()) + '\n');
        return ExitCode::success;
    } catch (const CLI::CallForHelp&) {
        write_output(app.help());
        return ExitCode::success;
    } catch (const CLI::ParseError& error) {
        std::string message = error.what();
        std::erase(message, verbatim_mark);
        complain(message);
        write_error("Run with --help to see the commands and flags.\n");
        return ExitCode::usage;
    }
    os::reserve_standard_output({&run.save, &run.trace, &test.options.junit, &test.options.coverage, &explore.graph,
                                 &pack.output, &native.depfile});
    if (run_app->parsed()) return execute(run);
    if (repl_app->parsed()) return execute(repl);
    if (test_app->parsed()) return execute(test);
    if (check_app->parsed()) return execute(check);
    if (format_app->parsed()) return execute(format);
    if (explore_app->parsed()) return execute(explore);
    if (inspect_app->parsed()) return execute(inspect);
    if (compat_app->parsed()) return execute(compat);
    if (pack_app->parsed()) return execute(pack);
    if (native_app->parsed()) return execute(native);
    if (lines.is_asked_for()) return lines.run();
    if (lsp_app->parsed()) return execute(lsp);
    if (dap_app->parsed()) return execute(dap_command(*run_app));
    if (disassemble_app->parsed()) return execute(disassemble);
    complain("a command is needed");
    write_error(app.help());
    return ExitCode::usage;
}

}  // namespace
}  // namespace bide::tools

int main(int count, char** arguments) {
    using bide::tools::ExitCode;
    ExitCode code = ExitCode::failure;
    try {
        code = bide::tools::dispatch(bide::tools::os::begin_command(count, arguments));
        bide::tools::end_if_interrupted();
        if (!bide::tools::finish_output() && code == ExitCode::success) code = ExitCode::failure;
    } catch (const std::bad_alloc&) {
        bide::tools::write_error("bide: out of memory\n");
    } catch (const std::exception& error) {
        bide::tools::complain(error.what());
    }
    return static_cast<int>(code);
}
