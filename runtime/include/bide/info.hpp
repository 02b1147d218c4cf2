// Descriptions of what a VM or a save holds. They are copies, and do not change when the VM does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bide/error.hpp"

namespace bide {

/// A registered Object.
struct ObjectInfo {
    std::uint64_t serial = 0;
    std::string class_name{};
    std::uint64_t pointer = 0;  ///< Its address as its root class, or its entity id.
};

enum class ProcessState : std::uint8_t {
    running,
    ready,  ///< In the ready queue.
    locked,
    listening,  ///< A listener made by `on` or `inbox`.
    finished,
    failed,
    cancelled,
};

enum class LockKind : std::uint8_t {
    event,
    ticks,    ///< `wait_ticks`
    time,     ///< `wait`
    process,  ///< `await`
    ticket,
    together,
    race,
    inbox,  ///< `take`
};

/// What a process, a branch or a listener is waiting for.
struct LockInfo {
    LockKind kind = LockKind::event;
    std::string native{};      ///< The host's native that made the lock. Empty if the language made it.
    std::string event{};       ///< For LockKind::event.
    std::uint64_t object = 0;  ///< The serial of the event's Object, or 0 for a global event.
    std::string text{};        ///< For people, to follow "waiting for": `"Opened" on <Sprite 1>`, `tick 40`.
};

/// A branch of `together` or `race`.
struct BranchInfo {
    std::uint32_t depth = 1;          ///< 1 for a branch of the process itself, 2 for a branch of that, and so on.
    std::vector<StackFrame> stack{};  ///< Innermost call first.
    std::optional<LockInfo> lock{};
};

struct ProcessInfo {
    std::uint64_t number = 0;
    ProcessState state = ProcessState::finished;
    std::uint64_t owner = 0;          ///< The serial of its owner, or 0.
    std::vector<StackFrame> stack{};  ///< Innermost call first.
    std::optional<LockInfo> lock{};
    std::vector<BranchInfo> branches{};  ///< Flat, each before its own branches, since they nest very deep.
    bool paused = false;
    bool skipping = false;
    std::size_t payloads = 0;  ///< In an inbox.
    bool stowed = false;       ///< Its stack, or a listener's function, is in a parcel.
    std::string group{};       ///< Its name. Empty once the process has ended.
};

/// The part of a save that a load menu shows.
struct SaveHeader {
    std::uint32_t version = 0;  ///< Of the save format.
    std::string label{};
    std::uint64_t ticks = 0;
    double time = 0;  ///< Game seconds.
};

struct GlobalInfo {
    std::string name{};  ///< Without the `$`.
    std::string text{};  ///< As `str` writes it inside a list.
};

/// What a save holds.
struct SaveContents {
    SaveHeader header{};
    std::vector<GlobalInfo> globals{};
    std::vector<ObjectInfo> objects{};     ///< By serial.
    std::vector<ProcessInfo> processes{};  ///< By number.
};

/// What became of a process when it met the scripts as they are now.
enum class ProcessFate : std::uint8_t {
    unchanged,      ///< None of its code was edited.
    moved,          ///< All of it now runs the new source.
    on_old_source,  ///< Some of it goes on in the old source, and is tried again at each lock and loop round.
    dropped,        ///< As LoadOptions asked.
};

struct ProcessReport {
    std::uint64_t number = 0;
    ProcessFate fate = ProcessFate::unchanged;
    /// The innermost place that stayed behind, with its old line; else the innermost that moved, with its new line.
    /// Empty if it is unchanged.
    std::string file{};
    std::uint32_t line = 0;
    std::string reason{};  ///< Why it stayed behind.
    /// An event that it is still locked on, though its new statement no longer names it. It may never be raised.
    std::string unnamed_event{};
};

/// A field that a patch has taken out of a struct, while some instances held something in it.
struct LostField {
    std::string script{};
    std::string name{};  ///< Such as `Quest.step`.
    std::uint64_t instances = 0;
    std::string example{};  ///< What one of them held, as `str` writes it inside a list.
};

/// What a load or a reload did, and what it could not keep.
struct LoadReport {
    std::vector<ProcessReport> processes{};       ///< Listeners too, by number.
    std::vector<ObjectInfo> unmatched_objects{};  ///< The store had no match for these, so they are gone.
    std::vector<std::string> missing_natives{};   ///< Calling one of these fails when it is reached.
    std::vector<std::string> missing_classes{};   ///< Their Objects are gone.
    /// Scripts that are deleted or no longer compile. What was running them goes on in the old source.
    std::vector<std::string> missing_scripts{};
    std::vector<Error> script_errors{};  ///< For each of those, in the same order, why.
    std::vector<std::string> changed_scripts{};
    std::vector<LostField> lost_fields{};
    std::vector<std::string> changed_catalogues{};  ///< After a reload, by name: `locale/pt.po`.
};

}  // namespace bide
