editor_sources = files(
  'dialog.cpp',
  'document.cpp',
  'editor.cpp',
  'file_commands.cpp',
  'inspector.cpp',
  'line_entry.cpp',
  'palette.cpp',
  'process_panel.cpp',
  'scene_tools.cpp',
  'widgets.cpp',
)
