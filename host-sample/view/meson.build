view_sources = files(
  'art.cpp', 'art_reader.cpp', 'canvas.cpp', 'dialogue_box.cpp', 'font.cpp', 'game_view.cpp', 'hud.cpp', 'lighting.cpp',
  'menu_view.cpp', 'scene_view.cpp', 'text.cpp', 'tile_view.cpp',
)
