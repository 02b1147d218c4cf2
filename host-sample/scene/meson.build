scene_sources = files(
  'comments.cpp', 'fields.cpp', 'scene.cpp', 'scene_reader.cpp', 'scene_writer.cpp', 'text.cpp', 'uuid.cpp',
  'yaml_layout.cpp', 'yaml_tree.cpp',
)
