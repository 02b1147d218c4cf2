// The requests that begin, move and end a run.
#include <nlohmann/json.hpp>

#include "debug/adapter.hpp"

namespace bide::debug {
namespace {

constexpr std::int64_t default_most_threads = 25'000;

bool is_by_line(const Json& arguments) {
    const std::string granularity = text_in(arguments, "granularity");
    return granularity != "statement" && granularity != "instruction";
}

}  // namespace

Json Adapter::initialize(const Json& arguments) {
    client_ = {.first_line = flag_in(arguments, "linesStartAt1", true) ? 1 : 0,
               .first_column = flag_in(arguments, "columnsStartAt1", true) ? 1 : 0,
               .uses_uris = text_in(arguments, "pathFormat") == "uri",
               .takes_invalidated = flag_in(arguments, "supportsInvalidatedEvent")};
    Json capabilities;
    for (const char* name :
         {"supportsBreakpointLocationsRequest", "supportsClipboardContext", "supportsConditionalBreakpoints",
          "supportsConfigurationDoneRequest", "supportsDataBreakpoints", "supportsDelayedStackTraceLoading",
          "supportsEvaluateForHovers", "supportsExceptionFilterOptions", "supportsExceptionInfoRequest",
          "supportsFunctionBreakpoints", "supportsHitConditionalBreakpoints", "supportsLogPoints",
          "supportsRestartRequest", "supportsSetExpression", "supportsSetVariable", "supportsStepBack",
          "supportsSteppingGranularity", "supportsTerminateRequest"}) {
        capabilities[name] = true;
    }
    capabilities["exceptionBreakpointFilters"] = {
        {{"filter", "uncaught"}, {"label", "Uncaught errors"}, {"default", true}},
        {{"filter", "event"},
         {"label", "Events"},
         {"description", "Stops when one of the events in the condition is raised."},
         {"default", false},
         {"supportsCondition", true},
         {"conditionDescription", "The names of events, with commas between them"}}};
    after_response_.emplace_back([this] { event("initialized", {}); });
    return capabilities;
}

Json Adapter::open(const Json& arguments) {
    if (kind_ && command_ != "restart") throw Refusal{"something is being debugged already"};
    const bool is_debugging = !flag_in(arguments, "noDebug");
    const bool stops_on_entry = flag_in(arguments, "stopOnEntry");
    const std::int64_t most_threads = number_in(arguments, "maxThreads").value_or(default_most_threads);
    if (most_threads < 1 || most_threads > INT32_MAX) throw Refusal{"`maxThreads` must be from 1 to 2147483647"};
    std::string text = arguments.is_null() ? "{}" : arguments.dump();
    const Result<Target::Kind> kind = target_.open(command_, text);
    if (!kind) {
        const Error& error = kind.error();
        if (error.diagnostics.empty()) throw Refusal{error.message};
        output("stderr", to_text(error));
        throw Refusal{std::string(trimmed(to_text(error)))};
    }
    kind_ = *kind;
    launch_arguments_ = std::move(text);
    most_threads_ = static_cast<std::size_t>(most_threads);
    is_debugging_ = is_debugging || kind_ == Target::Kind::save;
    is_over_ = is_going_back_ = false;
    step_.reset();
    due_stop_.reset();
    if (stops_on_entry || kind_ == Target::Kind::save) due_stop_ = Stop{.reason = "entry"};
    breakpoints_.restore({});
    after_response_.emplace_back([this, was_stopped = stop_.has_value()] {
        if (was_stopped) event("continued", {{"threadId", 1}, {"allThreadsContinued", true}});
        if (kind_ != Target::Kind::launched) {
            event("capabilities", {{"capabilities", {{"supportsStepBack", false}, {"supportsRestartRequest", false}}}});
        }
        refresh();
    });
    go_on();
    return {};
}

Json Adapter::restart(const Json& arguments) {
    if (!kind_) throw Refusal{"nothing has been launched"};
    if (kind_ == Target::Kind::game) throw Refusal{"a game that was attached to cannot be restarted"};
    const Json& newer = member_of(arguments, "arguments");
    return open(newer.empty() ? Json::parse(launch_arguments_) : newer);
}

Json Adapter::configuration_done(const Json& /*arguments*/) {
    is_configured_ = true;
    return {};
}

Json Adapter::end(const Json& /*arguments*/) {
    is_debugging_ = false;
    step_.reset();
    due_stop_.reset();
    go_on();
    after_response_.emplace_back([this, is_disconnect = command_ == "disconnect"] { target_.end(is_disconnect); });
    return {};
}

void Adapter::require_stop() const {
    if (!stop_) throw Refusal{kind_ && !is_over_ ? "the scripts are not stopped" : "nothing is being debugged"};
}

ThreadId Adapter::thread_in(const Json& arguments) {
    const std::int64_t number = needed_number(arguments, "threadId");
    ThreadId thread = thread_numbers_.thread_of(number);
    const bool is_there = !thread.empty() && (debugger().is_alive(thread) || (stop_ && stop_->thread == thread));
    if (!is_there) throw Refusal{"there is no thread " + std::to_string(number)};
    return thread;
}

Adapter::Depth Adapter::depth_of(const ThreadId& thread) {
    if (debugger().running() == thread) return {.start = debugger().running_depth()};
    return {.start = need(debugger().frame_count(thread)), .is_in_frames = true};
}

void Adapter::require_runnable_stop() const {
    if (kind_ == Target::Kind::save) {
        throw Refusal{"a save that is opened to be looked at cannot run; launch a script with `load` to go on from it"};
    }
    require_stop();
}

Json Adapter::resume(const Json& /*arguments*/) {
    require_runnable_stop();
    go_on();
    target_.go_on();
    return {{"allThreadsContinued", true}};
}

Json Adapter::step(const Json& arguments) {
    require_runnable_stop();
    const ThreadId thread = thread_in(arguments);
    const Step::Kind kind = command_ == "next"     ? Step::Kind::over
                            : command_ == "stepIn" ? Step::Kind::in
                                                   : Step::Kind::out;
    step_ = Step{.kind = kind, .thread = thread, .depth = depth_of(thread), .is_by_line = is_by_line(arguments)};
    followed_threads_.insert(thread);
    go_on();
    target_.go_on();
    return {};
}

Json Adapter::go_back(const Json& arguments) {
    require_runnable_stop();
    if (kind_ != Target::Kind::launched) throw Refusal{"only a script that was launched on the stage can go back"};
    StatementTest test;
    if (command_ == "stepBack") {
        const ThreadId thread = thread_in(arguments);
        followed_threads_.insert(thread);
        test = [thread, depth = depth_of(thread), by_line = is_by_line(arguments)](Debugger& past,
                                                                                   const Moment& moment) {
            // Before a thread's first statement comes the one that made it.
            if (!past.is_alive(thread)) return true;
            return moment.process == thread.front() && (moment.is_first_on_line || !by_line) &&
                   past.running() == thread && depth.rise(past, thread) <= 0;
        };
    }
    is_going_back_ = true;
    go_on();
    target_.go_back(std::move(test));
    return {};
}

Json Adapter::pause(const Json& arguments) {
    if (!kind_ || !is_debugging_) throw Refusal{"nothing is being debugged"};
    const ThreadId thread = thread_numbers_.thread_of(number_in(arguments, "threadId").value_or(0));
    if (!stop_ && !due_stop_) due_stop_ = Stop{.reason = "pause", .thread = thread};
    watch();
    return {};
}

Json Adapter::exception_info(const Json& /*arguments*/) {
    if (!stop_ || !stop_->error) throw Refusal{"the scripts are not stopped at an error"};
    const Error& error = *stop_->error;
    return {{"exceptionId", error.kind},
            {"description", error.message},
            {"breakMode", stop_->breakpoints.empty() ? "unhandled" : "always"},
            {"details", {{"message", error.message}, {"typeName", error.kind}, {"stackTrace", to_text(error)}}}};
}

}  // namespace bide::debug
