/* Adding inputs, operators and outputs to a plan. */
#include "graph/plan.h"
#include "ops/geometry.h"
#include "ops/memory.h"

#include <string.h>

static lw_status take_options(lw_plan *plan) {
  lw_plan_options *options = &plan->options;
  LW_TRY(lw_check_choice(&plan->report, "isa", (int)options->isa, LW_ISA_NEON_HALF));
  LW_TRY(lw_check_choice(&plan->report, "threads", options->threads, LW_MOST_THREADS));
  options->threads = lw_max(options->threads, 1);
  if (options->threads > 1 && !options->parallel_for)
    return LW_REFUSE(&plan->report, "threads need a parallel_for");
  plan->kernels = lw_kernels_for(options->isa);
  return plan->kernels ? LW_OK
                       : lw_fail(&plan->report, LW_UNSUPPORTED,
                                 "this processor lacks the instruction set asked for");
}

lw_status lw_plan_create(const lw_plan_options *options, lw_plan **plan) {
  *plan = lw_allocate(sizeof **plan);
  if (!*plan) return LW_OUT_OF_MEMORY;
  **plan = (lw_plan){.options = options ? *options : (lw_plan_options){0}};
  return take_options(*plan);
}

void lw_plan_destroy(lw_plan *plan) {
  if (!plan) return;
  for (int32_t i = 0; i < plan->node_count; i++) lw_release(plan->nodes[i].op);
  lw_release(plan->nodes);
  lw_release(plan->outputs);
  lw_release(plan->arena);
  lw_release(plan);
}

const char *lw_plan_message(const lw_plan *plan) {
  return plan ? plan->report.text : "out of memory";
}

const lw_tensor_type *lw_plan_type(const lw_plan *plan, lw_value value) {
  return value >= 0 && value < plan->node_count ? &plan->nodes[value].type : NULL;
}

/* Returns a list of `count` items with room for one more, or NULL. Room doubles when it is full. */
static void *with_room(void *items, int32_t count, size_t item_size) {
  enum { FIRST_ROOM = 4 };
  if (items && (count < FIRST_ROOM || (count & (count - 1)))) return items;
  void *larger = lw_allocate((uint64_t)lw_max(2 * count, FIRST_ROOM) * item_size);
  if (!larger) return NULL;
  if (items) memcpy(larger, items, (size_t)count * item_size);
  lw_release(items);
  return larger;
}

static lw_status check_unfinished(lw_plan *plan) {
  if (!plan->kernels) return LW_REFUSE(&plan->report, "the plan's options were refused");
  return plan->arena ? LW_REFUSE(&plan->report, "the plan is finished and cannot change") : LW_OK;
}

static lw_status check_value(lw_plan *plan, lw_value value) {
  if (lw_plan_type(plan, value)) return LW_OK;
  return LW_REFUSE(&plan->report, "the plan has no value %d", value);
}

static lw_status reserve_node(lw_plan *plan) {
  LW_TRY(check_unfinished(plan));
  lw_node *nodes = with_room(plan->nodes, plan->node_count, sizeof *nodes);
  if (!nodes) return lw_fail_to_allocate(&plan->report);
  plan->nodes = nodes;
  return LW_OK;
}

lw_status lw_plan_input(lw_plan *plan, const lw_tensor_type *type, lw_value *value) {
  const lw_node node = {.type = *type, .port = plan->input_count};
  LW_TRY(lw_check_choice(&plan->report, "layout", (int)type->layout, LW_LAYOUT_NCHW));
  LW_TRY(lw_check_choice(&plan->report, "dtype", (int)type->dtype, LW_FLOAT16));
  LW_TRY(lw_check_shape(&plan->report, "input", type->shape));
  LW_TRY(reserve_node(plan));
  plan->input_count++;
  *value = plan->node_count;
  plan->nodes[plan->node_count++] = node;
  return LW_OK;
}

static lw_status begin_op(lw_plan *plan, lw_value input, lw_op_request *request) {
  LW_TRY(check_value(plan, input));
  LW_TRY(reserve_node(plan));
  *request = (lw_op_request){.kernels = plan->kernels,
                             .threads = plan->options.threads,
                             .half_depthwise = plan->options.half_arithmetic
                                                   ? lw_half_depthwise_for(plan->options.isa)
                                                   : NULL,
                             .report = &plan->report,
                             .input = plan->nodes[input].type};
  return LW_OK;
}

static lw_status end_op(lw_plan *plan, lw_value input, const lw_op_request *request,
                        lw_value *result) {
  plan->nodes[input].type = request->input;
  *result = plan->node_count;
  plan->nodes[plan->node_count++] =
      (lw_node){.type = request->output, .op = request->op, .source = input, .port = -1};
  return LW_OK;
}

lw_status lw_plan_dwconv(lw_plan *plan, lw_value input, const lw_weights *weights,
                         const lw_window_options *options, lw_value *result) {
  lw_op_request request;
  LW_TRY(begin_op(plan, input, &request));
  LW_TRY(lw_make_dwconv(&request, weights, options));
  return end_op(plan, input, &request, result);
}

lw_status lw_plan_conv(lw_plan *plan, lw_value input, const lw_weights *weights,
                       const lw_conv_options *conv, const lw_window_options *options,
                       lw_value *result) {
  lw_op_request request;
  LW_TRY(begin_op(plan, input, &request));
  LW_TRY(lw_make_conv(&request, weights, conv, options));
  return end_op(plan, input, &request, result);
}

static lw_status add_pool(lw_plan *plan, lw_value input, lw_pooling pooling,
                          const lw_pool_options *pool, const lw_window_options *options,
                          lw_value *result) {
  lw_op_request request;
  LW_TRY(begin_op(plan, input, &request));
  LW_TRY(lw_make_pool(&request, pooling, pool, options));
  return end_op(plan, input, &request, result);
}

lw_status lw_plan_maxpool(lw_plan *plan, lw_value input, const lw_pool_options *pool,
                          const lw_window_options *options, lw_value *result) {
  return add_pool(plan, input, LW_MAXIMUM, pool, options, result);
}

lw_status lw_plan_avgpool(lw_plan *plan, lw_value input, const lw_pool_options *pool,
                          const lw_window_options *options, lw_value *result) {
  return add_pool(plan, input, pool->count_padding ? LW_AVERAGE_WITH_PADDING : LW_AVERAGE, pool,
                  options, result);
}

lw_status lw_plan_output(lw_plan *plan, lw_value value) {
  LW_TRY(check_unfinished(plan));
  LW_TRY(check_value(plan, value));
  lw_value *outputs = with_room(plan->outputs, plan->output_count, sizeof *outputs);
  if (!outputs) return lw_fail_to_allocate(&plan->report);
  plan->outputs = outputs;
  if (plan->nodes[value].port < 0) plan->nodes[value].port = plan->output_count;
  outputs[plan->output_count++] = value;
  return LW_OK;
}
