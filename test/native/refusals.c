/* What only a C caller can get wrong, and running out of memory at every allocation. */
#include "allocator.h"
#include "building.h"
#include "cases.h"
#include "network.h"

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
  REFUSED(lw_plan_input(plan, &(lw_tensor_type){.shape = {1, 1, 1, 1}, .dtype = LW_BOOL + 1}, &x),
          "dtype");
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

/* Each call has one pointer missing, or with no plan, two. */
static void check_null_arguments(lw_plan *plan) {
  const lw_weights weights = {.filter = &(float){1}, .shape = {1, 1, 1, 1}};
  const lw_clamp none = {0};
  const char *mention = plan ? "NULL" : "";
  lw_value x = 0, y;
  if (plan) ACCEPTED(lw_plan_input(plan, &image, &x));
  REFUSED(lw_plan_input(plan, NULL, &y), mention);
  REFUSED(lw_plan_input(plan, &image, NULL), mention);
  REFUSED(lw_plan_constant(plan, &image, NULL, &y), mention);
  REFUSED(lw_plan_dwconv(plan, x, NULL, &defaults, &y), mention);
  REFUSED(lw_plan_dwconv(plan, x, &weights, NULL, &y), mention);
  REFUSED(lw_plan_conv(plan, x, &weights, NULL, &defaults, &y), mention);
  REFUSED(lw_plan_conv_transpose(plan, x, &weights, NULL, NULL, &y), mention);
  REFUSED(lw_plan_dense(plan, x, NULL, none, &y), mention);
  REFUSED(lw_plan_maxpool(plan, x, &pool, &defaults, NULL), mention);
  REFUSED(lw_plan_avgpool(plan, x, NULL, &defaults, &y), mention);
  REFUSED(lw_plan_add(plan, x, x, none, NULL), mention);
  REFUSED(lw_plan_sub(plan, x, x, none, NULL), mention);
  REFUSED(lw_plan_mul(plan, x, x, none, NULL), mention);
  REFUSED(lw_plan_prelu(plan, x, x, NULL), mention);
  REFUSED(lw_plan_activate(plan, x, LW_ACTIVATION_SIGMOID, none, NULL), mention);
  REFUSED(lw_plan_softmax(plan, x, 1, 1, NULL), mention);
  REFUSED(lw_plan_pad(plan, x, NULL, 0, &y), mention);
  REFUSED(lw_plan_concat(plan, NULL, 1, 0, none, &y), mention);
  REFUSED(lw_plan_reshape(plan, x, NULL, 1, &y), mention);
  REFUSED(lw_plan_mean(plan, x, LW_LAYOUT_NHWC, false, NULL), mention);
  REFUSED(lw_plan_depth_to_space(plan, x, 1, LW_LAYOUT_NHWC, NULL), mention);
  REFUSED(lw_plan_resize(plan, x, NULL, &y), mention);
  expect(lw_plan_output(plan, x), plan ? LW_OK : LW_INVALID_ARGUMENT, plan, "", "lw_plan_output");
  expect(lw_plan_finish(plan), plan ? LW_OK : LW_INVALID_ARGUMENT, plan, "", "lw_plan_finish");
  float data[4] = {0};
  REFUSED(lw_plan_run(plan, NULL, (void *[]){data}), mention);
  REFUSED(lw_plan_run(plan, (const void *[]){data}, (void *[]){NULL}), mention);
  REFUSED(lw_plan_run_step(plan, x, (const void *[]){NULL}, (void *[]){data}), mention);
  CHECK(!lw_plan_type(plan, x + 1) && !lw_plan_step_name(plan, x + 1), "a value came from nowhere");
  lw_plan_destroy(plan);
}

/* Plans `work`, or if that is NULL, `network`. */
static void refuse_each_allocation(const job *work, const network_job *network) {
  const char *label = work ? work->label : network->label;
  lw_status status = LW_OUT_OF_MEMORY;
  for (long nth = 1; status != LW_OK; nth++) {
    lw_plan *plan;
    allocations = (allocation_counts){.refused = nth};
    status = work ? try_to_plan(work, NULL, &plan) : try_to_plan_network(network, NULL, &plan);
    if (nth == 1 || status != LW_OK) expect(status, LW_OUT_OF_MEMORY, plan, "memory", label);
    lw_plan_destroy(plan);
    CHECK(allocations.made == allocations.released, "%s: leaks if allocation %ld fails", label,
          nth);
  }
  allocations.refused = 0;
}

static void check_scarce_memory(void) {
  for (operation op = DWCONV; op <= AVGPOOL; op++) {
    spec call = plain_spec(op, 9, 9, 8, 8, 3, 1);
    call.filter_dtype = LW_FLOAT16;
    job work = make_job(&call);
    refuse_each_allocation(&work, NULL);
    free_job(&work);
  }
  for (network_op op = ADD; op < NETWORK_OPS; op++) {
    network_job work;
    if (!make_network_job(&work, op, (extent){2, 3, 4}, LW_LAYOUT_NHWC, LW_FLOAT16)) continue;
    refuse_each_allocation(NULL, &work);
    free_network_job(&work);
  }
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
  lw_plan *plan;
  CHECK(lw_plan_create(NULL, NULL) == LW_INVALID_ARGUMENT, "a plan was made for nobody");
  CHECK(lw_plan_create(NULL, &plan) == LW_OK, "no plan");
  check_null_arguments(plan);
  check_null_arguments(NULL);
  check_scarce_memory();
  return EXIT_SUCCESS;
}
