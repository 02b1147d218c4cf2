view_sources = files(
  'art.cpp', 'art_reader.cpp', 'font.cpp', 'canvas.cpp', 'dialogue_box.cpp', 'game_view.cpp', 'hud.cpp', 'lighting.cpp',
  'scene_view.cpp', 'text.cpp', 'tile_view.cpp',
)
