#include "cpu/conv/winograd_guard.h"

/* Channels and outputs are read in squares, which stay in cache whatever the filter's order. */
enum { SQUARE = 32, MOST_TAPS = 25 };

/* Of each tap's weights in one input channel. The first matters if that channel alone is huge, and
 * the second if many are. */
typedef struct {
  float largest[MOST_TAPS], total[MOST_TAPS];
} tap_sizes;

static void measure_square(const lw_filter *filter, const float *first, int32_t channels,
                           int32_t outputs, tap_sizes *sizes) {
  const size_t step = filter->output_step;
  for (; channels > 0; channels--, sizes++, first += filter->input_step) {
    for (int32_t tap = 0; tap < filter->size[LW_Y] * filter->size[LW_X]; tap++) {
      const float *weights = first + (size_t)tap * filter->tap_step;
      float largest = sizes->largest[tap], total = 0;
      for (size_t at = 0; at < (size_t)outputs * step; at += step) {
        const float size = __builtin_fabsf(weights[at]);
        if (size > largest) largest = size;
        total += size;
      }
      sizes->largest[tap] = largest;
      sizes->total[tap] += total;
    }
  }
}

static float largest_among(const float *sizes, int32_t kernel, lw_range rows, lw_range columns) {
  float largest = 0;
  for (int32_t y = rows.begin; y < rows.end; y++) {
    for (int32_t x = columns.begin; x < columns.end; x++) {
      if (sizes[y * kernel + x] > largest) largest = sizes[y * kernel + x];
    }
  }
  return largest;
}

static lw_range taps_met(const lw_axis *axis, int32_t cell) {
  return lw_inside(axis->out - 1 - cell - axis->pad, 1, axis->kernel, axis->out);
}

/* Unless outputs are very few, a cell meets all the taps that the first or the last one does. */
static int32_t cell_step(const lw_axis *axis) {
  return axis->out < axis->kernel - 1 ? 1 : lw_max(axis->in - 1, 1);
}

/* The imbalance of one channel's sizes, or `worst` if that is more. */
static float worse_imbalance(float worst, const lw_axis axis[2], const float *sizes) {
  const lw_axis *y = &axis[LW_Y], *x = &axis[LW_X];
  const lw_range all = {0, x->kernel};
  const float largest = largest_among(sizes, x->kernel, all, all);
  float least = largest;
  for (int32_t row = 0; row < y->in; row += cell_step(y)) {
    for (int32_t column = 0; column < x->in; column += cell_step(x)) {
      const float met = largest_among(sizes, x->kernel, taps_met(y, row), taps_met(x, column));
      if (met < least) least = met;
    }
  }
  if (largest <= worst * least || largest == 0) return worst;
  return least > 0 ? largest / least : __builtin_inff();
}

float lw_filter_imbalance(const lw_geometry *geometry, const lw_filter *filter) {
  const int32_t inputs = geometry->channels / filter->groups,
                outputs = filter->outputs / filter->groups;
  float worst = 1;
  for (int32_t begin = 0; begin < filter->outputs; begin += outputs) {
    for (int32_t input = 0; input < inputs; input += SQUARE) {
      const int32_t channels = lw_min(inputs - input, SQUARE), end = begin + outputs;
      const float *weights = filter->data + (size_t)input * filter->input_step;
      tap_sizes sizes[SQUARE] = {0};
      for (int32_t output = begin; output < end; output += SQUARE) {
        measure_square(filter, weights + (size_t)output * filter->output_step, channels,
                       lw_min(end - output, SQUARE), sizes);
      }
      for (int32_t channel = 0; channel < channels; channel++) {
        worst = worse_imbalance(worst, geometry->axis, sizes[channel].largest);
        worst = worse_imbalance(worst, geometry->axis, sizes[channel].total);
      }
    }
  }
  return worst;
}
