/* Each thread of a threadgroup is a fiber, which runs until it ends or meets a barrier.
 * ThreadSanitizer takes them for real threads, ordered only by barriers and by the ends of a
 * dispatch. This file's own state is not the shader's, so it is built without that sanitizer's
 * instrumentation. */
#include "gpu.h"
#include "check.h"

#include <sanitizer/tsan_interface.h>
#include <stdbool.h>
#include <string.h>
#include <ucontext.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#if __has_feature(thread_sanitizer)
#define FOR_TSAN(call) call
#else
#define FOR_TSAN(call)
#endif

#pragma clang attribute push(__attribute__((no_sanitize("thread"))), apply_to = function)

typedef struct {
  ucontext_t context;
  void *tsan;
  bool is_at_barrier;
} fiber;

static fiber scheduler, fibers[GPU_MOST_THREADS];
static const gpu_dispatch *current;
static size_t group, member;
static void *shared_memory;
FOR_TSAN(static char started; static char arrived;) /* addresses for ThreadSanitizer to order by */

static void pass_control(fiber *from, fiber *to) {
  FOR_TSAN(__tsan_switch_to_fiber(to->tsan, __tsan_switch_to_fiber_no_sync));
  swapcontext(&from->context, &to->context);
}

/* Waits until the scheduler has heard from every thread. */
static void stop(bool is_at_barrier) {
  fibers[member].is_at_barrier = is_at_barrier;
  FOR_TSAN(__tsan_release(&arrived));
  pass_control(&fibers[member], &scheduler);
  FOR_TSAN(__tsan_acquire(&started));
}

static void run_fiber(void) {
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040); /* Metal may flush subnormal operands and results to zero */
#endif
  FOR_TSAN(__tsan_acquire(&started));
  for (;; stop(false)) {
    if (shared_memory) {
      current->entry();
    } else {
      /* Nothing can wait, so a fiber takes its thread of every threadgroup in one go. */
      for (group = 0; group < current->threadgroups; group++) current->entry();
    }
  }
}

static void make_fiber(fiber *made) {
  enum { STACK_BYTES = 64 << 10 };
  getcontext(&made->context);
  made->context.uc_stack = (stack_t){.ss_sp = zeroed(STACK_BYTES, 1), .ss_size = STACK_BYTES};
  makecontext(&made->context, run_fiber, 0);
  FOR_TSAN(made->tsan = __tsan_create_fiber(0));
}

/* Returns whether the threads stopped at a barrier. */
static bool run_each_fiber(void) {
  FOR_TSAN(__tsan_release(&started));
  for (member = 0; member < current->threads_each; member++) {
    if (!fibers[member].context.uc_stack.ss_sp) make_fiber(&fibers[member]);
    pass_control(&scheduler, &fibers[member]);
    CHECK(fibers[member].is_at_barrier == fibers[0].is_at_barrier,
          "only some threads of a threadgroup reach a barrier");
  }
  FOR_TSAN(__tsan_acquire(&arrived));
  return fibers[0].is_at_barrier;
}

void gpu_run(const gpu_dispatch *dispatch) {
  FOR_TSAN(scheduler.tsan = __tsan_get_current_fiber());
  current = dispatch;
  if (dispatch->threadgroup_bytes == 0) {
    CHECK(!run_each_fiber(), "a barrier has no threadgroup memory to guard");
    return;
  }
  shared_memory = zeroed(dispatch->threadgroup_bytes, 1);
  for (group = 0; group < dispatch->threadgroups; group++) {
    memset(shared_memory, 0xFF, dispatch->threadgroup_bytes); /* it starts undefined: NaN here */
    while (run_each_fiber()) continue;
  }
  free(shared_memory);
  shared_memory = NULL;
}

/* What compiled shaders call. */

void gpu_barrier(void) { stop(true); }

void *gpu_buffer(int index) {
  CHECK(index < GPU_BUFFER_SLOTS && current->buffers[index], "buffer(%d) is not bound", index);
  return current->buffers[index];
}

void *gpu_threadgroup(int index) {
  CHECK(index == 0 && shared_memory, "threadgroup(%d) has no length", index);
  return shared_memory;
}

unsigned gpu_threadgroup_position_in_grid(void) { return (unsigned)group; }
unsigned gpu_thread_index_in_threadgroup(void) { return (unsigned)member; }
unsigned gpu_thread_position_in_grid(void) {
  return (unsigned)(group * current->threads_each + member);
}

#pragma clang attribute pop
