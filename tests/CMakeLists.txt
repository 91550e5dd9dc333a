include_directories(.)

# What the test programs share: the generator of shaders, and a way to run the lowered form.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c generator/*.c)
list(FILTER support_sources EXCLUDE REGEX "/main\\.c$")
add_library(hone_testing STATIC ${support_sources} interp/evaluate.c)
target_link_libraries(hone_testing PUBLIC hone_tools)

add_executable(hone-generate generator/main.c)
target_link_libraries(hone-generate PRIVATE hone_testing)
add_test(NAME generated_optimized COMMAND hone-generate --count 300)
add_test(NAME generated_lowered COMMAND hone-generate --count 300 --lower)
add_executable(hone-lower lowering/main.c)
target_link_libraries(hone-lower PRIVATE hone_testing)
add_subdirectory(fuzz)
add_subdirectory(compat)

# Each file in unit/ is one cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hone_testing cmocka)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

if(fresh_rules)
  add_test(NAME rules_table_is_current
    COMMAND ${CMAKE_COMMAND} -E compare_files ${fresh_rules} ${committed_rules})
endif()

add_executable(run_passes opt/run_passes.c)
target_link_libraries(run_passes PRIVATE hone_tools)
add_executable(accuracy opt/accuracy.c)
target_link_libraries(accuracy PRIVATE hone_tools)
