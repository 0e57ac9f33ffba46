# The five WebAssembly modules. They differ only in how the kernels are compiled.

# Linking above -O1 would run Emscripten's own wasm-opt; the build script runs a pinned one instead.
set(CMAKE_C_FLAGS_RELEASE "-DNDEBUG")

add_library(common OBJECT ${common_sources} src/wasm/exports.c src/wasm/kernels.c src/wasm/memory.c)
target_compile_options(common PRIVATE -Os)

function(add_module name header)
  add_executable(lanewise-${name} ${kernel_sources} $<TARGET_OBJECTS:common>)
  set_target_properties(lanewise-${name} PROPERTIES SUFFIX .wasm)
  target_compile_definitions(lanewise-${name} PRIVATE LW_SIMD_HEADER="simd/${header}")
  # Loops are unrolled only where the source says so. Strength reduction is left out because it
  # makes more pointers than engines have registers, and hides constant offsets from them.
  target_compile_options(lanewise-${name} PRIVATE
    -O2 -ffp-contract=off -fno-unroll-loops -fno-vectorize -fno-slp-vectorize "SHELL:-mllvm -disable-lsr" ${ARGN})
  target_link_options(lanewise-${name} PRIVATE
    -O1 --no-entry --profiling-funcs -sSTANDALONE_WASM -sMALLOC=emmalloc -sABORTING_MALLOC=0 -sASSERTIONS=0
    -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=0 -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=64KB)
endfunction()

add_module(scalar scalar.h)
add_module(simd-x86 wasm.h -msimd128)
add_module(simd-arm wasm.h -msimd128 -DLW_TUNE_ARM)
add_module(relaxed-x86 wasm.h -msimd128 -mrelaxed-simd)
add_module(relaxed-arm wasm.h -msimd128 -mrelaxed-simd -DLW_TUNE_ARM)
