# libhone alone, as a part of another project, with the program that compares machines.
cmake_minimum_required(VERSION 3.20)
project(digest C)
add_subdirectory(../.. hone)
add_executable(digest digest.c)
target_link_libraries(digest PRIVATE hone::hone pthread)
