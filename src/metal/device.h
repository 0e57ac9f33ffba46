/* The GPU, its queue and its pipelines. They are made when first needed and then kept, for all
 * plans and threads. Callers hold an autorelease pool. */
#ifndef LW_METAL_DEVICE_H
#define LW_METAL_DEVICE_H

#include "base/report.h"
#include "metal/api.h"
#include "metal/job.h"

typedef enum {
  LW_SHADER_PACK,
  LW_SHADER_UNPACK,
  LW_SHADER_DIRECT,
  LW_SHADER_DEPTHWISE,
  LW_SHADER_MAXIMUM,
  LW_SHADER_AVERAGE,
  LW_SHADER_SOURCE_3X3,
  LW_SHADER_SOURCE_5X5,
  LW_SHADER_MULTIPLY,
  LW_SHADER_DESTINATION_3X3,
  LW_SHADER_DESTINATION_5X5,
  LW_SHADERS,
} lw_shader;

enum { LW_SLICE_BYTES = 4 * sizeof(float) };

/* Comes before all the others. */
lw_status lw_gpu_open(lw_report *report);

/* Compiles the shaders for tensors of one element type. */
lw_status lw_gpu_compile(lw_report *report, lw_dtype dtype);

/* A plan owns its buffers through a list of these, newest first. */
typedef struct lw_gpu_buffers lw_gpu_buffers;

lw_status lw_gpu_add_buffer(lw_report *report, lw_gpu_buffers **list, uint64_t bytes,
                            bool is_shared, lw_object *buffer);

/* Releases the buffers added since the list was `earlier`, which is NULL for all of them. */
void lw_gpu_drop_buffers(lw_gpu_buffers **list, const lw_gpu_buffers *earlier);

/* One command buffer. */
typedef struct {
  lw_object commands, encoder;
} lw_gpu_pass;

lw_status lw_gpu_begin(lw_report *report, lw_gpu_pass *pass);

/* Adds job->threads threads of a compiled shader. `buffers` follow the job, and end with NULL. */
void lw_gpu_dispatch(const lw_gpu_pass *pass, lw_shader shader, lw_dtype dtype,
                     const lw_metal_job *job, const lw_object *buffers);

/* Runs the pass and waits for it. */
lw_status lw_gpu_end(lw_report *report, const lw_gpu_pass *pass);

#endif
