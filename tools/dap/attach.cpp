#include "tools/dap/attach.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

namespace bide::tools::dap {
namespace {

/// A game answers only between frames, and may be loading a level.
constexpr std::chrono::seconds longest_wait_for_game{10};
constexpr std::chrono::milliseconds one_look_at_game{50};
constexpr const char* game_has_gone = "the game is no longer connected";

std::string dump_leniently(const debug::Json& message) {
    return message.dump(-1, ' ', false, debug::Json::error_handler_t::replace);
}

/// Empty if the message is no request.
std::string command_of_request(const debug::Json& message) {
    const debug::Json& command = debug::member_of(message, "command");
    return debug::member_of(message, "type") == "request" && command.is_string() ? command.get<std::string>() : "";
}

std::int64_t sequence_in(const debug::Json& message, const char* name) {
    const debug::Json& sequence = debug::member_of(message, name);
    return sequence.is_number_integer() ? sequence.get<std::int64_t>() : 0;
}

debug::Json parse_frame(const debug::Frame& frame) {
    debug::Json message = frame.problem.empty() ? debug::Json::parse(frame.body, nullptr, false) : debug::Json();
    return message.is_object() ? message : debug::Json();
}

}  // namespace

void Relay::note_request(const debug::Frame& frame) {
    const debug::Json message = parse_frame(frame);
    const std::string command = command_of_request(message);
    if (command == "initialize") initialize_arguments_ = dump_leniently(debug::member_of(message, "arguments"));
    if (command == "configurationDone" || command.ends_with("Breakpoints")) settings_.push_back(frame.body);
}

Status Relay::connect(std::string_view arguments) {
    const debug::Json given = debug::Json::parse(arguments);
    const std::int64_t port = sequence_in(given, "port");
    if (port < 1 || port > UINT16_MAX || !debug::member_of(given, "token").is_string()) {
        return Error{"argument",
                     "`attach` needs the `port` of a running game, from 1 to 65535, and its `token` as a string"};
    }
    Result<debug::Socket> game = debug::Socket::connect(static_cast<std::uint16_t>(port));
    Status greeted = game;
    if (game) {
        game_ = *std::move(game);
        framer_ = debug::Framer();
        greeted = shake_hands(given);
    }
    if (greeted) return {};
    game_ = {};
    return Error{"file", fmt::format("cannot attach to port {}: {}", port, greeted.error().message)};
}

Status Relay::shake_hands(const debug::Json& arguments) {
    send_to_game(R"({"seq":1,"type":"request","command":"initialize","arguments":)" + initialize_arguments_ + "}");
    send_to_game(dump_leniently({{"seq", 2}, {"type", "request"}, {"command", "attach"}, {"arguments", arguments}}));
    const auto deadline = std::chrono::steady_clock::now() + longest_wait_for_game;
    while (std::chrono::steady_clock::now() < deadline) {
        const std::optional<debug::Json> message = hear_game();
        if (!message) return Error{"file", "the other side closed the connection"};
        if (debug::member_of(*message, "command") != "attach") continue;
        if (debug::member_of(*message, "success") == true) return {};
        const debug::Json& reason = debug::member_of(*message, "message");
        return Error{"file", reason.is_string() ? reason.get<std::string>() : "it was refused"};
    }
    return Error{"file", fmt::format("no game answered in {} seconds", longest_wait_for_game.count())};
}

void Relay::send_to_game(std::string_view body) const {
    const std::string whole = debug::framed(body);
    for (std::string_view rest = whole; !rest.empty();) {
        const std::optional<std::size_t> count = game_.send(rest);
        if (!count) return;
        if (*count == 0) game_.await_room(one_look_at_game);
        rest.remove_prefix(*count);
    }
}

std::optional<debug::Json> Relay::hear_game() {
    if (const std::optional<debug::Frame> frame = framer_.next()) return parse_frame(*frame);
    game_.await_input(one_look_at_game);
    std::array<char, 16384> piece{};
    const std::optional<std::size_t> count = game_.receive(piece);
    if (!count) return std::nullopt;
    framer_.add({piece.data(), *count});
    return debug::Json();
}

void Relay::follow_game(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        std::optional<debug::Json> message = hear_game();
        if (!message) break;
        const std::scoped_lock lock(mutex_);
        if (message->is_object()) pass_on(*std::move(message));
        answered_.notify_all();
    }
    const std::scoped_lock lock(mutex_);
    has_game_gone_ = true;
    for (const auto& [sequence, command] : std::exchange(unanswered_, {}))
        answer_for_game(sequence, command, game_has_gone);
    if (!has_terminated_ && !stop.stop_requested()) tell_client({{"type", "event"}, {"event", "terminated"}});
    answered_.notify_all();
}

void Relay::pass_on(debug::Json message) {
    has_terminated_ |= debug::member_of(message, "event") == "terminated";
    if (debug::member_of(message, "type") == "response") {
        if (repeats_unanswered_ > 0) {
            --repeats_unanswered_;
            // The client has had its answer. Both Sessions number the same breakpoints in the same way.
            const debug::Json& body = debug::member_of(message, "body");
            if (!body.is_object()) return;
            for (const debug::Json& breakpoint : debug::member_of(body, "breakpoints")) {
                // The event finds its breakpoint by the id, which a filter lacks.
                if (!breakpoint.contains("id")) continue;
                tell_client({{"type", "event"},
                             {"event", "breakpoint"},
                             {"body", {{"reason", "changed"}, {"breakpoint", breakpoint}}}});
            }
            return;
        }
        unanswered_.erase(sequence_in(message, "request_seq"));
    }
    tell_client(std::move(message));
}

void Relay::tell_client(debug::Json message) {
    message["seq"] = ++last_sequence_;
    lsp::Transport::write(dump_leniently(message));
}

void Relay::answer_for_game(std::int64_t sequence, const std::string& command, const std::string& problem) {
    const bool is_ending = command == "disconnect" || command == "terminate";
    debug::Json response = {
        {"type", "response"}, {"request_seq", sequence}, {"command", command}, {"success", is_ending}};
    if (!is_ending) response.update({{"message", problem}, {"body", debug::Json::object()}});
    tell_client(std::move(response));
}

void Relay::run(lsp::Transport& client) {
    repeats_unanswered_ = settings_.size();
    const std::jthread follower([this](const std::stop_token& stop) { follow_game(stop); });
    for (const std::string& request : settings_) send_to_game(request);
    while (const std::optional<debug::Frame> frame = client.read()) {
        const debug::Json message = parse_frame(*frame);
        const std::string command = command_of_request(message);
        std::unique_lock lock(mutex_);
        if (has_game_gone_ || !frame->problem.empty()) {
            answer_for_game(sequence_in(message, "seq"), command, has_game_gone_ ? game_has_gone : frame->problem);
        } else {
            if (!command.empty()) unanswered_[sequence_in(message, "seq")] = command;
            lock.unlock();
            send_to_game(frame->body);
            lock.lock();
        }
        if (command != "disconnect") continue;
        answered_.wait_for(lock, longest_wait_for_game, [this] { return unanswered_.empty(); });
        return;
    }
}

}  // namespace bide::tools::dap
