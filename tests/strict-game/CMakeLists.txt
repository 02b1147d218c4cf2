# A game whose settings would all break Bide, and which checks that Bide changes none of them. tests/packaging builds it.
cmake_minimum_required(VERSION 3.16)
project(game CXX)

set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_FLAGS "-fno-rtti -ffast-math")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(BUILD_SHARED_LIBS ON)
add_compile_options(-fno-exceptions -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
file(WRITE "${CMAKE_BINARY_DIR}/own/base/names.hpp" "#error This is the game's header.\n")
include_directories("${CMAKE_BINARY_DIR}/own")

# The game has its own copy of one library, and the system has the rest.
add_library(own-hash INTERFACE)
add_library(xxHash::xxhash ALIAS own-hash)
target_compile_definitions(own-hash INTERFACE USES_OWN_HASH)

set(BIDE_DEBUG_SERVER ON CACHE BOOL "")
add_subdirectory("${BIDE}" bide)

get_cmake_property(names CACHE_VARIABLES)
list(FILTER names EXCLUDE REGEX "^(_|CMAKE_|FETCHCONTENT_|FIND_PACKAGE_|BIDE|bide_|game_)|_DIR$")
if(names OR CMAKE_BUILD_TYPE OR CMAKE_PROJECT_VERSION)
  message(FATAL_ERROR "Bide has set the build type, the version, or these: ${names}")
endif()

add_executable(minimal main.cpp)
target_link_libraries(minimal PRIVATE bide::bide)
add_library(plugin main.cpp)
target_link_libraries(plugin PRIVATE bide::bide)
target_link_options(plugin PRIVATE -Wl,--no-undefined)
add_executable(runner EXCLUDE_FROM_ALL runner.cpp)
target_link_libraries(runner PRIVATE bide::testing)
add_executable(debugged EXCLUDE_FROM_ALL debugged.cpp)
target_link_libraries(debugged PRIVATE bide::debug)
add_executable(game game.cpp)
target_link_libraries(game PRIVATE bide::bide)
bide_compile_scripts(game scripts HOST host.json)
