/* Placing a plan's intermediates in memory, and running it. */
#include "graph/plan.h"
#include "ops/geometry.h"
#include "ops/memory.h"

#include <string.h>

uint64_t lw_plan_lay_out(lw_plan *plan) {
  uint64_t bytes = 0;
  for (int32_t i = 0; i < plan->node_count; i++) {
    const lw_op *op = plan->nodes[i].op;
    if (op && op->scratch_bytes > bytes) bytes = op->scratch_bytes;
  }
  for (int32_t i = 0; i < plan->node_count; i++) {
    lw_node *node = &plan->nodes[i];
    if (node->port >= 0) continue;
    bytes = lw_whole_lines(bytes);
    node->offset = (size_t)bytes;
    bytes += lw_tensor_bytes(&node->type);
  }
  return bytes;
}

lw_status lw_plan_finish(lw_plan *plan) {
  if (plan->arena) return LW_REFUSE(&plan->report, "the plan is already finished");
  if (plan->output_count == 0) return LW_REFUSE(&plan->report, "a plan needs at least one output");
  plan->arena = lw_allocate(lw_plan_lay_out(plan));
  return plan->arena ? LW_OK : lw_fail_to_allocate(&plan->report);
}

static void *result_of(const lw_plan *plan, const lw_node *node, void *const *outputs) {
  return node->port >= 0 ? outputs[node->port] : plan->arena + node->offset;
}

static const void *data_of(const lw_plan *plan, lw_value value, const void *const *inputs,
                           void *const *outputs) {
  const lw_node *node = &plan->nodes[value];
  return node->op ? result_of(plan, node, outputs) : inputs[node->port];
}

lw_status lw_plan_run(lw_plan *plan, const void *const *inputs, void *const *outputs) {
  if (!plan->arena) return LW_REFUSE(&plan->report, "the plan is not finished");
  for (int32_t i = 0; i < plan->node_count; i++) {
    const lw_node *node = &plan->nodes[i];
    if (!node->op) continue;
    const lw_buffers buffers = {data_of(plan, node->source, inputs, outputs),
                                result_of(plan, node, outputs), plan->arena};
    for (int32_t task = 0; task < node->op->tasks; task++) node->op->run(node->op, &buffers, task);
  }
  /* An output that is also an input, or an earlier output, was not computed in its own buffer. */
  for (int32_t i = 0; i < plan->output_count; i++) {
    const lw_value value = plan->outputs[i];
    const void *data = data_of(plan, value, inputs, outputs);
    if (data != outputs[i]) memcpy(outputs[i], data, lw_tensor_bytes(&plan->nodes[value].type));
  }
  return LW_OK;
}
