cmake_minimum_required(VERSION 3.16)
project(minimal_c C)

find_package(bide REQUIRED)

add_executable(minimal-c main.c)
set_target_properties(minimal-c PROPERTIES C_STANDARD 99)
target_link_libraries(minimal-c PRIVATE bide::bide)
