/* Plans as JavaScript sees them. Calls that make a value
 * return it, or minus the status if they fail. */
#include "graph/plan.h"
#include "ops/geometry.h"
#include "ops/memory.h"
#include "wasm/export.h"

#include <string.h>

/* Options arrive in calls of their own just before their operator, to keep argument lists short. */
static lw_window_options window_options;
static lw_weights weights;

lw_plan *EXPORT(createPlan)(void) {
  lw_plan *plan;
  return lw_plan_create(NULL, &plan) == LW_OK ? plan : NULL;
}

void EXPORT(destroyPlan)(lw_plan *plan) { lw_plan_destroy(plan); }

const char *EXPORT(message)(const lw_plan *plan) { return lw_plan_message(plan); }

const lw_tensor_type *EXPORT(typeOf)(const lw_plan *plan, lw_value value) {
  return lw_plan_type(plan, value);
}

void EXPORT(setWindow)(lw_layout layout, int32_t stride_y, int32_t stride_x, int32_t dilation_y,
                       int32_t dilation_x, lw_padding padding, int32_t top, int32_t left,
                       int32_t bottom, int32_t right, bool clamps, float min, float max) {
  window_options =
      (lw_window_options){layout,      {stride_y, stride_x}, {dilation_y, dilation_x}, padding,
                          {top, left}, {bottom, right},      {clamps, min, max}};
}

void EXPORT(setWeights)(const void *filter, lw_dtype dtype, int32_t size0, int32_t size1,
                        int32_t size2, int32_t size3, lw_filter_layout layout, const void *bias,
                        lw_dtype bias_dtype, int32_t bias_count) {
  weights = (lw_weights){filter,    {size0, size1, size2, size3}, layout, bias, bias_count, dtype,
                         bias_dtype};
}

uint16_t EXPORT(halfBits)(float value) {
  uint16_t bits;
  lw_kernels_for(LW_ISA_BEST)->from_floats[LW_FLOAT16](&(lw_runs){&value, &bits, 1, 1, 0, 0});
  return bits;
}

static int32_t value_or_status(lw_status status, const lw_value *value) {
  return status == LW_OK ? *value : -(int32_t)status;
}

int32_t EXPORT(addInput)(lw_plan *plan, int32_t size0, int32_t size1, int32_t size2, int32_t size3,
                         lw_layout layout, lw_dtype dtype) {
  const lw_tensor_type type = {{size0, size1, size2, size3}, layout, dtype};
  lw_value value;
  return value_or_status(lw_plan_input(plan, &type, &value), &value);
}

int32_t EXPORT(addDwconv)(lw_plan *plan, lw_value input) {
  lw_value value;
  return value_or_status(lw_plan_dwconv(plan, input, &weights, &window_options, &value), &value);
}

int32_t EXPORT(addConv)(lw_plan *plan, lw_value input, int32_t groups, lw_algorithm algorithm,
                        bool runs_once) {
  const lw_conv_options conv = {groups, algorithm, runs_once};
  lw_value value;
  return value_or_status(lw_plan_conv(plan, input, &weights, &conv, &window_options, &value),
                         &value);
}

int32_t EXPORT(addPool)(lw_plan *plan, lw_value input, bool averages, int32_t height, int32_t width,
                        bool ceil, bool count_padding) {
  const lw_pool_options pool = {{height, width}, ceil, count_padding};
  lw_value value;
  return value_or_status(
      (averages ? lw_plan_avgpool : lw_plan_maxpool)(plan, input, &pool, &window_options, &value),
      &value);
}

int32_t EXPORT(addOutput)(lw_plan *plan, lw_value value) {
  return value_or_status(lw_plan_output(plan, value), &value);
}

static uint64_t port_bytes(const lw_plan *plan, lw_value value) {
  return lw_whole_lines(lw_tensor_bytes(&plan->nodes[value].type));
}

/* Finishes the plan and allocates its ports: a table of their addresses, inputs first, and then
 * their data. Returns NULL, with a message, if memory is short. */
void **EXPORT(finish)(lw_plan *plan, bool clears) {
  const size_t table =
      (size_t)lw_whole_lines((size_t)(plan->input_count + plan->output_count) * sizeof(void *));
  uint64_t bytes = table;
  for (lw_value value = 0; value < plan->node_count; value++) {
    if (!plan->nodes[value].op) bytes += port_bytes(plan, value);
  }
  for (int32_t i = 0; i < plan->output_count; i++) bytes += port_bytes(plan, plan->outputs[i]);
  if (bytes + lw_plan_lay_out(plan) > SIZE_MAX) {
    lw_fail(&plan->report, LW_OUT_OF_MEMORY,
            "the plan is past the memory limit: its tensors must total under 4 GiB");
    return NULL;
  }
  if (lw_plan_finish(plan) != LW_OK) return NULL;
  void **ports = (void **)lw_allocate(bytes);
  if (!ports) {
    lw_fail_to_allocate(&plan->report);
    return NULL;
  }
  /* So that a port that is read before it is written shows nothing of earlier jobs. */
  if (clears) memset((void *)ports, 0, (size_t)bytes);

  void **port = ports;
  char *data = (char *)ports + table;
  for (lw_value value = 0; value < plan->node_count; value++) {
    if (plan->nodes[value].op) continue;
    *port++ = data;
    data += port_bytes(plan, value);
  }
  for (int32_t i = 0; i < plan->output_count; i++) {
    *port++ = data;
    data += port_bytes(plan, plan->outputs[i]);
  }
  return ports;
}

void EXPORT(invoke)(lw_plan *plan, void **ports) {
  lw_plan_run(plan, (const void *const *)ports, ports + plan->input_count);
}
