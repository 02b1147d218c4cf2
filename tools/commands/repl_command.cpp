#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

#include "runtime/tooling/files.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/load_report.hpp"
#include "tools/commands/placing.hpp"
#include "tools/commands/process_report.hpp"
#include "tools/console/console.hpp"
#include "tools/repl/line_reader.hpp"
#include "tools/repl/raise_request.hpp"
#include "tools/repl/session.hpp"

namespace bide::tools::repl {
namespace {

constexpr std::uint64_t most_ticks_in_a_run = 100'000;

constexpr std::string_view help_text = R"(Type an expression to see its value, or statements to run them.
:tick [N]                                 advance the game by N ticks, or by one
:run                                      tick until nothing can wake
:raise EVENT [on OBJECT] [with PAYLOAD]   raise an event, and run what it wakes
:processes                                show each process, where it is and what it is waiting for
:globals                                  show the globals
:save FILE                                save the game
:load FILE                                go on from a save
:help                                     show this
:quit                                     leave, as Ctrl+D does
Ctrl+C drops what is being typed, or stops :tick and :run.
)";

void tell(std::string_view text) { write_error(paint(Stream::error, Tone::faint, printable(text)) + '\n'); }

bool waits_for(const std::optional<LockInfo>& lock, const std::string& event, std::uint64_t object) {
    return lock && lock->kind == LockKind::event && lock->event == event && lock->object == object;
}

std::string what_it_waits_for(const ProcessInfo& process) {
    std::string text = process.lock ? process.lock->text : "a resume";
    if (process.lock && !process.lock->native.empty()) text += " in " + process.lock->native;
    if (!process.branches.empty()) text += "; :processes shows more";
    return text;
}

/// The conversation: reads inputs and commands, and shows what comes of them.
class Dialogue {
public:
    ExitCode hold(const ReplCommand& command) {
        if (const Status opened = open(command); !opened) {
            if (opened.error().kind != "save") return refuse_script(opened.error());
            complain(opened.error().message);
            return ExitCode::bad_save;
        }
        if (reader_.is_interactive()) tell("Bide " BIDE_VERSION ". Type :help for the commands.");
        std::string line;
        while (!has_left_) {
            const LineReader::Event event = reader_.read(unfinished_.empty() ? "> " : ". ", line);
            if (event == LineReader::Event::end) break;
            if (event == LineReader::Event::interrupt) {
                unfinished_.clear();
                continue;
            }
            reader_.remember(line);
            take(line);
        }
        finish_input();
        return reader_.is_interactive() ? ExitCode::success : first_failure_;
    }

private:
    using Action = Status (Dialogue::*)(const std::string& argument);

    struct Command {
        std::string_view name;
        Action action;
        bool takes_argument;
    };

    Status open(const ReplCommand& command) {
        ScriptFlags script = command.script;
        // With no file, only the folder counts: the search for a project file starts there.
        if (script.file.empty())
            script.file = (paths::from(script.root.empty() ? "." : script.root) / "(repl).bide").string();
        runner::PlayOptions options;
        Stage::Ask ask;
        if (reader_.is_interactive()) ask = [this](const std::vector<std::string>& texts) { return choose(texts); };
        const Result<runner::Placement> place = place_script(script, options, std::move(ask));
        if (!place) return place.error();
        options.vm.seed = command.seed;
        options.language = command.language;
        options.vm.on_print = [](std::string_view line) { write_output(std::string(line) + '\n'); };
        options.vm.on_error = [this](const Error& error) {
            if (error.kind == "translation") return complain("warning: " + error.message);
            note_failure(ExitCode::failure);
            show_error(as_typed(error));
        };
        options.vm.on_end = [this](const Process& process) { tell_of_end(process); };
        session_.emplace(std::move(options));
        if (!command.load.empty()) return load(command.load);
        if (command.script.file.empty()) return session_->player().make_world();
        const Status usable = check_script(script, *place);
        return usable ? session_->player().start(place->name) : usable;
    }

    Vm& vm() { return session_->vm(); }

    void note_failure(ExitCode code) {
        if (first_failure_ == ExitCode::success) first_failure_ = code;
    }

    void report(const Status& status) {
        if (status) return;
        note_failure(status.error().kind == "save" ? ExitCode::bad_save : ExitCode::usage);
        refuse_script(status.error());
    }

    void take(const std::string& line) {
        constexpr Command commands[] = {
            {":tick", &Dialogue::tick, true},
            {":run", &Dialogue::run, false},
            {":raise", &Dialogue::raise, true},
            {":processes", &Dialogue::show_processes, false},
            {":globals", &Dialogue::show_globals, false},
            {":save", &Dialogue::save, true},
            {":load", &Dialogue::load, true},
            {":help", &Dialogue::help, false},
            {":quit", &Dialogue::quit, false},
        };
        const std::string_view text = trim(line);
        const std::string_view word = text.substr(0, text.find_first_of(" \t"));
        if (const auto* command = std::ranges::find(commands, word, &Command::name); command != std::end(commands)) {
            finish_input();
            const std::string argument(trim(text.substr(word.size())));
            if (!argument.empty() && !command->takes_argument) {
                return report(Error{"usage", fmt::format("{} takes nothing after it", word)});
            }
            return report((this->*command->action)(argument));
        }
        if (unfinished_.empty() && text.empty()) return;
        // Further on, such a line may be the rest of a `? :`.
        const bool is_narration = text.starts_with(':') && trim(text.substr(1)).find_first_of("\"`@") == 0;
        if (unfinished_.empty() && word.starts_with(':') && !is_narration) {
            return report(Error{"usage", fmt::format("there is no command {}; :help lists them", word)});
        }
        unfinished_.append(unfinished_.empty() ? "" : "\n").append(line);
        if (!is_unfinished(vm(), unfinished_)) finish_input();
    }

    void finish_input() {
        if (!unfinished_.empty()) report(evaluate(std::exchange(unfinished_, "")));
    }

    Status evaluate(const std::string& text) {
        const Result<Session::Started> started = session_->start(text);
        if (!started) return started.error();
        const Process& process = started->process;
        if (!process.alive()) show_result(process, started->ending);
        if (process.alive()) locked_inputs_[process.number()] = started->ending;
        if (Status ran = vm().run_ready(); !ran) return ran;
        if (process.alive()) {
            tell(fmt::format("<Process {}> is waiting for {}", process.number(), what_it_waits_for(*process.info())));
        }
        return {};
    }

    void show_result(const Process& process, Translation::Ending ending) {
        if (process.state() != ProcessState::finished) return;
        const Value value = *process.result();
        // A call such as `print` is made for its effect.
        if (value.type() == Type::null && ending != Translation::Ending::expression) return;
        write_output(printable(session_->describe(value)) + '\n');
    }

    void tell_of_end(const Process& process) {
        const auto input = locked_inputs_.extract(process.number());
        if (input.empty() || process.state() == ProcessState::failed) return;
        tell(fmt::format("<Process {}> {} at tick {}", process.number(), name_of(process.state()), vm().ticks()));
        show_result(process, input.mapped());
    }

    std::uint64_t choose(const std::vector<std::string>& options) {
        for (std::size_t index = 0; index < options.size(); ++index) {
            write_error(fmt::format("  {}) {}\n", index, printable(options[index])));
        }
        std::string line;
        while (reader_.read(fmt::format("Choose from 0 to {}: ", options.size() - 1), line) ==
               LineReader::Event::line) {
            if (const auto choice = runner::parse_count(line); choice && *choice < options.size()) return *choice;
        }
        tell("a tick cannot stop half way, so the answer is 0");
        return 0;
    }

    Status tick(const std::string& argument) {
        const std::optional<std::uint64_t> count = argument.empty() ? 1 : runner::parse_count(argument);
        if (!count) return Error{"usage", fmt::format(":tick needs a whole number from 0 up, but got '{}'", argument)};
        for (std::uint64_t done = 0; done < *count && !is_interrupted(); ++done) {
            if (Status ticked = session_->tick(); !ticked) return ticked;
        }
        tell(fmt::format("tick {}{}", vm().ticks(), is_interrupted() ? ": interrupted" : ""));
        return {};
    }

    /// Empty while `:run` is to go on.
    std::string reason_to_stop(std::uint64_t ticks_done) {
        const TestWorld& world = session_->player().world();
        if (is_interrupted()) return "interrupted";
        if (world.has_quit()) return "the game has quit";
        if (vm().idle() && !world.is_busy()) {
            const std::size_t count = vm().processes()->size();
            if (count == 0) return "every process has ended";
            return fmt::format("nothing can wake, and {} {} waiting", count,
                               count == 1 ? "process is" : "processes are");
        }
        return ticks_done < most_ticks_in_a_run ? "" : fmt::format("still going after {} ticks", ticks_done);
    }

    Status run(const std::string& /*argument*/) {
        for (std::uint64_t done = 0;; ++done) {
            if (const std::string reason = reason_to_stop(done); !reason.empty()) {
                tell(fmt::format("tick {}: {}", vm().ticks(), reason));
                return {};
            }
            if (Status ticked = session_->tick(); !ticked) return ticked;
        }
    }

    Result<Value> value_of(const std::string& expression) {
        if (expression.empty()) return Value();
        // `<Sprite 3>`, as :processes shows it. No expression starts like that.
        if (expression.starts_with('<') && expression.ends_with('>')) {
            const std::string_view inside = std::string_view(expression).substr(0, expression.size() - 1);
            if (const auto serial = runner::parse_count(inside.substr(inside.rfind(' ') + 1))) {
                Result<Value> object = session_->find_object(*serial);
                if (!object || session_->describe(*object) == expression) return object;
                return Error{"usage",
                             fmt::format("there is no {}, but there is {}", expression, session_->describe(*object))};
            }
        }
        const Result<Session::Started> started = session_->start(expression);
        if (!started) return started.error();
        const Process& process = started->process;
        if (process.state() == ProcessState::finished) return process.result();
        const std::string_view problem = process.alive() ? "locks" : "failed";
        (void)vm().cancel(process);
        return Error{"usage", fmt::format("nothing was raised, as {} {}", expression, problem)};
    }

    bool is_awaited(const std::string& event, std::uint64_t object) {
        return std::ranges::any_of(*vm().processes(), [&](const Process& process) {
            const ProcessInfo info = *process.info();
            const auto waits = [&](const BranchInfo& branch) { return waits_for(branch.lock, event, object); };
            return waits_for(info.lock, event, object) || std::ranges::any_of(info.branches, waits);
        });
    }

    Status raise(const std::string& argument) {
        const Result<RaiseRequest> request = read_raise(argument);
        if (!request) return request.error();
        const Result<Value> name = value_of(request->event);
        const Result<std::string> event = name ? name->as<std::string>() : name.error();
        if (!event) return event.error();
        const Result<Value> target = value_of(request->object);
        if (!target) return target.error();
        const bool is_global = request->object.empty();
        const Result<Object> object = is_global ? Object() : target->as<Object>();
        if (!object)
            return Error{"usage", fmt::format("cannot raise on {}: {}", request->object, object.error().message)};
        const Result<Value> payload = value_of(request->payload);
        if (!payload) return payload.error();

        if (!is_awaited(*event, object->serial()))
            tell(fmt::format("nothing is waiting for {}{}", request->event,
                             is_global ? "" : " on " + session_->describe(*target)));
        const Status raised = is_global ? vm().raise(*event, *payload) : vm().raise(*object, *event, *payload);
        return raised ? vm().run_ready() : raised;
    }

    Status show_processes(const std::string& /*argument*/) {
        const Result<std::vector<Process>> processes = vm().processes();
        if (!processes) return processes.error();
        if (processes->empty()) tell("there are no processes");
        for (const Process& process : *processes) {
            const Result<ProcessInfo> info = process.info();
            if (!info) return info.error();
            for (const std::string& line : process_lines(*info)) {
                const std::string text = printable(line);
                write_output((text.starts_with(' ') ? text : paint(Stream::output, Tone::strong, text)) + '\n');
            }
        }
        return {};
    }

    Status show_globals(const std::string& /*argument*/) {
        const std::map<std::string, Value> globals = session_->globals();
        if (globals.empty()) tell("no global is set");
        for (const auto& [name, value] : globals) {
            write_output(printable(fmt::format("${} = {}", name, session_->describe(value))) + '\n');
        }
        return {};
    }

    Status save(const std::string& path) {
        if (path.empty()) return Error{"usage", ":save needs a file"};
        Status saved = session_->save(path);
        if (saved) tell(fmt::format("tick {}: saved to {}", vm().ticks(), path));
        return saved;
    }

    Status load(const std::string& path) {
        if (path.empty()) return Error{"usage", ":load needs a file"};
        const Result<LoadReport> loaded = session_->load(path);
        if (!loaded) return loaded.error();
        locked_inputs_.clear();
        warn_of(*loaded);
        tell(fmt::format("tick {}: loaded {}", vm().ticks(), path));
        return {};
    }

    Status help(const std::string& /*argument*/) {
        write_output(help_text);
        return {};
    }

    Status quit(const std::string& /*argument*/) {
        has_left_ = true;
        return {};
    }

    LineReader reader_;
    std::string unfinished_;
    std::map<std::uint64_t, Translation::Ending> locked_inputs_;  ///< By process number.
    ExitCode first_failure_ = ExitCode::success;
    bool has_left_ = false;
    std::optional<Session> session_;
};

}  // namespace
}  // namespace bide::tools::repl

namespace bide::tools {

ExitCode execute(const ReplCommand& command) { return repl::Dialogue().hold(command); }

}  // namespace bide::tools
