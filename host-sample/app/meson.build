# Only these need SDL and CLI11, so the tests and the benchmark link without them.
program_sources = files('main.cpp', 'report.cpp', 'run.cpp', 'speaker.cpp', 'window.cpp')
