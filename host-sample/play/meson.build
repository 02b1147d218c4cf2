play_sources = files('input.cpp', 'languages.cpp', 'play_screen.cpp', 'recording.cpp', 'save_slots.cpp', 'settings.cpp')
