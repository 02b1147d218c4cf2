// A debugger's client that sends any requests about scripts on the stage, or about a save of them.
#include "tests/fuzz/client.hpp"
#include "tools/dap/launcher.hpp"
#include "tools/lsp/protocol.hpp"

namespace bide::fuzz {
namespace {

class DebugClient final : public Client {
public:
    explicit DebugClient(std::string_view input) : Client(input), input_(input), run_(scripts_) {}

    void serve() {
        tools::dap::serve({.flags = {"ticks", "choose", "alias-global", "trace"},
                           .plan = [this](const std::vector<std::string>& /*words*/) { return plan(); },
                           .open_bundle = [](const std::string& /*path*/) { return Bundle(); },
                           .problems_of = [](const LoadReport& /*report*/) { return ""; }});
        expect(unanswered_ == 0, "each request is answered once");
    }

    void hear(const Json& message) override {
        using tools::lsp::field;
        const Json& body = field(message, "body");
        if (message.at("type") == "response") --unanswered_;
        // The adapter answers with the words of any exception.
        const std::string problem = message.value("message", "");
        for (const char* words : {"json.exception", "basic_string", "std::", "::_M_", "::at", "bad_", "bad optional"}) {
            expect(problem.find(words) == std::string::npos || input_.find(words) != std::string_view::npos,
                   "no request meets an internal error", problem);
        }
        if (field(message, "event") == "stopped") {
            threads_ = {body.value("threadId", Json(1))};
            frames_.clear();
            references_.clear();
            request("stackTrace", {{"threadId", threads_.front()}});
        }
        for (const Json& thread : field(body, "threads")) threads_.push_back(thread.at("id"));
        for (const Json& frame : field(body, "stackFrames")) frames_.push_back(frame.at("id"));
        for (const char* list : {"scopes", "variables"}) {
            for (const Json& each : field(body, list)) remember(each);
        }
        remember(body);
    }

private:
    tools::dap::Plan plan() {
        constexpr std::uint64_t ticks = 12;
        tools::dap::Plan made{.play = run_.options(), .file = "main.bide"};
        made.place = {"main", made.play.vm.loader};
        made.play.ticks = ticks;
        made.play.after_tick = [](runner::Player& player) -> Status {
            return is_crowded(player.vm()) ? Status(Error{"memory", "there are too many processes"}) : Status();
        };
        return made;
    }

    void note_sent(const Json& message) override {
        const Json& type = tools::lsp::field(message, "type");
        if (type != "response" && type != "event") ++unanswered_;
    }

    void remember(const Json& variable) {
        const Json& reference = tools::lsp::field(variable, "variablesReference");
        if (reference > 0) references_.push_back(reference);
    }

    void request(const char* command, const Json& arguments) {
        send({{"seq", 1}, {"type", "request"}, {"command", command}, {"arguments", arguments}});
    }

    void write_save() {
        Run run(run_.scripts);
        if (!run.player.start("main")) return;
        run.play(1);
        if (const Result<Bytes> save = run.player.save())
            scratch_.write("save", std::string(save->begin(), save->end()));
    }

    void act(const Step& step) override {
        static const std::map<char, const char*> commands{{'I', "initialize"},
                                                          {'L', "launch"},
                                                          {'A', "attach"},
                                                          {'C', "configurationDone"},
                                                          {'R', "restart"},
                                                          {'T', "terminate"},
                                                          {'Q', "disconnect"},
                                                          {'B', "setBreakpoints"},
                                                          {'D', "setDataBreakpoints"},
                                                          {'F', "setFunctionBreakpoints"},
                                                          {'X', "setExceptionBreakpoints"},
                                                          {'V', "setVariable"},
                                                          {'E', "setExpression"},
                                                          {'b', "stepBack"},
                                                          {'c', "continue"},
                                                          {'d', "dataBreakpointInfo"},
                                                          {'e', "evaluate"},
                                                          {'i', "stepIn"},
                                                          {'k', "stackTrace"},
                                                          {'l', "breakpointLocations"},
                                                          {'n', "next"},
                                                          {'o', "stepOut"},
                                                          {'p', "pause"},
                                                          {'r', "reverseContinue"},
                                                          {'s', "scopes"},
                                                          {'t', "threads"},
                                                          {'u', "source"},
                                                          {'v', "variables"},
                                                          {'x', "exceptionInfo"}};
        if (const auto command = commands.find(step.action); command != commands.end()) {
            request(command->second, arguments_of(step));
        } else if (step.action == 'S') {
            write_save();
            request("launch", {{"inspect", "save"}});
        } else if (step.action == 'w') {
            std::string& source = run_.scripts["main"];
            source.replace(step.number % (source.size() + 1), step.small_number, step.text);
        }
    }

    /// Each command takes what it knows of them. Tabs part the text into an expression, a value and a log message.
    [[nodiscard]] Json arguments_of(const Step& step) const {
        constexpr const char* contexts[] = {"repl", "watch", "hover", "clipboard"};
        const auto [first, second, third] = split_parts<3>(step.text, "\t");
        const auto recent = [&](const std::vector<Json>& seen) {
            return seen.empty() ? Json() : seen[seen.size() - 1 - (step.number % seen.size())];
        };
        const bool is_odd = step.small_number % 2 == 1;
        Json arguments{{"threadId", recent(threads_)},
                       {"frameId", recent(frames_)},
                       {"variablesReference", recent(references_)},
                       {"expression", first},
                       {"name", first},
                       {"value", second},
                       {"context", contexts[step.small_number % 4]},
                       {"granularity", is_odd ? "statement" : "line"}};
        if (step.action < 'a' || step.action == 'l' || step.action == 'u') {
            const Json breakpoint{{"line", step.number},    {"name", first},
                                  {"dataId", first},        {"condition", step.action == 'B' ? first : ""},
                                  {"hitCondition", second}, {"logMessage", third}};
            const Json filter{{"filterId", is_odd ? "event" : "uncaught"}, {"condition", first}};
            arguments.update({{"program", "main.bide"},
                              {"stopOnEntry", is_odd},
                              {"source", {{"path", is_odd ? "lib.bide" : "main.bide"}}},
                              {"sourceReference", step.number},
                              {"line", step.number},
                              {"breakpoints", Json::array({breakpoint})},
                              {"filterOptions", Json::array({filter})}});
        }
        return arguments;
    }

    std::string_view input_;
    Run run_;  ///< For its scripts and its limits. The adapter has a Player of its own.
    std::vector<Json> threads_;
    std::vector<Json> frames_;
    std::vector<Json> references_;
    int unanswered_ = 0;
};

}  // namespace

void fuzz_dap(std::string_view input) {
    fuzz_framing(input);
    DebugClient(input).serve();
}

}  // namespace bide::fuzz
