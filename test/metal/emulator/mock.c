/* A strict mock of the Objective-C runtime and of Metal. It exits on anything that Apple's
 * documentation forbids, under the lowest documented limits. Objects are counted, and freed when
 * their last reference goes, so that AddressSanitizer sees a late use. As on a GPU, no dispatch
 * has run before its command buffer is waited for. */
#include "mock.h"
#include "check.h"
#include "gpu.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

typedef unsigned long NSUInteger;
typedef struct {
  NSUInteger width, height, depth;
} MTLSize;

enum {
  MTLResourceStorageModeShared = 0,
  MTLResourceStorageModePrivate = 32,
  MTLCommandBufferStatusNotEnqueued = 0,
  MTLCommandBufferStatusCommitted = 2,
  MTLCommandBufferStatusCompleted = 4,
  MTLCommandBufferStatusError = 5,
};
enum { MOST_INLINE_BYTES = 4096, MOST_THREADGROUP_BYTES = 16352 };

mock_state mock = {
    .has_default_device = true, .largest_buffer = 256 << 20, .most_threads = GPU_MOST_THREADS};

typedef struct object object;
struct object {
  const char *type; /* its class or protocol; a class object's starts with + */
  long references;
  object *owned, *next; /* lists: a command buffer's dispatches, a pool's or array's contents */
  object *commands;     /* of an encoder that has not ended */
  void *data;           /* a string's, error's or buffer's own */
  size_t length;
  void *symbol;      /* a library's handle, or a function's entry point */
  NSUInteger status; /* of a command buffer; or a buffer's options */
  bool is_encoding, has_exact_math;
  object *bound[GPU_BUFFER_SLOTS];
  gpu_dispatch dispatch;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local object *pool;

static bool is(const object *self, const char *type) {
  return self && (!strcmp(self->type, type) || (self->type[0] != '+' && !strcmp(type, "NSObject")));
}

static bool fails(const char *call) {
  return mock.failing && !strcmp(mock.failing, call) && mock.skipped-- == 0;
}

static object *make(const char *type) {
  object *made = zeroed(1, sizeof *made);
  made->type = type;
  made->references = 1;
  mock.live_objects++;
  return made;
}

/* NOLINTBEGIN(misc-no-recursion): objects own objects. */
static void release(object *self);

static void release_list(object *first) {
  for (object *next; first; first = next) {
    next = first->next;
    release(first);
  }
}

static void release(object *self) {
  if (!self || --self->references > 0) return;
  CHECK(!self->commands, "an encoder is released without endEncoding");
  for (int i = 0; i < GPU_BUFFER_SLOTS; i++) release(self->bound[i]);
  release_list(self->owned);
  mock.live_objects--;
  free(self->data);
  free(self);
}
/* NOLINTEND(misc-no-recursion) */

static object *autoreleased(const char *type) {
  object *made = make(type);
  made->next = pool->owned;
  return pool->owned = made;
}

static object *with_text(const char *type, const char *start, const char *end) {
  object *made = autoreleased(type);
  const size_t bytes = strlen(start) + strlen(end) + 1;
  snprintf(made->data = zeroed(bytes, 1), bytes, "%s%s", start, end);
  return made;
}

static object *argument(va_list *arguments, const char *type) {
  object *given = va_arg(*arguments, object *);
  CHECK(is(given, type), "an argument is not %s", type);
  return given;
}

static NSUInteger slot(va_list *arguments) {
  const NSUInteger index = va_arg(*arguments, NSUInteger);
  CHECK(index < GPU_BUFFER_SLOTS, "index %lu is past the argument table", index);
  return index;
}

static object *refuse(va_list *arguments, const char *why) {
  *va_arg(*arguments, object **) = with_text("NSError", why, "");
  return NULL;
}

/* Runs the script `compile` in the working directory, and keeps its results there. */
static object *new_library(va_list *arguments, bool is_failing) {
  const char *source = argument(arguments, "NSString")->data;
  CHECK(argument(arguments, "MTLCompileOptions")->has_exact_math, "fast math is on");
  if (is_failing) return refuse(arguments, MOCK_MESSAGE);
  unsigned hash = 0;
  for (const char *c = source; *c; c++) hash = hash * 31 + (unsigned char)*c;
  char path[32], command[80], errors[2000] = "";
  snprintf(path, sizeof path, "./%x.so", hash);
  if (access(path, R_OK) != 0) {
    snprintf(command, sizeof command, "./compile %s >errors.txt 2>&1", path);
    FILE *compiler = popen(command, "w"); /* NOLINT(cert-env33-c): the command is this file's */
    CHECK(compiler && fputs(source, compiler) >= 0, "cannot start the shader compiler");
    if (pclose(compiler) != 0) {
      FILE *log = fopen("errors.txt", "r");
      CHECK(log && fread(errors, 1, sizeof errors - 1, log) > 0 && !fclose(log), "no errors.txt");
      return refuse(arguments, errors);
    }
  }
  object *library = make("MTLLibrary");
  library->symbol = dlopen(path, RTLD_NOW);
  CHECK(library->symbol, "%s", dlerror());
  mock.compiles++;
  return library;
}

static object *with_symbol(const char *type, void *symbol) {
  object *made = symbol ? make(type) : NULL;
  if (made) made->symbol = symbol;
  return made;
}

static object *new_function(const object *library, const char *name) {
  char symbol[80];
  snprintf(symbol, sizeof symbol, "emulate_%s", name);
  return with_symbol("MTLFunction", dlsym(library->symbol, symbol));
}

static object *new_pipeline(va_list *arguments, bool is_failing) {
  void *entry = argument(arguments, "MTLFunction")->symbol;
  return is_failing ? refuse(arguments, MOCK_MESSAGE)
                    : with_symbol("MTLComputePipelineState", entry);
}

static object *with_bytes(const char *type, size_t length) {
  object *made = make(type);
  /* Metal clears a new buffer, but the host reuses them and so may not count on that. */
  made->data = memset(zeroed(length, 1), 0xFF, length);
  made->length = length;
  return made;
}

static object *new_buffer(va_list *arguments) {
  const NSUInteger length = va_arg(*arguments, NSUInteger), mode = va_arg(*arguments, NSUInteger);
  CHECK(length > 0 && length <= mock.largest_buffer, "a buffer of %lu bytes", length);
  CHECK(mode == MTLResourceStorageModeShared || mode == MTLResourceStorageModePrivate,
        "resource options %lu", mode);
  object *buffer = with_bytes("MTLBuffer", length);
  buffer->status = mode;
  mock.buffers_made++;
  return buffer;
}

static object *new_encoder(object *commands) {
  CHECK(!commands->is_encoding && commands->status == MTLCommandBufferStatusNotEnqueued,
        "the command buffer has an encoder or is committed");
  object *encoder = autoreleased("MTLComputeCommandEncoder");
  encoder->commands = commands;
  commands->is_encoding = true;
  return encoder;
}

static void bind(object *encoder, NSUInteger index, object *buffer, NSUInteger offset) {
  CHECK(offset < buffer->length && offset % 256 == 0, "a buffer offset of %lu", offset);
  release(encoder->bound[index]);
  encoder->bound[index] = buffer;
  encoder->dispatch.buffers[index] = (char *)buffer->data + offset;
}

static void set_bytes(object *encoder, va_list *arguments) {
  const void *bytes = va_arg(*arguments, const void *);
  const NSUInteger length = va_arg(*arguments, NSUInteger);
  CHECK(length < MOST_INLINE_BYTES, "setBytes with %lu bytes", length);
  object *copy = with_bytes("bytes", length);
  memcpy(copy->data, bytes, length);
  bind(encoder, slot(arguments), copy, 0);
}

static void set_buffer(object *encoder, va_list *arguments) {
  object *buffer = argument(arguments, "MTLBuffer");
  const NSUInteger offset = va_arg(*arguments, NSUInteger);
  buffer->references++;
  bind(encoder, slot(arguments), buffer, offset);
}

static void set_threadgroup_length(object *encoder, va_list *arguments) {
  const NSUInteger length = va_arg(*arguments, NSUInteger);
  CHECK(length % 16 == 0 && length <= MOST_THREADGROUP_BYTES && slot(arguments) == 0,
        "%lu bytes of threadgroup memory", length);
  encoder->dispatch.threadgroup_bytes = length;
}

/* Metal would keep the bindings. Clearing them shows a dispatch that leans on the one before. */
static void add_dispatch(object *encoder, va_list *arguments) {
  const MTLSize grid = va_arg(*arguments, MTLSize), group = va_arg(*arguments, MTLSize);
  CHECK(encoder->dispatch.entry, "a dispatch has no pipeline");
  CHECK(grid.height * grid.depth * group.height * group.depth == 1, "only 1D grids are emulated");
  CHECK(grid.width > 0 && group.width > 0 && group.width <= mock.most_threads &&
            grid.width * group.width <= UINT32_MAX,
        "%lu threadgroups of %lu threads", grid.width, group.width);
  object *added = make("dispatch"), **end = &encoder->commands->owned;
  while (*end) end = &(*end)->next;
  *end = added;
  added->dispatch = encoder->dispatch;
  added->dispatch.threadgroups = grid.width;
  added->dispatch.threads_each = group.width;
  for (int i = 0; i < GPU_BUFFER_SLOTS; i++) {
    added->bound[i] = encoder->bound[i];
    encoder->bound[i] = NULL;
  }
  encoder->dispatch = (gpu_dispatch){0};
  mock.dispatches++;
}

static void end_encoding(object *encoder) {
  encoder->commands->is_encoding = false;
  encoder->commands = NULL;
}

static void commit(object *commands) {
  CHECK(!commands->is_encoding && commands->status == MTLCommandBufferStatusNotEnqueued,
        "commit with an open encoder, or twice");
  commands->status = MTLCommandBufferStatusCommitted;
  mock.commits++;
}

static void wait_for(object *commands, bool is_failing) {
  CHECK(commands->status == MTLCommandBufferStatusCommitted, "a wait without a commit never ends");
  for (object *each = commands->owned; each && !is_failing; each = each->next)
    gpu_run(&each->dispatch);
  commands->status = is_failing ? MTLCommandBufferStatusError : MTLCommandBufferStatusCompleted;
}

/* The test suite checks these lines against published declarations. */
#define METHOD(type, name, ...)                                                                    \
  if (!strcmp(selector, name) && is(self, type)) return (uintptr_t)(__VA_ARGS__)

static uintptr_t answer(object *self, const char *selector, va_list *given) {
  const bool failing = fails(selector);
  METHOD("NSObject", "retain", self->references++, self);
  METHOD("NSObject", "release", release(self), 0);
  METHOD("NSArray", "firstObject", self->owned);
  METHOD("+NSString", "stringWithUTF8String:", with_text("NSString", va_arg(*given, char *), ""));
  METHOD("NSString", "stringByAppendingString:",
         with_text("NSString", self->data, argument(given, "NSString")->data));
  METHOD("NSString", "UTF8String", self->data);
  METHOD("NSError", "localizedDescription", with_text("NSString", self->data, ""));

  METHOD("+MTLCompileOptions", "new", make("MTLCompileOptions"));
  METHOD("MTLCompileOptions",
         "setFastMathEnabled:", self->has_exact_math = !(uint8_t)va_arg(*given, int));
  METHOD("MTLDevice", "newLibraryWithSource:options:error:", new_library(given, failing));
  METHOD("MTLLibrary", "newFunctionWithName:",
         failing ? NULL : new_function(self, argument(given, "NSString")->data));
  METHOD("MTLDevice", "newComputePipelineStateWithFunction:error:", new_pipeline(given, failing));
  METHOD("MTLComputePipelineState", "maxTotalThreadsPerThreadgroup", mock.most_threads);

  METHOD("MTLDevice", "maxBufferLength", mock.largest_buffer);
  METHOD("MTLDevice", "newBufferWithLength:options:", failing ? NULL : new_buffer(given));
  METHOD("MTLBuffer", "contents", self->status == MTLResourceStorageModeShared ? self->data : NULL);

  METHOD("MTLDevice", "newCommandQueue", failing ? NULL : make("MTLCommandQueue"));
  METHOD("MTLCommandQueue", "commandBuffer", failing ? NULL : autoreleased("MTLCommandBuffer"));
  METHOD("MTLCommandBuffer", "computeCommandEncoder", failing ? NULL : new_encoder(self));
  METHOD("MTLCommandBuffer", "commit", commit(self), 0);
  METHOD("MTLCommandBuffer", "waitUntilCompleted", wait_for(self, failing), 0);
  METHOD("MTLCommandBuffer", "status", self->status);
  METHOD("MTLCommandBuffer", "error",
         self->status == MTLCommandBufferStatusError ? with_text("NSError", MOCK_MESSAGE, "")
                                                     : NULL);

  CHECK(!is(self, "MTLComputeCommandEncoder") || self->commands, "%s after endEncoding", selector);
  METHOD("MTLComputeCommandEncoder", "setComputePipelineState:",
         self->dispatch.entry = (void (*)(void))argument(given, "MTLComputePipelineState")->symbol);
  METHOD("MTLComputeCommandEncoder", "setBytes:length:atIndex:", set_bytes(self, given), 0);
  METHOD("MTLComputeCommandEncoder", "setBuffer:offset:atIndex:", set_buffer(self, given), 0);
  METHOD("MTLComputeCommandEncoder",
         "setThreadgroupMemoryLength:atIndex:", set_threadgroup_length(self, given), 0);
  METHOD("MTLComputeCommandEncoder",
         "dispatchThreadgroups:threadsPerThreadgroup:", add_dispatch(self, given), 0);
  METHOD("MTLComputeCommandEncoder", "endEncoding", end_encoding(self), 0);
  CHECK(false, "unrecognized selector %s sent to %s", selector, self->type);
  return 0;
}

/* Linux, unlike Apple's arm64, passes variadic arguments where it passes any others. */
uintptr_t objc_msgSend(object *self, const char *selector, ...) {
  CHECK(self, "%s is sent to nil", selector);
  CHECK(pool, "%s is sent with no autorelease pool", selector);
  va_list given;
  va_start(given, selector);
  pthread_mutex_lock(&lock);
  const uintptr_t result = answer(self, selector, &given);
  pthread_mutex_unlock(&lock);
  va_end(given);
  return result;
}

const char *sel_registerName(const char *name) { return name; }

object *objc_getClass(const char *name) {
  static object classes[] = {{.type = "+NSString"}, {.type = "+MTLCompileOptions"}};
  for (size_t i = 0; i < COUNT_OF(classes); i++) {
    if (!strcmp(classes[i].type + 1, name)) return &classes[i];
  }
  return NULL;
}

object *objc_autoreleasePoolPush(void) {
  object *inner = zeroed(1, sizeof *inner);
  inner->next = pool;
  return pool = inner;
}

void objc_autoreleasePoolPop(object *inner) {
  CHECK(inner == pool, "autorelease pools are popped out of order");
  pthread_mutex_lock(&lock);
  release_list(inner->owned);
  pthread_mutex_unlock(&lock);
  pool = inner->next;
  free(inner);
}

object *MTLCreateSystemDefaultDevice(void) {
  pthread_mutex_lock(&lock);
  object *device = mock.has_default_device ? make("MTLDevice") : NULL;
  pthread_mutex_unlock(&lock);
  return device;
}

object *MTLCopyAllDevices(void) {
  pthread_mutex_lock(&lock);
  object *devices = make("NSArray");
  if (!fails(__func__)) devices->owned = make("MTLDevice");
  pthread_mutex_unlock(&lock);
  return devices;
}
