#include "play/save_slots.hpp"

#include <bide/files.hpp>
#include <chrono>
#include <filesystem>

#include "engine/world_data.hpp"

namespace sample {

SaveSlots::SaveSlots(std::string quick_file) : quick_file_(std::move(quick_file)) {
    std::error_code ignored;
    is_stream_ = quick_file_ == "/dev/stdout" || std::filesystem::is_other(quick_file_, ignored);
}

std::string SaveSlots::file_beside(const std::string& ending) const {
    if (quick_file_.empty() || is_stream_) return "";
    const std::string beside = std::filesystem::path(quick_file_).replace_extension().string() + ending;
    return beside != quick_file_ ? beside : quick_file_ + ending;
}

std::string SaveSlots::file_of(std::size_t slot) const {
    return slot == quick_slot ? quick_file_ : file_beside("-" + std::to_string(slot) + ".save");
}

bool SaveSlots::is_empty(std::size_t slot) const {
    const std::string path = file_of(slot);
    std::error_code problem;
    return path.empty() ? in_memory_.at(slot).empty() : !std::filesystem::exists(path, problem) && !problem;
}

bide::Result<std::vector<std::uint8_t>> SaveSlots::read(std::size_t slot) const {
    const std::string path = file_of(slot);
    if (path.empty()) return in_memory_.at(slot);
    return bide::read_file(path);
}

// The header's time goes on in menus, so the time played comes from the world.
SlotSummary SaveSlots::summary_of(std::size_t slot) const {
    if (is_empty(slot) || (slot == quick_slot && is_stream_)) return {};
    const bide::Result<std::vector<std::uint8_t>> bytes = read(slot);
    const bide::Result<bide::Save> save = bytes ? bide::Save::open(*bytes) : bytes.error();
    bide::ObjectStore unused;
    const bide::Result<World> world = save ? unpack_world(save->host_data(), unused) : save.error();
    if (!world) return {SlotSummary::State::damaged};
    return {SlotSummary::State::saved, world->scene.title, static_cast<double>(world->frame) / frames_in_a_second};
}

void SaveSlots::begin_write(std::size_t slot, const bide::Snapshot& snapshot) {
    slot_being_written_ = slot;
    writing_ =
        std::async(std::launch::async, [snapshot, path = file_of(slot)]() -> bide::Result<std::vector<std::uint8_t>> {
            bide::Result<std::vector<std::uint8_t>> bytes = snapshot.pack();
            if (!bytes || path.empty()) return bytes;
            if (const bide::Status written = bide::write_file(path, *bytes); !written) return written.error();
            return std::vector<std::uint8_t>();
        });
}

std::optional<bide::Status> SaveSlots::end_write(bool must_wait) {
    if (!writing_.valid()) return std::nullopt;
    if (!must_wait && writing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
    bide::Result<std::vector<std::uint8_t>> bytes = writing_.get();
    if (!bytes) return bytes.error();
    in_memory_.at(slot_being_written_) = std::move(*bytes);
    return bide::Status();
}

}  // namespace sample
