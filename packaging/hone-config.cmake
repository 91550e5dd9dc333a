include("${CMAKE_CURRENT_LIST_DIR}/hone-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/hone-shaders.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/hone-replace.cmake")
