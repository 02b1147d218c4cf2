engine_sources = files(
  'entity_class.cpp', 'game.cpp', 'menu_natives.cpp', 'natives.cpp', 'rooms.cpp', 'session.cpp', 'systems.cpp',
  'template_reader.cpp', 'texts.cpp', 'thread_pool.cpp', 'world_check.cpp', 'world_data.cpp',
)
