#include "debug/connection.hpp"

#include <array>
#include <string>

namespace bide::debug {
namespace {

constexpr std::size_t most_untrusted_bytes = 16384;
constexpr std::chrono::seconds longest_wait_for_room{3};

}  // namespace

std::optional<Frame> Connection::next() {
    std::array<char, 4096> piece{};
    while (is_open()) {
        if (std::optional<Frame> frame = framer_.next()) return frame;
        const std::optional<std::size_t> count = socket_.receive(piece);
        if (count == 0) break;
        if (count && !is_trusted_) untrusted_bytes_ += *count;
        if (count && untrusted_bytes_ <= most_untrusted_bytes) {
            framer_.add({piece.data(), *count});
        } else {
            close();
        }
    }
    return std::nullopt;
}

void Connection::send(std::string_view body) {
    using Clock = std::chrono::steady_clock;
    const std::string whole = framed(body);
    Clock::time_point last_progress = Clock::now();
    for (std::string_view rest = whole; !rest.empty() && is_open();) {
        const std::optional<std::size_t> count = socket_.send(rest);
        if (count > 0) {
            rest.remove_prefix(*count);
            last_progress = Clock::now();
        } else if (count && is_trusted_ && Clock::now() - last_progress < longest_wait_for_room) {
            socket_.await_room(longest_wait_for_room);
        } else {
            close();
        }
    }
}

}  // namespace bide::debug
