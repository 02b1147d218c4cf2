sound_sources = files('mixer.cpp', 'sounds.cpp')
