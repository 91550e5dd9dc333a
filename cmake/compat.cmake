# libhone-spirv-tools: spirv-opt's flags, behind SPIRV-Tools' C optimizer API.
file(GLOB compat_sources CONFIGURE_DEPENDS src/compat/*.c src/compat/library/*.c)
add_library(hone_compat OBJECT ${compat_sources})
set_target_properties(hone_compat PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Each holds all that it needs of libhone, and the shared one exports none of it.
add_library(hone_spirv_tools_static STATIC
  $<TARGET_OBJECTS:hone_compat> $<TARGET_OBJECTS:hone_objects>)
target_link_libraries(hone_spirv_tools_static PUBLIC ${hone_libm})
add_library(hone_spirv_tools_shared SHARED $<TARGET_OBJECTS:hone_compat>)
target_link_libraries(hone_spirv_tools_shared PRIVATE hone_static)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(hone_spirv_tools_shared PRIVATE LINKER:--exclude-libs,ALL)
endif()
set_target_properties(hone_spirv_tools_static hone_spirv_tools_shared PROPERTIES
  OUTPUT_NAME hone-spirv-tools)
