#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "bide/options.hpp"

namespace bide::runtime {

// The text of one version of a script. A VM, its bundle and its snapshots share it.
using SharedSource = std::shared_ptr<const std::string>;

// What a bundle holds. Each source is decoded, and its comments are blank.
class BundleContents {
public:
    struct Versions {
        SharedSource current;                      // Null if only earlier releases have the script.
        std::map<uint64_t, SharedSource> earlier;  // By hash.
    };
    using Scripts = std::map<std::string, Versions, std::less<>>;

    // Null for an empty one.
    static const BundleContents* of(const Bundle& bundle) { return bundle.contents_.get(); }

    // Each gives false if another source has the same hash. The current ones must come first.
    bool add_current(std::string_view name, std::string_view source);
    bool add_earlier(std::string_view name, std::string_view source);

    // A current script or a catalogue, as a loader would give it.
    std::optional<Source> load(std::string_view name) const;
    // Of any release and under any name, as the host may have renamed a script. Null if there is none.
    SharedSource find(uint64_t hash) const;
    const Scripts& scripts() const { return scripts_; }

    std::map<std::string, std::string, std::less<>> catalogues;  // By names such as `locale/fr.po`.

private:
    SharedSource share(uint64_t hash, std::string_view source);

    Scripts scripts_;
    std::map<uint64_t, SharedSource> by_hash_;
};

}  // namespace bide::runtime
