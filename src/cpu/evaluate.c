#include "cpu/evaluate.h"
#include "cpu/lower.h"
#include "cpu/run.h"
#include "graph/emit.h"

static void copy_into(lw_graph *alone, const lw_node *node) {
  lw_node *copy = lw_copy_node(alone, node, node->input_count);
  if (!copy) return;
  for (int32_t i = 0; i < node->input_count; i++) {
    const lw_tensor *input = node->inputs[i];
    if (input) copy->inputs[i] = lw_add_shared_constant(alone, &input->type, input->data);
  }
  for (int32_t i = 0; i < node->output_count; i++) {
    copy->outputs[i] = lw_add_tensor(alone, &node->outputs[i]->type);
    lw_list_in(alone, &alone->outputs, copy->outputs[i]);
  }
  lw_list_in(alone, &alone->nodes, copy);
}

lw_status lw_evaluate_on_cpu(const void *context, lw_graph *graph, const lw_node *node,
                             void *const *outputs) {
  lw_graph alone = {.report = graph->report, .max_bytes = graph->max_bytes};
  lw_program program = {.cpu = {.kernels = context, .threads = 1}};
  copy_into(&alone, node);
  const lw_status status = alone.status == LW_OK ? lw_lower(&alone, &program) : alone.status;
  if (status == LW_OK) lw_run_program(&program, &(lw_ports){&alone, NULL, outputs});
  lw_release_program(&program);
  lw_release_graph(&alone);
  return status;
}
