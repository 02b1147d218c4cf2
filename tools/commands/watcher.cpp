#include "tools/commands/watcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <thread>
#include <utility>

#include "tools/commands/load_report.hpp"
#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

/// An edit takes two looks, and so arrives within a fifth of a second.
constexpr std::chrono::milliseconds between_looks{100};

std::optional<std::string> contents_of(const Result<Source>& source) {
    return source ? std::optional(source->bytes) : std::nullopt;
}

void reload(Vm& vm) {
    const Result<LoadReport> report = vm.reload();
    if (!report) {
        show_error(report.error());
        complain("nothing was reloaded, and the run goes on");
        return;
    }
    for (const std::string& script : report->changed_scripts) complain(fmt::format("reloaded \"{}\"", script));
    for (const std::string& name : report->changed_catalogues) complain(fmt::format("reloaded \"{}\"", name));
    warn_of(*report);
}

}  // namespace

Watcher::Watcher(Loader loader, double tick_seconds)
    : loader_(std::move(loader)),
      tick_(std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(tick_seconds))) {}

Loader Watcher::loader() {
    return [this](std::string_view name) {
        Result<Source> source = loader_(name);
        known_[std::string(name)] = contents_of(source);
        return source;
    };
}

void Watcher::before_tick(Vm& vm) {
    // Output to a pipe would otherwise wait for a full buffer. A failure stays in the stream's error flag.
    (void)std::fflush(stdout);
    // Time that was lost, as at a prompt, is not made up in a rush.
    next_tick_ = std::max(next_tick_ + tick_, Clock::now());
    std::this_thread::sleep_until(next_tick_);
    if (next_tick_ < next_look_) return;
    if (has_settled_edit()) reload(vm);
    next_look_ = Clock::now() + between_looks;
}

// While an editor saves, the file may be missing or half written, so an edit counts once it is seen twice running.
bool Watcher::has_settled_edit() {
    Contents edits;
    for (const auto& [name, known] : known_) {
        std::optional<std::string> contents = contents_of(loader_(name));
        if (contents != known) edits.emplace(name, std::move(contents));
    }
    if (edits.empty() || edits != edits_) {
        edits_ = std::move(edits);
        return false;
    }
    for (auto& [name, contents] : edits) known_[name] = std::move(contents);
    edits_.clear();
    return true;
}

}  // namespace bide::tools
