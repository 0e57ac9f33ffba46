add_executable(race race.c)
target_link_libraries(race PRIVATE test-jobs)
# On a Mac the CPU races Metal, and there are no peers to install.
if(APPLE)
  return()
endif()

find_path(onednn_headers dnnl.h REQUIRED)
find_library(onednn dnnl REQUIRED)
find_library(xnnpack XNNPACK)
if(NOT xnnpack)
  message(FATAL_ERROR "The benchmark needs XNNPACK: Debian's libxnnpack-dev and libpthreadpool-dev.")
endif()

target_sources(race PRIVATE onednn.c xnnpack.c)
target_include_directories(race SYSTEM PRIVATE ${onednn_headers})
target_link_libraries(race PRIVATE ${onednn} ${xnnpack})
