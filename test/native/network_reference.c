/* What each network_job computes, in float64. */
#include "check.h"
#include "half.h"
#include "network.h"
#include "reference.h"

static size_t index_of(lw_layout layout, extent size, int32_t y, int32_t x, int32_t c) {
  return (size_t)(layout == LW_LAYOUT_NCHW ? (c * size.height + y) * size.width + x
                                           : (y * size.width + x) * size.channels + c);
}

static bool holds(extent size, int32_t y, int32_t x, int32_t c) {
  return y >= 0 && y < size.height && x >= 0 && x < size.width && c >= 0 && c < size.channels;
}

/* `outside` beyond the edges. */
static double cell(const network_job *work, int side, int32_t y, int32_t x, int32_t c,
                   double outside) {
  const extent size = work->sizes[side];
  return holds(size, y, x, c) ? element(&work->inputs[side], index_of(work->layout, size, y, x, c))
                              : outside;
}

static double first(const network_job *work, int32_t y, int32_t x, int32_t c) {
  return cell(work, 0, y, x, c, 0);
}

static double weight(const network_job *work, int32_t index) {
  return element(&work->filter, (size_t)index);
}

static exact copied(double value) { return (exact){.value = value}; }
static exact computed(double value) { return (exact){.value = value, .magnitude = fabs(value)}; }
static exact plus(exact sum, double term) {
  return (exact){.value = sum.value + term, .magnitude = sum.magnitude + fabs(term)};
}
static double clamped(double value) { return fmin(fmax(value, -0.25), 0.5); }
static double hardswish(double value) { return value * fmin(fmax(value + 3, 0), 6) / 6; }

/* The operators with a filter, before any activation. */
static exact filtered(const network_job *work, int32_t y, int32_t x, int32_t c) {
  const int32_t channels = work->sizes[0].channels;
  exact sum = computed(element(&work->bias, (size_t)c));
  if (work->op == FUSED_DWCONV) return plus(sum, first(work, y, x - 2, c) * weight(work, c));
  for (int32_t i = 0; i < channels; i++) {
    if (work->op != CONV_TRANSPOSE) {
      sum = plus(sum, first(work, y, x, i) * weight(work, i * channels + c));
      continue;
    }
    for (int32_t row = y % 2; row < 3; row += 2) {
      for (int32_t column = x % 2; column < 3; column += 2) {
        sum = plus(sum, first(work, (y - row) / 2, (x - column) / 2, i) *
                            weight(work, ((row * 3 + column) * channels + c) * channels + i));
      }
    }
  }
  return sum;
}

static exact bilinear(const network_job *work, int32_t y, int32_t x, int32_t c) {
  const double row = fmin(fmax((y + 0.5) / 2 - 0.5, 0), work->sizes[0].height - 1);
  const double column = fmin(fmax((x + 0.5) / 4 - 0.5, 0), work->sizes[0].width - 1);
  exact sum = {0};
  for (int32_t i = (int32_t)row; i <= row + 1; i++) {
    for (int32_t j = (int32_t)column; j <= column + 1; j++)
      sum = plus(sum, first(work, i, j, c) * (1 - fabs(i - row)) * (1 - fabs(j - column)));
  }
  return sum;
}

static exact one_output(const network_job *work, int32_t y, int32_t x, int32_t c) {
  const extent in = work->sizes[0];
  const double a = first(work, y, x, c);
  exact sum = {0};
  switch (work->op) {
  case ADD:
    return computed(clamped(a + cell(work, 1, y, x, c, NAN)));
  case SUB_CHANNELS:
    return computed(cell(work, 1, 0, 0, c, NAN) - a);
  case MUL_PIXELS:
    return computed(a * cell(work, 1, y, x, 0, NAN));
  case PRELU:
    return computed(a < 0 ? a * cell(work, 1, 0, 0, c, NAN) : a);
  case CLAMP:
    return copied(clamped(a));
  case SIGMOID:
    return computed(1 / (1 + exp(-a)));
  case HARDSWISH:
    return computed(hardswish(a));
  case SOFTMAX:
    for (int32_t i = 0; i < in.channels; i++) sum = plus(sum, exp(4 * first(work, y, x, i)));
    return computed(exp(4 * a) / sum.value);
  case PAD:
    return copied(cell(work, 0, y - 1, x - 2, c, 7));
  case CONCAT:
    return copied(cell(work, 1, y, x, c - in.channels, a));
  case RESHAPE:
    return copied(element(work->inputs, index_of(work->layout, work->result, y, x, c)));
  case MEAN:
    for (int32_t i = 0; i < in.height * in.width; i++)
      sum = plus(sum, first(work, i / in.width, i % in.width, c) / (in.height * in.width));
    return sum;
  case DENSE:
  case CONV_TRANSPOSE:
    return filtered(work, y, x, c);
  case DEPTH_TO_SPACE:
    return copied(first(work, y / 2, x / 2, (y % 2 * 2 + x % 2) * work->result.channels + c));
  case BILINEAR:
    return bilinear(work, y, x, c);
  case NEAREST:
    return copied(first(work, y / 2, x / 4, c));
  default:
    sum = plus(filtered(work, y, x, c), cell(work, 1, y, x, c, NAN));
    return (exact){.value = hardswish(sum.value), .magnitude = sum.magnitude};
  }
}

static double as_stored(lw_dtype dtype, double value) {
  return dtype == LW_FLOAT16 ? half_value(half_bits(value)) : value;
}

void check_network_output(const network_job *work, void *output, const char *who) {
  const extent size = work->result;
  const array results = {.data = output, .dtype = work->inputs[0].dtype};
  for (int32_t i = 0; i < size.height * size.width * size.channels; i++) {
    const int32_t c = i % size.channels, pixel = i / size.channels;
    const int32_t y = pixel / size.width, x = pixel % size.width;
    const exact expected = one_output(work, y, x, c);
    const double actual = element(&results, index_of(work->layout, size, y, x, c));
    const double error = 1e-5 * expected.magnitude;
    CHECK(actual >= as_stored(results.dtype, expected.value - error) &&
              actual <= as_stored(results.dtype, expected.value + error),
          "%s: %s: output [%d, %d, %d] is %.9g, not %.9g", who, work->label, y, x, c, actual,
          expected.value);
  }
}
