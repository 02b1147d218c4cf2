// Bytes that a C host holds by handle.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "runtime/c/state.hpp"

namespace bide::c {

/// Set it once, before the host has its handle.
class Bytes : public ResourceOf<Resource::Kind::bytes> {
public:
    void set(std::vector<std::uint8_t> data) noexcept { data_ = std::move(data); }
    void set_text(std::string_view text) { data_.assign(text.begin(), text.end()); }
    /// It is packed by `work`.
    void set_snapshot(Snapshot snapshot) noexcept { snapshot_ = std::move(snapshot); }

    /// After a failure it may be tried again.
    Status work() override;

    /// A NUL follows them.
    std::span<const std::uint8_t> read();

private:
    std::mutex mutex_;
    std::optional<Snapshot> snapshot_;
    std::vector<std::uint8_t> data_;
    bool is_terminated_ = false;
};

}  // namespace bide::c
