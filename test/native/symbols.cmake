# Checks what the ELF libraries SHARED and STATIC export, keep and call.
function(find_all result pattern)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "${pattern}" found "${text}")
  list(REMOVE_DUPLICATES found)
  list(SORT found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

function(allow_only pattern names complaint)
  list(FILTER names EXCLUDE REGEX "${pattern}")
  if(names)
    message(SEND_ERROR "${complaint}: ${names}")
  endif()
endfunction()

set(line "[^\n]+")
set(names ${NM} --format=just-symbols)
find_all(declared "lw_[a-z0-9_]+\\(" ${CMAKE_COMMAND} -E cat ${HEADER})
list(TRANSFORM declared REPLACE "\\(" "")
list(REMOVE_ITEM declared lw_parallel_for) # a type
find_all(exported ${line} ${names} --dynamic --defined-only ${SHARED})
if(NOT exported STREQUAL declared)
  message(SEND_ERROR "The header declares\n${declared}\nbut the library exports\n${exported}")
endif()

find_all(globals ${line} ${names} --extern-only --defined-only ${STATIC})
allow_only("^lw_" "${globals}" "Globals without the prefix")

# Tables of pointers lie in .data.rel.ro, which is read-only once loaded.
find_all(sections "\\|(\\.[a-z.]+|\\*COM\\*)" ${NM} --format=sysv --defined-only ${STATIC})
allow_only("^\\|\\.(text|rodata|data\\.rel\\.ro)" "${sections}" "Mutable state in")

# So it cannot abort or print, and the test's own allocator sees every allocation.
find_all(called ${line} ${names} --undefined-only ${STATIC})
allow_only("^(lw_.*|mem(cpy|move|set|cmp)|bcmp|posix_memalign|free|getauxval|strlen|(exp|floor|ceil|sqrt)f?|_.*)$"
  "${called}" "Calls out of the library")
