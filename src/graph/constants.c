#include "graph/constants.h"

#include <string.h>

lw_tensor *lw_add_shared_constant(lw_graph *graph, const lw_tensor_type *type, lw_blob *blob) {
  lw_tensor *tensor = lw_add_tensor(graph, type);
  if (graph->status != LW_OK) return tensor;
  tensor->is_constant = tensor->is_folded = true;
  tensor->data = lw_blob_retain(blob);
  if (graph->cache) {
    const lw_identity typed = lw_mix(blob->identity, type->dtype);
    tensor->identity = lw_mix_bytes(typed, type->shape, (size_t)type->rank * sizeof *type->shape);
  }
  return tensor;
}

lw_tensor *lw_add_constant(lw_graph *graph, const lw_tensor_type *type, const void *data) {
  if (graph->status != LW_OK) return &graph->failed;
  const size_t bytes = lw_tensor_bytes(type);
  const lw_identity identity = graph->cache ? lw_mix_bytes(0, data, bytes) : 0;
  lw_blob *blob = lw_cache_find(graph->cache, identity, bytes);
  if (!blob) {
    blob = lw_blob_create(bytes);
    if (!blob) {
      lw_note(graph, lw_fail_to_allocate(graph->report));
      return &graph->failed;
    }
    memcpy(lw_blob_data(blob), data, bytes);
    lw_cache_add(graph->cache, blob, identity);
  }
  lw_tensor *tensor = lw_add_shared_constant(graph, type, blob);
  lw_blob_release(blob);
  return tensor;
}

lw_tensor *lw_add_scalar(lw_graph *graph, float value) {
  return lw_add_constant(graph, &(lw_tensor_type){.dtype = LW_FLOAT32}, &value);
}

static void stop_reading(lw_graph *graph, lw_tensor *tensor) {
  if (tensor && --tensor->readers == 0) lw_drop_data(graph, tensor);
}

void lw_finish_reading(lw_graph *graph, const lw_node *node) {
  for (int32_t i = 0; i < node->input_count; i++) stop_reading(graph, node->inputs[i]);
}

static void give_data(lw_graph *graph, lw_tensor *tensor, lw_blob *blob) {
  tensor->data = blob;
  if (tensor->producer->kind != LW_OP_RESHAPE) graph->folded_bytes += (double)blob->bytes;
  if (graph->frees_constants) lw_finish_reading(graph, tensor->producer);
}

/* Gives `wanted` its data, when all of its producer's inputs have theirs. */
static lw_status compute(lw_graph *graph, lw_tensor *wanted) {
  const lw_node *node = wanted->producer;
  if (node->kind == LW_OP_RESHAPE) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a first input is never left out */
    give_data(graph, wanted, lw_blob_retain(node->inputs[0]->data));
    return LW_OK;
  }
  lw_blob *blobs[LW_MOST_OUTPUTS] = {0}, *result = NULL;
  void *outputs[LW_MOST_OUTPUTS];
  lw_status status = LW_OK;
  for (int32_t i = 0; i < node->output_count && status == LW_OK; i++) {
    const size_t bytes = lw_tensor_bytes(&node->outputs[i]->type);
    status = lw_check_budget(graph, graph->folded_bytes + (double)bytes);
    if (status == LW_OK) blobs[i] = lw_blob_create(bytes);
    if (status == LW_OK && !blobs[i]) status = lw_fail_to_allocate(graph->report);
    if (status == LW_OK) outputs[i] = lw_blob_data(blobs[i]);
    if (node->outputs[i] == wanted) result = blobs[i];
  }
  if (status == LW_OK) status = graph->run_node(graph->runner_context, graph, node, outputs);
  if (status == LW_OK && result) {
    lw_cache_add(graph->cache, result, wanted->identity);
    give_data(graph, wanted, lw_blob_retain(result));
  }
  for (int32_t i = 0; i < node->output_count; i++) lw_blob_release(blobs[i]);
  return status;
}

static bool has_or_finds_data(lw_graph *graph, lw_tensor *tensor) {
  if (tensor->data) return true;
  lw_blob *found = lw_cache_find(graph->cache, tensor->identity, lw_tensor_bytes(&tensor->type));
  if (found) give_data(graph, tensor, found);
  return found;
}

/* With a stack of its own, since a file can chain any number of constants. */
const void *lw_evaluate(lw_graph *graph, lw_tensor *tensor) {
  if (graph->status != LW_OK) return NULL;
  if (has_or_finds_data(graph, tensor)) return lw_blob_data(tensor->data);
  lw_pointers waiting = {0};
  lw_list_in(graph, &waiting, tensor);
  while (waiting.count > 0 && graph->status == LW_OK) {
    const int32_t count = waiting.count;
    lw_tensor *next = lw_tensor_at(&waiting, count - 1);
    for (int32_t i = 0; !next->data && i < next->producer->input_count; i++) {
      lw_tensor *input = next->producer->inputs[i];
      if (input && !has_or_finds_data(graph, input)) lw_list_in(graph, &waiting, input);
    }
    if (waiting.count > count || graph->status != LW_OK) continue;
    if (!next->data) lw_note(graph, compute(graph, next));
    waiting.count--;
  }
  lw_pointers_release(&waiting);
  return graph->status == LW_OK ? lw_blob_data(tensor->data) : NULL;
}

bool lw_read_scalar(lw_graph *graph, lw_tensor *tensor, float *value) {
  if (!tensor->is_constant || tensor->type.dtype != LW_FLOAT32 || lw_elements(&tensor->type) != 1)
    return false;
  const float *data = lw_evaluate(graph, tensor);
  if (data) *value = *data;
  return data;
}

/* A constant's sources come before it among the tensors, so one sweep back counts them all. */
void lw_start_freeing_constants(lw_graph *graph) {
  for (int32_t id = graph->tensors.count - 1; id >= 0; id--) {
    lw_tensor *tensor = lw_tensor_at(&graph->tensors, id);
    if (tensor->readers == 0) lw_drop_data(graph, tensor);
    if (tensor->readers == 0 || !tensor->is_constant || tensor->data) continue;
    for (int32_t i = 0; i < tensor->producer->input_count; i++) {
      if (tensor->producer->inputs[i]) tensor->producer->inputs[i]->readers++;
    }
  }
  graph->frees_constants = true;
}
