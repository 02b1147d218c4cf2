executable('minimal-host', 'minimal/main.cpp', dependencies: bide_dep)
