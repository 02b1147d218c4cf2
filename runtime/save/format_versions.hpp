#pragma once

#include <cstdint>

// The writer writes only the newest format, and the reader reads every one. Once a version has a folder in
// tests/frozen, a further change to the layout belongs to the next.
namespace bide::runtime {

constexpr uint32_t save_format_version = 2;

// Each change since version 1, with the version that brought it. The reader asks for one by name.
enum class FormatChange : uint8_t {
    read_only_objects = 2,
    errors_of_failed_processes = 2,
    stores_of_ended_starts = 2,
    long_strings = 2,
    runs = 2,
    renames = 2,
    object_data = 2,
    kept = 2,
    host_constants = 2,
    overloads = 2,
    dialogue = 2,
    variations = 2,
    mods = 2,
    blank_comments = 2,
    bundles = 2,
    parcels = 2,
    groups = 2,
};

constexpr bool format_has(uint32_t version, FormatChange change) { return version >= static_cast<uint32_t>(change); }

}  // namespace bide::runtime
