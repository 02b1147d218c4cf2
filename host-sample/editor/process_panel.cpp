#include "editor/process_panel.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

namespace sample {

namespace {

constexpr int frames_between_reads = 6;

using NamesBySerial = std::map<std::uint64_t, std::string>;

NamesBySerial name_objects(const Game& game, const std::vector<bide::ObjectInfo>& objects) {
    std::map<std::uint64_t, const Entity*> by_pointer;
    for (const auto* entities : {&game.world().scene.entities, &game.world().arrivals}) {
        for (const auto& entity : *entities) by_pointer.emplace(*game.vm().pointer(*entity), entity.get());
    }
    NamesBySerial names;
    for (const bide::ObjectInfo& object : objects) {
        const auto found = by_pointer.find(object.pointer);
        names.emplace(object.serial, found == by_pointer.end() ? object.class_name : found->second->name);
    }
    return names;
}

std::string describe_place(const std::vector<bide::StackFrame>& stack) {
    if (stack.empty()) return "";
    const bide::StackFrame& frame = stack.front();
    return (frame.function.empty() ? "" : frame.function + " ") +
           std::filesystem::path(frame.file).filename().string() + ":" + std::to_string(frame.line);
}

std::string describe_lock(const std::optional<bide::LockInfo>& lock, const NamesBySerial& names) {
    if (!lock) return "ready to run";
    const auto object = names.find(lock->object);
    const bool is_named = lock->kind == bide::LockKind::event && object != names.end();
    const std::string text = is_named ? '"' + lock->event + "\" on " + object->second : lock->text;
    const bool names_native = lock->native.empty() || text.find(lock->native) != std::string::npos;
    return (names_native ? "" : lock->native + " ") + "waits for " + text;
}

}  // namespace

// Only a save lists the objects behind the serials. Asking the VM for an entity's Object would register it.
void ProcessPanel::read(const Game& game) {
    rows_.clear();
    const bide::Result<std::vector<std::uint8_t>> bytes = game.vm().save();
    const bide::Result<bide::Save> save = bytes ? bide::Save::open(*bytes) : bytes.error();
    const bide::Result<bide::SaveContents> contents = save ? save->inspect() : save.error();
    if (!contents) {
        summary_ = contents.error().message;
        return;
    }
    summary_ = std::to_string(contents->processes.size()) + " alive";
    const NamesBySerial names = name_objects(game, contents->objects);
    for (const bide::ProcessInfo& process : contents->processes) {
        const auto owner = names.find(process.owner);
        rows_.push_back(
            {.title = std::to_string(process.number) + " " + (owner == names.end() ? "(no owner)" : owner->second),
             .place = describe_place(process.stack),
             .lock = describe_lock(process.lock, names)});
        if (process.state == bide::ProcessState::listening) rows_.back().mode = "listener";
        if (process.skipping) rows_.back().mode = "skipping";
        if (process.paused) rows_.back().mode = "paused";
        for (const bide::BranchInfo& branch : process.branches) {
            rows_.push_back({static_cast<int>(std::min(branch.depth, 8U)), "branch", describe_place(branch.stack),
                             describe_lock(branch.lock, names)});
        }
    }
}

std::optional<std::string> ProcessPanel::update(Widgets& widgets, const Game& game) {
    if (--frames_until_read_ < 0) {
        read(game);
        frames_until_read_ = frames_between_reads - 1;
    }
    constexpr int line = 12;
    constexpr int height = 2 * line + 5;
    const Rectangle area = widgets.panel(theme::processes, "PROCESSES", summary_);
    const int right = area.x + area.width - theme::margin - 2;
    std::optional<std::string> clicked;
    int y = widgets.begin_scroll(area, scroll_);
    for (const Row& row : rows_) {
        if (widgets.is_in_view({area.x, y, area.width, height})) {
            if (widgets.row({area.x, y, area.width, height}, false)) {
                clicked = row.title + (row.place.empty() ? "" : " in " + row.place) + ": " + row.lock +
                          (row.mode.empty() ? "" : " (" + row.mode + ")");
            }
            const int left = area.x + theme::margin + 12 * row.depth;
            widgets.fill(row.depth == 0 ? Rectangle{area.x, y, area.width, 1} : Rectangle{left - 6, y, 1, height},
                         theme::control);
            const int title_width = std::min(width_of(row.title), 120);
            const int place_width = std::min(width_of(row.place), right - left - title_width - theme::margin);
            const int mode_width = width_of(row.mode);
            widgets.label({left, y + 3, title_width, line}, row.title, row.depth == 0 ? theme::text : theme::faint);
            widgets.label({right - place_width, y + 3, place_width, line}, row.place, theme::faint);
            widgets.label({left + 12, y + 3 + line, right - left - 16 - mode_width, line}, row.lock, theme::accent);
            widgets.label({right - mode_width, y + 3 + line, mode_width, line}, row.mode, theme::gold);
        }
        y += height;
    }
    widgets.end_scroll(scroll_, y);
    return clicked;
}

}  // namespace sample
