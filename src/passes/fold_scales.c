/* Folds a scale or shift by channel, such as batch norm, into the filter and bias on either side.
 */
#include "graph/filter.h"
#include "passes/rewrite.h"

/* x + constant, x - constant, x * constant or x / constant. */
typedef struct {
  lw_operator kind;
  lw_tensor *x, *constant;
  bool scales;
} affine;

/* Beyond this, or with a NaN, the folded weights could overflow where the two steps did not. */
static const float LARGEST_CONSTANT = 1e12F;

/* A shift before a filter often takes an offset off the data. Folded, the offset is summed with
 * them, and costs as many of their digits as it has. */
static const float LARGEST_EARLY_SHIFT = 16;

static bool is_within(lw_graph *graph, const affine *step, float most) {
  const float *values = lw_evaluate(graph, step->constant);
  const float least = step->kind == LW_OP_DIV ? 1 / most : 0;
  for (int32_t i = lw_elements(&step->constant->type) - 1; values && i >= 0; i--) {
    if (!(__builtin_fabsf(values[i]) >= least && __builtin_fabsf(values[i]) <= most)) return false;
  }
  return values;
}

static bool read_affine(const lw_node *node, affine *step) {
  if (!node || node->outputs[0]->type.dtype != LW_FLOAT32) return false;
  const lw_operator kind = node->kind;
  const bool commutes = kind == LW_OP_ADD || kind == LW_OP_MUL;
  if (!commutes && kind != LW_OP_SUB && kind != LW_OP_DIV) return false;
  const int side = commutes && node->inputs[0]->is_constant;
  *step = (affine){kind, node->inputs[side], node->inputs[!side],
                   kind == LW_OP_MUL || kind == LW_OP_DIV};
  return step->constant->is_constant && !step->x->is_constant &&
         lw_same_shape(&step->x->type, &node->outputs[0]->type);
}

static int32_t channel_axis(const lw_node *conv) {
  return conv->kind == LW_OP_DENSE ? conv->inputs[0]->type.rank - 1
                                   : lw_dimension_of(conv->attributes->layout, LW_CHANNEL);
}

static bool is_by_channel(const lw_node *conv, const affine *step) {
  const lw_tensor_type *type = &step->constant->type;
  return lw_elements(type) == lw_aligned_size(type, channel_axis(conv), step->x->type.rank);
}

/* Scales the filter along an index of `size` values, which are `spacing` weights apart. */
static lw_tensor *scale_filter(lw_graph *graph, lw_tensor *filter, const affine *step, int32_t size,
                               size_t spacing) {
  if (lw_elements(&step->constant->type) == 1) size = 1, spacing = 1;
  lw_tensor *weights = lw_emit_reshape(graph, filter, (lw_list){3, {-1, size, (int32_t)spacing}});
  lw_tensor *scales = lw_emit_reshape(graph, step->constant, (lw_list){2, {size, 1}});
  return lw_emit_reshape(graph, lw_emit_binary(graph, step->kind, weights, scales),
                         lw_shape_of(&filter->type));
}

/* Such a filter sums whole numbers exactly, which it would not once it is scaled. A large one that
 * has yet to be computed is trained, and is not worth computing to find that out. */
static bool is_whole(lw_graph *graph, lw_tensor *weights) {
  enum { LARGEST_COMPUTED = 4096 };
  if (weights->producer && lw_elements(&weights->type) > LARGEST_COMPUTED) return false;
  const float *values = lw_evaluate(graph, weights);
  return values && lw_are_whole(values, (size_t)lw_elements(&weights->type));
}

/* Each fold costs a pass over the filter, so a file's long chain of them must not all be made. */
enum { MOST_FOLDS = 8, NODES_IN_A_FOLD = 3 };

static bool has_long_history(const lw_tensor *weights) {
  for (int32_t nodes = 0; nodes < MOST_FOLDS * NODES_IN_A_FOLD; nodes++) {
    if (!weights->producer) return false;
    weights = weights->producer->inputs[0];
  }
  return true;
}

static lw_tensor *as_vector(lw_graph *graph, lw_tensor *tensor) {
  return lw_emit_reshape(graph, tensor, (lw_list){1, {lw_elements(&tensor->type)}});
}

static lw_tensor *zeros(lw_graph *graph, lw_list shape) {
  return lw_emit_unary(graph, LW_OP_EXPAND, lw_add_scalar(graph, 0),
                       &(lw_attributes){.shape = shape});
}

/* (W x + b) * s = (W s) x + b s, and (W x + b) + t = W x + (b + t). */
static lw_tensor *fold_into_producer(lw_graph *graph, const lw_node *node) {
  affine step;
  if (!read_affine(node, &step)) return NULL;
  const lw_node *conv = step.x->producer;
  if (!conv || !lw_has_trait(conv->kind, LW_HAS_FILTER) || conv->attributes->clamp.enabled ||
      step.x->readers != 1 || !is_by_channel(conv, &step))
    return NULL;
  const lw_filter filter = lw_filter_of(conv);
  const bool outputs_are_scattered = conv->kind == LW_OP_CONV_TRANSPOSE && filter.groups > 1;
  if ((step.scales && (outputs_are_scattered || has_long_history(conv->inputs[1]) ||
                       is_whole(graph, conv->inputs[1]))) ||
      !is_within(graph, &step, LARGEST_CONSTANT))
    return NULL;

  lw_tensor *weights = conv->inputs[1], *bias = lw_optional_input(conv, 2);
  if (step.scales)
    weights = scale_filter(graph, weights, &step, filter.outputs, filter.output_step);
  if (!bias && !step.scales) bias = zeros(graph, (lw_list){1, {filter.outputs}});
  if (bias)
    bias =
        lw_emit_binary(graph, step.kind, as_vector(graph, bias), as_vector(graph, step.constant));
  lw_attributes attributes = *conv->attributes;
  attributes.clamp = node->attributes->clamp;
  graph->name = conv->name;
  return lw_emit(graph, conv->kind, (lw_tensor *[]){conv->inputs[0], weights, bias}, 3,
                 &attributes);
}

/* W (x + t) + b = W x + (W t + b): the same operator on one window that is all t. */
static lw_tensor *shifted_bias(lw_graph *graph, const lw_node *conv, lw_tensor *const inputs[3],
                               const affine *step) {
  const lw_attributes *own = conv->attributes;
  const int32_t channels = step->x->type.shape[channel_axis(conv)];
  const lw_list window = conv->kind == LW_OP_DENSE
                             ? (lw_list){1, {channels}}
                             : (lw_list){4, {1, own->window[LW_Y], own->window[LW_X], channels}};
  lw_tensor *shifts =
      lw_emit_binary(graph, step->kind, zeros(graph, window), as_vector(graph, step->constant));
  const lw_attributes plain = {.layout = LW_LAYOUT_NHWC,
                               .filter_layout = own->filter_layout,
                               .groups = own->groups,
                               .algorithm = LW_ALGORITHM_DIRECT};
  return as_vector(
      graph, lw_emit(graph, conv->kind, (lw_tensor *[]){shifts, inputs[1], inputs[2]}, 3, &plain));
}

/* Padding would not be shifted with the rest. */
static bool reads_padding(const lw_node *conv) {
  const lw_attributes *own = conv->attributes;
  return conv->kind == LW_OP_CONV_TRANSPOSE ||
         (conv->kind != LW_OP_DENSE &&
          (own->before[LW_Y] || own->before[LW_X] || own->after[LW_Y] || own->after[LW_X]));
}

/* A norm applies its own scale and shift for next to nothing, and folding would cost a pass over
 * the whole filter. */
static bool follows_norm(const affine *step) {
  affine earlier;
  const lw_tensor *x = read_affine(step->x->producer, &earlier) ? earlier.x : step->x;
  return lw_made_by(x, LW_OP_LAYER_NORM) || lw_made_by(x, LW_OP_RMS_NORM);
}

/* Takes one step off the front of `inputs`, if it can. */
static bool take_in(lw_graph *graph, const lw_node *conv, lw_tensor *inputs[3]) {
  affine step;
  if (inputs[0]->readers != 1 || !read_affine(inputs[0]->producer, &step) ||
      inputs[0]->producer->attributes->clamp.enabled || !is_by_channel(conv, &step) ||
      follows_norm(&step))
    return false;
  const lw_filter filter = lw_filter_of(conv);
  const int32_t channels = step.x->type.shape[channel_axis(conv)];
  /* Otherwise the input's channels are one index of the filter, or one input serves each group. */
  const bool is_indexed = filter.groups == 1 || conv->kind == LW_OP_CONV_TRANSPOSE;
  const bool is_grouped =
      !is_indexed && filter.groups != channels && lw_elements(&step.constant->type) > 1;
  if ((step.scales ? is_grouped || is_whole(graph, inputs[1]) : reads_padding(conv)) ||
      !is_within(graph, &step, step.scales ? LARGEST_CONSTANT : LARGEST_EARLY_SHIFT))
    return false;
  if (step.scales) {
    const size_t spacing = is_indexed
                               ? filter.input_step
                               : filter.output_step * (size_t)(filter.outputs / filter.groups);
    inputs[1] = scale_filter(graph, inputs[1], &step, channels, spacing);
  } else {
    inputs[2] = shifted_bias(graph, conv, inputs, &step);
  }
  inputs[0] = step.x;
  return graph->status == LW_OK;
}

static lw_tensor *fold(lw_graph *graph, const lw_node *node) {
  if (!lw_has_trait(node->kind, LW_HAS_FILTER)) return fold_into_producer(graph, node);
  lw_tensor *inputs[] = {node->inputs[0], node->inputs[1], lw_optional_input(node, 2)};
  for (int32_t folds = 0; folds < MOST_FOLDS && take_in(graph, node, inputs);) folds++;
  return inputs[0] == node->inputs[0] ? NULL
                                      : lw_emit(graph, node->kind, inputs, 3, node->attributes);
}

void lw_fold_scales(lw_graph *graph) { lw_rewrite(graph, fold); }
