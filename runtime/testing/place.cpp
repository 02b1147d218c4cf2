#include "runtime/testing/place.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bide/files.hpp>
#include <system_error>
#include <utility>

#include "base/letter_case.hpp"
#include "runtime/api/paths.hpp"
#include "runtime/api/system.hpp"

namespace bide::runner {

namespace fs = std::filesystem;

Placement place_of(const fs::path& file, const std::string& root) {
    const std::string stem = paths::text(file.stem());
    Loader beside = directory(paths::text(file.parent_path()));
    const fs::path own_folder = file.has_parent_path() ? file.parent_path() : ".";
    if (root.empty()) return {stem, std::move(beside), true, own_folder};

    // Only the folders are resolved, since the file may be a link to somewhere else.
    std::error_code problem;
    const fs::path folder = paths::relative(own_folder, paths::from(root), problem);
    if (!problem && !folder.empty() && *folder.begin() != "..") {
        return {paths::text((folder / file.stem()).lexically_normal()), directory(root)};
    }

    // The test of a script often has that script's name, so it needs another.
    const std::string name = std::string(outside_prefix) + stem;
    auto loader = [name, stem, beside, inside = directory(root)](std::string_view wanted) {
        if (wanted == name) return beside(stem);
        Result<Source> source = inside(wanted);
        // With the file's own name, a slip would have it start itself for ever.
        if (source || wanted == stem) return source;
        Result<Source> other = beside(wanted);
        return other ? other : source;
    };
    return {name, std::move(loader), false, own_folder};
}

std::string passed_over_warning(const fs::path& file) {
    const std::string extension = paths::text(file.extension());
    if (extension == ".bide" || base::lower_ascii_text(extension) != ".bide") return {};
    return fmt::format("warning: {} is passed over, as a script's name must end in .bide, in small letters",
                       paths::text(file));
}

Status check_root(const std::string& root) {
    std::error_code problem;
    if (root.empty() || fs::is_directory(paths::from(root), problem)) return {};
    return Error{"file", fmt::format("cannot use {} as the root: {}", root,
                                     problem ? detail::reason_of(problem) : "it is not a folder")};
}

}  // namespace bide::runner
