/* A plan's inputs and outputs live in one block: a table of their addresses, inputs first, and
 * then their data. */
#include "graph/plan.h"
#include "base/memory.h"
#include "wasm/export.h"

#include <string.h>

/* Returns the block's size, and fills in its table if there is one yet. */
static uint64_t lay_out(const lw_plan *plan, void **ports) {
  uint64_t bytes =
      lw_whole_lines((uint64_t)(plan->input_count + plan->output_count) * sizeof(void *));
  for (int32_t i = 0, port = 0; i < plan->node_count + plan->output_count; i++) {
    const bool is_output = i >= plan->node_count;
    const lw_node *node = &plan->nodes[is_output ? plan->outputs[i - plan->node_count] : i];
    if (!is_output && !node->is_input) continue;
    if (ports) ports[port++] = (char *)ports + bytes;
    bytes += lw_whole_lines(lw_tensor_bytes(&node->type));
  }
  return bytes;
}

/* Finishes the plan and allocates its ports. Returns NULL, with a message, if memory is short. */
void **EXPORT(finish)(lw_plan *plan, bool clears) {
  if (lw_plan_close(plan) != LW_OK) return NULL;
  const uint64_t bytes = lay_out(plan, NULL);
  if (bytes + plan->arena_bytes > SIZE_MAX) {
    lw_fail(&plan->report, LW_OUT_OF_MEMORY,
            "the plan is past the memory limit: its tensors must total under 4 GiB");
    return NULL;
  }
  void **ports = lw_plan_finish(plan) == LW_OK ? (void **)lw_allocate(bytes) : NULL;
  if (!ports) {
    lw_fail_to_allocate(&plan->report);
    return NULL;
  }
  /* So that a port that is read before it is written shows nothing of earlier jobs. */
  if (clears) memset((void *)ports, 0, (size_t)bytes);
  lay_out(plan, ports);
  return ports;
}

void EXPORT(invoke)(lw_plan *plan, void **ports) {
  lw_plan_run(plan, (const void *const *)ports, ports + plan->input_count);
}

const char *EXPORT(stepName)(lw_plan *plan, lw_value value) {
  return lw_plan_step_name(plan, value);
}

void EXPORT(runStep)(lw_plan *plan, void **ports, lw_value value) {
  lw_plan_run_step(plan, value, (const void *const *)ports, ports + plan->input_count);
}
