/* Every message that is sent to Metal. They go through the Objective-C runtime's C interface, so
 * this builds without Apple's SDK and can be tested against a mock. */
#include "metal/api.h"

#ifdef __APPLE__
#include <TargetConditionals.h>
#endif

typedef unsigned long NSUInteger;
typedef struct objc_selector *SEL;
typedef struct {
  NSUInteger width, height, depth;
} MTLSize;

enum {
  MTLResourceStorageModeShared = 0,
  MTLResourceStorageModePrivate = 32,
  MTLCommandBufferStatusCompleted = 4,
};

lw_object MTLCreateSystemDefaultDevice(void);
lw_object MTLCopyAllDevices(void);
lw_object objc_getClass(const char *name);
SEL sel_registerName(const char *name);
void objc_msgSend(void);

/* objc_msgSend must be called through the method's exact type: on arm64, a variadic call would put
 * the arguments elsewhere. */
#define LIST(...) __VA_ARGS__
#define ASK(result, receiver, selector)                                                            \
  ((result (*)(lw_object, SEL))objc_msgSend)(receiver, sel_registerName(selector))
#define SEND(result, receiver, selector, types, ...)                                               \
  ((result (*)(lw_object, SEL, LIST types))objc_msgSend)(receiver, sel_registerName(selector),     \
                                                         __VA_ARGS__)

static lw_object string_of(const char *text) {
  return SEND(lw_object, objc_getClass("NSString"), "stringWithUTF8String:", (const char *), text);
}

static const char *message_of(lw_object error) {
  if (!error) return "Metal gave no reason";
  return ASK(const char *, ASK(lw_object, error, "localizedDescription"), "UTF8String");
}

void lw_mtl_release(lw_object object) {
  if (object) ASK(void, object, "release");
}

lw_object lw_mtl_new_device(void) {
  lw_object device = MTLCreateSystemDefaultDevice();
#if !defined(__APPLE__) || TARGET_OS_OSX
  /* macOS may name no default to a daemon or a remote shell, and still list its GPUs. */
  lw_object all = device ? NULL : MTLCopyAllDevices();
  lw_object first = all ? ASK(lw_object, all, "firstObject") : NULL;
  if (first) device = ASK(lw_object, first, "retain");
  lw_mtl_release(all);
#endif
  return device;
}

lw_object lw_mtl_new_queue(lw_object device) { return ASK(lw_object, device, "newCommandQueue"); }

lw_object lw_mtl_new_library(lw_object device, const char *preamble, const char *source,
                             const char **why) {
  lw_object text = SEND(lw_object, string_of(preamble), "stringByAppendingString:", (lw_object),
                        string_of(source));
  lw_object options = ASK(lw_object, objc_getClass("MTLCompileOptions"), "new"), error = NULL;
  /* Fast math, the default, leaves NaN and infinity undefined. Unlike the newer mathMode, this
   * property exists on every system. */
  SEND(void, options, "setFastMathEnabled:", (bool), false);
  lw_object library = SEND(lw_object, device, "newLibraryWithSource:options:error:",
                           (lw_object, lw_object, lw_object *), text, options, &error);
  lw_mtl_release(options);
  if (!library) *why = message_of(error);
  return library;
}

lw_object lw_mtl_new_pipeline(lw_object device, lw_object library, const char *name,
                              const char **why) {
  lw_object error = NULL;
  lw_object function =
      SEND(lw_object, library, "newFunctionWithName:", (lw_object), string_of(name));
  lw_object pipeline = function
                           ? SEND(lw_object, device, "newComputePipelineStateWithFunction:error:",
                                  (lw_object, lw_object *), function, &error)
                           : NULL;
  lw_mtl_release(function);
  if (!pipeline) *why = message_of(error);
  return pipeline;
}

lw_object lw_mtl_new_buffer(lw_object device, size_t bytes, bool is_shared) {
  return SEND(lw_object, device, "newBufferWithLength:options:", (NSUInteger, NSUInteger), bytes,
              is_shared ? MTLResourceStorageModeShared : MTLResourceStorageModePrivate);
}

size_t lw_mtl_largest_buffer(lw_object device) {
  return ASK(NSUInteger, device, "maxBufferLength");
}

size_t lw_mtl_most_threads(lw_object pipeline) {
  return ASK(NSUInteger, pipeline, "maxTotalThreadsPerThreadgroup");
}

void *lw_mtl_contents(lw_object shared_buffer) { return ASK(void *, shared_buffer, "contents"); }

lw_object lw_mtl_commands(lw_object queue) { return ASK(lw_object, queue, "commandBuffer"); }

lw_object lw_mtl_encoder(lw_object commands) {
  return ASK(lw_object, commands, "computeCommandEncoder");
}

void lw_mtl_encode(lw_object encoder, const lw_mtl_dispatch *dispatch) {
  SEND(void, encoder, "setComputePipelineState:", (lw_object), dispatch->pipeline);
  SEND(void, encoder, "setBytes:length:atIndex:", (const void *, NSUInteger, NSUInteger),
       dispatch->bytes, dispatch->byte_count, 0);
  for (size_t i = 0; dispatch->buffers[i]; i++) {
    SEND(void, encoder, "setBuffer:offset:atIndex:", (lw_object, NSUInteger, NSUInteger),
         dispatch->buffers[i], 0, i + 1);
  }
  if (dispatch->threadgroup_bytes > 0) {
    SEND(void, encoder, "setThreadgroupMemoryLength:atIndex:", (NSUInteger, NSUInteger),
         dispatch->threadgroup_bytes, 0);
  }
  /* Whole threadgroups, because not every GPU can dispatch a ragged grid. */
  const MTLSize grid = {dispatch->threadgroups, 1, 1}, group = {dispatch->threads_each, 1, 1};
  SEND(void, encoder, "dispatchThreadgroups:threadsPerThreadgroup:", (MTLSize, MTLSize), grid,
       group);
}

const char *lw_mtl_complete(lw_object commands, lw_object encoder) {
  ASK(void, encoder, "endEncoding");
  ASK(void, commands, "commit");
  ASK(void, commands, "waitUntilCompleted");
  if (ASK(NSUInteger, commands, "status") == MTLCommandBufferStatusCompleted) return NULL;
  return message_of(ASK(lw_object, commands, "error"));
}
