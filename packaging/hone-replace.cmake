# hone_replace_spirv_tools_opt() makes all that links to SPIRV-Tools-opt run hone. Call it after
# SPIRV-Tools' own targets are made or found, if the build has any.
function(hone_replace_spirv_tools_opt)
  if(NOT TARGET hone::spirv-tools-opt)
    message(FATAL_ERROR "hone was built without a C++ compiler or without SPIRV-Tools' headers")
  elseif(NOT TARGET SPIRV-Tools-opt)
    add_library(SPIRV-Tools-opt INTERFACE IMPORTED GLOBAL)
    target_link_libraries(SPIRV-Tools-opt INTERFACE hone::spirv-tools-opt SPIRV-Tools)
  elseif(CMAKE_VERSION VERSION_LESS 3.24)
    message(FATAL_ERROR "to go ahead of an existing SPIRV-Tools-opt, hone needs CMake 3.24")
  else()
    # The real library stays behind, for spvtools::Link. Ours is taken whole, as it comes ahead of
    # the libraries that call it.
    set_property(TARGET SPIRV-Tools-opt APPEND PROPERTY INTERFACE_LINK_LIBRARIES_DIRECT
      "$<BUILD_INTERFACE:$<LINK_LIBRARY:WHOLE_ARCHIVE,hone::spirv-tools-opt>>")
  endif()
endfunction()
