add_executable(spirv_tools_test library_test.c)
target_link_libraries(spirv_tools_test PRIVATE hone_spirv_tools_shared cmocka)
add_test(NAME spirv_tools_test COMMAND spirv_tools_test)

add_executable(hone-corrupt-passes corrupt_passes.c ../fuzz/corrupt.c)
target_link_libraries(hone-corrupt-passes PRIVATE hone_spirv_tools_static)
