#include "engine/game.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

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
        if (entry->path().extension() != ".bide") continue;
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
               .debug_server = options_.debug_server},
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
    session_ = std::move(session);
    history_.truncate(0);
    remember();
    return {};
}

bide::Status Game::frame(Buttons held) {
    session_->frame(held, pool_);
    remember();
    if (!options_.stress) return {};
    const bide::Result<std::vector<std::uint8_t>> bytes = save();
    const bide::Result<bide::Save> opened = bytes ? bide::Save::open(*bytes) : bytes.error();
    return opened ? open(*opened) : opened.error();
}

// A frame that cannot be kept leaves a gap to rewind over, and the game goes on.
void Game::remember() {
    if (options_.rewind_frames <= 0) return;
    const std::vector<std::uint8_t> world = pack_world(session_->world);
    const bide::Status recorded = history_.record(session_->vm, {.host_data = world});
    if (!recorded && options_.on_error) options_.on_error(recorded.error());
}

bide::Result<std::vector<std::uint8_t>> Game::save() {
    const std::vector<std::uint8_t> world = pack_world(session_->world);
    return session_->vm.save({.label = session_->world.scene.title, .host_data = world});
}

// The new session is made beside the old, which it replaces only once it is whole.
bide::Status Game::open(const bide::Save& save) {
    auto session = std::make_unique<Session>(content_);
    if (const bide::Status loaded = session->load(save); !loaded) return loaded.error();
    session->take_debugger();
    session_ = std::move(session);
    return {};
}

bide::Status Game::load(std::span<const std::uint8_t> bytes) {
    const bide::Result<bide::Save> save = bide::Save::open(bytes);
    if (const bide::Status opened = save ? open(*save) : save.error(); !opened) return opened.error();
    remember();
    return {};
}

bide::Status Game::rewind(std::size_t frames) {
    if (history_.size() < 2) return bide::Error{"index", "there is nothing earlier to go back to"};
    const std::size_t newest = history_.size() - 1;
    const std::size_t index = newest - std::min(frames, newest);
    if (const bide::Status opened = open(*history_.at(index)); !opened) return opened.error();
    history_.truncate(index + 1);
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
