# What `cmake --install` and the Debian package hold. No file names the prefix, so the installed
# tree can be moved.
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(staged ${PROJECT_BINARY_DIR}/packaging)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hone)

install(TARGETS ${hone_published} EXPORT hone)
# CMake strips no static library, and debug information names the folder of the sources.
install(CODE "set(strip [[${CMAKE_STRIP}]])")
install(CODE [[
  set(archives ${CMAKE_INSTALL_MANIFEST_FILES})
  list(FILTER archives INCLUDE REGEX "/libhone[^/.]*[.]a$")
  list(TRANSFORM archives PREPEND "$ENV{DESTDIR}")
  if(CMAKE_INSTALL_DO_STRIP AND strip)
    execute_process(COMMAND "${strip}" -S ${archives} COMMAND_ERROR_IS_FATAL ANY)
  endif()]])
install(FILES include/hone/hone.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hone)
install(FILES LICENSE TYPE DOC RENAME copyright)

install(EXPORT hone NAMESPACE hone:: FILE hone-targets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(${staged}/hone-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${packaging}/hone-config.cmake ${staged}/hone-config-version.cmake
  cmake/hone-shaders.cmake ${packaging}/hone-replace.cmake ${packaging}/hone-inject.cmake
  DESTINATION ${config_folder})

file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# The library's users get the folder include${ARGN} on their include path.
function(hone_install_pkg_config name description)
  set(subfolder ${ARGN})
  configure_file(${packaging}/hone.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

hone_install_pkg_config(hone "A SPIR-V optimizer")
if(HONE_BUILD_SPIRV_TOOLS)
  hone_install_pkg_config(hone-spirv-tools "SPIRV-Tools' C optimizer API, on hone" /hone)
  install(DIRECTORY include/hone/spirv-tools DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hone)
endif()

if(NOT HONE_BUILD_TOOLS)
  return()
endif()

install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY examples rules DESTINATION ${CMAKE_INSTALL_DOCDIR}
  PATTERN CMakeLists.txt EXCLUDE PATTERN compile.c EXCLUDE)
foreach(program hone hone-spirv-opt) # Bash looks for the file by the command's name
  install(FILES ${packaging}/hone.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(FILES ${packaging}/hone.zsh RENAME _hone
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT ${staged}/hone.1
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:hone>
            -DSPIRV_OPT=$<TARGET_FILE:hone-spirv-opt> -DVERSION=${PROJECT_VERSION}
            -DINPUT=${packaging}/hone.1.in -DOUTPUT=${staged}/hone.1 -P ${packaging}/manual.cmake
    DEPENDS hone hone-spirv-opt ${packaging}/hone.1.in ${packaging}/manual.cmake
    COMMENT "Writing the manual page"
    VERBATIM)
  add_custom_target(hone_manual ALL DEPENDS ${staged}/hone.1)
  install(FILES ${staged}/hone.1 ${packaging}/hone-spirv-opt.1
    DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(hone_is_top_level)
  set(CPACK_GENERATOR DEB)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_CONTACT "The hone authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU shader optimizer and compiler")
  string(JOIN "\n" CPACK_PACKAGE_DESCRIPTION
    "hone makes SPIR-V smaller, and compiles it for Adreno and Mali GPUs."
    "This package holds the programs, the libraries and their headers.")
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "glslang-tools, spirv-tools, z3")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  include(CPack)
endif()
