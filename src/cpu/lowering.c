#include "cpu/lowering.h"
#include "graph/constants.h"

static bool hold(const lw_lowering *job, lw_blob *blob) {
  return lw_list_in(job->graph, &job->program->blobs, blob) && lw_blob_retain(blob);
}

lw_operand lw_operand_of(const lw_lowering *job, const lw_tensor *tensor) {
  lw_operand operand = {.tensor = tensor, .port = LW_NONE};
  if (!tensor) return operand;
  const lw_home home = lw_home_of(tensor);
  operand.offset = (size_t)home.offset * lw_element_bytes(tensor->type.dtype);
  operand.is_constant = home.owner->is_folded;
  if (operand.is_constant && lw_evaluate(job->graph, home.owner) && hold(job, home.owner->data))
    operand.address = (char *)lw_blob_data(home.owner->data) + operand.offset;
  return operand;
}

lw_step *lw_add_step(const lw_lowering *job, size_t op_bytes, lw_tensor *const *inputs,
                     int32_t input_count, lw_tensor *const *outputs, int32_t output_count) {
  lw_graph *graph = job->graph;
  lw_pointers *steps = &job->program->steps;
  const size_t operands = (size_t)input_count + (size_t)output_count;
  lw_step *step = lw_take(graph, &graph->lasting, sizeof *step + operands * sizeof(lw_operand));
  lw_op *op = lw_take(graph, &graph->lasting, op_bytes);
  if (!step || !op) return NULL;
  const lw_step *last = steps->count > 0 ? steps->items[steps->count - 1] : NULL;
  step->op = op;
  step->name = job->node->name;
  step->origin = lw_max(job->node->origin, last ? last->origin : 0);
  step->input_count = input_count;
  step->output_count = output_count;
  for (int32_t i = 0; i < input_count + output_count; i++)
    step->operands[i] = lw_operand_of(job, i < input_count ? inputs[i] : outputs[i - input_count]);
  return lw_list_in(graph, steps, step) ? step : NULL;
}

static const lw_epilogue *make_epilogue(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_tensor *result = node->outputs[0];
  lw_epilogue *epilogue = lw_take(job->graph, &job->graph->lasting, sizeof *epilogue);
  if (!epilogue) return NULL;
  epilogue->kernels = job->kernels;
  epilogue->count = node->link_count;
  epilogue->inputs = (lw_range){lw_own_inputs(node), node->input_count};
  epilogue->pitch = lw_pitch(result);
  epilogue->is_flat = lw_is_dense(result);
  for (int32_t i = 0; i < node->link_count; i++) epilogue->links[i] = node->links[i];
  for (int32_t i = lw_own_inputs(node); i < node->input_count; i++) {
    const lw_tensor *input = node->inputs[i];
    const bool is_whole = lw_elements(&input->type) == lw_elements(&result->type);
    epilogue->repeats[i] = !is_whole && lw_elements(&input->type) == 1;
    epilogue->pitches[i] = !is_whole            ? 0
                           : lw_is_dense(input) ? lw_width(&result->type)
                                                : lw_pitch(input);
    epilogue->is_flat &= is_whole ? lw_is_dense(input) : epilogue->repeats[i];
  }
  return epilogue;
}

void *lw_add_op(const lw_lowering *job, size_t op_bytes, uint32_t packed) {
  const lw_node *node = job->node;
  lw_tensor *inputs[LW_MOST_INPUTS];
  for (int32_t i = 0; i < node->input_count; i++)
    inputs[i] = i < lw_own_inputs(node) && packed >> i & 1 ? NULL : node->inputs[i];
  const lw_epilogue *epilogue = node->link_count > 0 ? make_epilogue(job) : NULL;
  lw_step *step =
      lw_add_step(job, op_bytes, inputs, node->input_count, node->outputs, node->output_count);
  if (step) step->op->epilogue = epilogue;
  return step ? step->op : NULL;
}

/* Tasks are also kept short, because V8 swaps in optimised code only between calls. */
void lw_cut_into_tasks(const lw_lowering *job, lw_op *op, int32_t parts, float cost) {
  const float short_tasks = cost / 2e5F;
  const int32_t fewest = short_tasks < (float)parts ? (int32_t)short_tasks : parts;
  op->cost = cost;
  op->tasks = lw_min(parts, lw_max(lw_wanted_tasks(job->threads, cost), fewest));
}

const void *lw_pack(const lw_lowering *job, lw_identity identity, uint64_t bytes, lw_packer *pack,
                    const void *context) {
  lw_graph *graph = job->graph;
  if (graph->status != LW_OK) return NULL;
  identity = lw_mix(lw_mix(identity, (uint64_t)job->kernels->lanes),
                    (uint64_t)job->kernels->panel_vectors);
  lw_blob *blob = lw_cache_find(graph->cache, identity, bytes);
  if (!blob) {
    /* Winograd's forms grow less than this. Only a filter that is packed many times grows more. */
    const double most_growth = 10, total = job->program->packed_bytes + (double)bytes;
    if (lw_note(graph, lw_check_budget(graph, total / most_growth)) != LW_OK) return NULL;
    blob = lw_blob_create(bytes);
    lw_note(graph,
            blob ? pack(job, context, lw_blob_data(blob)) : lw_fail_to_allocate(graph->report));
    if (graph->status == LW_OK) job->program->packed_bytes = total;
    if (graph->status == LW_OK) lw_cache_add(graph->cache, blob, identity);
  }
  const void *packed = hold(job, blob) ? lw_blob_data(blob) : NULL;
  lw_blob_release(blob);
  return packed;
}
