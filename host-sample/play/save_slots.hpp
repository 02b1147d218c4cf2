// Where saves are kept, and the thread that compresses and writes them.
#pragma once

#include <array>
#include <bide/save.hpp>
#include <future>
#include <optional>
#include <string>
#include <vector>

#include "engine/shell.hpp"

namespace sample {

inline constexpr std::size_t quick_slot = 0;

/// A slot that has no file is kept in memory.
class SaveSlots {
public:
    /// Beside `quick.save` go `quick-1.save` and so on. Nothing goes beside a pipe, a device or an empty path.
    explicit SaveSlots(std::string quick_file);

    [[nodiscard]] std::string file_of(std::size_t slot) const;
    /// The quick save's path with this in place of its extension, or empty.
    [[nodiscard]] std::string file_beside(const std::string& ending) const;

    [[nodiscard]] bool is_empty(std::size_t slot) const;
    [[nodiscard]] SlotSummary summary_of(std::size_t slot) const;
    [[nodiscard]] bide::Result<std::vector<std::uint8_t>> read(std::size_t slot) const;

    /// One write is under way at a time. If it fails, the slot holds what it did.
    void begin_write(std::size_t slot, const bide::Snapshot& snapshot);
    /// Gives the outcome of a write once, when it has ended.
    std::optional<bide::Status> end_write(bool must_wait);

private:
    std::string quick_file_;
    bool is_stream_ = false;
    std::array<std::vector<std::uint8_t>, slot_count> in_memory_;
    std::size_t slot_being_written_ = 0;
    /// Gives the bytes of a slot that has no file.
    std::future<bide::Result<std::vector<std::uint8_t>>> writing_;
};

}  // namespace sample
