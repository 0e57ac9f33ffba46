# liblanewise, static and shared. The kernels are compiled once for each instruction set.

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
# Products are fused only where the source says so, so that no result depends on a tile's shape.
add_compile_options(-ffp-contract=off)

set(LANEWISE_SANITIZE "" CACHE STRING "What to pass to -fsanitize")
set(kernel_optimization -O2)
if(LANEWISE_SANITIZE)
  set(kernel_optimization -O1)
  add_compile_options(-O1 -g1 -fsanitize=${LANEWISE_SANITIZE} -fno-sanitize-recover=all)
  add_compile_definitions(LW_SANITIZED)
  add_link_options(-fsanitize=${LANEWISE_SANITIZE})
endif()

set(system_libraries -lm)
include(src/metal/metal.cmake)

add_library(lanewise-common OBJECT ${common_sources} src/native/memory.c src/native/names.c src/native/platform.c)
target_compile_definitions(lanewise-common PRIVATE _POSIX_C_SOURCE=200112L _DARWIN_C_SOURCE)
set(objects $<TARGET_OBJECTS:lanewise-common>)

function(add_isa name)
  cmake_parse_arguments(isa "" "" "FLAGS;SOURCES" ${ARGN})
  if(NOT isa_SOURCES)
    set(isa_SOURCES ${kernel_sources})
  endif()
  add_library(lanewise-${name} OBJECT ${isa_SOURCES})
  target_compile_definitions(lanewise-${name} PRIVATE LW_ISA=${name} LW_SIMD_HEADER="simd/${name}.h")
  # The source says what to unroll and vectorise; more of either only makes the library larger.
  target_compile_options(lanewise-${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:${kernel_optimization}> -fno-tree-vectorize ${isa_FLAGS})
  set(objects ${objects} $<TARGET_OBJECTS:lanewise-${name}> PARENT_SCOPE)
endfunction()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" targets_x86_64)
check_symbol_exists(__aarch64__ "" targets_aarch64)

add_isa(scalar)
if(targets_x86_64)
  add_isa(sse2)
  add_isa(avx2 FLAGS -mavx2 -mfma -mf16c)
  add_isa(avx512 FLAGS -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c)
elseif(targets_aarch64)
  # Clang would put off products, and GCC move loads ahead, until a tile ran out of registers.
  if(CMAKE_C_COMPILER_ID MATCHES Clang)
    set(no_spills "SHELL:-mllvm -disable-machine-sink")
  else()
    set(no_spills -fno-schedule-insns)
  endif()
  add_isa(neon FLAGS ${no_spills})
  add_isa(neon_half FLAGS ${no_spills} -march=armv8.2-a+fp16
    SOURCES src/kernels/depthwise.c src/kernels/depthwise_tiles.c)
endif()

add_library(lanewise SHARED ${objects})
add_library(lanewise_static STATIC ${objects})
add_library(lanewise::lanewise ALIAS lanewise)
add_library(lanewise::lanewise_static ALIAS lanewise_static)
set_target_properties(lanewise_static PROPERTIES OUTPUT_NAME lanewise)
# Raise this when a public struct changes, so that no program loads a library that misreads it.
set_target_properties(lanewise PROPERTIES SOVERSION 1)
foreach(library lanewise lanewise_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(${library} PRIVATE ${system_libraries})
endforeach()

include(src/native/install.cmake)
