# The libraries that hone's programs need, for a system that has no packages of them. It installs
# them as static libraries in a prefix for HONE_DEPENDENCIES, with their licences.
cmake_minimum_required(VERSION 3.20)
project(hone_dependencies C)

set(SOURCES "" CACHE PATH "The folder that holds zlib/, libpng1.6/ and jansson/")
set(GNULIB /usr/share/gnulib CACHE PATH "gnulib")
set(headers ${PROJECT_BINARY_DIR}/include)

foreach(setting BUILD_DOCS EXAMPLES)
  set(JANSSON_${setting} OFF CACHE BOOL "")
endforeach()
set(JANSSON_WITHOUT_TESTS ON CACHE BOOL "")
add_subdirectory(${SOURCES}/jansson jansson)

# zlib and libpng need no configuring, and their own builds want files that Debian leaves out.
file(GLOB zlib_sources ${SOURCES}/zlib/*.c)
list(FILTER zlib_sources EXCLUDE REGEX "/gz[a-z]*\\.c$")
add_library(z STATIC ${zlib_sources})
target_include_directories(z PUBLIC ${SOURCES}/zlib)

file(GLOB png_sources ${SOURCES}/libpng1.6/png*.c)
list(FILTER png_sources EXCLUDE REGEX "/pngtest\\.c$")
configure_file(${SOURCES}/libpng1.6/scripts/pnglibconf.h.prebuilt ${headers}/pnglibconf.h COPYONLY)
add_library(png STATIC ${png_sources})
target_compile_definitions(png PRIVATE PNG_ARM_NEON_OPT=0)
target_include_directories(png PRIVATE ${headers})
target_link_libraries(png PRIVATE z)

# gnulib's argp, with its own getopt. gnulib-tool would need the Autotools, and take longer than
# all the rest.
set(argp_headers ${PROJECT_BINARY_DIR}/argp)
set(GUARD_PREFIX GL)
set(HAVE_GETOPT_H 0)
set(HAVE_SYS_CDEFS_H 0)
foreach(name getopt getopt-cdefs)
  configure_file(${GNULIB}/lib/${name}.in.h ${argp_headers}/${name}.h @ONLY)
endforeach()
file(CONFIGURE OUTPUT ${argp_headers}/sysexits.h CONTENT "#define EX_USAGE 64\n")
set(argp_sources argp-ba argp-eexst argp-fmtstream argp-help argp-parse argp-pv argp-pvh
  basename-lgpl getopt getopt1)
if(WIN32)
  file(CONFIGURE OUTPUT ${argp_headers}/alloca.h CONTENT "#include <malloc.h>\n")
  list(APPEND argp_sources argp-pin rawmemchr strchrnul strndup)
endif()
list(TRANSFORM argp_sources REPLACE "(.+)" "${GNULIB}/lib/\\1.c")
add_library(argp STATIC ${argp_sources})
target_compile_definitions(argp PRIVATE HAVE_CONFIG_H)
target_include_directories(argp PRIVATE ${PROJECT_SOURCE_DIR} ${argp_headers} ${GNULIB}/lib)

install(TARGETS z png argp DESTINATION lib)
install(FILES ${SOURCES}/libpng1.6/png.h ${SOURCES}/libpng1.6/pngconf.h ${headers}/pnglibconf.h
  argp.h DESTINATION include)
install(FILES ${GNULIB}/lib/argp.h config.h DESTINATION include/gnulib)
install(FILES ${SOURCES}/jansson/LICENSE DESTINATION licenses RENAME jansson)
install(FILES ${SOURCES}/libpng1.6/LICENSE DESTINATION licenses RENAME libpng)
install(FILES ${SOURCES}/zlib/README DESTINATION licenses RENAME zlib)
install(FILES ${GNULIB}/doc/COPYING.LESSERv3 DESTINATION licenses RENAME argp-LGPL-3)
install(FILES ${GNULIB}/doc/COPYINGv3 DESTINATION licenses RENAME argp-GPL-3)
