play_sources = files('input.cpp', 'play_screen.cpp', 'recording.cpp')
