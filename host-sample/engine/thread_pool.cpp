#include "engine/thread_pool.hpp"

#include <algorithm>

namespace sample {

namespace {

/// A thread takes this many rounds at once. It is few, so that even a small room is shared out.
constexpr std::size_t rounds_in_a_batch = 16;

}  // namespace

ThreadPool::ThreadPool(unsigned threads) : barrier_(std::max(threads, 1U)) {
    for (unsigned count = 1; count < threads; ++count) {
        workers_.emplace_back([this] {
            for (barrier_.arrive_and_wait(); body_ != nullptr; barrier_.arrive_and_wait()) take_rounds();
        });
    }
}

ThreadPool::~ThreadPool() {
    body_ = nullptr;
    barrier_.arrive_and_wait();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t index)>& body) {
    body_ = &body;
    count_ = count;
    next_ = 0;
    barrier_.arrive_and_wait();
    take_rounds();
}

void ThreadPool::take_rounds() {
    for (std::size_t first = 0; (first = next_.fetch_add(rounds_in_a_batch)) < count_;) {
        for (std::size_t index = first; index < std::min(first + rounds_in_a_batch, count_); ++index) (*body_)(index);
    }
    barrier_.arrive_and_wait();
}

}  // namespace sample
