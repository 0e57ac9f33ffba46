/* Inputs and attributes that suit each operator. One with no case here gets any earlier values. */
#include "attributes.h"
#include "draw.h"

#include <math.h>

static int32_t draw_axis(choices *from, int32_t rank) {
  return rank > 0 ? below(from, 2 * rank) - rank : 0;
}

static int32_t from_start(int32_t axis, int32_t rank) { return axis < 0 ? axis + rank : axis; }

static int32_t draw_divisor(choices *from, int32_t number, int32_t most) {
  int32_t divisor = 1 + below(from, most);
  while (number % divisor) divisor--;
  return divisor;
}

static lw_list draw_split(choices *from, int32_t elements, int32_t rank) {
  lw_list shape = {.count = rank};
  for (int32_t i = 0; i < rank; i++) {
    shape.at[i] = i == rank - 1 ? elements : draw_divisor(from, elements, i == 0 ? 3 : 16);
    if (i < rank - 1) elements /= shape.at[i];
  }
  return shape;
}

static lw_list draw_shape(choices *from, int32_t rank) {
  lw_list shape = {.count = rank};
  for (int32_t i = 0; i < rank; i++) shape.at[i] = amount(from, !one_in(from, 16), 3);
  return shape;
}

static void push(step *call, int32_t operand) { call->operands[call->count++] = operand; }

static void push_maybe(draft *job, step *call, lw_dtype dtype, lw_list shape) {
  push(call, one_in(job->from, 2) ? LW_ABSENT : draw_operand(job, dtype, shape));
}

static void push_indices(draft *job, step *call, lw_list shape) {
  push(call, draw_operand(job, one_in(job->from, 2) ? LW_INT32 : LW_INT64, shape));
}

static void fit_window(choices *from, step *call) {
  lw_attributes *own = &call->attributes;
  const bool is_pooling = !lw_has_trait(call->kind, LW_HAS_FILTER);
  const bool is_square = !one_in(from, 3), strides = one_in(from, 3),
             dilates = call->kind != LW_OP_CONV_TRANSPOSE && one_in(from, 5);
  own->padding = one_in(from, 2) ? CHOICE(lw_padding, from, 3) : LW_PADDING_EXPLICIT;
  const bool pads = !own->padding && one_in(from, 2);
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    const bool repeats = axis && is_square;
    own->window[axis] = repeats           ? own->window[0]
                        : one_in(from, 2) ? 1 + 2 * below(from, 2)
                                          : amount(from, 1, 5);
    own->strides[axis] = repeats   ? own->strides[0]
                         : strides ? amount(from, 1, 3)
                                   : is_pooling && (pads || own->padding);
    own->dilations[axis] = repeats ? own->dilations[0] : dilates ? amount(from, 1, 3) : 0;
    own->before[axis] = pads ? amount(from, 0, 3) : 0;
    own->after[axis] = pads ? amount(from, 0, 3) : 0;
    /* Padding that makes room for a window of any size. */
    if (pads && one_in(from, 3))
      (one_in(from, 2) ? own->before : own->after)[axis] =
          times(own->window[axis], dilates ? own->dilations[axis] : 1);
    if (call->kind == LW_OP_CONV_TRANSPOSE && one_in(from, 3))
      own->size[axis] = amount(from, 0, 24);
  }
}

/* Scales the weights so that sums stay about as large as the input. */
static void push_weights(draft *job, step *call, lw_list shape, int32_t outputs) {
  double terms = 1.0 / outputs;
  for (int32_t i = 0; i < shape.count; i++) terms *= shape.at[i];
  push(call, draw_weights(job, shape, terms > 1 && isfinite(terms) ? (float)(1 / sqrt(terms)) : 1));
  if (!one_in(job->from, 3)) push(call, draw_weights(job, (lw_list){1, {outputs}}, 0.25F));
}

static void fit_filter(draft *job, step *call, int32_t channels) {
  choices *from = job->from;
  lw_attributes *own = &call->attributes;
  const bool is_depthwise = call->kind == LW_OP_DWCONV;
  own->groups = is_depthwise ? 0 : one_in(from, 4) ? draw_divisor(from, channels, 32) : 1;
  if (one_in(from, 3)) own->algorithm = CHOICE(lw_algorithm, from, 3);
  const lw_filter_layout usual = own->layout == LW_LAYOUT_NCHW ? LW_FILTER_OIHW : LW_FILTER_HWIO;
  own->filter_layout = (lw_filter_layout)below(from, 4);
  const lw_filter_layout order = own->filter_layout ? own->filter_layout : usual;

  const int32_t groups = is_depthwise ? channels : own->groups;
  const int32_t each = is_depthwise && !one_in(from, 4) ? 1 : amount(from, 1, groups > 1 ? 5 : 24);
  const int32_t outputs = times(groups, each), *kernel = own->window;
  int32_t i = is_depthwise ? 1 : channels / groups, o = outputs;
  if (is_depthwise && order == LW_FILTER_HWIO) i = channels, o = each;
  if (is_depthwise && order == LW_FILTER_OHWI) i = outputs, o = 1;
  if (call->kind == LW_OP_CONV_TRANSPOSE) {
    i = order == LW_FILTER_OHWI ? channels : each;
    o = order == LW_FILTER_OHWI ? each : channels;
  }
  const lw_list shapes[] = {[LW_FILTER_HWIO] = {4, {kernel[0], kernel[1], i, o}},
                            [LW_FILTER_OIHW] = {4, {o, i, kernel[0], kernel[1]}},
                            [LW_FILTER_OHWI] = {4, {o, kernel[0], kernel[1], i}}};
  push_weights(job, call, shapes[order], outputs);
}

static void fit_image(draft *job, step *call, const lw_tensor_type *x) {
  choices *from = job->from;
  lw_attributes *own = &call->attributes;
  const bool has_layout = x->layout == LW_LAYOUT_NHWC || x->layout == LW_LAYOUT_NCHW;
  own->layout = has_layout ? x->layout : one_in(from, 2) ? LW_LAYOUT_NCHW : LW_LAYOUT_NHWC;
  const int32_t channels = lw_channels(x->shape, own->layout);
  switch (call->kind) {
  case LW_OP_RESIZE:
    own->corners = CHOICE(lw_corners, from, 3);
    for (int axis = LW_Y; axis <= LW_X; axis++) {
      own->size[axis] = amount(from, 1, 12);
      push(call,
           one_in(from, 4) ? draw_weights(job, (lw_list){1, {own->size[axis]}}, 9) : LW_ABSENT);
    }
    break;
  case LW_OP_DEPTH_TO_SPACE:
  case LW_OP_SPACE_TO_DEPTH:
    own->count = 1 + below(from, 4);
    while (call->kind == LW_OP_DEPTH_TO_SPACE ? channels % (own->count * own->count)
                                              : x->shape[2] % own->count)
      own->count--;
    break;
  default:
    fit_window(from, call);
    if (lw_has_trait(call->kind, LW_HAS_FILTER)) fit_filter(job, call, channels);
  }
  if (one_in(from, 4)) own->layout = LW_LAYOUT_DEFAULT;
}

static void fit_slice(choices *from, lw_attributes *slice, const lw_tensor_type *x) {
  slice->shape = lw_shape_of(x);
  for (int32_t i = 0; i < x->rank; i++) {
    const int32_t size = x->shape[i];
    if (size == 0 || !one_in(from, i == x->rank - 1 ? 2 : 4)) continue;
    const int32_t stride = slice->strides[i] = one_in(from, 4) ? below(from, 7) - 3 : 1;
    const int32_t first = slice->before[i] = below(from, one_in(from, 2) ? size : lw_min(size, 3));
    const int32_t most =
        1 + (stride < 0 ? first / -stride : (size - 1 - first) / lw_max(stride, 1));
    slice->shape.at[i] = most - below(from, one_in(from, 4) ? most + 1 : lw_min(most, 3));
  }
}

static void fit_move(draft *job, step *call, const lw_tensor_type *x) {
  choices *from = job->from;
  lw_attributes *own = &call->attributes;
  lw_list shape = lw_shape_of(x);
  switch (call->kind) {
  case LW_OP_RESHAPE:
    own->shape = draw_split(from, lw_elements(x), one_in(from, 2) ? below(from, 7) : 4);
    if (one_in(from, 3) && own->shape.count > 1 && lw_elements(x) > 0) { /* keeps the rows */
      own->shape = draw_split(from, lw_elements(x) / lw_width(x), own->shape.count - 1);
      own->shape.at[own->shape.count++] = lw_width(x);
    }
    if (one_in(from, 8)) own->shape.at[below(from, 4)] = -1;
    break;
  case LW_OP_TRANSPOSE:
    own->axes.count = x->rank;
    for (int32_t i = 0; i < x->rank; i++) {
      const int32_t other = below(from, i + 1);
      own->axes.at[i] = own->axes.at[other];
      own->axes.at[other] = i;
    }
    break;
  case LW_OP_SLICE:
    fit_slice(from, own, x);
    break;
  case LW_OP_CONCAT:
    for (int32_t left = below(from, one_in(from, 8) ? MOST_OPERANDS : 3); left > 0; left--) {
      if (one_in(from, 2)) shape.at[from_start(own->axis, x->rank)] = amount(from, 0, 20);
      push(call, draw_operand(job, x->dtype, shape));
    }
    break;
  case LW_OP_PAD:
    if (one_in(from, 2)) own->border = CHOICE(lw_border, from, LW_BORDER_WRAP + 1);
    for (int32_t i = 0; i < x->rank; i++) {
      own->before[i] = one_in(from, 3) ? amount(from, 0, 4) : 0;
      own->after[i] = one_in(from, 3) ? amount(from, 0, 4) : 0;
    }
    push_maybe(job, call, x->dtype, (lw_list){below(from, 3), {1, 1}});
    break;
  default:
    own->shape = draw_shape(from, call->kind == LW_OP_TILE ? x->rank : below(from, 7));
    for (int32_t i = 0; i < own->shape.count; i++) {
      const bool is_fixed =
          call->kind != LW_OP_TILE && lw_aligned_size(x, i, own->shape.count) != 1;
      if (is_fixed || one_in(from, 2)) own->shape.at[i] = 1;
    }
  }
}

static void fit_indices(draft *job, step *call, const lw_tensor_type *x) {
  choices *from = job->from;
  const lw_operator kind = call->kind;
  const int32_t axis = from_start(call->attributes.axis, x->rank);
  lw_list indices = lw_shape_of(x), updates = {0};
  if (kind == LW_OP_GATHER_ELEMENTS || kind == LW_OP_SCATTER_ELEMENTS) {
    for (int32_t i = 0; i < x->rank; i++) {
      if (i == axis || one_in(from, 4))
        indices.at[i] = i == axis ? amount(from, 0, 9) : below(from, x->shape[i] + 1);
    }
    updates = indices;
  } else {
    const int32_t most = kind == LW_OP_GATHER ? axis : kind == LW_OP_GATHER_ND ? x->rank : 0;
    const int32_t batch = call->attributes.count = below(from, lw_min(most, 2) + 1);
    updates = indices = draw_shape(from, batch + below(from, 3));
    for (int32_t i = 0; i < batch; i++) indices.at[i] = x->shape[i];
    const int32_t depth = below(from, x->rank - batch + 1);
    if (kind != LW_OP_GATHER) indices.at[indices.count++] = depth;
    for (int32_t i = depth; i < x->rank && updates.count < LW_MAX_RANK; i++)
      updates.at[updates.count++] = x->shape[i];
  }
  push_indices(job, call, indices);
  if (lw_operators[kind].fewest_inputs < 3) return;
  static const lw_operator reductions[] = {LW_OP_NONE, LW_OP_ADD, LW_OP_MUL, LW_OP_MAXIMUM,
                                           LW_OP_MINIMUM};
  call->attributes.reduction = reductions[below(from, 5)];
  push(call, draw_operand(job, x->dtype, updates));
}

static void fit_recurrent(draft *job, step *call, const lw_tensor_type *x) {
  choices *from = job->from;
  const bool is_lstm = call->kind == LW_OP_LSTM;
  const lw_list sequences = draw_shape(from, 2);
  const int32_t batch = sequences.at[1], directions = 1 + below(from, 2),
                units = amount(from, 1, 20);
  const int32_t gates = times(units, is_lstm ? 4 : 3);
  const lw_list state = {3, {directions, batch, units}}, extra = {2, {directions, times(units, 3)}};
  call->operands[0] =
      draw_operand(job, x->dtype, (lw_list){4, {sequences.at[0], batch, directions, gates}});
  push(call, draw_weights(job, (lw_list){3, {directions, gates, units}}, 0.1F));
  push_maybe(job, call, x->dtype, is_lstm ? state : extra);
  push_maybe(job, call, x->dtype, state);
  if (is_lstm) push_maybe(job, call, x->dtype, extra);
  push_maybe(job, call, LW_INT32, (lw_list){1, {batch}});
}

static void fit_product(draft *job, step *call, const lw_tensor_type *x) {
  choices *from = job->from;
  const int32_t outputs = amount(from, !one_in(from, 32), 24), inputs = lw_width(x);
  if (call->kind == LW_OP_DENSE) {
    call->attributes.filter_layout = CHOICE(lw_filter_layout, from, 4);
    const bool is_io = call->attributes.filter_layout == LW_FILTER_HWIO;
    push_weights(job, call, (lw_list){2, {is_io ? inputs : outputs, is_io ? outputs : inputs}},
                 outputs);
    return;
  }
  lw_list shape = {.count = 1 + below(from, one_in(from, 8) ? LW_MAX_RANK : lw_max(x->rank, 2))};
  for (int32_t i = 0; i < shape.count; i++)
    shape.at[i] = one_in(from, 3) ? 1 : lw_aligned_size(x, i, shape.count);
  shape.at[shape.count - 1] = outputs;
  shape.at[lw_max(shape.count - 2, 0)] = inputs;
  push(call, draw_operand(job, x->dtype, shape));
}

static void fit_lines(draft *job, step *call, const lw_tensor_type *x) {
  choices *from = job->from;
  lw_attributes *own = &call->attributes;
  own->count = below(from, x->rank - from_start(own->axis, x->rank) + 1);
  own->axes.count = below(from, x->rank + 1);
  for (int32_t i = 0; i < own->axes.count; i++) own->axes.at[i] = draw_axis(from, x->rank);
  while (call->count < lw_operators[call->kind].most_inputs)
    push(call, one_in(from, 2) ? LW_ABSENT : draw_partner(job, x));
}

static void fit_elementwise(draft *job, step *call, const lw_tensor_type *x) {
  choices *from = job->from;
  const int32_t first = call->operands[0];
  if (call->kind == LW_OP_CAST) call->attributes.dtype = CHOICE(lw_dtype, from, LW_DTYPES);
  while (call->count < lw_operators[call->kind].most_inputs) push(call, draw_partner(job, x));
  if (call->count > 1 && (call->kind == LW_OP_WHERE || one_in(from, 3))) {
    call->operands[0] = call->operands[1];
    call->operands[1] = first;
  }
  if (call->kind != LW_OP_WHERE) return;
  lw_tensor_type condition = *x;
  condition.dtype = LW_BOOL;
  call->operands[0] = draw_partner(job, &condition);
}

static void fit_other(draft *job, step *call, const lw_tensor_type *x) {
  choices *from = job->from;
  lw_attributes *own = &call->attributes;
  const lw_list scalar = {0}, pair = draw_shape(from, 2);
  own->count = amount(from, 0, 6);
  switch (call->kind) {
  case LW_OP_ONE_HOT:
    call->count = 0;
    push_indices(job, call, draw_shape(from, x->rank));
    for (int i = 0; i < 2; i++) push(call, draw_operand(job, x->dtype, scalar));
    break;
  case LW_OP_RANGE:
    call->operands[0] = draw_operand(job, x->dtype, scalar);
    push(call, draw_operand(job, x->dtype, scalar));
    break;
  case LW_OP_TRIANGULAR:
    if (one_in(from, 2)) own->count = times(own->count, -1);
    break;
  case LW_OP_NON_MAX_SUPPRESSION: {
    const int32_t boxes = amount(from, 0, 40);
    call->operands[0] = draw_operand(job, x->dtype, (lw_list){3, {pair.at[0], boxes, 4}});
    push(call, draw_operand(job, x->dtype, (lw_list){3, {pair.at[0], pair.at[1], boxes}}));
    break;
  }
  case LW_OP_RESAMPLE:
    push(call, draw_operand(job, LW_INT32, pair));
    push(call, draw_operand(job, x->dtype, pair));
    break;
  case LW_OP_GRID_SAMPLE:
    own->layout = x->layout == LW_LAYOUT_NHWC ? x->layout : LW_LAYOUT_DEFAULT;
    own->interpolation = CHOICE(lw_interpolation, from, 3);
    own->border = CHOICE(lw_border, from, 3);
    own->corners = CHOICE(lw_corners, from, 2);
    push(call, draw_operand(job, x->dtype, (lw_list){4, {x->shape[0], pair.at[0], pair.at[1], 2}}));
    break;
  case LW_OP_LOCAL_RESPONSE_NORM:
    own->before[0] = pair.at[0];
    own->after[0] = pair.at[1];
    push(call, add_scalar(job, draw_real(from)));
    break;
  default:
    while (call->count < lw_operators[call->kind].fewest_inputs)
      push(call, below(from, job->net->value_count));
  }
}

typedef void fitter(draft *job, step *call, const lw_tensor_type *x);

static fitter *fitter_of(lw_operator kind) {
  if (lw_has_trait(kind, LW_ELEMENTWISE)) return fit_elementwise;
  if (lw_has_trait(kind, LW_ON_IMAGES)) return fit_image;
  if (lw_has_trait(kind, LW_OVER_AXES)) return fit_lines;
  if (kind >= LW_OP_RESHAPE && kind <= LW_OP_TILE) return fit_move;
  if (kind >= LW_OP_GATHER && kind <= LW_OP_SCATTER_ND) return fit_indices;
  if (kind == LW_OP_DENSE || kind == LW_OP_MATMUL) return fit_product;
  return kind == LW_OP_LSTM || kind == LW_OP_GRU ? fit_recurrent : fit_other;
}

/* Casts and reshapes `x` to something that the operator takes. */
static int32_t adapt(draft *job, lw_operator kind, int32_t x) {
  const lw_tensor_type type = type_of(job, x);
  const uint32_t taken = lw_operators[kind].traits & LW_TAKES_ANY_TYPE;
  const uint32_t own = type.dtype == LW_BOOL ? LW_TAKES_BOOL : LW_TAKES_INTEGERS;
  if (lw_is_float(type.dtype) ? taken == LW_TAKES_BOOL : !(taken & own)) {
    const lw_attributes cast = {.dtype = taken == LW_TAKES_BOOL ? LW_BOOL : LW_FLOAT32};
    x = add_step(job, (step){.kind = LW_OP_CAST, .count = 1, .operands = {x}, .attributes = cast});
  }
  if (type.rank == 4 || !(lw_has_trait(kind, LW_ON_IMAGES) || kind == LW_OP_GRID_SAMPLE)) return x;
  const lw_attributes image = {.shape = draw_split(job->from, lw_elements(&type), 4)};
  return add_step(job,
                  (step){.kind = LW_OP_RESHAPE, .count = 1, .operands = {x}, .attributes = image});
}

int32_t draw_operator(draft *job, lw_operator kind, int32_t x) {
  choices *from = job->from;
  if (!one_in(from, 32)) x = adapt(job, kind, x);
  const lw_tensor_type type = type_of(job, x);
  step call = {.kind = kind, .count = 1, .operands = {x}, .attributes = draw_attributes(from)};
  call.attributes.axis = one_in(from, 3) ? -lw_min(type.rank, 1) : draw_axis(from, type.rank);
  fitter_of(kind)(job, &call, &type);
  if (one_in(from, 12)) spoil_attribute(from, &call.attributes);
  if (one_in(from, 32)) {
    const int32_t spoilt = below(from, call.count);
    call.operands[spoilt] = below(from, job->net->value_count + 1) - 1;
  }
  if (one_in(from, 128)) call.count = below(from, MOST_OPERANDS + 2) - 1;
  return add_step(job, call);
}
