#include "engine/game.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "engine/template_reader.hpp"
#include "engine/world_data.hpp"

namespace sample {

namespace {

/// FNV-1a.
class StateHash {
public:
    template <class Bytes>
    void add(const Bytes& bytes) {
        for (const auto byte : bytes) value = (value ^ static_cast<std::uint8_t>(byte)) * prime;
        value *= prime;
    }
    void add(const std::vector<bide::StackFrame>& stack, const std::optional<bide::LockInfo>& lock) {
        for (const bide::StackFrame& frame : stack) add(frame.function + ":" + std::to_string(frame.line));
        if (lock) add(lock->text);
    }

    std::uint64_t value = 0xCBF2'9CE4'8422'2325;

private:
    static constexpr std::uint64_t prime = 0x100'0000'01B3;
};

std::string stamps_of_scripts(const std::string& folder) {
    namespace fs = std::filesystem;
    std::set<std::string> stamps;
    std::error_code problem;
    for (fs::recursive_directory_iterator entry(folder, problem); !problem && entry != end(entry);
         entry.increment(problem)) {
        if (entry->path().extension() != ".bide" && entry->path().extension() != ".po") continue;
        // An editor may have the file away for a moment, which is then a change like any other.
        std::error_code ignored;
        stamps.insert(entry->path().string() + " " + std::to_string(entry->file_size(ignored)) + " " +
                      std::to_string(entry->last_write_time(ignored).time_since_epoch().count()));
    }
    std::string all;
    for (const std::string& stamp : stamps) all += stamp;
    return all;
}

}  // namespace

Game::Game(GameOptions options)
    : options_(std::move(options)),
      pool_(options_.threads),
      content_{.scripts_folder = options_.data + "/scripts",
               .scenes_folder = options_.data + "/scenes",
               .on_story = options_.on_story,
               .on_error = options_.on_error,
               .trace = options_.trace,
               .compiled = options_.compiled,
               .debug_server = options_.debug_server,
               .on_line = options_.on_line,
               .on_sound = options_.on_sound,
               .shell = options_.shell},
      history_({.entries = static_cast<std::size_t>(std::max(options_.rewind_frames, 0)) + 1}) {}

bide::Status Game::start(const std::string& room, std::optional<Scene> scene) {
    script_stamps_ = stamps_of_scripts(content_.scripts_folder);
    bide::Result<Templates> templates = read_templates(content_.scripts_folder);
    if (!templates) return templates.error();
    Content before = content_;
    content_.templates = std::move(*templates);
    content_.given_scenes.clear();
    if (scene) content_.given_scenes.emplace(room, std::move(*scene));
    auto session = std::make_unique<Session>(content_);
    session->take_debugger();
    if (const bide::Status begun = session->begin(room); !begun) {
        content_ = std::move(before);
        if (session_) session_->take_debugger();
        return begun.error();
    }
    replace_session(std::move(session));
    forget_after(0);
    remember();
    return {};
}

bide::Status Game::frame(Buttons held) {
    const std::uint64_t before = world().frame;
    session_->frame(held, pool_);
    // A rewind passes over the time in menus.
    if (world().frame != before) remember();
    if (!options_.stress) return {};
    const bide::Result<std::vector<std::uint8_t>> bytes = save();
    const bide::Result<bide::Save> opened = bytes ? bide::Save::open(*bytes) : bytes.error();
    return opened ? open(*opened) : opened.error();
}

// A frame that cannot be kept leaves a gap to rewind over, and the game goes on.
void Game::remember() {
    if (options_.rewind_frames <= 0) return;
    KeptRooms rooms = std::exchange(session_->world.kept_rooms, {});
    const std::vector<std::uint8_t> world = pack_world(session_->world);
    session_->world.kept_rooms = rooms;
    if (const bide::Status recorded = history_.record(session_->vm, {.host_data = world}); !recorded) {
        if (options_.on_error) options_.on_error(recorded.error());
        return;
    }
    kept_rooms_of_history_.push_back(std::move(rooms));
    while (kept_rooms_of_history_.size() > history_.size()) kept_rooms_of_history_.pop_front();
}

void Game::forget_after(std::size_t entries) {
    history_.truncate(entries);
    kept_rooms_of_history_.resize(history_.size());
}

void Game::show_title() {
    if (content_.shell != nullptr) session_->open_menu("title");
}

bide::Status Game::set_language(const std::string& tag) {
    if (const bide::Status set = session_ ? session_->vm.set_language(tag) : bide::Status(); !set) return set.error();
    content_.language = tag;
    return {};
}

bide::Result<std::vector<std::uint8_t>> Game::save() {
    const std::vector<std::uint8_t> world = pack_world(session_->world);
    return session_->vm.save({.label = session_->world.scene.title, .host_data = world});
}

bide::Status Game::begin_snapshot() {
    const std::vector<std::uint8_t> world = pack_world(session_->world);
    bide::Status begun = session_->vm.begin_snapshot({.label = session_->world.scene.title, .host_data = world});
    if (begun) is_taking_snapshot_ = true;
    return begun;
}

bide::Result<std::optional<bide::Snapshot>> Game::snapshot_while(const std::function<bool()>& has_time) {
    if (hurried_snapshot_) return *std::exchange(hurried_snapshot_, std::nullopt);
    bide::Result<std::optional<bide::Snapshot>> taken = session_->vm.snapshot_while(has_time);
    is_taking_snapshot_ = taken && !*taken;
    return taken;
}

void Game::replace_session(std::unique_ptr<Session> session) {
    if (is_taking_snapshot_) hurried_snapshot_ = snapshot_while([] { return true; });
    session_ = std::move(session);
}

// The new session is made beside the old, which it replaces only once it is whole.
bide::Status Game::open(const bide::Save& save) {
    auto session = std::make_unique<Session>(content_);
    if (const bide::Status loaded = session->load(save); !loaded) return loaded.error();
    session->take_debugger();
    replace_session(std::move(session));
    return {};
}

bide::Status Game::load(std::span<const std::uint8_t> bytes) {
    const bool was_at_title = !world().title.empty();
    const bide::Result<bide::Save> save = bide::Save::open(bytes);
    if (const bide::Status opened = save ? open(*save) : save.error(); !opened) return opened.error();
    session_->close_menu();
    // The game behind the title was never played, so a rewind must not lead into it.
    if (was_at_title) forget_after(0);
    remember();
    return {};
}

bide::Status Game::rewind(std::size_t frames) {
    if (history_.size() < 2) return bide::Error{"index", "there is nothing earlier to go back to"};
    const std::size_t newest = history_.size() - 1;
    const std::size_t index = newest - std::min(frames, newest);
    if (const bide::Status opened = open(*history_.at(index)); !opened) return opened.error();
    session_->world.kept_rooms = kept_rooms_of_history_[index];
    forget_after(index + 1);
    return {};
}

bide::Result<bide::LoadReport> Game::reload() {
    bide::Result<Templates> templates = read_templates(content_.scripts_folder);
    if (!templates) return templates.error();
    bide::Result<bide::LoadReport> report = session_->vm.reload();
    if (!report) return report;
    content_.templates = std::move(*templates);
    session_->take_debugger();
    return report;
}

bool Game::have_scripts_changed() {
    std::string stamps = stamps_of_scripts(content_.scripts_folder);
    std::swap(stamps, script_stamps_);
    return stamps != script_stamps_;
}

bide::Result<std::uint64_t> Game::hash() {
    const bide::Result<std::vector<std::uint8_t>> bytes = session_->vm.save();
    const bide::Result<bide::Save> opened = bytes ? bide::Save::open(*bytes) : bytes.error();
    const bide::Result<bide::SaveContents> contents = opened ? opened->inspect() : opened.error();
    if (!contents) return contents.error();
    StateHash hash;
    hash.add(pack_world(session_->world, Pointers::zero));
    for (const bide::GlobalInfo& global : contents->globals) hash.add(global.name + "=" + global.text);
    for (const bide::ProcessInfo& process : contents->processes) {
        hash.add(std::to_string(process.number) + " of " + std::to_string(process.owner));
        hash.add(process.stack, process.lock);
        for (const bide::BranchInfo& branch : process.branches) hash.add(branch.stack, branch.lock);
    }
    return hash.value;
}

}  // namespace sample
