cmake_minimum_required(VERSION 3.20)
project(hone VERSION 0.1.0 DESCRIPTION "A GPU shader optimizer and compiler" LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" hone_is_top_level)
if(hone_is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(HONE_BUILD_TOOLS "Build the command line" ${hone_is_top_level})
option(HONE_BUILD_TESTS "Build the tests (needs cmocka)" OFF)
option(HONE_BUILD_BENCH "Build the benchmarks (needs SPIRV-Tools)" OFF)
option(HONE_INSTALL "Add hone to what the project installs" ${hone_is_top_level})
option(HONE_WERROR "Treat warnings as errors" OFF)
option(HONE_STATIC_PROGRAM "Link the program statically, so that it starts sooner" ON)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Contraction would let the host's compiler change the bits of folded constants.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes
  -Wmissing-prototypes -Wundef -Wvla -Wformat=2 $<$<BOOL:${HONE_WERROR}>:-Werror>)
include_directories(include src)

# Sets `out` to the sources of the given folders of src/, so a new file needs no build change.
function(hone_sources out)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  set(${out} ${files} PARENT_SCOPE)
endfunction()

include(cmake/library.cmake)
if(HONE_BUILD_TOOLS)
  include(cmake/tools.cmake)
  add_subdirectory(examples)
endif()
include(cmake/public.cmake)
if(HONE_INSTALL)
  include(cmake/install.cmake)
endif()
if(HONE_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(HONE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
