/* The part of Metal that the host uses, as C functions. Objects are never NULL unless a function
 * says so. Those from a `new` function are the caller's to release; the rest last as long as the
 * calling thread's autorelease pool. */
#ifndef LW_METAL_API_H
#define LW_METAL_API_H

#include <stdbool.h>
#include <stddef.h>

typedef struct objc_object *lw_object;

/* From the Objective-C runtime. */
void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *pool);

/* Accepts NULL. */
void lw_mtl_release(lw_object object);

/* These return NULL on failure, and then set any `why` to Metal's message. */
lw_object lw_mtl_new_device(void);
lw_object lw_mtl_new_queue(lw_object device);
lw_object lw_mtl_new_library(lw_object device, const char *preamble, const char *source,
                             const char **why);
lw_object lw_mtl_new_pipeline(lw_object device, lw_object library, const char *name,
                              const char **why);
/* Only the GPU can reach a buffer that is not shared. */
lw_object lw_mtl_new_buffer(lw_object device, size_t bytes, bool is_shared);

size_t lw_mtl_largest_buffer(lw_object device);
size_t lw_mtl_most_threads(lw_object pipeline);
void *lw_mtl_contents(lw_object shared_buffer);

/* These two return NULL on failure. The encoder's dispatches run one after another. */
lw_object lw_mtl_commands(lw_object queue);
lw_object lw_mtl_encoder(lw_object commands);

typedef struct {
  lw_object pipeline;
  const void *bytes; /* copied to buffer(0) */
  size_t byte_count;
  const lw_object *buffers; /* for buffer(1) and on, ending with NULL */
  size_t threadgroup_bytes, threadgroups, threads_each;
} lw_mtl_dispatch;

void lw_mtl_encode(lw_object encoder, const lw_mtl_dispatch *dispatch);

/* Ends the encoder and waits for the GPU. Returns NULL, or Metal's message if it failed. */
const char *lw_mtl_complete(lw_object commands, lw_object encoder);

#endif
