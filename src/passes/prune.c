/* Drops the nodes that no output needs, and counts each tensor's readers. */
#include "passes/rewrite.h"

static bool is_needed(const lw_node *node) {
  for (int32_t i = 0; i < node->output_count; i++) {
    if (node->outputs[i]->readers > 0) return !node->outputs[i]->is_folded;
  }
  return false;
}

void lw_prune(lw_graph *graph) {
  for (int32_t id = 0; id < graph->tensors.count; id++) {
    lw_tensor *tensor = lw_tensor_at(&graph->tensors, id);
    tensor->readers = 0;
    tensor->replacement = NULL;
  }
  for (int32_t i = 0; i < graph->outputs.count; i++) lw_tensor_at(&graph->outputs, i)->readers++;

  /* From the end, so that a node is counted only once it is known to be needed. */
  lw_pointers *nodes = &graph->nodes;
  for (int32_t at = nodes->count - 1; at >= 0; at--) {
    const lw_node *node = lw_node_at(nodes, at);
    if (!is_needed(node)) {
      nodes->items[at] = NULL;
      continue;
    }
    for (int32_t i = 0; i < node->output_count; i++) node->outputs[i]->producer = node;
    for (int32_t i = 0; i < node->input_count; i++) {
      if (node->inputs[i]) node->inputs[i]->readers++;
    }
  }
  int32_t kept = 0;
  for (int32_t at = 0; at < nodes->count; at++) {
    if (nodes->items[at]) nodes->items[kept++] = nodes->items[at];
  }
  nodes->count = kept;
}
