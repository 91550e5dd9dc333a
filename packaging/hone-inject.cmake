# For -DCMAKE_PROJECT_INCLUDE=, which puts hone into a client's build with no change to its files.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/hone-config.cmake")
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL hone_replace_spirv_tools_opt)
