// Scenes as YAML, for people and for version control.
#pragma once

#include <bide/error.hpp>
#include <string>
#include <string_view>

#include "scene/comments.hpp"
#include "scene/scene.hpp"

namespace sample {

inline constexpr int scene_format_version = 1;
/// In bytes. It bounds the time and the memory that reading takes.
inline constexpr std::size_t largest_scene_file = std::size_t{4} << 20U;

/// The entities come out sorted by UUID, so their order in the file means nothing. It sets `comments`, if given.
/// Errors: `scene`, with a message that begins `PATH:LINE: `.
bide::Result<Scene> parse_scene(std::string_view bytes, const std::string& path, const Templates& templates,
                                Comments* comments = nullptr);

/// Each entity lists only how it differs from its template, so a change to that reaches it.
std::string write_scene(const Scene& scene, const Templates& templates, const Comments& comments = {});

/// Errors: those of `parse_scene`; `file`.
bide::Result<Scene> load_scene(const std::string& path, const Templates& templates, Comments* comments = nullptr);

/// After a failure the old file is whole. Errors: `file`.
bide::Status save_scene(const Scene& scene, const std::string& path, const Templates& templates,
                        const Comments& comments = {});

}  // namespace sample
