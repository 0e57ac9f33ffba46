/* Runs one dispatch of a shader from compile.js on the CPU. */
#ifndef GPU_H
#define GPU_H

#include <stddef.h>

enum { GPU_MOST_THREADS = 64, GPU_BUFFER_SLOTS = 31 };

typedef struct {
  void (*entry)(void);
  void *buffers[GPU_BUFFER_SLOTS];
  size_t threadgroup_bytes; /* at index 0 */
  size_t threadgroups, threads_each;
} gpu_dispatch;

/* One caller at a time. Exits if the shader takes an argument that is not bound. */
void gpu_run(const gpu_dispatch *dispatch);

#endif
