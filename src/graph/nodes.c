/* A plan's life, and the values that it holds. */
#include "graph/plan.h"
#include "metal/metal.h"
#include "base/memory.h"

#include <string.h>

static lw_status take_options(lw_plan *plan) {
  lw_plan_options *options = &plan->options;
  LW_TRY(lw_check_choice(&plan->report, "isa", (int)options->isa, LW_ISA_NEON_HALF));
  LW_TRY(lw_check_choice(&plan->report, "threads", options->threads, LW_MOST_THREADS));
  options->threads = lw_max(options->threads, 1);
  if (options->threads > 1 && !options->parallel_for)
    return LW_REFUSE(&plan->report, "threads need a parallel_for");
#ifndef __wasm__
  LW_TRY(lw_check_choice(&plan->report, "device", (int)options->device, LW_DEVICE_METAL));
  if (options->device == LW_DEVICE_METAL) LW_TRY(lw_metal_open(plan));
#endif
  plan->kernels = lw_kernels_for(options->isa);
  return plan->kernels ? LW_OK
                       : lw_fail(&plan->report, LW_UNSUPPORTED,
                                 "this processor lacks the instruction set asked for");
}

lw_status lw_plan_create(const lw_plan_options *options, lw_plan **plan) {
  if (LW_CHECKS_POINTERS && !plan) return LW_INVALID_ARGUMENT;
  *plan = lw_allocate(sizeof **plan);
  if (!*plan) return LW_OUT_OF_MEMORY;
  **plan = (lw_plan){.options = options ? *options : (lw_plan_options){0}};
  return take_options(*plan);
}

void lw_plan_destroy(lw_plan *plan) {
  if (!plan) return;
#ifdef LW_METAL
  if (plan->gpu_buffers) lw_metal_close(plan);
#endif
  for (int32_t i = 0; i < plan->node_count; i++) {
    lw_release(plan->nodes[i].op);
    lw_release(plan->nodes[i].constant);
  }
  lw_release(plan->nodes);
  lw_release(plan->outputs);
  lw_release(plan->arena);
  lw_release(plan);
}

const char *lw_plan_message(const lw_plan *plan) {
  return plan ? plan->report.text : "out of memory";
}

/* Shortens the way as it goes, so that building stays linear. */
static lw_node *layout_holder(const lw_plan *plan, lw_value value) {
  lw_node *nodes = plan->nodes;
  while (nodes[value].layout_source != value)
    value = nodes[value].layout_source = nodes[nodes[value].layout_source].layout_source;
  return &nodes[value];
}

const lw_tensor_type *lw_plan_type(const lw_plan *plan, lw_value value) {
  if ((LW_CHECKS_POINTERS && !plan) || value < 0 || value >= plan->node_count) return NULL;
  plan->nodes[value].type.layout = layout_holder(plan, value)->type.layout;
  return &plan->nodes[value].type;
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

static lw_status check_open(lw_plan *plan) {
  if (!plan->kernels) return LW_REFUSE(&plan->report, "the plan's options were refused");
  return plan->is_closed ? LW_REFUSE(&plan->report, "the plan is finished and cannot change")
                         : LW_OK;
}

lw_status lw_add_node(lw_plan *plan, const lw_tensor_type *type, lw_value *value) {
  const lw_node node = {.type = *type,
                        .sources = {LW_NONE, LW_NONE},
                        .storage = plan->node_count,
                        .layout_source = plan->node_count,
                        .unpadded = LW_NONE,
                        .port = LW_NONE};
  LW_TRY(check_open(plan));
  lw_node *nodes = with_room(plan->nodes, plan->node_count, sizeof *nodes);
  if (!nodes) return lw_fail_to_allocate(&plan->report);
  plan->nodes = nodes;
  nodes[ *value = plan->node_count++] = node;
  return LW_OK;
}

lw_status lw_read_value(lw_plan *plan, lw_value value, lw_tensor_type *type) {
  LW_TRY(check_open(plan));
  if (!lw_plan_type(plan, value))
    return LW_REFUSE(&plan->report, "the plan has no value %d", value);
  *type = plan->nodes[value].type;
  return LW_OK;
}

lw_status lw_read_image(lw_plan *plan, lw_value value, lw_layout layout, lw_tensor_type *type) {
  lw_op_request request;
  LW_TRY(lw_begin_op(plan, value, &request));
  LW_TRY(lw_settle_layout(&request, layout));
  *type = request.input;
  return LW_OK;
}

void lw_record_layout(lw_plan *plan, lw_value value, lw_layout layout) {
  lw_node *holder = layout_holder(plan, value);
  if (!holder->type.layout) holder->type.layout = layout;
}

void lw_share_layout(lw_plan *plan, lw_value source, lw_value result) {
  if (plan->nodes[source].type.rank != 4 || lw_owner(plan, source)->constant) return;
  lw_node *holder = layout_holder(plan, source);
  lw_record_layout(plan, result, holder->type.layout);
  if (!holder->type.layout) holder->layout_source = layout_holder(plan, result)->layout_source;
}

lw_status lw_begin_op(lw_plan *plan, lw_value input, lw_op_request *request) {
  const lw_plan_options *options = &plan->options;
  *request = (lw_op_request){
      .kernels = plan->kernels,
      .half_depthwise = options->half_arithmetic ? lw_half_depthwise_for(options->isa) : NULL,
      .threads = options->threads,
      .report = &plan->report};
#ifdef LW_METAL
  if (plan->options.device == LW_DEVICE_METAL) request->gpu_buffers = &plan->gpu_buffers;
#endif
  LW_TRY(lw_read_value(plan, input, &request->input));
  if (plan->nodes[input].unpadded != LW_NONE && !options->unfused)
    request->margins = &plan->nodes[input].margins;
  return LW_OK;
}

lw_status lw_end_op(lw_plan *plan, const char *name, lw_value input, const lw_op_request *request,
                    lw_value *result) {
  const lw_status status = lw_add_node(plan, &request->output, result);
  if (status != LW_OK) {
    lw_release(request->op);
    return status;
  }
  lw_record_layout(plan, input, request->input.layout);
  lw_share_layout(plan, input, *result);
  lw_node *node = &plan->nodes[*result];
  node->name = name;
  node->op = request->op;
  node->folds_padding = request->folds_margins;
  node->sources[0] = request->folds_margins ? plan->nodes[input].unpadded : input;
  return LW_OK;
}

static lw_status add_tensor(lw_plan *plan, const char *name, lw_tensor_type type, lw_value *value) {
  LW_TRY(lw_check_choice(&plan->report, "layout", (int)type.layout, LW_LAYOUT_NCHW));
  LW_TRY(lw_check_choice(&plan->report, "dtype", (int)type.dtype, LW_FLOAT16));
  LW_TRY(lw_check_choice(&plan->report, "rank", type.rank, LW_MAX_RANK));
  if (type.rank == 0) type.rank = 4;
  LW_TRY(lw_check_shape(&plan->report, name, type.shape, type.rank));
  return lw_add_node(plan, &type, value);
}

lw_status lw_plan_input(lw_plan *plan, const lw_tensor_type *type, lw_value *value) {
  LW_NEEDS(plan, type && value);
  LW_TRY(add_tensor(plan, "input", *type, value));
  plan->nodes[*value].is_input = true;
  plan->nodes[*value].port = plan->input_count++;
  return LW_OK;
}

lw_status lw_plan_constant(lw_plan *plan, const lw_tensor_type *type, const void *data,
                           lw_value *value) {
  LW_NEEDS(plan, type && data && value);
  lw_value made = LW_NONE;
  LW_TRY(add_tensor(plan, "constant", *type, &made));
  lw_node *node = &plan->nodes[made];
  node->constant = lw_allocate(lw_tensor_bytes(&node->type));
  if (!node->constant) {
    plan->node_count--;
    return lw_fail_to_allocate(&plan->report);
  }
  memcpy(node->constant, data, lw_tensor_bytes(&node->type));
  *value = made;
  return LW_OK;
}

lw_status lw_add_scalar(lw_plan *plan, float scalar, lw_value *value) {
  return lw_plan_constant(plan, &(lw_tensor_type){.shape = {1}, .rank = 1}, &scalar, value);
}

lw_status lw_plan_output(lw_plan *plan, lw_value value) {
  LW_NEEDS(plan, plan);
  lw_tensor_type type;
  LW_TRY(lw_read_value(plan, value, &type));
  lw_value *outputs = with_room(plan->outputs, plan->output_count, sizeof *outputs);
  if (!outputs) return lw_fail_to_allocate(&plan->report);
  plan->outputs = outputs;
  outputs[plan->output_count++] = value;
  return LW_OK;
}
