#include "tools/playground/engine/waiting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/tooling/text.hpp"
#include "tools/playground/engine/replies.hpp"
#include "tools/stage/stage.hpp"

namespace bide::tools::playground {
namespace {

std::string name_in(const Value& value) {
    const std::string name = words_of(value, longest_name);
    return name.empty() ? "a sprite" : name;
}

std::string event_of(const LockInfo& lock, const Value& object) {
    const std::string event = "the event " + tooling::quote(shortened(lock.event, longest_name));
    return object.type() == Type::null ? event : fmt::format("{} on {}", event, name_in(object));
}

std::string sleep_of(const tooling::Crowd& crowd, const LockInfo& lock) {
    if (crowd.built_in == "wait_until") return "its condition to be true";
    if (!crowd.left || !std::isfinite(*crowd.left)) return "ever";
    const bool is_in_ticks = lock.kind == LockKind::ticks;
    // Hundredths would only flicker.
    const double left = is_in_ticks ? *crowd.left : std::max(std::ceil((*crowd.left * 10) - 1e-4), 1.0) / 10;
    const std::string time = fmt::format("{:.10g} {}{}", left, is_in_ticks ? "tick" : "second", left == 1 ? "" : "s");
    return crowd.built_in == "every" ? "its next turn, in " + time : time;
}

std::string payload_of(const Value& inbox) {
    const std::optional<LockInfo> lock = inbox.as<Process>()->info()->lock;
    return lock ? event_of(*lock, {}) + " to reach its inbox" : "an event to reach its inbox";
}

}  // namespace

std::string process_name(std::string_view function, std::string_view file) {
    const bool is_nameless = function.empty() || function == "spawn" || function == "branch" || function == "fn";
    if (!is_nameless) return shortened(function, longest_name);
    return function.empty() ? std::string(file) : fmt::format("{} in {}", function, file);
}

std::string awaited_by(const tooling::Crowd& crowd) {
    if (!crowd.lock) return crowd.is_paused ? "a resume" : "its turn";
    const LockInfo& lock = *crowd.lock;
    if (lock.native == "Choose") return "the player to choose";
    if (lock.native == "Move") return name_in(crowd.subject) + " to arrive";
    if (lock.native == "Say") {
        const Value& speaker = crowd.arguments.at(0);
        return (speaker.type() == Type::null ? "the narrator" : name_in(speaker)) + " to finish speaking";
    }
    switch (lock.kind) {
        case LockKind::event: return event_of(lock, crowd.subject);
        case LockKind::ticks:
        case LockKind::time: return sleep_of(crowd, lock);
        case LockKind::process: return fmt::format("process {} to end", crowd.subject.as<Process>()->number());
        case LockKind::together: return "all of its branches to end";
        case LockKind::race: return "the first of its branches to end";
        case LockKind::inbox: return payload_of(crowd.subject);
        case LockKind::ticket: break;
    }
    return lock.text;
}

std::string words_of(const Value& value, std::size_t bytes) {
    if (value.type() != Type::object) return shortened(*value.text(), bytes);
    const Sprite* sprite = *value.as<const Sprite*>();
    return sprite != nullptr ? shortened(sprite->name, bytes) : "";
}

}  // namespace bide::tools::playground
