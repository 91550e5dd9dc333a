# Everything above libhone: the prover, the interpreter, the back ends and the command line.
find_package(Threads REQUIRED)

hone_sources(tool_sources prove interp lower adreno midgard report)
hone_sources(command_sources cli)
add_library(hone_commands OBJECT ${command_sources})
target_compile_definitions(hone_commands PRIVATE _GNU_SOURCE)
if(tool_sources)
  add_library(hone_tools STATIC ${tool_sources})
  target_compile_definitions(hone_tools PUBLIC _GNU_SOURCE)
  target_link_libraries(hone_tools PUBLIC hone_static jansson png z m Threads::Threads)
else()
  add_library(hone_tools ALIAS hone_static)
endif()

hone_sources(api_sources api)
if(api_sources)
  add_executable(hone $<TARGET_OBJECTS:hone_commands>)
  target_link_libraries(hone PRIVATE hone_tools)
  # Loading shared libraries takes longer than optimizing a typical shader.
  if(HONE_STATIC_PROGRAM)
    target_link_options(hone PRIVATE -static)
  endif()
endif()
