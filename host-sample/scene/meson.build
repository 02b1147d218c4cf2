scene_sources = files(
  'fields.cpp', 'scene.cpp', 'scene_reader.cpp', 'scene_writer.cpp', 'text.cpp', 'uuid.cpp', 'yaml_tree.cpp',
)
