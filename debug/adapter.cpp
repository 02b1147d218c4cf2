#include "debug/adapter.hpp"

#include <algorithm>
#include <exception>
#include <nlohmann/json.hpp>

namespace bide::debug {

void Adapter::receive(const Frame& frame) {
    if (!frame.problem.empty()) return respond({}, {}, frame.problem);
    const Json message = Json::parse(frame.body, nullptr, false);
    if (message.is_discarded()) return respond({}, {}, "the message is not JSON in UTF-8");
    if (!message.is_object()) return respond({}, {}, "the message is not an object");
    try {
        answer(message);
    } catch (const Refusal& refusal) {
        respond(message, {}, refusal.message);
    } catch (const std::exception& error) {
        respond(message, {}, error.what());
    }
    for (const auto& action : std::exchange(after_response_, {})) action();
}

void Adapter::answer(const Json& message) {
    static const std::map<std::string_view, Request> requests{
        {"attach", &Adapter::open},
        {"breakpointLocations", &Adapter::breakpoint_locations},
        {"configurationDone", &Adapter::configuration_done},
        {"continue", &Adapter::resume},
        {"dataBreakpointInfo", &Adapter::data_breakpoint_info},
        {"disconnect", &Adapter::end},
        {"evaluate", &Adapter::evaluate},
        {"exceptionInfo", &Adapter::exception_info},
        {"initialize", &Adapter::initialize},
        {"launch", &Adapter::open},
        {"next", &Adapter::step},
        {"pause", &Adapter::pause},
        {"restart", &Adapter::restart},
        {"reverseContinue", &Adapter::go_back},
        {"scopes", &Adapter::scopes},
        {"setBreakpoints", &Adapter::set_breakpoints},
        {"setDataBreakpoints", &Adapter::set_data_breakpoints},
        {"setExceptionBreakpoints", &Adapter::set_exception_breakpoints},
        {"setExpression", &Adapter::set_expression},
        {"setFunctionBreakpoints", &Adapter::set_function_breakpoints},
        {"setVariable", &Adapter::set_variable},
        {"source", &Adapter::source},
        {"stackTrace", &Adapter::stack_trace},
        {"stepBack", &Adapter::go_back},
        {"stepIn", &Adapter::step},
        {"stepOut", &Adapter::step},
        {"terminate", &Adapter::end},
        {"threads", &Adapter::threads},
        {"variables", &Adapter::variables},
    };
    const std::string type = text_in(message, "type");
    if (type == "response" || type == "event") return;
    if (type != "request") throw Refusal{"`type` must be \"request\""};
    command_ = needed_text(message, "command");
    const auto request = requests.find(command_);
    if (request == requests.end()) throw Refusal{"unknown command: " + command_};
    const Json& arguments = member_of(message, "arguments");
    if (!arguments.is_object() && !arguments.is_null()) throw Refusal{"`arguments` must be an object"};
    respond(message, (this->*request->second)(arguments), std::nullopt);
}

void Adapter::respond(const Json& message, const Json& body, const std::optional<std::string>& problem) {
    const Json& sequence = member_of(message, "seq");
    const Json& command = member_of(message, "command");
    Json response = {{"type", "response"},
                     {"request_seq", sequence.is_number() ? sequence : Json(0)},
                     {"command", command.is_string() ? command : Json("")},
                     {"success", !problem}};
    if (!body.is_null()) response["body"] = body;
    if (problem) {
        response["message"] = *problem;
        // A client fills in each `{name}` of a format, so text with braces goes as a variable.
        Json error = {{"id", 1}, {"format", *problem}, {"showUser", command == "launch" || command == "attach"}};
        if (problem->find('{') != std::string::npos) {
            error.update({{"format", "{_problem}"}, {"variables", {{"_problem", *problem}}}});
        }
        response["body"] = {{"error", std::move(error)}};
    }
    send(std::move(response));
}

void Adapter::send(Json message) {
    message["seq"] = ++last_sequence_;
    send_(message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void Adapter::event(const char* name, const Json& body) {
    send({{"type", "event"}, {"event", name}, {"body", body.is_null() ? Json::object() : body}});
}

void Adapter::output(std::string_view category, std::string_view text) {
    if (!text.empty()) event("output", {{"category", category}, {"output", text}});
}

void Adapter::finish(int exit_code) {
    is_over_ = true;
    is_debugging_ = false;
    event("exited", {{"exitCode", exit_code}});
    event("terminated", {});
}

void Adapter::refresh() {
    for (const Breakpoint& changed : breakpoints_.refresh()) {
        event("breakpoint", {{"reason", "changed"}, {"breakpoint", as_json(changed)}});
    }
    watch();
}

void Adapter::watch() {
    breakpoints_.watch(is_debugging_);
    if (Debugger* present = target_.debugger()) {
        (void)present->watch_every_statement(kind_ == Target::Kind::launched || step_ || due_stop_);
    }
}

Debugger& Adapter::debugger() {
    Debugger* present = target_.debugger();
    if (present == nullptr || is_over_) throw Refusal{"nothing is being debugged"};
    return *present;
}

void Adapter::notice(const Moment& moment) {
    constexpr std::uint32_t statements_between_polls = 512;
    const bool is_statement = moment.kind == Moment::Kind::statement;
    if (is_statement && ++statements_ % statements_between_polls == 0) {
        const Debugger* before = target_.debugger();
        target_.poll();
        // After a restart, this moment is of a run that is over.
        if (target_.debugger() != before) return;
    }
    if (!is_debugging_ || !kind_ || stop_) return;
    std::optional<Stop> found = judge(moment, false);
    // An entry is always told as one, since a client may wait for just that.
    if (found && !(due_stop_ && due_stop_->reason == "entry")) return stop(*std::move(found));
    if (!is_statement || !is_configured_) return;
    if (due_stop_) return stop({.reason = due_stop_->reason});
    if (step_ && ends_step(*step_, moment)) stop({.reason = "step"});
}

void Adapter::rest() {
    if (!is_debugging_ || !is_ready() || !due_stop_ || stop_) return;
    if (kind_ != Target::Kind::launched || *debugger().thread_count() > 0) stop(*due_stop_);
}

std::optional<Stop> Adapter::judge(const Moment& moment, bool is_replay) {
    if (moment.kind == Moment::Kind::error) {
        if (!stops_on_errors_) return std::nullopt;
        const Error& error = *moment.error;
        return Stop{.reason = "exception",
                    .description = "Uncaught " + error.kind + " error",
                    .thread = debugger().running().empty() ? ThreadId{moment.process} : ThreadId(),
                    .error = error};
    }
    if (!breakpoints_.may_concern(moment)) return std::nullopt;
    Verdict verdict = breakpoints_.judge(moment, is_replay);
    if (!is_replay) {
        output("console", verdict.logged);
        output("stderr", verdict.problems);
    }
    if (verdict.stops.empty()) return std::nullopt;
    Stop found{.reason = verdict.reason, .breakpoints = std::move(verdict.stops)};
    if (moment.kind == Moment::Kind::write) found.description = '$' + std::string(moment.name) + " has been written";
    if (moment.kind == Moment::Kind::event) found.description = "The event \"" + std::string(moment.name) + '"';
    if (found.reason == "exception") found.error = Error{"event", found.description};
    return found;
}

void Adapter::stop(Stop stop) {
    if (!is_debugging_) return;
    Debugger& present = debugger();
    if (stop.thread.empty() || !present.is_alive(stop.thread)) stop.thread = present.running();
    if (stop.thread.empty()) {
        for (const ThreadInfo& first : *present.threads(0, 1)) stop.thread = first.id;
    }
    Json body = {{"reason", stop.reason}, {"allThreadsStopped", true}};
    if (!stop.thread.empty()) body["threadId"] = thread_numbers_.number_of(stop.thread);
    if (!stop.description.empty()) body["description"] = stop.description;
    if (!stop.breakpoints.empty()) body["hitBreakpointIds"] = stop.breakpoints;
    if (stop.error) body["text"] = stop.error->message;
    stop_ = std::move(stop);
    step_.reset();
    due_stop_.reset();
    is_going_back_ = false;
    event("stopped", body);
    while (stop_) {
        if (target_.wait()) continue;
        is_debugging_ = false;
        go_on();
    }
}

void Adapter::go_on() {
    stop_.reset();
    first_reference_ += static_cast<std::int64_t>(references_.size());
    references_.clear();
    watch();
}

std::int64_t Adapter::Depth::rise(Debugger& debugger, const ThreadId& thread) const {
    const std::size_t now = is_in_frames ? *debugger.frame_count(thread) : debugger.running_depth();
    return static_cast<std::int64_t>(now) - static_cast<std::int64_t>(start);
}

bool Adapter::ends_step(Step& step, const Moment& moment) {
    Debugger& present = debugger();
    ThreadId& thread = step.thread;
    // The step of a branch that has ended goes on in its parent, and that of a process in whatever runs next.
    while (!thread.empty() && !present.is_alive(thread)) {
        thread.pop_back();
        step.has_outlived = true;
    }
    if (thread.empty()) return true;
    if (moment.process != thread.front()) return false;
    const ThreadId running = present.running();
    if (running != thread) {
        return step.kind == Step::Kind::in && running.size() > thread.size() &&
               std::equal(thread.begin(), thread.end(), running.begin());
    }
    if (step.has_outlived) return true;
    const std::int64_t rise = step.depth.rise(present, thread);
    if (rise < 0) return true;
    if (step.kind == Step::Kind::out || (step.kind == Step::Kind::over && rise > 0)) return false;
    return moment.is_first_on_line || !step.is_by_line;
}

}  // namespace bide::debug
