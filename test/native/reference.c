#include "reference.h"
#include "check.h"
#include "half.h"

#include <string.h>

static int32_t index_in(const spec *call, int32_t height, int32_t width, int32_t channels,
                        int32_t image, int32_t y, int32_t x, int32_t channel) {
  return call->window.layout == LW_LAYOUT_NCHW
             ? ((image * channels + channel) * height + y) * width + x
             : ((image * height + y) * width + x) * channels + channel;
}

static int32_t weight_index(const job *work, int32_t output, int32_t input, int32_t tap) {
  const spec *call = &work->spec;
  const int32_t taps = call->kernel[0] * call->kernel[1], inputs = call->channels / work->groups;
  if (call->filter_layout == LW_FILTER_OIHW) return (output * inputs + input) * taps + tap;
  if (call->filter_layout == LW_FILTER_OHWI && call->op == CONV)
    return (output * taps + tap) * inputs + input;
  return (tap * inputs + input) * work->outputs + output;
}

static exact one_output(const job *work, const double *input, const double *filter,
                        double filter_size, int32_t image, int32_t row, int32_t column,
                        int32_t output) {
  const spec *call = &work->spec;
  const lw_window_options *window = &call->window;
  const int32_t height = call->size[0], width = call->size[1];
  const int32_t inputs = call->channels / work->groups;
  const int32_t first = output / (work->outputs / work->groups) * inputs;
  const double bias = work->bias.data ? element(&work->bias, (size_t)output) : 0;
  exact sum = {bias, fabs(bias), 0, true};
  double largest = -INFINITY;
  int32_t counted = 0;
  for (int32_t i = 0; i < call->kernel[0]; i++) {
    for (int32_t j = 0; j < call->kernel[1]; j++) {
      const int32_t y =
          row * window->strides[0] + i * window->dilations[0] - work->slides[0].before;
      const int32_t x =
          column * window->strides[1] + j * window->dilations[1] - work->slides[1].before;
      const bool is_input = y >= 0 && y < height && x >= 0 && x < width;
      const bool is_overhang =
          y >= height + work->slides[0].after || x >= width + work->slides[1].after;
      counted += call->count_padding ? !is_overhang : is_input;
      for (int32_t c = 0; is_input && c < inputs; c++) {
        double term = input[index_in(call, height, width, call->channels, image, y, x, first + c)];
        if (fabs(term) > sum.reach) sum.reach = fabs(term);
        if (term != 0) sum.has_only_zeros = false;
        if (filter) term *= filter[weight_index(work, output, c, i * call->kernel[1] + j)];
        sum.value += term;
        sum.magnitude += fabs(term);
        if (term > largest || isnan(term)) largest = term;
      }
    }
  }
  if (call->op == MAXPOOL) return (exact){.value = largest};
  if (call->op == AVGPOOL && counted > 0)
    return (exact){.value = sum.value / counted, .magnitude = sum.magnitude / counted};
  sum.reach = fabs(bias) + sum.reach * filter_size;
  return sum;
}

static double *widened(const array *values) {
  double *wide = values->data ? zeroed(values->count, sizeof *wide) : NULL;
  for (size_t i = 0; wide && i < values->count; i++) wide[i] = element(values, i);
  return wide;
}

/* The sum of |w| for each output. */
static double *filter_sizes(const job *work, const double *filter) {
  const int32_t taps = work->spec.kernel[0] * work->spec.kernel[1];
  double *sizes = zeroed((size_t)work->outputs, sizeof *sizes);
  for (int32_t i = 0; i < (int32_t)work->filter.count; i++) {
    const int32_t output = i % work->outputs, row = i / work->outputs;
    sizes[output] += fabs(filter[weight_index(work, output, row / taps, row % taps)]);
  }
  return sizes;
}

exact *reference(const job *work) {
  const int32_t rows = work->slides[0].outputs, columns = work->slides[1].outputs;
  double *input = widened(&work->input), *filter = widened(&work->filter);
  double *sizes = filter_sizes(work, filter);
  exact *results = zeroed(work->output_count, sizeof *results);
  for (int32_t i = 0; i < (int32_t)work->output_count; i++) {
    const int32_t output = i % work->outputs, pixel = i / work->outputs;
    const int32_t x = pixel % columns, y = pixel / columns % rows, image = pixel / columns / rows;
    results[index_in(&work->spec, rows, columns, work->outputs, image, y, x, output)] =
        one_output(work, input, filter, sizes[output], image, y, x, output);
  }
  free(input);
  free(filter);
  free(sizes);
  return results;
}

/* An output may be off by share * magnitude + margin, or by share_of_reach * reach. */
typedef struct {
  double share, margin, share_of_reach;
} bound;

static bool may_use_winograd(const spec *call) {
  const lw_window_options *window = &call->window;
  return call->op == CONV && call->conv.algorithm != LW_ALGORITHM_DIRECT &&
         call->kernel[0] == call->kernel[1] && (call->kernel[0] == 3 || call->kernel[0] == 5) &&
         window->strides[0] * window->strides[1] * window->dilations[0] * window->dilations[1] == 1;
}

static bool may_add_halves(const job *work) {
  const spec *call = &work->spec;
  return has_filter(call) && call->dtype == LW_FLOAT16 && call->window.layout == LW_LAYOUT_NHWC &&
         work->groups == call->channels && work->outputs == call->channels && call->channels >= 8;
}

static bound bound_of(const job *work, bool adds_halves) {
  const spec *call = &work->spec;
  const int32_t terms = call->kernel[0] * call->kernel[1] * (call->channels / work->groups);
  if (!has_filter(call)) return (bound){.share = call->op == AVGPOOL ? 1e-4 : 0};
  if (adds_halves && may_add_halves(work)) {
    /* No finite input is above 1, so their magnitudes sum to at most `terms`. */
    const double growth = pow(1 + 0x1p-11, terms + 1);
    return (bound){growth - 1, growth * 0x1p-25 * (2 * terms + 1), 0};
  }
  if (call->conv.algorithm == LW_ALGORITHM_WINOGRAD) return (bound){.share_of_reach = 5e-4};
  if (call->texture == WHOLE_NUMBERS) return (bound){0};
  return (bound){fmax(1e-5, terms * 0x1p-24), 0, may_use_winograd(call) ? 5e-4 : 0};
}

static double allowed_error(const bound *allowed, const exact *output) {
  if (!isfinite(output->value)) return 0;
  if (output->has_only_zeros) return allowed->margin;
  return fmax(allowed->share * output->magnitude + allowed->margin,
              allowed->share_of_reach * output->reach);
}

/* Clamping and rounding keep order, so they turn bounds on a sum into bounds on what is stored. */
static double as_stored(const spec *call, double sum) {
  const lw_clamp *clamp = &call->window.clamp;
  if (clamp->enabled) sum = sum < clamp->min ? clamp->min : sum > clamp->max ? clamp->max : sum;
  return call->dtype == LW_FLOAT16 ? half_value(half_bits(sum)) : sum;
}

void check_output(const job *work, const exact *expected, void *output, bool adds_halves,
                  const char *who) {
  const array results = {output, work->output_count, work->spec.dtype};
  const bound allowed = bound_of(work, adds_halves);
  for (size_t i = 0; i < results.count; i++) {
    const double actual = element(&results, i), value = expected[i].value;
    const double error = allowed_error(&allowed, &expected[i]);
    const double least = as_stored(&work->spec, value - error);
    const double most = as_stored(&work->spec, value + error);
    CHECK(isnan(value) ? isnan(actual) : actual >= least && actual <= most,
          "%s: %s: output %zu is %.9g, not from %.9g to %.9g", who, work->label, i, actual, least,
          most);
  }
}

void check_as_chosen(const job *work, const exact *expected, void *output,
                     const lw_plan_options *options, const char *who) {
  job chosen = *work;
  if (may_use_winograd(&work->spec) && work->spec.conv.algorithm == LW_ALGORITHM_AUTO &&
      work->spec.texture != WHOLE_NUMBERS) {
    chosen.spec.conv.algorithm = LW_ALGORITHM_WINOGRAD;
    lw_plan *plan = plan_job(&chosen, options);
    void *forced = run_job(&chosen, plan, ENDS_AT_GUARD);
    if (memcmp(output, forced, work->output_bytes) != 0)
      chosen.spec.conv.algorithm = LW_ALGORITHM_DIRECT;
    free(forced);
    lw_plan_destroy(plan);
  }
  check_output(&chosen, expected, output, options->half_arithmetic, who);
}
