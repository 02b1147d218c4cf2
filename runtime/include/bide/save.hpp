// Saves apart from any VM. A Snapshot and a Save never change, own their bytes, are cheap to copy, and may be used on
// any thread. An empty one gives `usage` errors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bide/convert.hpp"
#include "bide/detail/core.hpp"
#include "bide/error.hpp"
#include "bide/info.hpp"
#include "bide/options.hpp"

namespace bide {

namespace detail {
struct SnapshotData;
struct SaveData;
class LoadingData;
}  // namespace detail

/// What rides along in a save. It is copied.
struct SaveOptions {
    std::string_view label{};                   ///< UTF-8, for a load menu.
    std::span<const std::uint8_t> host_data{};  ///< The host's world, each object with its pointer.
};

/// Something that a save knows by another name.
struct Alias {
    std::string saved_name{};
    std::string name{};
};

/// How a save is to meet a game that has been patched since.
struct LoadOptions {
    bool dry_run = false;  ///< Only makes the report. The VM's state and handles stay as they are.
    /// The numbers of processes to leave out. They count as cancelled, but run no `defer` block and no handler.
    std::vector<std::uint64_t> drop{};
    std::vector<Alias> renamed_natives{};
    std::vector<Alias> renamed_scripts{};
    /// Runs no source but the loader's. A process that cannot move is dropped, and calling a function that cannot is
    /// a `script` error.
    bool refuse_saved_source = false;
    /// The prefixes of mods to leave out, as by Vm::remove_mod. Their processes are dropped.
    std::vector<std::string> removed_mods{};
};

/// The state of a VM at one moment, from Vm::snapshot.
class Snapshot {
public:
    /// Compresses it into the bytes of a save. The VM may run on meanwhile, or be destroyed.
    /// Errors: `save`, `memory`.
    [[nodiscard]] Result<std::vector<std::uint8_t>> pack() const;

private:
    friend class Vm;

    std::shared_ptr<const detail::SnapshotData> data_;
};

/// A save that has been checked and unpacked, or an entry of a History, for Vm::load.
class Save {
public:
    /// Errors: `save` if it is cut, damaged, foreign or newer, or unpacks to more than `size_limit` bytes; `memory`.
    [[nodiscard]] static Result<Save> open(std::span<const std::uint8_t> bytes,
                                           std::size_t size_limit = default_save_size);

    /// Reads the header without unpacking the rest, for a load menu. Errors: as for `open`.
    [[nodiscard]] static Result<SaveHeader> read_header(std::span<const std::uint8_t> bytes);

    /// This and the host data live as long as this Save or a copy of it.
    [[nodiscard]] const SaveHeader& header() const noexcept;

    [[nodiscard]] std::span<const std::uint8_t> host_data() const noexcept;

    /// Describes everything in it. That needs no VM and no natives, and runs no script. Errors: `save`, `memory`.
    [[nodiscard]] Result<SaveContents> inspect() const;
    /// The same for a save that was made with a bundle.
    [[nodiscard]] Result<SaveContents> inspect(const Bundle& bundle) const;

private:
    friend class History;
    friend class Vm;

    std::shared_ptr<const detail::SaveData> data_;
};

/// A load under way, from Vm::begin_load. Its copies stand for the same load, and may be used and dropped on any
/// thread.
///
/// It holds the new state until Vm::finish_load, and the old one afterwards, under a memory cap of its own. The last
/// copy frees that as it is dropped. If the VM is destroyed first, that waits for a `read` under way, and frees it.
class Loading {
public:
    /// Does the costly part of the load, while the VM runs on. A second call gives the same answer.
    /// It calls the VM's allocator, loader and Options::translate on this thread, so they must allow two threads at
    /// once. Errors: `save` as for Vm::load; `memory`; `usage` if it is empty or finished, or its VM has been
    /// destroyed.
    [[nodiscard]] Status read() const;

private:
    friend class Vm;

    std::shared_ptr<detail::LoadingData> data_;
};

/// Tells a load which new object takes the place of each old one.
class ObjectStore {
public:
    /// `previous_pointer` is what Vm::pointer gave when the save was made. For a class with no bound base that is its
    /// address, or its entity id. `object` is a reference, a pointer or an entity; Vm::load refuses null or a handle.
    /// The Object takes the class that it is added as, so add it as its own and not as a base. An object that the save
    /// does not know is ignored.
    void add(std::uint64_t previous_pointer, ObjectRef object) {
        matches_.push_back({previous_pointer, object.type_, object.pointer_});
    }

private:
    friend class detail::Core;

    struct Match {
        std::uint64_t previous_pointer;
        const detail::TypeKey* type;
        std::uint64_t pointer;
    };

    std::vector<Match> matches_;
};

}  // namespace bide
