// Spreads the rounds of a loop over threads.
#pragma once

#include <atomic>
#include <barrier>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace sample {

class ThreadPool {
public:
    /// The caller's thread is one of them.
    explicit ThreadPool(unsigned threads);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    /// Calls `body` for each index below `count`, and returns when all have ended, so it is also a barrier.
    void for_each(std::size_t count, const std::function<void(std::size_t index)>& body);

private:
    void take_rounds();

    std::barrier<> barrier_;
    const std::function<void(std::size_t)>* body_ = nullptr;  ///< Null tells the workers to end.
    std::size_t count_ = 0;
    std::atomic<std::size_t> next_ = 0;
    std::vector<std::jthread> workers_;
};

}  // namespace sample
