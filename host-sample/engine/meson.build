engine_sources = files(
  'entity_class.cpp', 'game.cpp', 'natives.cpp', 'session.cpp', 'systems.cpp', 'template_reader.cpp', 'thread_pool.cpp',
  'world_check.cpp', 'world_data.cpp',
)
