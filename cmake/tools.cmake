# Everything above libhone: the prover, the interpreter, the back ends and the command line.
find_package(Threads REQUIRED)

set(page_sources "")
foreach(page page explanation)
  set(template ${PROJECT_SOURCE_DIR}/src/report/${page}.html)
  list(APPEND page_sources ${PROJECT_BINARY_DIR}/${page}_generated.c)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${page}_generated.c
    COMMAND ${CMAKE_COMMAND} -DINPUT=${template} -DOUTPUT=${PROJECT_BINARY_DIR}/${page}_generated.c
            -DNAME=report_${page}_template -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
    DEPENDS ${template} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake VERBATIM)
endforeach()

hone_sources(os_sources os)
if(WIN32)
  list(FILTER os_sources EXCLUDE REGEX "/src/os/posix/[^/]*$")
else()
  list(FILTER os_sources EXCLUDE REGEX "/src/os/windows/[^/]*$")
endif()
add_library(hone_os STATIC ${os_sources})
target_compile_definitions(hone_os PUBLIC _GNU_SOURCE)
target_link_libraries(hone_os PUBLIC Threads::Threads)

hone_sources(tool_sources prove interp lower backend scalar adreno midgard valhall report)
add_library(hone_tools STATIC ${tool_sources} ${page_sources})
target_link_libraries(hone_tools PUBLIC hone_os hone_static jansson png z ${hone_libm})

hone_sources(command_sources cli)
add_executable(hone ${command_sources})
target_link_libraries(hone PRIVATE hone_tools)
if(HONE_DEPENDENCIES)
  target_include_directories(hone_tools SYSTEM PUBLIC ${HONE_DEPENDENCIES}/include)
  target_link_directories(hone_tools PUBLIC ${HONE_DEPENDENCIES}/lib)
endif()
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdio.h hone_has_glibc)
if(NOT hone_has_glibc)
  target_link_libraries(hone PRIVATE argp)
  # As much stack as glibc gives a thread. musl gives 128 KiB, and Windows 2 MiB.
  target_link_options(hone PRIVATE
    $<IF:$<BOOL:${WIN32}>,LINKER:--stack=8388608,LINKER:-zstack-size=8388608>)
endif()
# Loading shared libraries takes longer than optimizing a typical shader.
if(HONE_STATIC_PROGRAM AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  target_link_options(hone PRIVATE -static)
endif()

add_executable(hone-spirv-opt src/compat/program/main.c)
target_link_libraries(hone-spirv-opt PRIVATE hone_os hone_spirv_tools_static)
target_link_options(hone-spirv-opt PRIVATE $<TARGET_PROPERTY:hone,LINK_OPTIONS>)

# The program gets its own copy of the library, optimized at link time. The libraries that are
# installed stay plain, so that any compiler can link them.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  include(CheckIPOSupported)
  check_ipo_supported(RESULT can_optimize_at_link_time)
  if(can_optimize_at_link_time)
    add_library(hone_whole OBJECT ${library_sources})
    add_dependencies(hone_whole hone_objects) # or both would make the table of rules at once
    set_target_properties(hone_whole PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(hone PRIVATE hone_whole)
    set_target_properties(hone hone_whole PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    # Its loops and copies are a few words long, too short to pay for vectors or string instructions.
    if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
      include(CheckCCompilerFlag)
      check_c_compiler_flag(-mstringop-strategy=libcall hone_has_string_instructions)
      target_compile_options(hone_whole PRIVATE
        -fno-tree-loop-vectorize -fno-tree-loop-distribute-patterns
        $<$<BOOL:${hone_has_string_instructions}>:-mstringop-strategy=libcall>)
      # A static program has a fixed address, at which its tables are quicker to reach.
      get_target_property(link_options hone LINK_OPTIONS)
      if("-static" IN_LIST link_options AND NOT WIN32)
        target_compile_options(hone_whole PRIVATE -fno-pie)
        target_link_options(hone PRIVATE -no-pie)
      endif()
    endif()
  endif()
endif()
