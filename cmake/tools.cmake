# Everything above libhone: the prover, the interpreter, the back ends and the command line.
hone_sources(tool_sources prove interp lower adreno midgard report)
if(tool_sources)
  add_library(hone_tools STATIC ${tool_sources})
  target_compile_definitions(hone_tools PUBLIC _GNU_SOURCE)
  target_link_libraries(hone_tools PUBLIC hone_static jansson)
else()
  add_library(hone_tools ALIAS hone_static)
endif()
