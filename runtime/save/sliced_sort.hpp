#pragma once

#include <algorithm>
#include <vector>

namespace bide::runtime {

// Gives back its items in rising order, and no call takes long: it sorts them in batches, and merges those as it goes.
// First `push` them all, then call `sort_some` until it gives zero, and then `pop`.
template <class Item>
class SlicedSort {
public:
    size_t size() const { return size_; }

    void push(const Item& item) {
        if (unsorted_.empty() || unsorted_.back().size() == batch_size)
            unsorted_.emplace_back().reserve(size_ > 0 ? batch_size : 16);
        unsorted_.back().push_back(item);
        ++size_;
    }

    // Gives how many it has sorted.
    size_t sort_some() {
        if (unsorted_.empty()) return 0;
        Batch& batch = sorted_.emplace_back(std::move(unsorted_.back()));
        unsorted_.pop_back();
        const size_t count = batch.size();
        if (!std::is_sorted(batch.begin(), batch.end())) std::sort(batch.begin(), batch.end());
        std::ranges::reverse(batch);
        std::ranges::push_heap(sorted_, is_later);
        return count;
    }

    Item pop() {
        if (first_.empty() || (!sorted_.empty() && is_later(first_, sorted_.front()))) {
            std::ranges::pop_heap(sorted_, is_later);
            first_.swap(sorted_.back());
            if (sorted_.back().empty()) {
                sorted_.pop_back();
            } else {
                std::ranges::push_heap(sorted_, is_later);
            }
        }
        const Item item = first_.back();
        first_.pop_back();
        --size_;
        return item;
    }

private:
    using Batch = std::vector<Item>;  // Once it is sorted, the least is last.

    static constexpr size_t batch_size = 1024;
    static constexpr auto is_later = [](const Batch& one, const Batch& other) { return other.back() < one.back(); };

    std::vector<Batch> unsorted_;
    std::vector<Batch> sorted_;  // A heap.
    Batch first_;                // Kept out of the heap, as items often come nearly in order.
    size_t size_ = 0;
};

}  // namespace bide::runtime
