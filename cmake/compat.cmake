# libhone-spirv-tools: spirv-opt's flags, behind SPIRV-Tools' C optimizer API.
file(GLOB compat_sources CONFIGURE_DEPENDS src/compat/*.c)
add_library(hone_compat OBJECT ${compat_sources})
add_library(hone_compat_c OBJECT src/compat/library/optimizer.c)
set_target_properties(hone_compat hone_compat_c PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Each holds all that it needs of libhone, and the shared one exports none of it.
add_library(hone_spirv_tools_static STATIC
  $<TARGET_OBJECTS:hone_compat_c> $<TARGET_OBJECTS:hone_compat> $<TARGET_OBJECTS:hone_objects>)
target_link_libraries(hone_spirv_tools_static PUBLIC ${hone_libm})
add_library(hone_spirv_tools_shared SHARED
  $<TARGET_OBJECTS:hone_compat_c> $<TARGET_OBJECTS:hone_compat>)
target_link_libraries(hone_spirv_tools_shared PRIVATE hone_static)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(hone_spirv_tools_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()
set_target_properties(hone_spirv_tools_static hone_spirv_tools_shared PROPERTIES
  OUTPUT_NAME hone-spirv-tools)

# libhone-spirv-tools-opt: the same behind spvtools::Optimizer, where there is a C++ compiler for the
# target and SPIRV-Tools' header. The newest header gives a library that serves every client.
option(HONE_BUILD_SPIRV_TOOLS_OPT "Build the library with spvtools::Optimizer, if possible" ON)
if(NOT HONE_BUILD_SPIRV_TOOLS_OPT OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_COMPILER))
  return()
endif()
find_path(HONE_SPIRV_TOOLS_INCLUDE_DIR spirv-tools/optimizer.hpp
  HINTS ${spirv-tools_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/.tools/spirv-tools/include)
if(HONE_SPIRV_TOOLS_INCLUDE_DIR)
  include(CheckLanguage)
  check_language(CXX)
endif()
if(NOT HONE_SPIRV_TOOLS_INCLUDE_DIR OR NOT CMAKE_CXX_COMPILER)
  message(STATUS "No C++ compiler or no spirv-tools/optimizer.hpp, so no libhone-spirv-tools-opt")
  return()
endif()
enable_language(CXX)

add_library(hone_compat_cpp OBJECT src/compat/optimizer.cpp)
target_include_directories(hone_compat_cpp SYSTEM PRIVATE ${HONE_SPIRV_TOOLS_INCLUDE_DIR})
set_target_properties(hone_compat_cpp PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_STANDARD 17
  CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET default
  VISIBILITY_INLINES_HIDDEN ON)
file(READ ${HONE_SPIRV_TOOLS_INCLUDE_DIR}/spirv-tools/optimizer.hpp header)
if(header MATCHES "RegisterSizePasses[(]bool")
  target_compile_definitions(hone_compat_cpp PRIVATE HONE_RECIPES_TAKE_BOOL)
endif()
if(header MATCHES "RegisterPassFromFlag[(][^)]*bool")
  target_compile_definitions(hone_compat_cpp PRIVATE HONE_FLAGS_TAKE_BOOL)
endif()

# It takes the validator from whatever libSPIRV-Tools its client has, which may be inside another
# library. Bound lazily, it does no harm when preloaded into a program that has none.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_compile_options(hone_compat_cpp PRIVATE -fplt)
  set(exports ${PROJECT_SOURCE_DIR}/src/compat/optimizer.map)
  add_library(hone_spirv_tools_opt_shared SHARED
    $<TARGET_OBJECTS:hone_compat_cpp> $<TARGET_OBJECTS:hone_compat>)
  target_link_libraries(hone_spirv_tools_opt_shared PRIVATE hone_static)
  target_link_options(hone_spirv_tools_opt_shared PRIVATE
    LINKER:--version-script=${exports} LINKER:-z,lazy)
  set_target_properties(hone_spirv_tools_opt_shared PROPERTIES
    OUTPUT_NAME hone-spirv-tools-opt LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
endif()
