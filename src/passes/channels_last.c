/* Runs images channels-last, and moves elements only where something needs them in another order.
 *
 * Each of the described tensors may be held with its axes in any order. A transposition then only
 * changes that record, operators on images ask for NHWC, and most others work on whatever order
 * they find. So transposes sink through the network, and cancel where they meet their inverse. */
#include "passes/rewrite.h"

#include <string.h>

/* Axis i of `tensor` is axis order.at[i] of the one that it stands for. */
typedef struct {
  lw_tensor *tensor;
  lw_list order;
} arrangement;

typedef struct {
  arrangement held;             /* no tensor if it is held as described */
  arrangement copy;             /* the last other order that was asked for */
  bool is_wanted_channels_last; /* by something that it leads to */
} record;

typedef struct {
  lw_graph *graph;
  record *records; /* by the described tensors' ids */
} pass;

static const lw_list CHANNELS_LAST = {4, {0, 2, 3, 1}};

static lw_list plain_order(int32_t rank) {
  lw_list order = {.count = rank};
  for (int32_t i = 0; i < rank; i++) order.at[i] = i;
  return order;
}

static bool same_order(const lw_list *a, const lw_list *b) { return memcmp(a, b, sizeof *a) == 0; }

static int32_t place_of(const lw_list *order, int32_t axis) {
  int32_t place = 0;
  while (order->at[place] != axis) place++;
  return place;
}

static arrangement held_as(const pass *job, lw_tensor *tensor) {
  const arrangement *held = &job->records[tensor->id].held;
  return held->tensor ? *held : (arrangement){tensor, plain_order(tensor->type.rank)};
}

/* A reshape of a reshape would keep an operator from fusing with the one before. */
static lw_tensor *shortened(lw_graph *graph, lw_tensor *tensor) {
  lw_tensor *source = lw_argument_of(lw_argument_of(tensor, LW_OP_RESHAPE), LW_OP_RESHAPE);
  return source ? lw_emit_reshape(graph, source, lw_shape_of(&tensor->type)) : tensor;
}

/* The tensor with its axes in `order`. One of a lower rank is first given leading sizes of 1. */
static lw_tensor *arrange(const pass *job, lw_tensor *tensor, const lw_list *order) {
  lw_graph *graph = job->graph;
  record *own = &job->records[tensor->id];
  const arrangement held = held_as(job, tensor);
  if (same_order(&held.order, order)) return held.tensor;
  if (own->copy.tensor && same_order(&own->copy.order, order)) return own->copy.tensor;

  const int32_t added = order->count - tensor->type.rank;
  lw_list axes = {.count = order->count};
  for (int32_t i = 0; i < order->count; i++) {
    const int32_t axis = order->at[i] - added;
    axes.at[i] = axis < 0 ? order->at[i] : added + place_of(&held.order, axis);
  }
  const char *name = graph->name;
  graph->name = lw_operators[LW_OP_TRANSPOSE].name;
  lw_tensor *moved = lw_emit_transpose(graph, lw_emit_rank(graph, held.tensor, order->count), axes);
  own->copy = (arrangement){shortened(graph, moved), *order};
  graph->name = name;
  return own->copy.tensor;
}

static lw_tensor *as_described(const pass *job, lw_tensor *tensor) {
  const lw_list order = plain_order(tensor->type.rank);
  if (job->records[tensor->id].held.tensor && !tensor->replacement)
    tensor->replacement = arrange(job, tensor, &order);
  return tensor->replacement ? tensor->replacement : tensor;
}

/* Emits the node again, with its first `arranged` inputs and its result in `order`. */
static arrangement emit_in_order(const pass *job, const lw_node *node, int32_t arranged,
                                 lw_list order, const lw_attributes *attributes) {
  lw_graph *graph = job->graph;
  lw_tensor **inputs = (lw_tensor **)lw_take(graph, &graph->passing,
                                             (size_t)node->input_count * sizeof(lw_tensor *));
  for (int32_t i = 0; inputs && i < node->input_count; i++) {
    lw_tensor *input = node->inputs[i];
    const bool is_scalar =
        i > 0 && input && input->type.rank <= 1 && lw_elements(&input->type) == 1;
    if (input)
      inputs[i] =
          i < arranged && !is_scalar ? arrange(job, input, &order) : as_described(job, input);
  }
  return (arrangement){lw_emit(graph, node->kind, inputs, node->input_count, attributes), order};
}

static arrangement sink_transpose(const pass *job, const lw_node *node) {
  arrangement result = held_as(job, node->inputs[0]);
  for (int32_t i = 0; i < result.order.count; i++)
    result.order.at[i] = place_of(&node->attributes->axes, result.order.at[i]);
  return result;
}

/* Axes in the order of their keys, and among equal keys as they were described. */
static lw_list sorted_axes(const int32_t *keys, int32_t rank) {
  lw_list order = {0};
  for (int32_t key = -1; key < LW_MAX_RANK; key++) {
    for (int32_t axis = 0; axis < rank; axis++) {
      if (keys[axis] == key) order.at[order.count++] = axis;
    }
  }
  return order;
}

/* Gives a run of axes one key: the last place that any of them is held in. */
static int32_t join_axes(const arrangement *held, lw_range axes, int32_t *keys) {
  int32_t key = -1;
  for (int32_t axis = axes.begin; axis < axes.end; axis++) {
    const int32_t place = place_of(&held->order, axis);
    if (held->tensor->type.shape[place] > 1) key = lw_max(key, place);
  }
  for (int32_t axis = axes.begin; axis < axes.end; axis++) keys[axis] = key;
  return key;
}

/* A reshape turns runs of its input's axes into runs of its result's. Each run must be in order,
 * but the runs may lie in any, so they stay as near as they can to where they are. */
static arrangement sink_reshape(const pass *job, const lw_node *node) {
  const lw_tensor_type *from = &node->inputs[0]->type, *to = &node->outputs[0]->type;
  const arrangement held = held_as(job, node->inputs[0]);
  int32_t from_keys[LW_MAX_RANK], to_keys[LW_MAX_RANK];
  for (int32_t i = 0; i < LW_MAX_RANK; i++) from_keys[i] = to_keys[i] = -1;
  for (int32_t in = 0, out = 0; out < to->rank;) {
    if (to->shape[out] == 1) {
      out++;
      continue;
    }
    const int32_t first_in = in, first_out = out;
    for (int32_t taken = 1, given = to->shape[out++]; taken != given;) {
      if (taken < given) {
        taken *= from->shape[in++];
      } else {
        given *= to->shape[out++];
      }
    }
    const int32_t key = join_axes(&held, (lw_range){first_in, in}, from_keys);
    for (int32_t axis = first_out; axis < out; axis++) to_keys[axis] = key;
  }
  const lw_list source_order = sorted_axes(from_keys, from->rank),
                order = sorted_axes(to_keys, to->rank);
  lw_list shape = {.count = to->rank};
  for (int32_t i = 0; i < to->rank; i++) shape.at[i] = to->shape[order.at[i]];
  lw_tensor *source = shortened(job->graph, arrange(job, node->inputs[0], &source_order));
  return (arrangement){shortened(job->graph, lw_emit_reshape(job->graph, source, shape)), order};
}

/* The axes need only be neighbours, in any order. */
static arrangement sink_over_axes(const pass *job, const lw_node *node, lw_list order) {
  lw_attributes attributes = *node->attributes;
  const lw_range axes = {attributes.axis, attributes.axis + attributes.count};
  int32_t keys[LW_MAX_RANK], first = LW_MAX_RANK, last = 0;
  for (int32_t axis = 0; axis < order.count; axis++) {
    keys[axis] = place_of(&order, axis);
    if (lw_holds(axes, axis)) first = lw_min(first, keys[axis]), last = lw_max(last, keys[axis]);
  }
  if (last - first >= attributes.count) {
    for (int32_t axis = axes.begin; axis < axes.end; axis++) keys[axis] = last;
    order = sorted_axes(keys, order.count);
    first = place_of(&order, axes.begin);
  }
  attributes.axis = first;
  return emit_in_order(job, node, 1, order, &attributes);
}

/* For operators whose attributes are lists with an entry for each axis, or name one. */
static arrangement sink_move(const pass *job, const lw_node *node, lw_list order) {
  const lw_attributes *described = node->attributes;
  lw_attributes attributes = *described;
  for (int32_t i = 0; i < order.count; i++) {
    attributes.shape.at[i] = described->shape.at[order.at[i]];
    attributes.before[i] = described->before[order.at[i]];
    attributes.after[i] = described->after[order.at[i]];
    attributes.strides[i] = described->strides[order.at[i]];
  }
  if (node->kind != LW_OP_CONCAT) return emit_in_order(job, node, 1, order, &attributes);
  attributes.axis = place_of(&order, described->axis);
  return emit_in_order(job, node, node->input_count, order, &attributes);
}

static bool is_planar_operator(const lw_node *node) {
  return lw_has_trait(node->kind, LW_ON_IMAGES) && node->attributes->layout == LW_LAYOUT_NCHW;
}

/* Kernels transpose NCHW a block at a time, which is better where a whole pass would be for one
 * operator alone, or where channels would not fill a vector anyway. */
static bool gains_from_channels_last(const pass *job, const lw_node *node) {
  enum { FEW_CHANNELS = 4 };
  lw_tensor *input = node->inputs[0], *result = node->outputs[0];
  if (input->type.dtype != LW_FLOAT32) return false;
  const arrangement held = held_as(job, input);
  const bool is_wanted = job->records[result->id].is_wanted_channels_last;
  /* A segmenter's last step enlarges its scores many times, so they are better transposed before.
   */
  const bool enlarges =
      node->kind == LW_OP_RESIZE && result->type.shape[2] >= 4 * input->type.shape[2];
  if (held.order.at[3] == 1) return is_wanted || !enlarges;
  return is_wanted && lw_max(input->type.shape[1], result->type.shape[1]) >= FEW_CHANNELS;
}

/* The order of the largest input, if one that is not held as described is among the largest. */
static const arrangement *leading_input(const pass *job, const lw_node *node, int32_t count) {
  const arrangement *leader = NULL;
  int32_t largest = 0;
  for (int32_t i = 0; i < count; i++) {
    const lw_tensor *input = node->inputs[i];
    const arrangement *held = &job->records[input->id].held;
    const bool can_lead = held->tensor && input->type.rank == node->outputs[0]->type.rank;
    const int32_t elements = input->is_constant ? 0 : lw_elements(&input->type);
    if (elements > largest || (elements == largest && !leader)) leader = can_lead ? held : NULL;
    largest = lw_max(largest, elements);
  }
  return leader;
}

/* Gives no tensor if the node needs its inputs as described. */
static arrangement sink(const pass *job, const lw_node *node) {
  const arrangement none = {0};
  const lw_operator kind = node->kind;
  if (node->outputs[0]->is_constant || lw_elements(&node->inputs[0]->type) == 0) return none;
  if (kind == LW_OP_TRANSPOSE) return sink_transpose(job, node);
  if (kind == LW_OP_RESHAPE)
    return job->records[node->inputs[0]->id].held.tensor ? sink_reshape(job, node) : none;
  if (is_planar_operator(node) && gains_from_channels_last(job, node)) {
    lw_attributes attributes = *node->attributes;
    attributes.layout = LW_LAYOUT_NHWC;
    return emit_in_order(job, node, 1, CHANNELS_LAST, &attributes);
  }

  const bool is_elementwise = lw_has_trait(kind, LW_ELEMENTWISE);
  const int32_t arranged = is_elementwise || kind == LW_OP_CONCAT ? node->input_count : 1;
  const arrangement *leader = leading_input(job, node, arranged);
  if (!leader) return none;
  const lw_list order = leader->order;
  if (is_elementwise || (kind == LW_OP_DENSE && order.at[order.count - 1] == order.count - 1))
    return emit_in_order(job, node, arranged, order, node->attributes);
  if (lw_has_trait(kind, LW_OVER_AXES)) return sink_over_axes(job, node, order);
  const bool is_move = kind == LW_OP_CONCAT || kind == LW_OP_SLICE || kind == LW_OP_PAD ||
                       kind == LW_OP_TILE || kind == LW_OP_EXPAND;
  return is_move ? sink_move(job, node, order) : none;
}

/* Returns whether the graph has anything for this pass. */
static bool find_wishes(const pass *job) {
  bool has_any = false;
  for (int32_t at = job->graph->nodes.count - 1; at >= 0; at--) {
    const lw_node *node = lw_node_at(&job->graph->nodes, at);
    const bool wishes = is_planar_operator(node) || node->kind == LW_OP_TRANSPOSE;
    has_any |= wishes;
    if (!wishes && !job->records[node->outputs[0]->id].is_wanted_channels_last) continue;
    for (int32_t i = 0; i < node->input_count; i++) {
      if (node->inputs[i]) job->records[node->inputs[i]->id].is_wanted_channels_last = true;
    }
  }
  return has_any;
}

static void rewrite(const pass *job) {
  lw_graph *graph = job->graph;
  lw_pointers old = lw_begin_rewrite(graph);
  for (int32_t at = 0; at < old.count && graph->status == LW_OK; at++) {
    const lw_node *node = lw_node_at(&old, at);
    graph->name = node->name;
    graph->origin = node->origin;
    const arrangement result = sink(job, node);
    job->records[node->outputs[0]->id].held = result;
    if (result.tensor) continue;
    for (int32_t i = 0; i < node->input_count; i++) {
      if (node->inputs[i]) as_described(job, node->inputs[i]);
    }
    lw_list_in(graph, &graph->nodes, lw_visit(graph, node));
  }
  for (int32_t i = 0; i < graph->outputs.count && graph->status == LW_OK; i++)
    as_described(job, lw_tensor_at(&graph->outputs, i));
  lw_end_rewrite(graph, &old);
}

void lw_run_channels_last(lw_graph *graph) {
  lw_pile records = {0};
  const pass job = {graph, lw_take(graph, &records, (size_t)graph->tensors.count * sizeof(record))};
  if (job.records && find_wishes(&job)) rewrite(&job);
  lw_pile_release(&records);
}
