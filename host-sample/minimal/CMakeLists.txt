cmake_minimum_required(VERSION 3.16)
project(minimal CXX)

find_package(bide REQUIRED)

add_executable(minimal main.cpp)
target_link_libraries(minimal PRIVATE bide::bide)
