# cmake -DPROGRAM=hone -DSPIRV_OPT=hone-spirv-opt -DVERSION=X -DINPUT=hone.1.in -DOUTPUT=hone.1
#       -P manual.cmake
# Fills the manual page with each command's own help, so that the two never disagree.
cmake_minimum_required(VERSION 3.20)

function(read_help out)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} --help OUTPUT_VARIABLE text
    COMMAND_ERROR_IS_FATAL ANY)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(append_help variable title text)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REPLACE "\n." "\n\\&." text "${text}")
  set(${variable} "${${variable}}.SS ${title}\n.nf\n${text}.fi\n" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCHALL "\n  [a-z]+  +[A-Z]" names "${overview}")
list(TRANSFORM names REPLACE "[^a-z]" "")
foreach(name IN LISTS names)
  read_help(text ${name})
  append_help(COMMANDS "hone ${name}" "${text}")
endforeach()
set(PROGRAM "${SPIRV_OPT}")
read_help(text)
append_help(COMMANDS "hone\\-spirv\\-opt" "${text}")
string(STRIP "${COMMANDS}" COMMANDS)
configure_file("${INPUT}" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
