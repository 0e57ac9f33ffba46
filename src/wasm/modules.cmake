# The five WebAssembly modules. They differ only in how the kernels and the task loop are compiled.

# Linking above -O1 would run Emscripten's own wasm-opt; js/scripts/shrink.js runs a pinned one.
set(CMAKE_C_FLAGS_RELEASE "-DNDEBUG")

set(task_loop ${PROJECT_SOURCE_DIR}/src/cpu/run.c)
list(REMOVE_ITEM common_sources ${task_loop})
file(GLOB wasm_sources CONFIGURE_DEPENDS src/wasm/*.c src/binding/*.c src/metal/absent.c)
add_library(common OBJECT ${common_sources} ${wasm_sources})
target_compile_options(common PRIVATE -Oz -fno-inline-functions
  "SHELL:-mllvm -disable-lsr" "SHELL:-mllvm -enable-pre=false" "SHELL:-mllvm -enable-load-pre=false")

function(add_module name header)
  add_executable(lanewise-${name} ${kernel_sources} ${task_loop} $<TARGET_OBJECTS:common>)
  set_target_properties(lanewise-${name} PROPERTIES SUFFIX .wasm)
  target_compile_definitions(lanewise-${name} PRIVATE LW_SIMD_HEADER="simd/${header}")
  # Loops are unrolled only where the source says so. Strength reduction is left out because it
  # makes more pointers than engines have registers, and hides constant offsets from them.
  target_compile_options(lanewise-${name} PRIVATE
    -Os -ffp-contract=off -fno-unroll-loops -fno-vectorize -fno-slp-vectorize
    "SHELL:-mllvm -disable-lsr" ${ARGN})
  # The loader supplies the memory, shared or not. Function names are stripped from what ships.
  target_link_options(lanewise-${name} PRIVATE
    -O1 --no-entry --profiling-funcs -sSTANDALONE_WASM -sMALLOC=none
    -sASSERTIONS=0 -Wl,--import-memory -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=128KB
    -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=64KB)
endfunction()

set(simd -msimd128 -matomics)
add_module(scalar scalar.h)
add_module(simd-x86 wasm.h ${simd})
add_module(simd-arm wasm.h ${simd} -DLW_TUNE_ARM)
add_module(relaxed-x86 wasm.h ${simd} -mrelaxed-simd)
add_module(relaxed-arm wasm.h ${simd} -mrelaxed-simd -DLW_TUNE_ARM)
