cmake_minimum_required(VERSION 3.16)
# Bide is written in C++, so its library must be linked as that.
project(minimal_c C CXX)

find_package(bide REQUIRED)

add_executable(minimal-c main.c)
set_target_properties(minimal-c PROPERTIES C_STANDARD 99 LINKER_LANGUAGE CXX)
target_link_libraries(minimal-c PRIVATE bide::bide)
