/* Draws calls that mostly fit the values made so far. */
#include "step.h"

#include <math.h>
#include <string.h>

static int32_t times(int32_t a, int32_t b) { return (int32_t)((uint32_t)a * (uint32_t)b); }

static float draw_real(choices *from) {
  static const float reals[] = {0, 0, 0, 0.25F, 0.5F, 1, 1, 1};
  return reals[below(from, 8)];
}

static lw_clamp draw_clamp(choices *from) {
  if (!one_in(from, 3)) return (lw_clamp){0};
  const float min = one_in(from, 64)  ? NAN
                    : one_in(from, 8) ? -INFINITY
                                      : draw_real(from) / 2 - 0.25F;
  return (lw_clamp){true, min, one_in(from, 2) ? INFINITY : 0.125F + draw_real(from) / 2};
}

static void draw_window(choices *from, step *call) {
  lw_window_options *window = &call->window;
  const bool is_pooling = call->kind == MAXPOOL || call->kind == AVGPOOL;
  const bool is_square = !one_in(from, 3), strides = one_in(from, 2),
             dilates = call->kind != CONV_TRANSPOSE && one_in(from, 4);
  window->padding = one_in(from, 2) ? CHOICE(lw_padding, from, 3) : LW_PADDING_EXPLICIT;
  const bool pads = !window->padding && !one_in(from, 4);
  for (int axis = 0; axis < 2; axis++) {
    const bool repeats = axis && is_square;
    call->pool.window[axis] = repeats           ? call->pool.window[0]
                              : one_in(from, 3) ? 3
                                                : amount(from, 1, 5);
    window->strides[axis] = repeats   ? window->strides[0]
                            : strides ? amount(from, 1, 3)
                                      : is_pooling && (pads || window->padding);
    window->dilations[axis] = repeats ? window->dilations[0] : dilates ? amount(from, 1, 3) : 0;
    window->pad_before[axis] = pads ? amount(from, 0, 3) : 0;
    window->pad_after[axis] = pads ? amount(from, 0, 3) : 0;
  }
  /* Padding that makes room for a window of any size. */
  for (int axis = 0; pads && axis < 2; axis++) {
    int32_t *side = one_in(from, 2) ? window->pad_before : window->pad_after;
    if (one_in(from, 3))
      side[axis] = times(call->pool.window[axis], dilates ? window->dilations[axis] : 1);
  }
}

/* Scales the weights so that no sum is larger than the input. */
static void fill_weights(choices *from, step *call, int32_t rank, int32_t outputs) {
  lw_weights *weights = &call->weights;
  for (int32_t i = 0; i < rank; i++) weights->shape[i] = mostly(from, weights->shape[i]);
  const size_t count = count_of(weights->shape, rank);
  call->real = count > 0 && outputs > 0 ? fminf((float)outputs / (float)count, 1) : 1;
  weights->dtype = CHOICE(lw_dtype, from, 2);
  weights->filter = make_values(count, weights->dtype, call->real);
  if (one_in(from, 3)) return;
  weights->bias_count = mostly(from, outputs);
  weights->bias_dtype = CHOICE(lw_dtype, from, 2);
  weights->bias = make_values(count_of(&weights->bias_count, 1), weights->bias_dtype, 0.25F);
}

static void draw_filter(choices *from, step *call, int32_t channels, bool is_planar) {
  const int32_t *kernel = call->pool.window;
  int32_t inputs = channels, outputs = amount(from, 1, 20);
  call->weights.layout = CHOICE(lw_filter_layout, from, 4);
  const lw_filter_layout order = call->weights.layout ? call->weights.layout
                                 : is_planar          ? LW_FILTER_OIHW
                                                      : LW_FILTER_HWIO;
  if (call->kind == DWCONV) {
    inputs = 1;
    outputs = times(channels, one_in(from, 4) ? outputs : 1);
  } else if (call->kind == CONV) {
    int32_t groups = one_in(from, 4) ? 1 + below(from, 32) : 1;
    while (channels % groups) groups--;
    call->conv = (lw_conv_options){
        mostly(from, groups), one_in(from, 2) ? CHOICE(lw_algorithm, from, 3) : 0, one_in(from, 2)};
    inputs /= groups;
    outputs = times(outputs, groups);
  }
  int32_t i = inputs, o = outputs;
  if (call->kind == DWCONV && order == LW_FILTER_HWIO) i = channels, o = outputs / channels;
  const bool swaps = call->kind == CONV_TRANSPOSE ? order != LW_FILTER_OHWI
                                                  : call->kind == DWCONV && order == LW_FILTER_OHWI;
  if (swaps) i = outputs, o = inputs;
  const int32_t shapes[][4] = {
      {kernel[0], kernel[1], i, o}, {o, i, kernel[0], kernel[1]}, {o, kernel[0], kernel[1], i}};
  memcpy(call->weights.shape, shapes[(order - 1U) % 3], sizeof *shapes);
  fill_weights(from, call, 4, outputs);
}

static void draw_tensor(choices *from, step *call, const lw_tensor_type *like) {
  lw_tensor_type *type = &call->type;
  if (like) {
    *type = *like;
    const bool broadcasts = one_in(from, 2);
    for (int32_t i = 0; broadcasts && i < type->rank; i++) {
      if (one_in(from, 2)) type->shape[i] = type->shape[i] > 1 ? 1 : amount(from, 1, 3);
    }
    if (type->rank > 1 && one_in(from, 4))
      memmove(type->shape, type->shape + 1, sizeof(int32_t) * (size_t)--type->rank);
    if (type->rank != 4 || one_in(from, 2)) type->layout = LW_LAYOUT_DEFAULT;
    if (call->kind == CONSTANT) type->dtype = CHOICE(lw_dtype, from, 2);
  } else {
    type->rank = one_in(from, 8) ? CHOICE(int32_t, from, LW_MAX_RANK + 1) : 4;
    type->layout = CHOICE(lw_layout, from, 3);
    type->dtype = (lw_dtype)mostly(from, one_in(from, 4));
    for (int32_t i = 0; i < LW_MAX_RANK; i++)
      type->shape[i] = amount(from, 1, i == 0 || i > 3 ? 2 : 12);
  }
  if (call->kind == CONSTANT)
    call->weights.filter =
        make_values(count_of(type->shape, type->rank ? type->rank : 4), type->dtype, 1);
}

static void draw_reshape(choices *from, step *call, const lw_tensor_type *input) {
  int32_t rest = (int32_t)count_of(input->shape, input->rank);
  const int32_t rank = one_in(from, 3) ? 1 + below(from, LW_MAX_RANK) : 4;
  for (int32_t i = 0; i < rank; i++) {
    int32_t size = i == rank - 1 ? rest : 1 + below(from, 16);
    while (rest % size) size--;
    rest /= size;
    call->type.shape[i] = one_in(from, 16) ? -1 : mostly(from, size);
  }
  call->type.rank = mostly(from, rank);
}

static void draw_options(choices *from, step *call, const lw_tensor_type *input) {
  if (one_in(from, 8)) call->window.layout = CHOICE(lw_layout, from, 3);
  const bool is_planar = (input->layout ? input->layout : call->window.layout) == LW_LAYOUT_NCHW;
  const int32_t channels = input->shape[is_planar && input->rank == 4 ? 1 : input->rank - 1];
  call->window.clamp = draw_clamp(from);
  call->flag = one_in(from, 2);
  switch (call->kind) {
  case CONV_TRANSPOSE:
    for (int axis = 0; call->flag && axis < 2; axis++) call->size[axis] = amount(from, 0, 24);
    /* fall through */
  case DWCONV:
  case CONV:
    draw_window(from, call);
    draw_filter(from, call, channels, is_planar);
    break;
  case MAXPOOL:
  case AVGPOOL:
    draw_window(from, call);
    call->pool.ceil = call->flag;
    call->pool.count_padding = one_in(from, 2);
    break;
  case ACTIVATE:
    call->number = call->window.clamp.enabled ? mostly(from, 0) : CHOICE(int32_t, from, 3);
    break;
  case SOFTMAX:
  case CONCAT:
    call->number = mostly(from, below(from, 2 * input->rank) - input->rank);
    call->real =
        one_in(from, 32) ? INFINITY : 2 * draw_real(from) + (one_in(from, 32) ? 0.0F : 1.0F);
    call->count = MOST_OPERANDS - below(from, MOST_OPERANDS + one_in(from, 16));
    break;
  case PAD:
    for (int32_t i = 0; i < input->rank; i++) {
      if (call->flag && (i == 0 || i == (is_planar ? 1 : 3))) continue;
      call->margins.before[i] = amount(from, 0, 2);
      call->margins.after[i] = amount(from, 0, 2);
    }
    call->real = call->flag ? 0 : draw_real(from);
    break;
  case RESHAPE:
    draw_reshape(from, call, input);
    break;
  case DENSE: {
    const int32_t outputs = amount(from, 1, 20);
    call->weights.layout = CHOICE(lw_filter_layout, from, 4);
    const bool is_io = call->weights.layout == LW_FILTER_HWIO;
    call->weights.shape[!is_io] = input->shape[input->rank - 1];
    call->weights.shape[is_io] = outputs;
    fill_weights(from, call, 2, outputs);
    break;
  }
  case DEPTH_TO_SPACE:
    call->number = 1 + below(from, 4);
    while (channels % (call->number * call->number)) call->number--;
    call->number = mostly(from, call->number);
    break;
  case RESIZE:
    for (int axis = 0; axis < 2; axis++) call->size[axis] = amount(from, 1, 24);
    call->number = CHOICE(int32_t, from, 3);
    break;
  default:
    break;
  }
}

int32_t draw_steps(choices *from, step *steps, int32_t index) {
  /* Window operators have the most paths, so they get the most draws. */
  const int32_t choice = index == 0 ? INPUT : below(from, KINDS + 12);
  step call = {.kind = (step_kind)(choice < KINDS ? choice : DWCONV + choice % 4),
               .is_output = one_in(from, 6)};
  if (call.kind <= CONSTANT) {
    draw_tensor(from, &call, NULL);
    steps[index] = call;
    return 1;
  }
  const int32_t first = call.operands[0] = one_in(from, 4) ? below(from, index) : index - 1;
  for (int i = 1; i < MOST_OPERANDS; i++)
    call.operands[i] = one_in(from, 2) ? below(from, index) : first;
  draw_options(from, &call, &steps[first].result);

  const bool is_binary = (call.kind >= ADD && call.kind <= PRELU) || call.kind == CONCAT;
  const bool needs_operand = is_binary && !one_in(from, 3);
  if (needs_operand) {
    steps[index] = (step){.kind = one_in(from, 2) ? INPUT : CONSTANT};
    draw_tensor(from, &steps[index], &steps[first].result);
    call.operands[1] = first;
    call.operands[!one_in(from, 4)] = index;
  }
  steps[index + needs_operand] = call;
  return 1 + needs_operand;
}
