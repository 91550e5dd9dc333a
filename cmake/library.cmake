# libhone: the optimizer, on libc and libm alone.
hone_sources(library_sources util grammar ir spirv arith rules opt transform legalize api)
include(cmake/rules.cmake)
add_library(hone_objects OBJECT ${library_sources})
set_target_properties(hone_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(hone_static STATIC $<TARGET_OBJECTS:hone_objects>)
add_library(hone_shared SHARED $<TARGET_OBJECTS:hone_objects>)
foreach(library hone_static hone_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME hone)
  target_link_libraries(${library} PUBLIC ${hone_libm})
endforeach()
