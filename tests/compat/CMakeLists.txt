add_executable(spirv_tools_test library_test.c)
target_link_libraries(spirv_tools_test PRIVATE hone_spirv_tools_shared cmocka)
add_test(NAME spirv_tools_test COMMAND spirv_tools_test)

add_executable(spirv_tools_memory_test library_memory_test.c)
target_link_libraries(spirv_tools_memory_test PRIVATE hone_spirv_tools_static cmocka)
target_link_options(spirv_tools_memory_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=free)
add_test(NAME spirv_tools_memory_test COMMAND spirv_tools_memory_test)

add_executable(hone-corrupt-passes corrupt_passes.c ../fuzz/corrupt.c)
target_link_libraries(hone-corrupt-passes PRIVATE hone_spirv_tools_static)
