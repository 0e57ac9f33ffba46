# The reference and the cases, for any test that has a plan to check.
add_library(test-jobs STATIC cases.c guarded.c job.c reference.c network.c network_reference.c)
target_compile_definitions(test-jobs PUBLIC _DEFAULT_SOURCE _DARWIN_C_SOURCE)
target_include_directories(test-jobs PUBLIC .)
target_link_libraries(test-jobs PUBLIC lanewise_static m)

set(LANEWISE_ONE_CASE_IN 1 CACHE STRING "Slow builds take only one case in this many")

add_library(conformance-objects OBJECT conformance.c halves.c allocator.c)
target_link_libraries(conformance-objects PUBLIC test-jobs)
add_executable(conformance)
target_link_libraries(conformance PRIVATE conformance-objects)

if(CMAKE_CROSSCOMPILING_EMULATOR MATCHES qemu-aarch64)
  add_test(NAME conformance-with-half-arithmetic COMMAND conformance ${LANEWISE_ONE_CASE_IN} neon-half)
  add_test(NAME conformance-on-cortex-a53 COMMAND conformance ${LANEWISE_ONE_CASE_IN} neon)
  set_tests_properties(conformance-with-half-arithmetic PROPERTIES ENVIRONMENT QEMU_CPU=max)
  set_tests_properties(conformance-on-cortex-a53 PROPERTIES ENVIRONMENT QEMU_CPU=cortex-a53)
else()
  add_test(NAME conformance COMMAND conformance ${LANEWISE_ONE_CASE_IN})
endif()

if(targets_x86_64 AND NOT LANEWISE_SANITIZE)
  add_executable(conformance-emulated emulated/avx512.c ${kernel_sources})
  target_compile_definitions(conformance-emulated PRIVATE LW_ISA=avx512 LW_SIMD_HEADER="simd/avx512.h")
  target_compile_options(conformance-emulated PRIVATE -O1 -Wno-psabi)
  target_include_directories(conformance-emulated PRIVATE emulated)
  target_link_libraries(conformance-emulated PRIVATE conformance-objects)
  add_test(NAME conformance-of-emulated-avx512 COMMAND conformance-emulated ${LANEWISE_ONE_CASE_IN} avx512)
endif()

foreach(program cache graphs indexing refusals)
  add_executable(${program} ${program}.c allocator.c)
  target_link_libraries(${program} PRIVATE test-jobs)
  add_test(NAME ${program} COMMAND ${program})
endforeach()

find_package(Threads REQUIRED)
add_executable(threads threads.c)
target_link_libraries(threads PRIVATE test-jobs Threads::Threads)
add_test(NAME threads COMMAND threads ${LANEWISE_ONE_CASE_IN})

if(LANEWISE_SANITIZE)
  return()
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_test(NAME symbols COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DHEADER=${PROJECT_SOURCE_DIR}/src/lanewise.h
    -DSHARED=$<TARGET_FILE:lanewise> -DSTATIC=$<TARGET_FILE:lanewise_static> -P ${CMAKE_CURRENT_SOURCE_DIR}/symbols.cmake)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  # The last two print the tables in docs/accuracy.md.
  foreach(program sweep worst error)
    add_executable(winograd-${program} winograd_${program}.c winograd_tile.c)
    target_link_libraries(winograd-${program} PRIVATE test-jobs)
  endforeach()
  add_test(NAME winograd-sweep COMMAND winograd-sweep)
  add_test(NAME winograd-worst COMMAND winograd-worst)

  add_test(NAME installed COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
  find_package(OpenMP COMPONENTS C)
  if(OpenMP_C_FOUND)
    target_link_libraries(threads PRIVATE OpenMP::OpenMP_C)
    set_tests_properties(threads PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
  endif()
endif()
