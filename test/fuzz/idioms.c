/* What exporters write and passes look for, which single draws would seldom put together. */
#include "attributes.h"
#include "draw.h"

static int32_t unary(draft *job, lw_operator kind, int32_t x, lw_attributes attributes) {
  return add_step(job, (step){.kind = kind, .count = 1, .operands = {x}, .attributes = attributes});
}

static int32_t function(draft *job, lw_operator kind, int32_t x) {
  return unary(job, kind, x, (lw_attributes){0});
}

/* Now and then it is not quite what the pass looks for. */
static int32_t binary(draft *job, lw_operator kind, int32_t a, int32_t b) {
  const bool swaps = one_in(job->from, kind == LW_OP_ADD || kind == LW_OP_MUL ? 2 : 32);
  step call = {.kind = kind, .count = 2, .operands = {swaps ? b : a, swaps ? a : b}};
  if (one_in(job->from, 16)) call.attributes = draw_attributes(job->from);
  return add_step(job, call);
}

static int32_t with_scalar(draft *job, lw_operator kind, int32_t x, float scalar) {
  return binary(job, kind, x, add_scalar(job, scalar));
}

static int32_t draw_gate(draft *job, int32_t x) {
  const lw_attributes relu6 = {.clamp = {true, 0, 6}};
  switch (below(job->from, 5)) {
  case 0:
    return function(job, LW_OP_SIGMOID, x);
  case 1:
    return function(job, LW_OP_TANH, function(job, LW_OP_SOFTPLUS, x));
  case 2:
    x = unary(job, LW_OP_CLAMP, with_scalar(job, LW_OP_ADD, x, 3), relu6);
    return with_scalar(job, LW_OP_DIV, x, 6);
  case 3:
    x = function(job, LW_OP_ERF, with_scalar(job, LW_OP_DIV, x, 1.41421356F));
    break;
  default:
    x = binary(job, LW_OP_ADD, x,
               with_scalar(job, LW_OP_MUL, with_scalar(job, LW_OP_POW, x, 3), 0.044715F));
    x = function(job, LW_OP_TANH, with_scalar(job, LW_OP_MUL, x, 0.79788456F));
  }
  return with_scalar(job, LW_OP_MUL, with_scalar(job, LW_OP_ADD, x, 1), 0.5F);
}

static void draw_norm(draft *job, int32_t x) {
  choices *from = job->from;
  const lw_attributes over = {.axes = {1 + below(from, 2), {-1 - below(from, 2), -2}},
                              .keeps_dimensions = true};
  const int32_t mean = unary(job, LW_OP_REDUCE_MEAN, x, over);
  const int32_t centred = one_in(from, 4) ? x : binary(job, LW_OP_SUB, x, mean);
  const int32_t square = one_in(from, 2) ? binary(job, LW_OP_MUL, centred, centred)
                                         : with_scalar(job, LW_OP_POW, centred, 2);
  int32_t spread = unary(job, LW_OP_REDUCE_MEAN, square, over);
  spread = function(job, LW_OP_SQRT, with_scalar(job, LW_OP_ADD, spread, 0.1F));
  if (one_in(from, 2)) {
    binary(job, LW_OP_DIV, centred, spread);
    return;
  }
  const lw_tensor_type type = type_of(job, x);
  int32_t gain = one_in(from, 2) ? function(job, LW_OP_RECIPROCAL, spread)
                                 : binary(job, LW_OP_DIV, add_scalar(job, 1), spread);
  if (one_in(from, 2)) gain = binary(job, LW_OP_MUL, gain, draw_partner(job, &type));
  const int32_t shift = draw_partner(job, &type);
  const int32_t offset = binary(job, LW_OP_SUB, shift, binary(job, LW_OP_MUL, mean, gain));
  binary(job, LW_OP_ADD, binary(job, LW_OP_MUL, x, gain), offset);
}

static int32_t draw_scales(draft *job, int32_t x) {
  for (int32_t left = below(job->from, 3); left > 0; left--) {
    const lw_tensor_type type = type_of(job, x);
    const lw_list shape = one_in(job->from, 6)            ? (lw_list){0}
                          : type.layout == LW_LAYOUT_NCHW ? (lw_list){3, {type.shape[1], 1, 1}}
                                                          : (lw_list){1, {lw_width(&type)}};
    const lw_operator kind = (lw_operator)(LW_OP_ADD + below(job->from, 4));
    x = binary(job, kind, x, draw_weights(job, shape, 1));
  }
  return x;
}

static int32_t draw_padding(draft *job, int32_t x) {
  lw_attributes pad = {0};
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    const int dimension = lw_dimension_of(type_of(job, x).layout, axis);
    pad.before[dimension] = amount(job->from, 0, 3);
    pad.after[dimension] = amount(job->from, 0, 3);
  }
  return unary(job, LW_OP_PAD, x, pad);
}

/* Parts of the channels go their own ways, and are joined again. */
static void draw_branches(draft *job, int32_t x) {
  static const lw_operator kinds[] = {LW_OP_CONV, LW_OP_DWCONV, LW_OP_MAXPOOL, LW_OP_AVGPOOL,
                                      LW_OP_ADD,  LW_OP_MUL,    LW_OP_DENSE,   LW_OP_SIGMOID};
  choices *from = job->from;
  const lw_tensor_type type = type_of(job, x);
  const int32_t axis = type.layout == LW_LAYOUT_NCHW ? 1 : lw_max(type.rank - 1, 0);
  step concat = {.kind = LW_OP_CONCAT, .attributes = {.axis = axis}};
  for (int32_t left = 2 + below(from, 3), part = x; left > 0; left--) {
    lw_attributes slice = {.shape = lw_shape_of(&type)};
    slice.before[axis] = below(from, type.shape[axis] / 2 + 1);
    slice.shape.at[axis] -= slice.before[axis] + below(from, 2);
    if (one_in(from, 2)) part = unary(job, LW_OP_SLICE, x, slice);
    int32_t next = one_in(from, 4) ? part : draw_operator(job, kinds[below(from, 8)], part);
    lw_tensor_type made = type_of(job, next);
    made.shape[axis] = type.shape[axis];
    if (!lw_same_shape(&made, &type)) next = function(job, LW_OP_ABS, part);
    concat.operands[concat.count++] = part = next;
    /* Some parts are also those of a shorter concat. */
    if (one_in(from, 6)) add_step(job, concat);
  }
  add_step(job, concat);
}

void draw_idiom(draft *job, int32_t x) {
  const lw_operator filtering = (lw_operator)(LW_OP_CONV + below(job->from, 4));
  switch (below(job->from, 8)) {
  case 0:
    binary(job, LW_OP_MUL, x, draw_gate(job, x));
    break;
  case 1:
    draw_norm(job, x);
    break;
  case 2:
  case 3:
    draw_scales(job, draw_operator(job, filtering, draw_scales(job, x)));
    break;
  case 4:
    x = draw_padding(job, x);
    draw_operator(job, one_in(job->from, 3) ? LW_OP_AVGPOOL : filtering, x);
    break;
  case 5: /* up to more links than one node takes */
    for (int32_t left = 2 + below(job->from, 10); left > 0 && x != LW_ABSENT; left--)
      x = draw_operator(job, (lw_operator)(LW_OP_ADD + below(job->from, 3)), x);
    break;
  default:
    draw_branches(job, x);
  }
}
