# cmake -DINPUT=FILE -DOUTPUT=FILE.c -DNAME=array -P embed.cmake
# Writes a file's bytes, and a NUL, as a C array.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}" "const unsigned char ${NAME}[] = {${bytes}0};\n")
