# Only these need SDL and CLI11, so the benchmark and most tests link without them.
window_sources = files('gamepads.cpp', 'keyboard.cpp', 'speaker.cpp', 'window.cpp')
program_sources = files('main.cpp', 'report.cpp', 'run.cpp') + window_sources
