cmake_minimum_required(VERSION 3.21)
project(lanewise VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.c)
file(GLOB common_sources CONFIGURE_DEPENDS src/ops/*.c src/graph/*.c)
include_directories(src)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)

if(EMSCRIPTEN)
  include(src/wasm/modules.cmake)
else()
  include(src/native/library.cmake)
endif()
