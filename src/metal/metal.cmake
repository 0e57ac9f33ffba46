# Adds the Metal back end to the native library.

option(LANEWISE_METAL "Build the back end for Apple GPUs" ${APPLE})
if(NOT LANEWISE_METAL)
  list(APPEND common_sources src/metal/absent.c)
  return()
endif()

add_compile_definitions(LW_METAL)
file(GLOB shader_text CONFIGURE_DEPENDS src/metal/shaders/*.metal src/metal/job.h src/kernels/*.h)
set(embedded_shaders ${PROJECT_BINARY_DIR}/metal_source.c)
add_custom_command(
  OUTPUT ${embedded_shaders}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/src -DOUTPUT=${embedded_shaders}
          -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${shader_text} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  VERBATIM)

list(APPEND common_sources
  src/metal/api.c src/metal/device.c src/metal/operator.c src/metal/backend.c ${embedded_shaders})

# Elsewhere, only the tests' mock can stand behind these. A program with no window gets a device
# only if it links CoreGraphics.
if(APPLE)
  list(APPEND system_libraries -lobjc "-framework Foundation" "-framework CoreGraphics" "-framework Metal")
endif()
