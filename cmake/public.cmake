# The targets that other projects see. These libraries show only the names of their headers; the
# project's own programs link hone_static, which shows every name.
include(GNUInstallDirs)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_target_property(has_ipo hone_objects INTERPROCEDURAL_OPTIMIZATION)
get_target_property(type_has_ipo hone_objects INTERPROCEDURAL_OPTIMIZATION_${build_type})
set(all_flags "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}")

# The number changes only when a program that was linked to an older library would break.
set(hone_abi_version 0)

# Adds a static library of the object libraries in ARGN that shows only the names in `pattern`.
#
# An engine may well have its own ir_print or util_alloc. Linking the objects into one lets such
# names become local. That takes ELF objects that hold machine code, not the compiler's IR.
function(hone_add_public_archive target file_name pattern)
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY
     AND NOT (has_ipo OR type_has_ipo OR all_flags MATCHES "-flto"))
    set(whole ${PROJECT_BINARY_DIR}/${file_name}$<CONFIG>.o)
    add_custom_command(OUTPUT ${whole}
      COMMAND ${CMAKE_LINKER} -r -o ${whole} ${objects}
      # Names with a leading underscore are the compiler's, and shared with other objects.
      COMMAND ${CMAKE_OBJCOPY} --wildcard -G "${pattern}" -G "_*" ${whole}
      DEPENDS ${ARGN} ${objects}
      COMMENT "Hiding the internal names of lib${file_name}"
      COMMAND_EXPAND_LISTS VERBATIM)
    set(objects ${whole})
  endif()
  add_library(${target} STATIC ${objects})
  target_link_libraries(${target} PUBLIC ${hone_libm})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name} LINKER_LANGUAGE C
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/public)
endfunction()

# Makes a target hone::NAME, in this build and once installed. A library's users get the folder
# include${ARGN} on their include path.
function(hone_publish target name)
  set(hone_published ${hone_published} ${target} PARENT_SCOPE)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(hone::${name} ALIAS ${target})
    return()
  endif()
  add_library(hone::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${hone_abi_version})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include${ARGN}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}${ARGN}>)
endfunction()

# A DLL exports the functions of a header. With such a list, the static library can be made of the
# same objects.
function(hone_list_exports target header)
  if(NOT WIN32)
    return()
  endif()
  set(header ${PROJECT_SOURCE_DIR}/include/hone/${header})
  file(READ ${header} text)
  string(REGEX MATCHALL "\n[A-Za-z][A-Za-z_ *]*[ *](hone_|spv)[A-Za-z0-9_]+\\(" exports "${text}")
  list(TRANSFORM exports REPLACE ".*[ *]|\\(" "")
  list(JOIN exports "\n" exports)
  file(CONFIGURE OUTPUT ${target}.def CONTENT "EXPORTS\n${exports}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${target}.def)
endfunction()

set(hone_published "")
hone_add_public_archive(hone_public hone "hone_*" hone_objects)
hone_publish(hone_public hone)
hone_publish(hone_shared shared)
hone_list_exports(hone_shared hone.h)
if(HONE_BUILD_SPIRV_TOOLS)
  hone_add_public_archive(hone_spirv_tools_public hone-spirv-tools "spv[A-Z]*"
    hone_compat_c hone_compat hone_objects)
  hone_publish(hone_spirv_tools_public spirv-tools /hone)
  hone_publish(hone_spirv_tools_shared spirv-tools-shared /hone)
  hone_list_exports(hone_spirv_tools_shared spirv-tools/libspirv.h)
endif()
if(TARGET hone_compat_cpp)
  hone_add_public_archive(hone_spirv_tools_opt_public hone-spirv-tools-opt "hone_bridge_*"
    hone_compat hone_objects)
  target_sources(hone_spirv_tools_opt_public PRIVATE $<TARGET_OBJECTS:hone_compat_cpp>)
  set_target_properties(hone_spirv_tools_opt_public PROPERTIES LINKER_LANGUAGE CXX)
  foreach(kind public shared)
    if(TARGET hone_spirv_tools_opt_${kind})
      string(REPLACE -public "" name spirv-tools-opt-${kind})
      hone_publish(hone_spirv_tools_opt_${kind} ${name})
      # Its headers are SPIRV-Tools' own.
      set_property(TARGET hone_spirv_tools_opt_${kind} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    endif()
  endforeach()
endif()
if(HONE_BUILD_TOOLS)
  hone_publish(hone program)
  hone_publish(hone-spirv-opt spirv-opt)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/hone-shaders.cmake)
include(${PROJECT_SOURCE_DIR}/packaging/hone-replace.cmake)
