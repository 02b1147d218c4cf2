#include "debug/threads.hpp"

#include <utility>

namespace bide::debug {

std::int64_t ThreadNumbers::number_of(const ThreadId& thread) {
    if (thread.size() == 1 && std::cmp_less(thread.front(), left_out)) return static_cast<std::int64_t>(thread.front());
    const auto [at, is_new] = numbers_.try_emplace(thread, left_out + 1 + static_cast<std::int64_t>(threads_.size()));
    if (is_new) threads_.push_back(thread);
    return at->second;
}

ThreadId ThreadNumbers::thread_of(std::int64_t number) const {
    if (number > 0 && number < left_out) return {static_cast<std::uint64_t>(number)};
    if (number <= left_out || std::cmp_greater(number - left_out, threads_.size())) return {};
    return threads_[static_cast<std::size_t>(number - left_out - 1)];
}

std::string name_of(const ThreadInfo& thread) {
    std::string name;
    for (const std::uint64_t part : thread.id) name += (name.empty() ? '#' : '.') + std::to_string(part);
    name += ' ' + thread.script;
    if (thread.id.size() > 1) {
        name += " (branch)";
    } else if (!thread.function.empty()) {
        name += ' ' + thread.function + "()";
    }
    if (!thread.owner.empty()) name += " of " + thread.owner;
    if (!thread.waiting.empty()) name += ", waiting for " + thread.waiting;
    return name;
}

}  // namespace bide::debug
