/* What only a C caller can get wrong, and running out of memory at every allocation. */
#include "allocator.h"
#include "cases.h"
#include "check.h"

#include <string.h>

static void expect(lw_status actual, lw_status expected, const lw_plan *plan, const char *mention,
                   const char *call) {
  CHECK(actual == expected && strstr(lw_plan_message(plan), mention),
        "%s gave \"%s: %s\", which is not about \"%s\"", call, lw_status_message(actual),
        lw_plan_message(plan), mention);
}

#define REFUSED(call, mention) expect(call, LW_INVALID_ARGUMENT, plan, mention, #call)
#define ACCEPTED(call) expect(call, LW_OK, plan, "", #call)

static const lw_tensor_type image = {.shape = {1, 2, 2, 1}};
static const lw_pool_options pool = {.window = {2, 2}};
static const lw_window_options defaults;

static void check_options(lw_plan_options options, lw_status status, const char *mention) {
  lw_plan *plan;
  lw_value value;
  const lw_status actual = lw_plan_create(&options, &plan);
  expect(actual, status, plan, mention, "lw_plan_create");
  REFUSED(lw_plan_input(plan, &image, &value), "options");
  lw_plan_destroy(plan);
}

/* The plan is still good after each refusal, and runs in the end. */
static void check_misuse(void) {
  const float input[] = {1, 4, 3, 2};
  float output = 0;
  const void *inputs[] = {input};
  void *outputs[] = {&output};
  lw_plan *plan;
  lw_value x, y;
  CHECK(lw_plan_create(NULL, &plan) == LW_OK, "no plan");
  REFUSED(lw_plan_input(plan, &(lw_tensor_type){.shape = {1, 2, 0, 1}}, &x), "shape");
  REFUSED(lw_plan_input(plan, &(lw_tensor_type){.shape = {1, 1, 1, 1}, .dtype = 2}, &x), "dtype");
  ACCEPTED(lw_plan_input(plan, &image, &x));
  REFUSED(lw_plan_maxpool(plan, x + 1, &pool, &defaults, &y), "no value");
  REFUSED(lw_plan_maxpool(plan, -1, &pool, &defaults, &y), "no value");
  REFUSED(lw_plan_maxpool(plan, x, &pool, &(lw_window_options){.layout = 3}, &y), "layout");
  REFUSED(lw_plan_dwconv(plan, x, &(lw_weights){.shape = {1, 1, 1, 1}}, &defaults, &y), "filter");
  ACCEPTED(lw_plan_maxpool(plan, x, &pool, &defaults, &y));
  CHECK(!lw_plan_type(plan, y + 1), "a value that does not exist has a type");
  REFUSED(lw_plan_finish(plan), "output");
  ACCEPTED(lw_plan_output(plan, y));
  REFUSED(lw_plan_run(plan, inputs, outputs), "not finished");
  ACCEPTED(lw_plan_finish(plan));
  REFUSED(lw_plan_finish(plan), "finished");
  REFUSED(lw_plan_output(plan, x), "finished");
  ACCEPTED(lw_plan_run(plan, inputs, outputs));
  CHECK(output == 4, "the maximum is %g", output);
  lw_plan_destroy(plan);
}

static void check_scarce_memory(operation op) {
  spec call = plain_spec(op, 9, 9, 8, 8, 3, 1);
  call.filter_dtype = LW_FLOAT16;
  job work = make_job(&call);
  lw_status status = LW_OUT_OF_MEMORY;
  for (long nth = 1; status != LW_OK; nth++) {
    lw_plan *plan;
    allocations = (allocation_counts){.refused = nth};
    status = try_to_plan(&work, NULL, &plan);
    if (nth == 1 || status != LW_OK) expect(status, LW_OUT_OF_MEMORY, plan, "memory", work.label);
    lw_plan_destroy(plan);
    CHECK(allocations.made == allocations.released, "%s: leaks if allocation %ld fails", work.label,
          nth);
  }
  allocations.refused = 0;
  free_job(&work);
}

int main(void) {
  const lw_isa foreign = lw_isa_is_supported(LW_ISA_NEON) ? LW_ISA_SSE2 : LW_ISA_NEON;
  check_options((lw_plan_options){.isa = foreign}, LW_UNSUPPORTED, "instruction set");
  check_options((lw_plan_options){.isa = 99}, LW_INVALID_ARGUMENT, "isa");
  check_options((lw_plan_options){.threads = 2}, LW_INVALID_ARGUMENT, "parallel_for");
  check_options((lw_plan_options){.threads = -1}, LW_INVALID_ARGUMENT, "threads");
  CHECK(!lw_isa_name(99) && !lw_isa_is_supported(99), "99 is an instruction set");
  CHECK(strstr(lw_status_message(99), "unknown"), "99 is a status");
  check_misuse();
  for (operation op = DWCONV; op <= AVGPOOL; op++) check_scarce_memory(op);
  return EXIT_SUCCESS;
}
