# Runs spirv-opt's library and a Vulkan driver beside libhone. scripts/setup --dev installs them.
find_package(SPIRV-Tools REQUIRED HINTS ${PROJECT_SOURCE_DIR}/.tools/spirv-tools)
find_package(SPIRV-Tools-opt REQUIRED HINTS ${PROJECT_SOURCE_DIR}/.tools/spirv-tools)

add_executable(bench-runner runner.c pipeline.c)
target_compile_definitions(bench-runner PRIVATE _GNU_SOURCE)
target_include_directories(bench-runner PRIVATE ../examples)
target_link_libraries(bench-runner PRIVATE hone_static SPIRV-Tools-opt vulkan)
set_target_properties(bench-runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
