# A small engine that uses hone: from HONE_URL if that is set, else an installed one.
cmake_minimum_required(VERSION 3.20)
project(engine C CXX)

if(HONE_URL)
  include(FetchContent)
  FetchContent_Declare(hone GIT_REPOSITORY ${HONE_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hone)
else()
  find_package(hone 0.1 REQUIRED)
endif()

add_executable(engine engine.cpp clash.c)
target_link_libraries(engine PRIVATE hone::hone)
add_executable(engine_shared engine.cpp clash.c)
target_link_libraries(engine_shared PRIVATE hone::shared)
target_compile_options(engine PRIVATE -Wall -Wextra -Wpedantic -Werror)

if(NOT HONE_URL)
  add_executable(tools tools.cpp clash.c)
  target_link_libraries(tools PRIVATE hone::spirv-tools hone::hone)
  add_executable(tools_shared tools.cpp clash.c)
  target_link_libraries(tools_shared PRIVATE hone::spirv-tools-shared hone::shared)
endif()

hone_add_shaders(shaders
  SOURCES shaders/flat.frag shaders/post/tint.frag.glsl
  INCLUDE_DIRECTORIES common
  DEFINITIONS GAIN=2.5
  OPTIONS -Os --strip-debug)
