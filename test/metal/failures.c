/* Makes each thing fail that can, and counts what the host asks of Metal. */
#include "allocator.h"
#include "cases.h"
#include "check.h"
#include "emulator/mock.h"
#include "suites.h"

#include <string.h>

enum { PIPELINES = 11, DEVICE_AND_QUEUE = 2 };

/* Builds and runs a plan up to its first failure, which must be `expected` and must leak nothing.
 * Returns false if nothing failed. */
static bool fails_cleanly(const job *work, lw_status expected, const char *text,
                          long kept_objects) {
  lw_plan *plan;
  char *output = zeroed(work->output_bytes, 1);
  lw_status status = try_to_plan(work, &on_metal, &plan);
  if (status == LW_OK)
    status = lw_plan_run(plan, (const void *[]){work->input.data}, (void *[]){output});
  CHECK(status == LW_OK || (status == expected && strstr(lw_plan_message(plan), text)),
        "wanted \"%s\", but got status %d: %s", text, status, lw_plan_message(plan));
  for (size_t i = 0; i < work->output_bytes && status != LW_OK; i++)
    CHECK(output[i] == 0, "a failed run wrote an output");
  lw_plan_destroy(plan);
  free(output);
  CHECK(mock.live_objects == kept_objects && allocations.made == allocations.released,
        "after \"%s\", %ld objects are alive and not %ld", text, mock.live_objects, kept_objects);
  return status != LW_OK;
}

static void check_failure(const job *work, const char *call, long skipped, lw_status expected,
                          const char *text, long kept_objects) {
  mock.failing = call;
  mock.skipped = skipped;
  CHECK(fails_cleanly(work, expected, text, kept_objects), "a failure of %s went unnoticed", call);
}

static void check_start(const job *work) {
  check_failure(work, "newCommandQueue", 0, LW_DEVICE_FAILED, "command queue", 0);
  mock.has_default_device = false; /* so the rest runs on the first of those listed */
  check_failure(work, "MTLCopyAllDevices", 0, LW_UNSUPPORTED, "no Metal device", 0);
  check_failure(work, "newCommandQueue", 0, LW_DEVICE_FAILED, "command queue", 0);
  check_failure(work, "newLibraryWithSource:options:error:", 0, LW_DEVICE_FAILED, MOCK_MESSAGE,
                DEVICE_AND_QUEUE);
  check_failure(work, "newFunctionWithName:", 1, LW_DEVICE_FAILED, "lw_unpack", DEVICE_AND_QUEUE);
  for (long i = 0; i < PIPELINES; i++)
    check_failure(work, "newComputePipelineStateWithFunction:error:", i, LW_DEVICE_FAILED,
                  MOCK_MESSAGE, DEVICE_AND_QUEUE);
  const size_t most_threads = mock.most_threads;
  mock.most_threads = 32;
  check_failure(work, NULL, 0, LW_UNSUPPORTED, "64 threads", DEVICE_AND_QUEUE);
  mock.most_threads = most_threads;
}

static void check_memory(const job *work, long kept) {
  const long made = mock.buffers_made, allocated = allocations.made;
  CHECK(!fails_cleanly(work, LW_OK, "", kept), "Metal does not recover");
  const long buffers = mock.buffers_made - made, blocks = allocations.made - allocated;
  for (long i = 0; i < buffers; i++)
    check_failure(work, "newBufferWithLength:options:", i, LW_OUT_OF_MEMORY, "could not allocate",
                  kept);
  for (long i = 1; i <= blocks; i++) {
    allocations.refused = allocations.made + i;
    check_failure(work, NULL, 0, LW_OUT_OF_MEMORY, "out of memory", kept);
  }
  allocations.refused = 0;
  const size_t largest = mock.largest_buffer;
  mock.largest_buffer = 1000;
  check_failure(work, NULL, 0, LW_OUT_OF_MEMORY, "limit of 1000 bytes", kept);
  mock.largest_buffer = largest;
}

/* A long chain, whose finishing fails at a weight and at a tensor and is then tried again. */
static void check_economy(const job *work) {
  enum { LINKS = 6, WEIGHTS = 3 * LINKS, RUNS = 3 };
  const mock_state before = mock;
  const int32_t *size = work->spec.size;
  lw_plan *plan;
  lw_value value;
  SUCCEED(plan, lw_plan_create(&on_metal, &plan));
  SUCCEED(plan, lw_plan_input(
                    plan, &(lw_tensor_type){.shape = {1, size[0], size[1], work->spec.channels}},
                    &value));
  for (int i = 0; i < LINKS; i++) SUCCEED(plan, add_operator(work, plan, value, &value));
  SUCCEED(plan, lw_plan_output(plan, value));
  CHECK(mock.buffers_made == before.buffers_made, "describing a network makes buffers");
  mock.failing = "newBufferWithLength:options:";
  for (long skipped = 2; skipped <= WEIGHTS + 3; skipped += WEIGHTS + 1) {
    mock.skipped = skipped;
    CHECK(lw_plan_finish(plan) != LW_OK && mock.live_objects == before.live_objects,
          "a refused finish keeps buffers");
  }
  SUCCEED(plan, lw_plan_finish(plan));
  CHECK(mock.live_objects - before.live_objects == WEIGHTS + 6,
        "beside its weights, a chain needs two each of ports, intermediates and scratch");

  const mock_state finished = mock;
  const long allocated = allocations.made;
  void *output = zeroed(work->output_bytes, 1);
  const void *input = work->input.data;
  mock.failing = "waitUntilCompleted";
  mock.skipped = 0;
  CHECK(lw_plan_run(plan, &input, &output) == LW_DEVICE_FAILED, "a failed run went unnoticed");
  for (int i = 1; i < RUNS; i++) SUCCEED(plan, lw_plan_run(plan, &input, &output));
  CHECK(mock.commits - finished.commits == RUNS, "a run is not one command buffer");
  CHECK(mock.dispatches - finished.dispatches == RUNS * (3 * LINKS + 2),
        "intermediates are repacked");
  CHECK(mock.buffers_made == finished.buffers_made && allocations.made == allocated &&
            mock.live_objects == finished.live_objects,
        "running allocates");
  CHECK(mock.compiles == before.compiles, "the shaders were compiled again");
  CHECK(lw_plan_run_step(plan, value, &input, &output) == LW_UNSUPPORTED, "a single step ran");
  free(output);
  lw_plan_destroy(plan);
}

void check_failures(void) {
  spec call = plain_spec(CONV, 5, 6, 17, 17, 3, 1); /* wide enough for Winograd to be chosen */
  call.filter_dtype = LW_FLOAT16;
  job work = make_job(&call);
  const long kept = DEVICE_AND_QUEUE + PIPELINES;
  check_start(&work);
  check_memory(&work, kept);
  check_failure(&work, "commandBuffer", 0, LW_DEVICE_FAILED, "command buffer", kept);
  check_failure(&work, "computeCommandEncoder", 0, LW_DEVICE_FAILED, "command buffer", kept);
  check_failure(&work, "waitUntilCompleted", 0, LW_DEVICE_FAILED, MOCK_MESSAGE, kept);
  check_economy(&work);
  check_on_metal(&work, NULL);
  free_job(&work);
}
