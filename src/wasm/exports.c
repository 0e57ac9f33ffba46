/* Plans as JavaScript sees them. Calls that make a value return it, or minus the status if they
 * fail. Lists of numbers come in the array that `list` points to. */
#include "graph/plan.h"
#include "base/memory.h"
#include "wasm/export.h"

#include <string.h>

/* Options arrive in calls of their own just before their operator, to keep argument lists short. */
static lw_window_options window;
static lw_weights weights;
static union {
  int32_t numbers[2 * LW_MAX_RANK];
  lw_margins margins;
} list;
static lw_value result;

typedef void work_function(void *context, size_t i);

__attribute__((import_module("js"), import_name("parallelFor"))) void
lw_js_parallel_for(void *pool, work_function *work, void *context, size_t count);

void EXPORT(work)(work_function *function, void *context, size_t i) { function(context, i); }

lw_plan *EXPORT(createPlan)(int32_t threads, bool unfused) {
  lw_plan *plan;
  lw_plan_create(&(lw_plan_options){.threads = threads,
                                    .parallel_for = lw_js_parallel_for,
                                    .unfused = unfused},
                 &plan);
  return plan;
}

void EXPORT(destroyPlan)(lw_plan *plan) { lw_plan_destroy(plan); }

const char *EXPORT(message)(const lw_plan *plan) { return lw_plan_message(plan); }

const lw_tensor_type *EXPORT(typeOf)(const lw_plan *plan, lw_value value) {
  return lw_plan_type(plan, value);
}

int32_t *EXPORT(listAddress)(void) { return list.numbers; }

uint16_t EXPORT(halfBits)(float value) {
  uint16_t bits;
  lw_kernels_for(LW_ISA_BEST)->from_floats[LW_FLOAT16](&(lw_runs){&value, &bits, 1, 1, 0, 0});
  return bits;
}

void EXPORT(setWindow)(lw_layout layout, int32_t stride_y, int32_t stride_x, int32_t dilation_y,
                       int32_t dilation_x, lw_padding padding, int32_t top, int32_t left,
                       int32_t bottom, int32_t right, bool clamps, float min, float max) {
  window = (lw_window_options){layout,      {stride_y, stride_x}, {dilation_y, dilation_x}, padding,
                               {top, left}, {bottom, right},      {clamps, min, max}};
}

/* The list is the filter's shape. */
void EXPORT(setWeights)(const void *filter, lw_dtype dtype, lw_filter_layout layout,
                        const void *bias, lw_dtype bias_dtype, int32_t bias_count) {
  weights = (lw_weights){filter, {0}, layout, bias, bias_count, dtype, bias_dtype};
  memcpy(weights.shape, list.numbers, sizeof weights.shape);
}

static int32_t outcome(lw_status status) { return status == LW_OK ? result : -(int32_t)status; }

/* An input, unless there is `data`. The list is its shape. */
int32_t EXPORT(addTensor)(lw_plan *plan, int32_t rank, lw_layout layout, lw_dtype dtype,
                          const void *data) {
  lw_tensor_type type = {.layout = layout, .dtype = dtype, .rank = rank};
  memcpy(type.shape, list.numbers, sizeof type.shape);
  return outcome(data ? lw_plan_constant(plan, &type, data, &result)
                      : lw_plan_input(plan, &type, &result));
}

int32_t EXPORT(addDwconv)(lw_plan *plan, lw_value input) {
  return outcome(lw_plan_dwconv(plan, input, &weights, &window, &result));
}

int32_t EXPORT(addConv)(lw_plan *plan, lw_value input, int32_t groups, lw_algorithm algorithm,
                        bool runs_once) {
  return outcome(lw_plan_conv(plan, input, &weights,
                              &(lw_conv_options){groups, algorithm, runs_once}, &window, &result));
}

int32_t EXPORT(addPool)(lw_plan *plan, lw_value input, bool averages, int32_t height, int32_t width,
                        bool ceil, bool count_padding) {
  const lw_pool_options pool = {{height, width}, ceil, count_padding};
  return outcome(
      (averages ? lw_plan_avgpool : lw_plan_maxpool)(plan, input, &pool, &window, &result));
}

int32_t EXPORT(addArithmetic)(lw_plan *plan, lw_value a, lw_value b, lw_map_kind kind) {
  return outcome((kind == LW_MAP_ADD   ? lw_plan_add
                  : kind == LW_MAP_SUB ? lw_plan_sub
                                       : lw_plan_mul)(plan, a, b, window.clamp, &result));
}

int32_t EXPORT(addPrelu)(lw_plan *plan, lw_value input, lw_value slope) {
  return outcome(lw_plan_prelu(plan, input, slope, &result));
}

int32_t EXPORT(addActivate)(lw_plan *plan, lw_value input, lw_activation activation) {
  return outcome(lw_plan_activate(plan, input, activation,
                                  activation ? (lw_clamp){0} : window.clamp, &result));
}

int32_t EXPORT(addWiden)(lw_plan *plan, lw_value input) {
  return outcome(lw_convert(plan, input, LW_FLOAT32, &result));
}

/* Activates what an operator computed in floats, and only then rounds it to the dtype of `like`. */
int32_t EXPORT(addCurve)(lw_plan *plan, lw_value made, lw_activation activation, lw_value like) {
  const lw_node *node = &plan->nodes[made];
  const lw_value unrounded = node->type.dtype == LW_FLOAT16 ? node->sources[0] : made;
  const int32_t curved = addActivate(plan, unrounded, activation);
  return curved < 0 ? curved
                    : outcome(lw_convert(plan, curved, plan->nodes[like].type.dtype, &result));
}

int32_t EXPORT(addSoftmax)(lw_plan *plan, lw_value input, int32_t axis, float beta) {
  return outcome(lw_plan_softmax(plan, input, axis, beta, &result));
}

int32_t EXPORT(addPad)(lw_plan *plan, lw_value input, float fill) {
  return outcome(lw_plan_pad(plan, input, &list.margins, fill, &result));
}

int32_t EXPORT(addConcat)(lw_plan *plan, const lw_value *inputs, int32_t count, int32_t axis) {
  return outcome(lw_plan_concat(plan, inputs, count, axis, window.clamp, &result));
}

int32_t EXPORT(addReshape)(lw_plan *plan, lw_value input, int32_t rank) {
  return outcome(lw_plan_reshape(plan, input, list.numbers, rank, &result));
}

int32_t EXPORT(addMean)(lw_plan *plan, lw_value input, bool keeps_dimensions) {
  return outcome(lw_plan_mean(plan, input, window.layout, keeps_dimensions, &result));
}

int32_t EXPORT(addDense)(lw_plan *plan, lw_value input) {
  return outcome(lw_plan_dense(plan, input, &weights, window.clamp, &result));
}

int32_t EXPORT(addConvTranspose)(lw_plan *plan, lw_value input, int32_t height, int32_t width) {
  return outcome(
      lw_plan_conv_transpose(plan, input, &weights, (int32_t[]){height, width}, &window, &result));
}

int32_t EXPORT(addDepthToSpace)(lw_plan *plan, lw_value input, int32_t block) {
  return outcome(lw_plan_depth_to_space(plan, input, block, window.layout, &result));
}

int32_t EXPORT(addResize)(lw_plan *plan, lw_value input, int32_t height, int32_t width,
                          bool nearest, lw_corners corners) {
  return outcome(lw_plan_resize(
      plan, input, &(lw_resize_options){{height, width}, nearest, corners, window.layout},
      &result));
}

int32_t EXPORT(addOutput)(lw_plan *plan, lw_value value) {
  return outcome(lw_plan_output(plan, result = value));
}
