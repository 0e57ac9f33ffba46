# cmake -DSOURCE=src -DOUTPUT=file.c -P embed.cmake
# Writes the shaders as one C string. Source that Metal compiles at run time has no include path.

file(READ ${SOURCE}/metal/shaders/library.metal text)
string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${text}")
foreach(line IN LISTS includes)
  string(REGEX REPLACE ".*\"(.+)\"" "\\1" name "${line}")
  file(READ ${SOURCE}/${name} included)
  string(REPLACE "${line}" "#line 1 \"${name}\"\n${included}" text "${text}")
endforeach()

string(HEX "${text}" digits)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
file(WRITE ${OUTPUT} "const char lw_metal_source[] = {${bytes}0};\n")
