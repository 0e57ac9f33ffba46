/* Transposed convolution. Before cropping, output q * stride + p is the sum over t of
 * input[q - t] * filter[p + t * stride]: an ordinary convolution for each phase p. Phases with
 * equally many taps share one, as its channels, which are then spread over the pixels. */
#include "graph/plan.h"
#include "graph/filter.h"
#include "base/memory.h"

typedef struct {
  lw_plan *plan;
  lw_value input, whole;
  lw_tensor_type type; /* the input's */
  lw_filter filter;
  int32_t stride[2];
  lw_range kept[2]; /* of the outputs before cropping */
  bool has_gaps;    /* some of those get no tap, and are only the bias */
  lw_clamp clamp;
} transposed;

static const char name[] = "convTranspose";

/* Each framework saves the filter as that of the convolution which this one reverses. */
static lw_status read_filter(transposed *job, const lw_weights *weights) {
  lw_report *report = &job->plan->report;
  LW_TRY(lw_check_weights(report, weights));
  const lw_filter_layout order = lw_filter_order(weights, job->type.layout);
  const int32_t *shape = weights->shape, channels = lw_channels(job->type.shape, job->type.layout);
  const int height = order == LW_FILTER_HWIO ? 0 : order == LW_FILTER_OHWI ? 1 : 2;
  const int inputs = order == LW_FILTER_OIHW ? 0 : 3,
            outputs = order == LW_FILTER_OHWI ? 0 : 2 - height / 2;
  if (shape[inputs] != channels) {
    return LW_REFUSE(report,
                     "filter shape %S must have the input's %d channels at I: filterLayout 'hwio' "
                     "is [kh, kw, O, I], "
                     "'oihw' is [I, O, kh, kw] and 'ohwi' is [O, kh, kw, I]",
                     shape, channels);
  }
  job->filter = (lw_filter){.size = {shape[height], shape[height + 1]},
                            .outputs = shape[outputs],
                            .output_step = lw_count(shape + outputs + 1, 3 - outputs),
                            .input_step = lw_count(shape + inputs + 1, 3 - inputs),
                            .tap_step = lw_count(shape + height + 2, 2 - height)};
  return lw_check_bias(report, weights, job->filter.outputs);
}

static lw_status size_axis(transposed *job, const lw_window_options *options, int axis,
                           int32_t *size) {
  const int32_t in = job->type.shape[lw_dimension_of(job->type.layout, axis)];
  const int32_t stride = job->stride[axis] = options->strides[axis] ? options->strides[axis] : 1;
  const int64_t full = (int64_t)(in - 1) * stride + job->filter.size[axis];
  int64_t crop = options->pad_before[axis];
  if (*size == 0)
    *size =
        lw_capped(options->padding ? (int64_t)in * stride : full - crop - options->pad_after[axis]);
  if (options->padding)
    crop = full > *size ? (full - *size + (options->padding == LW_PADDING_SAME_LOWER)) / 2 : 0;
  if (stride >= LW_SIZE_LIMIT || crop >= LW_SIZE_LIMIT)
    return lw_fail(&job->plan->report, LW_OUT_OF_MEMORY,
                   "strides or padding are past the limit of 2^29");
  if (stride < 1 || crop < 0 || options->pad_after[axis] < 0 || *size < 1 ||
      (uint32_t)options->dilations[axis] > 1) {
    return LW_REFUSE(&job->plan->report, "convTranspose needs positive strides, no dilations, and "
                                         "padding and size that leave an output");
  }
  job->kept[axis] = (lw_range){(int32_t)crop, (int32_t)crop + lw_capped(*size)};
  job->has_gaps |= job->filter.size[axis] < stride || job->kept[axis].end > full;
  return LW_OK;
}

/* Fills in an 'hwio' filter and then a bias, both with [phase y][phase x][output] channels. */
static void gather_phases(const transposed *job, const lw_range phases[2], const int32_t shape[4],
                          float *to) {
  const lw_filter *filter = &job->filter;
  const int32_t rows = shape[0] * shape[1] * shape[2];
  for (int32_t row = 0; row <= rows; row++) {
    const int32_t input = row % shape[2], x = shape[1] - 1 - row / shape[2] % shape[1],
                  y = lw_max(shape[0] - 1 - row / shape[2] / shape[1], 0); /* the bias has none */
    for (int32_t phase = 0; phase < shape[3] / filter->outputs; phase++) {
      const int32_t tap =
          (phases[LW_Y].begin + phase / lw_length(phases[LW_X]) + y * job->stride[LW_Y]) *
              filter->size[LW_X] +
          phases[LW_X].begin + phase % lw_length(phases[LW_X]) + x * job->stride[LW_X];
      for (size_t output = 0; output < (size_t)filter->outputs; output++) {
        *to++ =
            row < rows
                ? filter->data[(size_t)tap * filter->tap_step + (size_t)input * filter->input_step +
                               output * filter->output_step]
            : filter->bias ? filter->bias[output]
                           : 0;
      }
    }
  }
}

/* Cropping cuts `phases` at two places, into three parts whose phases each keep the same q. The
 * convolution has the values of q in `steps`. */
static lw_spread part_of(const transposed *job, int axis, lw_range phases, lw_range steps,
                         int part) {
  const lw_range kept = job->kept[axis];
  const int32_t stride = job->stride[axis], early = kept.begin % stride, late = kept.end % stride;
  const int32_t cuts[] = {0, lw_min(early, late), lw_max(early, late), stride};
  const int32_t first = lw_max(cuts[part], phases.begin), end = lw_min(cuts[part + 1], phases.end);
  const int32_t first_step = lw_divide_up(kept.begin - first, stride),
                end_step = lw_min(lw_divide_up(kept.end - first, stride), steps.end);
  return (lw_spread){lw_length(phases),
                     {first_step - steps.begin, first < end ? end_step - steps.begin : 0},
                     {first - phases.begin, end - phases.begin},
                     first_step * stride + first - kept.begin,
                     stride};
}

static lw_status add_phases(const transposed *job, const lw_range phases[2]) {
  lw_range steps[2];
  lw_weights weights = {.layout = LW_FILTER_HWIO};
  lw_window_options options = {.layout = job->type.layout, .clamp = job->clamp};
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    if (lw_length(phases[axis]) == 0) return LW_OK;
    const int32_t stride = job->stride[axis],
                  in = job->type.shape[lw_dimension_of(job->type.layout, axis)];
    weights.shape[axis] = lw_divide_up(job->filter.size[axis] - phases[axis].begin, stride);
    const int32_t reach = weights.shape[axis] - 1;
    /* Padding is only as long as the outputs that are kept need. */
    steps[axis] =
        (lw_range){lw_min(job->kept[axis].begin / stride, reach),
                   lw_max(lw_min(lw_divide_up(job->kept[axis].end, stride), in + reach), in)};
    options.pad_before[axis] = reach - steps[axis].begin;
    options.pad_after[axis] = steps[axis].end - in;
  }
  weights.shape[2] = lw_channels(job->type.shape, job->type.layout);
  weights.shape[3] = weights.bias_count =
      lw_length(phases[LW_Y]) * lw_length(phases[LW_X]) * job->filter.outputs;
  const size_t count = lw_count(weights.shape, 4);
  float *gathered = lw_allocate((uint64_t)(count + (size_t)weights.bias_count) * sizeof(float));
  if (!gathered) return lw_fail_to_allocate(&job->plan->report);
  gather_phases(job, phases, weights.shape, gathered);
  weights.filter = gathered;
  weights.bias = gathered + count;

  lw_value channels;
  const lw_status status =
      lw_plan_conv(job->plan, job->input, &weights,
                   &(lw_conv_options){.algorithm = LW_ALGORITHM_DIRECT}, &options, &channels);
  lw_release(gathered);
  LW_TRY(status);
  job->plan->nodes[channels].name = name;
  for (int part = 0; part < 9; part++) {
    const lw_spread spread[] = {part_of(job, LW_Y, phases[LW_Y], steps[LW_Y], part / 3),
                                part_of(job, LW_X, phases[LW_X], steps[LW_X], part % 3)};
    if (lw_length(spread[LW_Y].cells) > 0 && lw_length(spread[LW_X].cells) > 0)
      LW_TRY(lw_spread_channels(job->plan, name, channels, job->whole, spread));
  }
  return LW_OK;
}

static lw_status fill_with_bias(const transposed *job) {
  const lw_tensor_type *type = &job->plan->nodes[job->whole].type;
  lw_walk walk = lw_copy_walk(type, type);
  walk.clamp = job->clamp;
  for (int i = 0; i < 4; i++)
    walk.dimensions[i].step[LW_FIRST] =
        job->filter.bias && i == lw_dimension_of(type->layout, LW_CHANNEL);
  lw_value bias;
  const lw_tensor_type biases = {.shape = {job->filter.outputs}, .rank = 1};
  LW_TRY(job->filter.bias ? lw_plan_constant(job->plan, &biases, job->filter.bias, &bias)
                          : lw_add_scalar(job->plan, 0, &bias));
  return lw_add_part(job->plan, name, &walk, bias, job->whole);
}

static lw_status add_all_phases(const transposed *job) {
  const int32_t *kernel = job->filter.size, *stride = job->stride;
  if (job->has_gaps) LW_TRY(fill_with_bias(job));
  for (int kind = 0; kind < 4; kind++) {
    lw_range phases[2];
    for (int axis = LW_Y; axis <= LW_X; axis++) {
      const int32_t longer = kernel[axis] % stride[axis];
      phases[axis] = kind >> axis & 1 ? (lw_range){0, longer}
                                      : (lw_range){longer, lw_min(stride[axis], kernel[axis])};
    }
    LW_TRY(add_phases(job, phases));
  }
  return LW_OK;
}

lw_status lw_plan_conv_transpose(lw_plan *plan, lw_value input, const lw_weights *weights,
                                 const int32_t size[2], const lw_window_options *options,
                                 lw_value *result) {
  LW_NEEDS(plan, weights && options && result);
  transposed job = {.plan = plan, .input = input, .clamp = options->clamp};
  LW_TRY(lw_read_image(plan, input, options->layout, &job.type));
  LW_TRY(lw_check_choice(&plan->report, "padding", (int)options->padding, LW_PADDING_SAME_LOWER));
  LW_TRY(read_filter(&job, weights));
  lw_tensor_type whole = job.type;
  whole.shape[lw_dimension_of(whole.layout, LW_CHANNEL)] = job.filter.outputs;
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    int32_t *own = &whole.shape[lw_dimension_of(whole.layout, axis)];
    *own = size ? size[axis] : 0;
    LW_TRY(size_axis(&job, options, axis, own));
  }
  LW_TRY(lw_add_whole(plan, whole, &job.whole));
  LW_TRY(lw_widen(plan, &job.input));
  LW_TRY(lw_widen_filter(&(lw_op_request){.kernels = plan->kernels, .report = &plan->report},
                         weights, &job.filter));
  const lw_status status = add_all_phases(&job);
  lw_release(job.filter.widened);
  LW_TRY(status);
  return lw_convert(plan, job.whole, job.type.dtype, result);
}
