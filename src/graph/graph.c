#include "graph/graph.h"

lw_home lw_home_of(const lw_tensor *tensor) {
  if (tensor->home.owner) return tensor->home;
  return (lw_home){(lw_tensor *)tensor, 0, lw_width(&tensor->type)};
}

void lw_share_memory(lw_tensor *result, const lw_tensor *source) {
  result->home = lw_home_of(source);
  result->home.pitch = lw_width(&result->type);
}

lw_status lw_note(lw_graph *graph, lw_status status) {
  if (graph->status == LW_OK) graph->status = status;
  return graph->status;
}

lw_status lw_take_status(lw_graph *graph) {
  const lw_status status = graph->status;
  graph->status = LW_OK;
  graph->failed = (lw_tensor){0};
  return status;
}

void *lw_take(lw_graph *graph, lw_pile *pile, size_t bytes) {
  if (graph->status != LW_OK) return NULL;
  void *record = lw_pile_take(pile, bytes);
  if (!record) graph->status = lw_fail_to_allocate(graph->report);
  return record;
}

bool lw_list_in(lw_graph *graph, lw_pointers *list, const void *item) {
  if (graph->status == LW_OK && !lw_append(list, item))
    graph->status = lw_fail_to_allocate(graph->report);
  return graph->status == LW_OK;
}

lw_tensor *lw_add_tensor(lw_graph *graph, const lw_tensor_type *type) {
  lw_tensor *tensor = lw_take(graph, &graph->lasting, sizeof *tensor);
  if (!tensor || !lw_list_in(graph, &graph->tensors, tensor)) return &graph->failed;
  tensor->type = *type;
  tensor->type.is_scalar = type->rank == 0;
  tensor->id = graph->tensors.count - 1;
  tensor->readers = 1;
  return tensor;
}

lw_status lw_check_budget(const lw_graph *graph, double bytes) {
  if (graph->max_bytes == 0 || bytes <= graph->max_bytes) return LW_OK;
  return lw_fail(graph->report, LW_OUT_OF_MEMORY,
                 "the model needs %D bytes of memory or more, which is past the limit of %D bytes "
                 "(the option maxBytes)",
                 (int64_t)bytes, (int64_t)graph->max_bytes);
}

void lw_drop_data(lw_graph *graph, lw_tensor *tensor) {
  if (tensor->data && tensor->producer && tensor->producer->kind != LW_OP_RESHAPE)
    graph->folded_bytes -= (double)tensor->data->bytes;
  lw_blob_release(tensor->data);
  tensor->data = NULL;
}

void lw_truncate_graph(lw_graph *graph, int32_t tensors, int32_t nodes) {
  while (graph->tensors.count > tensors)
    lw_drop_data(graph, lw_tensor_at(&graph->tensors, --graph->tensors.count));
  graph->nodes.count = nodes;
}

void lw_shed_nodes(lw_graph *graph) {
  for (int32_t i = 0; i < graph->tensors.count; i++) {
    lw_tensor *tensor = lw_tensor_at(&graph->tensors, i);
    lw_drop_data(graph, tensor);
    tensor->producer = NULL;
  }
  lw_pointers_release(&graph->nodes);
  lw_pile_release(&graph->passing);
}

void lw_release_graph(lw_graph *graph) {
  lw_shed_nodes(graph);
  lw_pointers_release(&graph->tensors);
  lw_pointers_release(&graph->inputs);
  lw_pointers_release(&graph->outputs);
  lw_pile_release(&graph->lasting);
}
