# The built-in rules, compiled to a C table. The table is committed, so that embedding hone or
# cross-compiling it runs nothing. A native build of the project itself makes the table afresh. The
# target `update-rules` copies that over the committed one, and a test fails while the two differ.
if(NOT hone_is_top_level OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(committed_rules ${PROJECT_SOURCE_DIR}/src/rules/builtin_generated.c)
set(fresh_rules ${PROJECT_BINARY_DIR}/builtin_generated.c)
file(GLOB rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/*.rules
  ${PROJECT_SOURCE_DIR}/rules/lowered/*.rules)

hone_sources(compiler_sources util arith)
foreach(name index infer lex parse)
  list(APPEND compiler_sources src/rules/${name}.c)
endforeach()
add_executable(compile_rules rules/compile.c ${compiler_sources})

add_custom_command(OUTPUT ${fresh_rules}
  COMMAND compile_rules ${fresh_rules} ${rule_files}
  DEPENDS compile_rules ${rule_files}
  COMMENT "Compiling the built-in rules"
  VERBATIM)
add_custom_target(update-rules
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${fresh_rules} ${committed_rules}
  DEPENDS ${fresh_rules}
  VERBATIM)
list(REMOVE_ITEM library_sources ${committed_rules})
list(APPEND library_sources ${fresh_rules})
