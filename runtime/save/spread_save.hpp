#pragma once

#include <exception>
#include <memory>

#include "runtime/save/save.hpp"

namespace bide::runtime {

class Writer;

// A save that is written in slices, between which scripts run. It holds the state as it was when this was made.
class SpreadSave final : private StateKeeper {
public:
    // The scheduler must not be busy, and no other may be under way. `label` is valid UTF-8.
    SpreadSave(Runtime& runtime, std::string_view label, std::span<const uint8_t> host_data);
    SpreadSave(const SpreadSave&) = delete;
    SpreadSave& operator=(const SpreadSave&) = delete;
    ~SpreadSave();

    // Whether it is whole, or has failed.
    bool is_over() const { return writer_ == nullptr; }
    void advance(int64_t work) noexcept override;
    // Once it is over. It throws what made the save fail, if anything did.
    SaveImage take();

private:
    void keep(vm::Cell& cell) noexcept override;
    void keep_part(vm::Cell& cell, std::span<const vm::Value> part) noexcept override;
    void keep_run(const Run& run) noexcept override;
    void keep_belongings(const ObjectSlot* owner) noexcept override;
    template <class Work>
    void attempt(const Work& work) noexcept;
    void stop() noexcept;

    vm::Heap& heap_;
    SaveImage image_;
    std::unique_ptr<Writer> writer_;
    std::exception_ptr failure_;
};

}  // namespace bide::runtime
