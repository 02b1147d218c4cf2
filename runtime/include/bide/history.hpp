// Recent states of a game, kept in memory to go back to. docs/embedding/rewind.md is the guide.
#pragma once

#include <cstddef>
#include <memory>

#include "bide/error.hpp"
#include "bide/save.hpp"

namespace bide {

class Vm;

namespace detail {
class HistoryData;
}  // namespace detail

/// How much a History may hold. 0 is no limit.
struct HistoryLimits {
    std::size_t entries = 1000;
    std::size_t bytes = std::size_t{64} << 20U;  ///< As History::bytes counts them.
};

/// A bounded list of snapshots, oldest first, that holds each version of a script's source once. It belongs to no VM,
/// and one thread at a time may use it. One that has been moved from is empty.
class History {
public:
    History() noexcept;
    explicit History(const HistoryLimits& limits) noexcept;
    History(History&& other) noexcept;
    History& operator=(History&& other) noexcept;
    ~History();

    /// Adds the VM's state as the newest entry, then drops the oldest until the limits hold. A failure changes nothing.
    /// Errors: as for Vm::snapshot, and `save` if this entry alone would pass the limit of bytes.
    Status record(Vm& vm, const SaveOptions& options = {});

    /// An entry, for Vm::load; 0 is the oldest. Nothing is copied, and the Save stays good after the entry is dropped.
    /// Errors: `index`.
    [[nodiscard]] Result<Save> at(std::size_t index) const;

    /// Keeps the oldest `count` entries, and drops those that are newer.
    void truncate(std::size_t count) noexcept;

    [[nodiscard]] std::size_t size() const noexcept;

    /// The memory that the entries hold, with their labels, host data and sources. It comes from the C++ heap.
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    HistoryLimits limits_;
    std::unique_ptr<detail::HistoryData> data_;  ///< Null until the first entry.
};

}  // namespace bide
