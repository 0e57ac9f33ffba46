#include "step.h"
#include "check.h"
#include "half.h"
#include "random.h"

#include <sys/mman.h>

enum { MOST_FILLED = 1 << 17 };

static void *zeros;

size_t count_of(const int32_t *shape, int32_t rank) {
  int64_t count = 1;
  for (int32_t i = 0; i < rank && i < LW_MAX_RANK; i++) {
    count *= shape[i];
    if (count < 1 || count >= LW_SIZE_LIMIT) return 0;
  }
  return (size_t)count;
}

size_t bytes_of(const lw_tensor_type *type) {
  return count_of(type->shape, type->rank) * (type->dtype == LW_FLOAT16 ? 2 : 4);
}

void *make_values(size_t count, lw_dtype dtype, float scale) {
  if (count > MOST_FILLED) {
    if (!zeros)
      zeros = mmap(NULL, (size_t)LW_SIZE_LIMIT * 4, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(zeros != MAP_FAILED, "no address space for the largest filter");
    return zeros;
  }
  void *values = malloc(count * (dtype == LW_FLOAT16 ? 2 : 4));
  uint64_t seed = count;
  for (size_t i = 0; i < count; i++) {
    const float value = scale * random_unit(&seed);
    if (dtype == LW_FLOAT16) {
      ((uint16_t *)values)[i] = half_bits(value);
    } else {
      ((float *)values)[i] = value;
    }
  }
  return values;
}

void free_values(const void *values) {
  if (values != zeros) free((void *)values);
}

lw_status take_step(lw_plan *plan, const step *call, const lw_value *values, lw_value *result) {
  lw_value operands[MOST_OPERANDS];
  for (int i = 0; i < MOST_OPERANDS; i++) operands[i] = values[call->operands[i]];
  const lw_value a = operands[0], b = operands[1];
  const lw_window_options *window = &call->window;
  const lw_weights *weights = &call->weights;
  const lw_clamp clamp = window->clamp;
  switch (call->kind) {
  case INPUT:
    return lw_plan_input(plan, &call->type, result);
  case CONSTANT:
    return lw_plan_constant(plan, &call->type, weights->filter, result);
  case DWCONV:
    return lw_plan_dwconv(plan, a, weights, window, result);
  case CONV:
    return lw_plan_conv(plan, a, weights, &call->conv, window, result);
  case MAXPOOL:
    return lw_plan_maxpool(plan, a, &call->pool, window, result);
  case AVGPOOL:
    return lw_plan_avgpool(plan, a, &call->pool, window, result);
  case ADD:
    return lw_plan_add(plan, a, b, clamp, result);
  case SUB:
    return lw_plan_sub(plan, a, b, clamp, result);
  case MUL:
    return lw_plan_mul(plan, a, b, clamp, result);
  case PRELU:
    return lw_plan_prelu(plan, a, b, result);
  case ACTIVATE:
    return lw_plan_activate(plan, a, (lw_activation)call->number, clamp, result);
  case SOFTMAX:
    return lw_plan_softmax(plan, a, call->number, call->real, result);
  case PAD:
    return lw_plan_pad(plan, a, &call->margins, call->real, result);
  case CONCAT:
    return lw_plan_concat(plan, operands, call->count, call->number, clamp, result);
  case RESHAPE:
    return lw_plan_reshape(plan, a, call->type.shape, call->type.rank, result);
  case MEAN:
    return lw_plan_mean(plan, a, window->layout, call->flag, result);
  case DENSE:
    return lw_plan_dense(plan, a, weights, clamp, result);
  case CONV_TRANSPOSE:
    return lw_plan_conv_transpose(plan, a, weights, call->flag ? call->size : NULL, window, result);
  case DEPTH_TO_SPACE:
    return lw_plan_depth_to_space(plan, a, call->number, window->layout, result);
  default:
    return lw_plan_resize(
        plan, a,
        &(lw_resize_options){
            {call->size[0], call->size[1]}, call->flag, (lw_corners)call->number, window->layout},
        result);
  }
}

/* Prints nothing of a field that is all zeros. */
static void print_field(const char *name, const int32_t *numbers, int count) {
  int32_t any = 0;
  for (int i = 0; i < count; i++) any |= numbers[i];
  for (int i = 0; any && i < count; i++)
    fprintf(stderr, "%s%c%d", i ? "" : name, i ? ',' : '=', numbers[i]);
}

#define LIST(field) print_field(" " #field, call->field, COUNT_OF(call->field))
#define ONE(field) print_field(" " #field, &(int32_t){(int32_t)call->field}, 1)

void print_step(const step *call) {
  static const char *const names[KINDS] = {
      "input",   "constant", "dwconv", "conv",           "maxpool",        "avgpool", "add",
      "sub",     "mul",      "prelu",  "activate",       "softmax",        "pad",     "concat",
      "reshape", "mean",     "dense",  "conv_transpose", "depth_to_space", "resize"};
  fputs(names[call->kind], stderr);
  LIST(operands), LIST(type.shape), ONE(type.rank), ONE(type.layout), ONE(type.dtype);
  ONE(window.layout), LIST(window.strides), LIST(window.dilations), ONE(window.padding);
  LIST(window.pad_before), LIST(window.pad_after), LIST(weights.shape), ONE(weights.layout);
  ONE(weights.dtype), ONE(weights.bias_count), ONE(weights.bias_dtype), ONE(conv.groups);
  ONE(conv.algorithm), ONE(conv.runs_once), LIST(pool.window), ONE(pool.ceil);
  ONE(pool.count_padding), LIST(margins.before), LIST(margins.after), LIST(size), ONE(number);
  ONE(count), ONE(flag), ONE(is_output);
  if (call->window.clamp.enabled)
    fprintf(stderr, " clamp=%g,%g", call->window.clamp.min, call->window.clamp.max);
  fprintf(stderr, " real=%g\n", call->real);
}
