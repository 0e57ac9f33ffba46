/* Transposed convolution. Before cropping, output q * stride + p is the sum over t of
 * input[q - t] * filter[p + t * stride]: an ordinary convolution for each phase p. Phases with
 * equally many taps share one, as its channels, which are then spread over the pixels. */
#include "cpu/conv/conv.h"
#include "cpu/copy/copy.h"
#include "cpu/operators.h"
#include "graph/emit.h"

typedef struct {
  const lw_lowering *job;
  const lw_attributes *attributes;
  lw_tensor *input, *whole;
  lw_filter filter;
  int32_t inputs, outputs; /* of one group */
  lw_range kept[2];        /* of the outputs before cropping */
} transposed;

/* Along one axis, some of a source's cells, and some of the phases that its channels hold. */
typedef struct {
  lw_range cells, phases;
  int32_t start; /* where the first of both goes */
} spread;

static int32_t input_size(const transposed *op, int axis) {
  return op->input->type.shape[lw_dimension_of(op->attributes->layout, axis)];
}

/* Fills in an 'hwio' filter of `shape` with [group][phase y][phase x][output] channels, or if it
 * has one row, a bias. */
static void gather_phases(const transposed *op, const lw_range phases[2], const int32_t shape[4],
                          bool is_bias, float *to) {
  const lw_filter *filter = &op->filter;
  const int32_t *stride = op->attributes->strides, across = lw_length(phases[LW_X]);
  const int32_t phase_count = lw_length(phases[LW_Y]) * across;
  for (int32_t row = 0; row < shape[0] * shape[1] * shape[2]; row++) {
    const int32_t x = shape[1] - 1 - row / shape[2] % shape[1],
                  y = shape[0] - 1 - row / shape[2] / shape[1];
    for (int32_t part = 0; part < filter->groups * phase_count; part++) {
      const int32_t group = part / phase_count, phase = part % phase_count;
      const int32_t tap =
          (phases[LW_Y].begin + phase / across + y * stride[LW_Y]) * filter->size[LW_X] +
          phases[LW_X].begin + phase % across + x * stride[LW_X];
      const float *from =
          is_bias ? filter->bias + group * op->outputs
                  : filter->data + (size_t)tap * filter->tap_step +
                        (size_t)(group * op->inputs + row % shape[2]) * filter->input_step;
      for (size_t output = 0; output < (size_t)op->outputs; output++)
        *to++ = from[output * (is_bias ? 1 : filter->output_step)];
    }
  }
}

static lw_tensor *add_weights(const transposed *op, const lw_range phases[2], lw_tensor_type type,
                              bool is_bias) {
  lw_graph *graph = op->job->graph;
  lw_blob *blob = lw_blob_create(lw_tensor_bytes(&type));
  if (!blob) {
    lw_note(graph, lw_fail_to_allocate(graph->report));
    return &graph->failed;
  }
  gather_phases(op, phases, type.shape, is_bias, lw_blob_data(blob));
  blob->identity =
      lw_mix_bytes(lw_mix(lw_weights_identity(op->job->node), is_bias), phases, 2 * sizeof *phases);
  blob->identity = lw_mix_bytes(blob->identity, op->attributes->strides, 2 * sizeof(int32_t));
  lw_tensor *weights = lw_add_shared_constant(graph, &type, blob);
  lw_blob_release(blob);
  return weights;
}

/* Cropping cuts `phases` at two places, into three parts whose phases each keep the same q. The
 * convolution has the values of q in `steps`. */
static spread part_of(const transposed *op, int axis, lw_range phases, lw_range steps, int part) {
  const lw_range kept = op->kept[axis];
  const int32_t stride = op->attributes->strides[axis], early = kept.begin % stride,
                late = kept.end % stride;
  const int32_t cuts[] = {0, lw_min(early, late), lw_max(early, late), stride};
  const int32_t first = lw_max(cuts[part], phases.begin), end = lw_min(cuts[part + 1], phases.end);
  const int32_t first_step = lw_divide_up(kept.begin - first, stride),
                end_step = lw_min(lw_divide_up(kept.end - first, stride), steps.end);
  return (spread){{first_step - steps.begin, first < end ? end_step - steps.begin : 0},
                  {first - phases.begin, end - phases.begin},
                  first_step * stride + first - kept.begin};
}

/* Copies channels [group][phase y][phase x][output] to neighbouring pixels of the whole. */
static lw_status spread_channels(const transposed *op, lw_tensor *source, const lw_range phases[2],
                                 const spread parts[2]) {
  const lw_layout layout = op->attributes->layout;
  lw_copy copy = lw_plain_copy(source, op->whole, &source->type);
  lw_walk *walk = &copy.walk;
  lw_dimension *channel = &walk->dimensions[lw_dimension_of(layout, LW_CHANNEL)];
  channel->size = op->outputs;
  int32_t phase_step = op->outputs * channel->step[LW_SOURCE];
  for (int axis = LW_X; axis >= LW_Y; axis--) {
    const spread *own = &parts[axis];
    lw_dimension *cell = &walk->dimensions[lw_dimension_of(layout, axis)];
    walk->dimensions[walk->rank++] =
        (lw_dimension){lw_length(own->phases), {cell->step[LW_RESULT], phase_step}};
    copy.from_offset += own->cells.begin * cell->step[LW_SOURCE] + own->phases.begin * phase_step;
    copy.to_offset += own->start * cell->step[LW_RESULT];
    cell->size = lw_length(own->cells);
    if (cell->size > 1) cell->step[LW_RESULT] *= op->attributes->strides[axis];
    phase_step *= lw_length(phases[axis]);
  }
  walk->dimensions[walk->rank++] =
      (lw_dimension){op->filter.groups, {op->outputs * channel->step[LW_RESULT], phase_step}};
  return lw_add_copy(op->job, &copy);
}

static lw_status add_phases(const transposed *op, const lw_range phases[2]) {
  lw_range steps[2];
  lw_tensor_type filter = {.rank = 4};
  lw_attributes attributes = {.layout = op->attributes->layout,
                              .clamp = op->attributes->clamp,
                              .filter_layout = LW_FILTER_HWIO,
                              .groups = op->filter.groups,
                              .algorithm = LW_ALGORITHM_DIRECT};
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    if (lw_length(phases[axis]) == 0) return LW_OK;
    const int32_t stride = op->attributes->strides[axis], in = input_size(op, axis);
    filter.shape[axis] = lw_divide_up(op->filter.size[axis] - phases[axis].begin, stride);
    const int32_t reach = filter.shape[axis] - 1;
    /* Padding is only as long as the outputs that are kept need. */
    steps[axis] =
        (lw_range){lw_min(op->kept[axis].begin / stride, reach),
                   lw_max(lw_min(lw_divide_up(op->kept[axis].end, stride), in + reach), in)};
    attributes.before[axis] = reach - steps[axis].begin;
    attributes.after[axis] = steps[axis].end - in;
  }
  filter.shape[2] = op->inputs;
  filter.shape[3] = lw_length(phases[LW_Y]) * lw_length(phases[LW_X]) * op->filter.outputs;
  const lw_tensor_type bias = {.shape = {1, 1, 1, filter.shape[3]}, .rank = 4};
  lw_tensor *inputs[] = {op->input, add_weights(op, phases, filter, false),
                         op->filter.bias ? add_weights(op, phases, bias, true) : NULL};

  lw_lowering conv = *op->job;
  conv.node = lw_make_node(conv.graph, LW_OP_CONV, inputs, 3, &attributes);
  if (!conv.node) return conv.graph->status;
  LW_TRY(lw_lower_conv(&conv));
  for (int part = 0; part < 9; part++) {
    const spread parts[] = {part_of(op, LW_Y, phases[LW_Y], steps[LW_Y], part / 3),
                            part_of(op, LW_X, phases[LW_X], steps[LW_X], part % 3)};
    if (lw_length(parts[LW_Y].cells) > 0 && lw_length(parts[LW_X].cells) > 0)
      LW_TRY(spread_channels(op, conv.node->outputs[0], phases, parts));
  }
  return LW_OK;
}

/* For outputs that no tap reaches. */
static lw_status fill_with_bias(const transposed *op) {
  lw_graph *graph = op->job->graph;
  const lw_clamp clamp = lw_full_clamp(op->attributes->clamp);
  const lw_tensor_type type = {.shape = {op->filter.outputs, 1, 1},
                               .rank = op->attributes->layout == LW_LAYOUT_NCHW ? 3 : 1};
  float *biases = lw_take(graph, &graph->passing, lw_tensor_bytes(&type));
  if (!biases) return graph->status;
  for (int32_t i = 0; i < op->filter.outputs; i++) {
    const float bias = op->filter.bias ? op->filter.bias[i] : 0;
    biases[i] = bias < clamp.min ? clamp.min : bias > clamp.max ? clamp.max : bias;
  }
  const lw_copy copy =
      lw_plain_copy(lw_add_constant(graph, &type, biases), op->whole, &op->whole->type);
  return lw_add_copy(op->job, &copy);
}

lw_status lw_lower_conv_transpose(const lw_lowering *job) {
  const lw_node *node = job->node;
  transposed op = {job, node->attributes, node->inputs[0], node->outputs[0],
                   .filter = lw_filter_of(node)};
  LW_TRY(lw_load_filter(job->graph, node, &op.filter));
  op.inputs = lw_channels(op.input->type.shape, op.attributes->layout) / op.filter.groups;
  op.outputs = op.filter.outputs / op.filter.groups;
  const int32_t *kernel = op.filter.size, *stride = op.attributes->strides;
  bool has_gaps = false;
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    const int32_t crop = op.attributes->before[axis];
    const int64_t full = (int64_t)(input_size(&op, axis) - 1) * stride[axis] + kernel[axis];
    op.kept[axis] = (lw_range){crop, crop + op.attributes->size[axis]};
    has_gaps |= kernel[axis] < stride[axis] || op.kept[axis].end > full;
  }
  if (has_gaps) LW_TRY(fill_with_bias(&op));
  for (int kind = 0; kind < 4; kind++) {
    lw_range phases[2];
    for (int axis = LW_Y; axis <= LW_X; axis++) {
      const int32_t longer = kernel[axis] % stride[axis];
      phases[axis] = kind >> axis & 1 ? (lw_range){0, longer}
                                      : (lw_range){longer, lw_min(stride[axis], kernel[axis])};
    }
    LW_TRY(add_phases(&op, phases));
  }
  return LW_OK;
}
