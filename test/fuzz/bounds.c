#include "bounds.h"

#include <math.h>

/* The documented errors, which each of the two results may have. */
#define FLOAT_ERROR 2e-4
#define HALF_ERROR 0x1p-10

/* Magnitudes among a tensor's elements. The largest is infinite if any is NaN. */
typedef struct {
  double least, most, difference;
} bounds;

static bounds measure(const lw_tensor_type *type, const void *data) {
  bounds own = {INFINITY, 0, 0};
  for (size_t i = 0; i < (size_t)lw_elements(type); i++) {
    const double size = fabs(element(data, type->dtype, i));
    own.least = fmin(own.least, size);
    own.most = size < 1e30 ? fmax(own.most, size) : INFINITY;
  }
  return own;
}

/* A difference that is carried on, and the rounding of something up to `magnitude`. */
static double rounded(double carried, double magnitude) {
  return magnitude < 1e30 ? carried + FLOAT_ERROR * magnitude + 1e-30 : INFINITY;
}

/* The share of itself by which any element may be out, if that is small. */
static double relative(bounds x) {
  return x.difference < x.least / 8 ? x.difference / x.least : INFINITY;
}

static double of_sum(bounds a, bounds b, double terms, bounds addend) {
  return rounded(terms * (a.most * b.difference + (b.most + b.difference) * a.difference) +
                     addend.difference,
                 terms * a.most * b.most + addend.most);
}

/* `result` is the largest magnitude that the function gave. */
static double of_function(lw_operator kind, double alpha, bounds x, double result) {
  switch (kind) {
  case LW_OP_CLAMP:
  case LW_OP_ABS:
  case LW_OP_NEG:
  case LW_OP_ACTIVATE:
    return x.difference;
  case LW_OP_SIGN:
  case LW_OP_CEIL:
  case LW_OP_FLOOR:
  case LW_OP_ROUND:
    return x.difference == 0 ? 0 : INFINITY;
  case LW_OP_RECIPROCAL:
  case LW_OP_SQRT:
    return rounded(2 * relative(x) * result, result + 0 * x.most);
  case LW_OP_LOG:
    return rounded(2 * relative(x), 1 + result + 0 * x.most);
  case LW_OP_EXP:
    return rounded(result * expm1(x.difference), result * (1 + x.most));
  case LW_OP_HARDSIGMOID:
  case LW_OP_ELU:
    return rounded((1 + fabs(alpha)) * x.difference, (1 + fabs(alpha)) * (4 + x.most));
  default:
    return rounded(1.5 * x.difference, 1 + x.most);
  }
}

/* The most elements that go into one of the result. */
static double terms_of(const network *net, const step *call) {
  const lw_tensor_type *x = &net->values[call->operands[0]].type,
                       *result = &net->values[call->first_result].type;
  if (call->kind == LW_OP_DENSE || call->kind == LW_OP_MATMUL) return lw_width(x);
  if (call->kind == LW_OP_RESAMPLE) return lw_width(&net->values[call->operands[1]].type);
  if (!lw_has_trait(call->kind, LW_HAS_FILTER))
    return call->kind == LW_OP_REDUCE_SUM ? lw_elements(x) / fmax(lw_elements(result), 1)
                                          : lw_elements(x);
  return (double)lw_elements(&net->values[call->operands[1]].type) /
         lw_channels(result->shape, result->layout);
}

/* Before the activation, and before any rounding to halves. */
static double of_floats(const network *net, const step *call, const bounds *in, double result) {
  const lw_attributes *own = &call->attributes;
  const bounds a = in[0], b = in[1], c = in[2], none = {0}, one = {1, 1, 0};
  double all = 0;
  for (int32_t i = 0; i < call->count; i++) all += in[i].difference;
  const double if_same = all == 0 ? 0 : INFINITY;
  if (lw_has_trait(call->kind, LW_HAS_FILTER) || call->kind == LW_OP_MATMUL)
    return of_sum(a, b, terms_of(net, call), c);
  if (call->kind >= LW_OP_CLAMP && call->kind <= LW_OP_ACTIVATE)
    return of_function(call->kind, own->alpha, a, result) + 0 * own->beta;
  switch (call->kind) {
  case LW_OP_ADD:
  case LW_OP_SUB:
    return of_sum(a, one, 1, b);
  case LW_OP_MUL:
    return of_sum(a, b, 1, none);
  case LW_OP_PRELU:
    return of_sum(a, b, 1, a);
  case LW_OP_DIV:
    return of_sum(a, (bounds){0, 1 / b.least, 2 * relative(b) / b.least + 0 * b.most}, 1, none);
  case LW_OP_POW:
    return b.difference == 0 && b.most < 4 ? rounded(8 * relative(a) * result, result + 0 * a.most)
                                           : INFINITY;
  case LW_OP_FLOOR_DIVIDE:
  case LW_OP_MOD:
  case LW_OP_FMOD:
    return rounded(if_same, a.most / b.least + b.most);
  case LW_OP_WHERE:
    return a.difference == 0 ? all : INFINITY;
  case LW_OP_AVGPOOL:
  case LW_OP_MEAN:
  case LW_OP_REDUCE_MEAN:
    return of_sum(a, one, 1, none);
  case LW_OP_RESIZE:
    return b.difference + c.difference == 0 ? of_sum(a, one, 1, none) : INFINITY;
  case LW_OP_GRID_SAMPLE:
    return b.difference == 0 && b.most < 8 ? of_sum(a, one, 16, none) : INFINITY;
  case LW_OP_REDUCE_SUM:
  case LW_OP_CUMULATIVE_SUM:
    return of_sum(a, one, terms_of(net, call), none);
  case LW_OP_RESAMPLE:
    return b.difference == 0 ? of_sum(a, c, terms_of(net, call), none) : INFINITY;
  case LW_OP_SOFTMAX:
    return rounded(expm1(2 * own->beta * all), 1 + own->beta * a.most);
  case LW_OP_LOG_SOFTMAX:
    return rounded(2 * own->beta * all, 1 + own->beta * a.most + result);
  case LW_OP_LAYER_NORM:
  case LW_OP_RMS_NORM: {
    const double least_spread = sqrtf(own->alpha), largest = 2 * a.most / least_spread;
    const bounds normalised = {0, largest,
                               (2 + 2 * largest) * rounded(a.difference, a.most) / least_spread};
    return of_sum(normalised, call->count > 1 && call->operands[1] != LW_ABSENT ? b : one, 1, c);
  }
  case LW_OP_SCATTER_ELEMENTS:
  case LW_OP_SCATTER_ND:
  case LW_OP_ONE_HOT:
  case LW_OP_RANGE:
    return if_same;
  case LW_OP_GATHER:
  case LW_OP_GATHER_ELEMENTS:
  case LW_OP_GATHER_ND:
    return b.difference == 0 ? all : INFINITY;
  case LW_OP_CAST:
  case LW_OP_MAXIMUM:
  case LW_OP_MINIMUM:
  case LW_OP_MAXPOOL:
  case LW_OP_REDUCE_MAX:
  case LW_OP_REDUCE_MIN:
  case LW_OP_TOP_K:
  case LW_OP_TRIANGULAR:
    return all;
  default:
    return call->kind >= LW_OP_DEPTH_TO_SPACE && call->kind <= LW_OP_TILE ? all : INFINITY;
  }
}

static double of_result(const network *net, const step *call, const bounds *earlier, bounds own,
                        lw_dtype dtype) {
  bounds in[MOST_OPERANDS] = {0};
  double all = 0;
  for (int32_t i = 0; i < call->count; i++) {
    if (call->operands[i] != LW_ABSENT) in[i] = earlier[call->operands[i]];
    all += in[i].difference;
  }
  if (!lw_is_float(dtype)) return all == 0 ? 0 : INFINITY;
  /* What an operator gave before a clamp or an activation is not seen. */
  const lw_operator activation = call->attributes.activation;
  const bool is_seen = !activation && !call->attributes.clamp.enabled;
  double difference = of_floats(net, call, in, is_seen ? own.most : INFINITY);
  if (activation)
    difference = of_function(activation, 0, (bounds){0, own.most, difference}, INFINITY);
  if (dtype != LW_FLOAT16 || difference == 0) return difference;
  return own.most + difference < 6e4 ? difference + HALF_ERROR * (own.most + difference + 0x1p-14)
                                     : INFINITY;
}

void find_differences(const network *net, void *const *data, double *differences) {
  bounds all[MOST_VALUES];
  for (const step *call = net->steps; call < net->steps + net->step_count; call++) {
    for (int32_t at = call->first_result; at < call->first_result + results_of(call); at++) {
      const lw_tensor_type *type = &net->values[at].type;
      all[at] = measure(type, data[at]);
      if (call->kind) all[at].difference = of_result(net, call, all, all[at], type->dtype);
      differences[at] = all[at].difference;
    }
  }
}
