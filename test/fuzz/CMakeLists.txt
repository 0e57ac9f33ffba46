# The libFuzzer target. With -m32 it is put together like a WebAssembly module: 32-bit sizes, and
# one set of kernels of four lanes.
cmake_minimum_required(VERSION 3.21)
project(lanewise-fuzz LANGUAGES C)

set(root ${PROJECT_SOURCE_DIR}/../..)
set(LANEWISE_SANITIZE address,undefined,float-cast-overflow,fuzzer-no-link CACHE STRING "")
# The bytes are read as choices, which tracing comparisons would slow and not help.
string(APPEND CMAKE_C_FLAGS " -fno-sanitize-coverage=trace-cmp,stack-depth")
# Graphs that are small enough to run quickly are split over threads too.
add_compile_definitions(LW_SMALLEST_SHARE=2e2F LW_SMALLEST_THREADED_PLAN=0)
add_subdirectory(${root} lanewise EXCLUDE_FROM_ALL)

add_executable(fuzz attributes.c bounds.c draw.c heap.c idioms.c network.c operators.c target.c)
target_include_directories(fuzz PRIVATE ${root}/src ${root}/test/native)
target_compile_options(fuzz PRIVATE -O1 -g1 -Wall -Wextra -fsanitize=${LANEWISE_SANITIZE} -fno-sanitize-recover=all)
target_link_options(fuzz PRIVATE -fsanitize=${LANEWISE_SANITIZE},fuzzer)

if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  target_link_libraries(fuzz PRIVATE lanewise_static)
else()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/src/*.c)
  list(FILTER sources EXCLUDE REGEX "src/(metal|native|wasm)/[^/]*$")
  target_sources(fuzz PRIVATE ${sources} ${root}/src/wasm/kernels.c ${root}/src/metal/absent.c ${root}/src/native/names.c)
  target_compile_definitions(fuzz PRIVATE LW_SANITIZED LW_SIMD_HEADER="simd/sse2.h")
  target_compile_options(fuzz PRIVATE -msse2 -mfpmath=sse -ffp-contract=off
    -fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/wrapping-pointers.txt)
endif()
