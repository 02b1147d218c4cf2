// What stands behind a Session. adapter.cpp has the conversation, and each requests_*.cpp one kind of request.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "debug/breakpoints.hpp"
#include "debug/client.hpp"
#include "debug/session.hpp"
#include "debug/threads.hpp"

namespace bide::debug {

struct Stop {
    std::string_view reason{};
    std::string description{};
    ThreadId thread{};  ///< If it is empty, the running one, or else the first.
    std::vector<int> breakpoints{};
    std::optional<Error> error{};
};

class Adapter {
public:
    Adapter(Target& target, Session::Send send) : target_(target), send_(std::move(send)), breakpoints_(target) {}

    // As in Session.

    void receive(const Frame& frame);
    void notice(const Moment& moment);
    void rest();
    void refresh();
    void output(std::string_view category, std::string_view text);
    void finish(int exit_code);
    [[nodiscard]] bool is_ready() const { return kind_ && is_configured_; }

    // For a replay.

    /// The stop that a breakpoint or an error makes of this moment, if any.
    std::optional<Stop> judge(const Moment& moment, bool is_replay);
    /// Returns when the client lets the run go on.
    void stop(Stop stop);
    Breakpoints& breakpoints() { return breakpoints_; }
    [[nodiscard]] bool has_chosen_filters() const { return has_chosen_filters_; }

private:
    /// How deep a thread was when a step began. Only that of the running thread can be had quickly.
    struct Depth {
        [[nodiscard]] std::int64_t rise(Debugger& debugger, const ThreadId& thread) const;

        std::size_t start = 0;
        bool is_in_frames = false;
    };

    struct Step {
        enum class Kind : std::uint8_t { in, over, out };

        Kind kind = Kind::in;
        ThreadId thread{};  ///< Empty once its process has ended.
        Depth depth{};
        bool is_by_line = true;
        bool has_outlived = false;  ///< The branch in which it began has ended.
    };

    /// What a frame's id or a variablesReference stands for, during one stop.
    struct Reference {
        /// Finds the container again, in a replay.
        [[nodiscard]] Result<Variable> find(Debugger& debugger) const;

        ThreadId thread{};
        std::size_t frame = 0;
        std::optional<Scope> scope{};
        std::optional<Variable> container{};
        std::string expression{};  ///< That gives the container, if there is one.
        /// A replay finds the container from a variable of the scope, or else an expression, and then by positions.
        std::string root{};
        std::vector<std::size_t> positions{};
    };

    using Request = Json (Adapter::*)(const Json& arguments);

    void answer(const Json& message);
    void respond(const Json& message, const Json& body, const std::optional<std::string>& problem);
    void send(Json message);
    void event(const char* name, const Json& body);
    void watch();
    bool ends_step(Step& step, const Moment& moment);
    Debugger& debugger();
    void require_stop() const;
    void require_runnable_stop() const;
    void go_on();
    ThreadId thread_in(const Json& arguments);
    Depth depth_of(const ThreadId& thread);

    Json initialize(const Json& arguments);
    Json open(const Json& arguments);
    Json restart(const Json& arguments);
    Json configuration_done(const Json& arguments);
    Json end(const Json& arguments);
    Json resume(const Json& arguments);
    Json step(const Json& arguments);
    Json go_back(const Json& arguments);
    Json pause(const Json& arguments);
    Json exception_info(const Json& arguments);

    Json as_json(const Breakpoint& breakpoint) const;
    Json replace_breakpoints(const std::string& group, std::vector<Breakpoint> wanted);
    Json set_breakpoints(const Json& arguments);
    Json set_function_breakpoints(const Json& arguments);
    Json set_data_breakpoints(const Json& arguments);
    Json set_exception_breakpoints(const Json& arguments);
    Json data_breakpoint_info(const Json& arguments);
    Json breakpoint_locations(const Json& arguments);

    std::int64_t refer(Reference reference);
    const Reference& reference_in(const Json& arguments, const char* name) const;
    Reference frame_in(const Json& arguments);
    Json as_json(const Variable& variable, Reference reference, const char* text_name);
    Json source_of(const FrameInfo& frame, const ThreadId& thread, std::size_t depth);
    Json filter_threads(std::string_view filter);
    Json assign(Reference frame, const std::string& place, const std::string& value);
    Json threads(const Json& arguments);
    Json stack_trace(const Json& arguments);
    Json source(const Json& arguments);
    Json scopes(const Json& arguments);
    Json variables(const Json& arguments);
    Json evaluate(const Json& arguments);
    Json set_variable(const Json& arguments);
    Json set_expression(const Json& arguments);

    Target& target_;
    Session::Send send_;
    Client client_;
    std::int64_t last_sequence_ = 0;
    std::string command_;  ///< Of the request at hand.
    /// The events that must follow its response.
    std::vector<std::function<void()>> after_response_;

    std::optional<Target::Kind> kind_;
    std::string launch_arguments_;
    bool is_configured_ = false;
    bool is_debugging_ = true;  ///< Not with `noDebug`, nor after the end.
    bool is_over_ = false;
    bool is_going_back_ = false;

    Breakpoints breakpoints_;
    bool stops_on_errors_ = true;
    bool has_chosen_filters_ = false;
    std::optional<Stop> stop_;
    std::optional<Stop> due_stop_;  ///< For the entry or a pause.
    std::optional<Step> step_;
    std::uint32_t statements_ = 0;

    ThreadNumbers thread_numbers_;
    std::set<ThreadId> followed_threads_;  ///< Those that were stepped, which no list leaves out.
    std::string thread_filter_;
    std::size_t most_threads_ = 0;

    std::vector<Reference> references_;
    std::int64_t first_reference_ = 1;  ///< No number is given twice, so a stale one is known.
    std::map<std::string, std::int64_t> served_sources_;
};

/// The value, or a Refusal with the error.
template <class T>
T need(Result<T> result) {
    if (!result) throw Refusal{message_of(result.error())};
    return *std::move(result);
}

}  // namespace bide::debug
