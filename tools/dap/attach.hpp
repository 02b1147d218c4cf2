// `attach`: the game has a Session of its own, and the command only passes messages between that and the client.
#pragma once

#include <bide/error.hpp>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "debug/client.hpp"
#include "debug/framing.hpp"
#include "debug/socket.hpp"
#include "tools/lsp/transport.hpp"

namespace bide::tools::dap {

class Relay {
public:
    // Before an `attach`, the command's own Session talks with the client. The game must take up where that left off.
    void note_request(const debug::Frame& frame);
    void note_sent() { ++last_sequence_; }

    /// Takes the arguments of `attach`, and returns once the game has answered.
    Status connect(std::string_view arguments);
    [[nodiscard]] bool is_connected() const { return static_cast<bool>(game_); }

    /// Returns when the client disconnects or the input ends.
    void run(lsp::Transport& client);

private:
    Status shake_hands(const debug::Json& arguments);
    void send_to_game(std::string_view body) const;
    /// Waits briefly, and gives null if no message has come. Gives nothing once the game has gone.
    std::optional<debug::Json> hear_game();
    void follow_game(const std::stop_token& stop);

    // These need the lock.
    void pass_on(debug::Json message);
    void tell_client(debug::Json message);
    void answer_for_game(std::int64_t sequence, const std::string& command, const std::string& problem);

    debug::Socket game_;
    debug::Framer framer_;
    std::string initialize_arguments_ = "{}";
    std::vector<std::string> settings_;  ///< The requests that set breakpoints, or end the configuration.

    std::mutex mutex_;
    std::condition_variable answered_;
    std::map<std::int64_t, std::string> unanswered_;  ///< The command of each, by its `seq`.
    std::size_t repeats_unanswered_ = 0;
    std::int64_t last_sequence_ = 0;
    bool has_game_gone_ = false;
    bool has_terminated_ = false;
};

}  // namespace bide::tools::dap
