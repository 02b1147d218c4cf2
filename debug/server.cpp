#include "debug/server.hpp"

#include <algorithm>
#include <bide/vm.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "debug/connection.hpp"
#include "debug/session.hpp"

namespace bide::debug {
namespace {

constexpr std::size_t most_strangers = 16;
/// Fewer than may wait, so that each newcomer is heard before another can take its place.
constexpr int most_accepts_at_once = 8;
constexpr std::chrono::milliseconds time_between_callbacks{16};

std::string random_token() {
    constexpr std::string_view digits = "0123456789abcdef";
    std::random_device random;
    std::string token(32, '0');
    for (char& digit : token) digit = digits[random() % digits.size()];
    return token;
}

/// Its time depends only on the length of the guess. The token is not empty.
bool is_token(std::string_view guess, std::string_view token) {
    volatile std::size_t difference = guess.size() ^ token.size();
    for (std::size_t at = 0; at < guess.size(); ++at)
        difference = difference | static_cast<unsigned char>(guess[at] ^ token[at % token.size()]);
    return difference == 0;
}

/// Empty unless the JSON is an object with a string under that key.
std::string string_in_json(std::string_view json, const char* key) {
    const nlohmann::json object = nlohmann::json::parse(json, nullptr, false);
    const auto found = object.find(key);
    return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

std::filesystem::path path_from_utf8(std::string_view text) { return std::u8string(text.begin(), text.end()); }

std::string utf8_from_path(const std::u8string& text) { return {text.begin(), text.end()}; }

}  // namespace

/// One connection. Until it is the client, its Session has no Debugger and no files to tell of.
class Server::Visitor final : public Target {
public:
    Visitor(Server& server, Socket socket) : connection(std::move(socket)), server_(server) {}

    [[nodiscard]] bool is_present() const { return connection.is_open() && !has_left_; }

    /// Whether there was a message.
    bool hear_one() {
        const std::optional<Frame> frame = is_present() ? connection.next() : std::nullopt;
        if (frame && (is_client() || may_come_from_a_stranger(*frame))) {
            session.receive(*frame);
        } else if (frame) {
            connection.close();
        }
        return frame.has_value();
    }

    /// Session::finish would give an exit code, and the game has none.
    void say_goodbye() {
        if (!has_left_)
            connection.send(R"({"type":"event","event":"terminated","seq":)" + std::to_string(sent_ + 1) + "}");
    }

    Result<Kind> open(std::string_view request, std::string_view arguments) override {
        if (request != "attach" || is_client()) return Error{"usage", "a running game can only be attached to, once"};
        const Status admitted = server_.admit(*this, arguments);
        has_left_ = !admitted;
        if (!admitted) return admitted.error();
        if (!held_event_.empty()) connection.send(held_event_);
        return Kind::game;
    }

    Debugger* debugger() override { return is_client() && server_.debugger_ ? &*server_.debugger_ : nullptr; }

    std::string script_at(const std::string& path) override {
        if (!is_client()) return "";
        std::error_code ignored;
        const std::filesystem::path file = path_from_utf8(path);
        // The first keeps the name of a link inside the folder, and the second sees through a link to the folder.
        for (std::filesystem::path name : {file.lexically_normal().lexically_relative(folder()),
                                           std::filesystem::relative(file, folder(), ignored)}) {
            if (name.extension() == ".bide" && *name.begin() != "..")
                return utf8_from_path(name.replace_extension().generic_u8string());
        }
        return "";
    }

    std::string path_of(const std::string& script, const std::string& /*path*/) override {
        std::error_code ignored;
        const std::filesystem::path file = (folder() / path_from_utf8(script + ".bide")).lexically_normal();
        return is_client() && std::filesystem::is_regular_file(file, ignored) ? utf8_from_path(file.u8string()) : "";
    }

    bool wait() override { return server_.wait_at_stop(); }
    void poll() override {
        while (hear_one()) {
        }
    }
    void end(bool /*is_disconnect*/) override { has_left_ = true; }

    Connection connection;
    Session session{*this, [this](std::string_view body) { send(body); }};

private:
    [[nodiscard]] bool is_client() const { return server_.client_ == this; }

    void send(std::string_view body) {
        ++sent_;
        // An editor answers this event with its breakpoints, which must not come before its token.
        if (!is_client() && string_in_json(body, "event") == "initialized") {
            held_event_ = body;
        } else {
            connection.send(body);
        }
    }

    [[nodiscard]] std::filesystem::path folder() const {
        std::error_code ignored;
        return std::filesystem::absolute(path_from_utf8(server_.options_.scripts_folder) / ".", ignored)
            .lexically_normal();
    }

    static bool may_come_from_a_stranger(const Frame& frame) {
        const std::string command = frame.problem.empty() ? string_in_json(frame.body, "command") : "";
        return command == "initialize" || command == "attach";
    }

    Server& server_;
    std::string held_event_;
    std::uint64_t sent_ = 0;
    bool has_left_ = false;
};

Server::Server(Socket listener, DebugOptions options) : listener_(std::move(listener)), options_(std::move(options)) {
    if (options_.token.empty()) options_.token = random_token();
}

Server::~Server() = default;

bool Server::has_client() const { return client_ != nullptr && client_->is_present(); }

void Server::drop_client() noexcept {
    if (client_ == nullptr) return;
    try {
        client_->say_goodbye();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the end of the connection says as much.
    }
    client_->connection.close();
}

void Server::clear_away_client() {
    if (client_ == nullptr || has_client()) return;
    debugger_.reset();
    visitors_.remove_if([gone = std::exchange(client_, nullptr)](const Visitor& each) { return &each == gone; });
}

void Server::hear_everyone() {
    if (client_ != nullptr) client_->poll();
    clear_away_client();
    meet_strangers();
}

void Server::poll() {
    hear_everyone();
    if (has_client() && debugger_) client_->session.rest();
    clear_away_client();
    if (std::exchange(is_reload_due_, false)) reload();
}

void Server::meet_strangers() {
    for (int count = 0; count < most_accepts_at_once; ++count) {
        Socket socket = listener_.accept();
        if (!socket) break;
        visitors_.emplace_back(*this, std::move(socket));
    }
    for (Visitor& visitor : visitors_) {
        while (&visitor != client_ && visitor.hear_one()) {
        }
    }
    const auto is_stranger = [this](const Visitor& each) { return &each != client_; };
    visitors_.remove_if([&](const Visitor& each) { return is_stranger(each) && !each.is_present(); });
    while (visitors_.size() > most_strangers + (client_ != nullptr ? 1 : 0))
        visitors_.erase(std::ranges::find_if(visitors_, is_stranger));
}

// With no client there is no stop, so this never attaches inside a script.
Status Server::admit(Visitor& visitor, std::string_view arguments) {
    if (!is_token(string_in_json(arguments, "token"), options_.token))
        return Error{"usage", "the game refused the token"};
    if (client_ != nullptr) return Error{"usage", "another debugger is attached to the game"};
    if (Status attached = attach_debugger(); !attached) return attached;
    client_ = &visitor;
    visitor.connection.trust();
    return {};
}

Status Server::attach_debugger() {
    debugger_.reset();
    if (vm_ == nullptr) return {};
    Result<Debugger> debugger = Debugger::attach(*vm_, [this](const Moment& moment) {
        try {
            if (has_client()) client_->session.notice(moment);
        } catch (...) {
            drop_client();
        }
    });
    if (!debugger) return debugger.error();
    debugger_ = std::move(*debugger);
    return {};
}

void Server::set_vm(Vm* vm) {
    const bool is_another = std::exchange(vm_, vm) != vm;
    clear_away_client();
    if (client_ == nullptr) return;
    if (const Status attached = is_another ? attach_debugger() : Status(); !attached) {
        client_->session.output("stderr", to_text(attached.error()));
        return drop_client();
    }
    client_->session.refresh();
}

bool Server::wait_at_stop() {
    is_reload_due_ = true;
    while (has_client()) {
        if (client_->hear_one()) return true;
        if (!has_client()) break;
        meet_strangers();
        if (options_.while_waiting && !options_.while_waiting()) drop_client();
        if (has_client()) client_->connection.await_input(time_between_callbacks);
    }
    return false;
}

void Server::wait_for_client() {
    for (hear_everyone(); !has_client() || !client_->session.is_ready(); hear_everyone()) {
        if (options_.while_waiting && !options_.while_waiting()) return drop_client();
        listener_.await_input(time_between_callbacks);
    }
}

void Server::reload() {
    if (vm_ == nullptr) return;
    const Status reloaded = options_.reload ? options_.reload() : Status(vm_->reload());
    if (!has_client()) return;
    if (!reloaded) client_->session.output("stderr", to_text(reloaded.error()));
    client_->session.refresh();
}

}  // namespace bide::debug
