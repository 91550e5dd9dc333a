# The libraries as other projects see them: hone::hone and hone::shared, which show only the names
# of hone.h. The project's own programs link hone_static, which shows every name.
include(GNUInstallDirs)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_target_property(has_ipo hone_objects INTERPROCEDURAL_OPTIMIZATION)
get_target_property(type_has_ipo hone_objects INTERPROCEDURAL_OPTIMIZATION_${build_type})
set(all_flags "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}")

# An engine may well have its own ir_print or util_alloc. Linking the objects into one lets such
# names become local. That takes ELF objects that hold machine code, not the compiler's IR.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY
   AND NOT (has_ipo OR type_has_ipo OR all_flags MATCHES "-flto"))
  set(public_objects ${PROJECT_BINARY_DIR}/hone$<CONFIG>.o)
  add_custom_command(OUTPUT ${public_objects}
    COMMAND ${CMAKE_LINKER} -r -o ${public_objects} $<TARGET_OBJECTS:hone_objects>
    # Names with a leading underscore are the compiler's, and shared with other objects.
    COMMAND ${CMAKE_OBJCOPY} --wildcard -G "hone_*" -G "_*" ${public_objects}
    DEPENDS hone_objects $<TARGET_OBJECTS:hone_objects>
    COMMENT "Hiding the internal names of libhone"
    COMMAND_EXPAND_LISTS VERBATIM)
else()
  set(public_objects $<TARGET_OBJECTS:hone_objects>)
endif()
add_library(hone_public STATIC ${public_objects})
target_link_libraries(hone_public PUBLIC m)
set_target_properties(hone_public PROPERTIES
  OUTPUT_NAME hone EXPORT_NAME hone LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/public)

# The number changes only when a program that was linked to an older library would break.
set(hone_abi_version 0)
set_target_properties(hone_shared PROPERTIES
  EXPORT_NAME shared VERSION ${PROJECT_VERSION} SOVERSION ${hone_abi_version})

# With a list of exports, the static library can be made of the same objects as the DLL.
if(WIN32)
  file(READ ${PROJECT_SOURCE_DIR}/include/hone/hone.h header)
  string(REGEX MATCHALL "\nHONE_API [^(]+" exports "${header}")
  list(TRANSFORM exports REPLACE ".*[ *]" "")
  list(JOIN exports "\n" exports)
  file(CONFIGURE OUTPUT hone.def CONTENT "EXPORTS\n${exports}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/hone/hone.h)
  target_sources(hone_shared PRIVATE ${PROJECT_BINARY_DIR}/hone.def)
endif()

foreach(library hone_public hone_shared)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(hone::hone ALIAS hone_public)
add_library(hone::shared ALIAS hone_shared)

if(TARGET hone)
  set_target_properties(hone PROPERTIES EXPORT_NAME program)
  add_executable(hone::program ALIAS hone)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/hone-shaders.cmake)
