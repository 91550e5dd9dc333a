# hone_add_shaders(TARGET SOURCES FILE... [OUTPUT_DIRECTORY DIR] [INCLUDE_DIRECTORIES DIR...]
#                  [DEFINITIONS NAME[=VALUE]...] [OPTIONS FLAG...])
#
# Adds a target that runs `hone opt` on each shader, again whenever the shader, a file that it
# includes or hone itself changes. The target's property HONE_OUTPUTS lists the results.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(_hone_find_program out)
  if(NOT HONE_EXECUTABLE AND TARGET hone::program AND NOT CMAKE_CROSSCOMPILING)
    set(${out} $<TARGET_FILE:hone::program> PARENT_SCOPE)
    return()
  endif()
  find_program(HONE_EXECUTABLE hone NO_CMAKE_FIND_ROOT_PATH DOC "The hone that builds shaders")
  if(NOT HONE_EXECUTABLE)
    message(FATAL_ERROR "hone_add_shaders needs a hone program that runs on this machine. "
      "Install one, set HONE_EXECUTABLE to its path, or set HONE_BUILD_TOOLS=ON.")
  endif()
  set(${out} "${HONE_EXECUTABLE}" PARENT_SCOPE)
endfunction()

# The result's path below the output folder, as `hone opt` names it in a folder.
function(_hone_result_name out source)
  cmake_path(GET source FILENAME name)
  foreach(base "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    cmake_path(IS_PREFIX base "${source}" is_below)
    if(is_below)
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${base}" OUTPUT_VARIABLE name)
      break()
    endif()
  endforeach()
  string(REGEX REPLACE "\\.(spv|spvasm|glsl|hlsl)$" "" name "${name}")
  set(${out} "${name}.spv" PARENT_SCOPE)
endfunction()

function(hone_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" OUTPUT_DIRECTORY
    "SOURCES;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "usage: hone_add_shaders(TARGET SOURCES FILE... [OUTPUT_DIRECTORY DIR] "
      "[INCLUDE_DIRECTORIES DIR...] [DEFINITIONS NAME[=VALUE]...] [OPTIONS FLAG...])")
  endif()
  if(NOT DEFINED arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${target})
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY
    BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  _hone_find_program(program)

  list(TRANSFORM arg_DEFINITIONS PREPEND -D OUTPUT_VARIABLE flags)
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND flags "-I${folder}")
  endforeach()

  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    _hone_result_name(name "${source}")
    cmake_path(APPEND arg_OUTPUT_DIRECTORY "${name}" OUTPUT_VARIABLE output)
    if(output STREQUAL source)
      message(FATAL_ERROR "hone_add_shaders: the result would replace its source, ${source}")
    endif()
    if(output IN_LIST outputs)
      message(FATAL_ERROR "hone_add_shaders: two shaders would be written to ${output}")
    endif()
    list(APPEND outputs "${output}")
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.shaders/${name}.d")
    add_custom_command(OUTPUT "${output}"
      COMMAND "${program}" opt ${flags} ${arg_OPTIONS} --depfile "${depfile}" "${source}"
              -o "${output}"
      DEPENDS "${source}" "${program}"
      DEPFILE "${depfile}"
      COMMENT "Building shader ${name}"
      COMMAND_EXPAND_LISTS VERBATIM)
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
  set_target_properties(${target} PROPERTIES HONE_OUTPUTS "${outputs}")
endfunction()

cmake_policy(POP)
