#include "metal/device.h"
#include "base/memory.h"

#include <pthread.h>

extern const char lw_metal_source[];

static const char *const shader_names[LW_SHADERS] = {
    [LW_SHADER_PACK] = "lw_pack",
    [LW_SHADER_UNPACK] = "lw_unpack",
    [LW_SHADER_DIRECT] = "lw_direct",
    [LW_SHADER_DEPTHWISE] = "lw_depthwise",
    [LW_SHADER_MAXIMUM] = "lw_maximum",
    [LW_SHADER_AVERAGE] = "lw_average",
    [LW_SHADER_SOURCE_3X3] = "lw_source_3x3",
    [LW_SHADER_SOURCE_5X5] = "lw_source_5x5",
    [LW_SHADER_MULTIPLY] = "lw_multiply",
    [LW_SHADER_DESTINATION_3X3] = "lw_destination_3x3",
    [LW_SHADER_DESTINATION_5X5] = "lw_destination_5x5",
};

static const char *const preambles[] = {
    [LW_FLOAT32] = "#define LW_STORED float\n#define LW_STORED4 float4\n",
    [LW_FLOAT16] = "#define LW_STORED half\n#define LW_STORED4 half4\n",
};

/* Set under the lock, and constant once the call that set them has succeeded. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lw_object device, queue, pipelines[2][LW_SHADERS];

static lw_status open_device(lw_report *report) {
  device = lw_mtl_new_device();
  if (!device) return lw_fail(report, LW_UNSUPPORTED, "this system has no Metal device");
  queue = lw_mtl_new_queue(device);
  if (queue) return LW_OK;
  lw_mtl_release(device);
  return lw_fail(report, LW_DEVICE_FAILED, "Metal could not make a command queue");
}

lw_status lw_gpu_open(lw_report *report) {
  pthread_mutex_lock(&lock);
  const lw_status status = queue ? LW_OK : open_device(report);
  pthread_mutex_unlock(&lock);
  return status;
}

static lw_status make_pipelines(lw_report *report, lw_object library, lw_object made[LW_SHADERS]) {
  for (int shader = 0; shader < LW_SHADERS; shader++) {
    const char *name = shader_names[shader], *why;
    made[shader] = lw_mtl_new_pipeline(device, library, name, &why);
    if (!made[shader])
      return lw_fail(report, LW_DEVICE_FAILED, "Metal could not prepare %s: %s", name, why);
    if (lw_mtl_most_threads(made[shader]) < LW_METAL_THREADS) {
      return lw_fail(report, LW_UNSUPPORTED, "this GPU cannot run %d threads of %s together",
                     LW_METAL_THREADS, name);
    }
  }
  return LW_OK;
}

static lw_status compile(lw_report *report, lw_dtype dtype) {
  const char *why;
  lw_object library = lw_mtl_new_library(device, preambles[dtype], lw_metal_source, &why);
  if (!library)
    return lw_fail(report, LW_DEVICE_FAILED, "Metal could not compile the shaders: %s", why);
  const lw_status status = make_pipelines(report, library, pipelines[dtype]);
  lw_mtl_release(library);
  for (int shader = 0; shader < LW_SHADERS && status != LW_OK; shader++) {
    lw_mtl_release(pipelines[dtype][shader]);
    pipelines[dtype][shader] = NULL;
  }
  return status;
}

lw_status lw_gpu_compile(lw_report *report, lw_dtype dtype) {
  pthread_mutex_lock(&lock);
  const lw_status status = pipelines[dtype][0] ? LW_OK : compile(report, dtype);
  pthread_mutex_unlock(&lock);
  return status;
}

struct lw_gpu_buffers {
  lw_object buffer;
  lw_gpu_buffers *next;
};

lw_status lw_gpu_add_buffer(lw_report *report, lw_gpu_buffers **list, uint64_t bytes,
                            bool is_shared, lw_object *buffer) {
  /* Shaders index with 32-bit integers. */
  const uint64_t offered = lw_mtl_largest_buffer(device);
  const uint64_t largest = offered < INT32_MAX ? offered : INT32_MAX;
  if (bytes > largest) {
    return lw_fail(report, LW_OUT_OF_MEMORY,
                   "with its channels made up to fours, a tensor or filter is past this GPU's "
                   "limit of %d bytes",
                   (int32_t)largest);
  }
  lw_gpu_buffers *entry = lw_allocate(sizeof *entry);
  if (!entry) return lw_fail_to_allocate(report);
  *buffer = lw_mtl_new_buffer(device, (size_t)bytes, is_shared);
  *entry = (lw_gpu_buffers){*buffer, *list};
  *list = entry;
  if (*buffer) return LW_OK;
  return lw_fail(report, LW_OUT_OF_MEMORY, "Metal could not allocate %d bytes", (int32_t)bytes);
}

void lw_gpu_drop_buffers(lw_gpu_buffers **list, const lw_gpu_buffers *earlier) {
  while (*list != earlier) {
    lw_gpu_buffers *entry = *list;
    *list = entry->next;
    lw_mtl_release(entry->buffer);
    lw_release(entry);
  }
}

lw_status lw_gpu_begin(lw_report *report, lw_gpu_pass *pass) {
  pass->commands = lw_mtl_commands(queue);
  pass->encoder = pass->commands ? lw_mtl_encoder(pass->commands) : NULL;
  if (pass->encoder) return LW_OK;
  return lw_fail(report, LW_DEVICE_FAILED, "Metal could not start a command buffer");
}

void lw_gpu_dispatch(const lw_gpu_pass *pass, lw_shader shader, lw_dtype dtype,
                     const lw_metal_job *job, const lw_object *buffers) {
  const size_t staged = shader == LW_SHADER_MULTIPLY ? LW_METAL_STAGED_SLICES : 0;
  const lw_mtl_dispatch dispatch = {.pipeline = pipelines[dtype][shader],
                                    .bytes = job,
                                    .byte_count = sizeof *job,
                                    .buffers = buffers,
                                    .threadgroup_bytes = staged * LW_SLICE_BYTES,
                                    .threadgroups =
                                        (size_t)lw_divide_up(job->threads, LW_METAL_THREADS),
                                    .threads_each = LW_METAL_THREADS};
  lw_mtl_encode(pass->encoder, &dispatch);
}

lw_status lw_gpu_end(lw_report *report, const lw_gpu_pass *pass) {
  const char *why = lw_mtl_complete(pass->commands, pass->encoder);
  return why ? lw_fail(report, LW_DEVICE_FAILED, "the GPU could not run the plan: %s", why) : LW_OK;
}
