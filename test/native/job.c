#include "job.h"
#include "check.h"
#include "half.h"
#include "random.h"

#include <string.h>

double element(const array *values, size_t index) {
  return values->dtype == LW_FLOAT16 ? half_value(((const uint16_t *)values->data)[index])
                                     : ((const float *)values->data)[index];
}

void set_element(const array *values, size_t index, float value) {
  if (values->dtype == LW_FLOAT16) {
    ((uint16_t *)values->data)[index] = half_bits(value);
  } else {
    ((float *)values->data)[index] = value;
  }
}

slide slide_of(const spec *call, int axis) {
  const lw_window_options *window = &call->window;
  const int32_t size = call->size[axis], stride = window->strides[axis];
  const int32_t span = (call->kernel[axis] - 1) * window->dilations[axis] + 1;
  slide result = {0, window->pad_before[axis], window->pad_after[axis]};
  if (window->padding != LW_PADDING_EXPLICIT) {
    const int32_t needed = ((size + stride - 1) / stride - 1) * stride + span - size;
    const int32_t total = needed > 0 ? needed : 0;
    result.before = window->padding == LW_PADDING_SAME ? total / 2 : total - total / 2;
    result.after = total - result.before;
  }
  const int32_t room = result.before + size + result.after - span;
  if (room < 0) return result;
  result.outputs = room / stride + 1;
  if (call->ceil && room % stride != 0 && result.outputs * stride < result.before + size)
    result.outputs++;
  return result;
}

array random_array(uint64_t *state, size_t count, lw_dtype dtype) {
  const array values = {zeroed(count, element_bytes(dtype)), count, dtype};
  for (size_t i = 0; i < count; i++) set_element(&values, i, random_unit(state));
  return values;
}

static void plant_special(uint64_t *state, const array *values) {
  /* Quiet NaNs of both signs, a signalling one, and both infinities. */
  static const uint32_t floats[] = {0x7FC00000, 0xFFC00000, 0x7F800001, 0x7F800000, 0xFF800000};
  static const uint16_t halves[] = {0x7E00, 0xFE00, 0x7C01, 0x7C00, 0xFC00};
  const size_t kind = random_word(state) % COUNT_OF(floats), size = element_bytes(values->dtype);
  memcpy((char *)values->data + random_word(state) % values->count * size,
         values->dtype == LW_FLOAT16 ? (const void *)&halves[kind] : &floats[kind], size);
}

/* A number that is the same throughout a patch of `side` x `side` pixels of one group. */
static uint32_t patch_number(const spec *call, int32_t side, int32_t y, int32_t x, int32_t group) {
  uint64_t state =
      call->seed + ((uint64_t)(y / side) << 40) + ((uint64_t)(x / side) << 20) + (uint64_t)group;
  return random_word(&state);
}

static float textured(const spec *call, int32_t y, int32_t x, int32_t group, float unit) {
  switch (call->texture) {
  case PATCHY: {
    const uint32_t patch = patch_number(call, 1 + (int32_t)(call->seed % 9), y, x, group);
    const int power = (int)(patch / 8 % 21) - 10;
    return patch % 8 == 0 ? 0 : ldexpf(unit, patch % 8 == 1 ? power : power / 5);
  }
  case SPIKE:
    return y == 3 && x == 3 ? 1e6F : 1;
  case PIT:
    return y == 3 && x == 3 ? -1e9F : 1;
  case DEPTH_MAP:
    return y >= 5 && y < 14 && x >= 9 && x < 16 ? 65535 : 2 + unit;
  case SPARSE_MASK:
    return patch_number(call, 1, y, x, 0) % 40 == 0 ? 1 : 0;
  case WHOLE_NUMBERS:
    return floorf(127.5F + 127.5F * unit);
  default:
    return unit;
  }
}

static void texture_input(const job *work) {
  const spec *call = &work->spec;
  const int32_t plane = call->size[0] * call->size[1];
  const bool is_planar = call->window.layout == LW_LAYOUT_NCHW;
  for (int32_t i = 0; i < (int32_t)work->input.count; i++) {
    const int32_t pixel = (is_planar ? i : i / call->channels) % plane;
    const int32_t channel = (is_planar ? i / plane : i) % call->channels;
    set_element(&work->input, (size_t)i,
                textured(call, pixel / call->size[1], pixel % call->size[1],
                         channel / (call->channels / work->groups),
                         (float)element(&work->input, (size_t)i)));
  }
}

static void texture_weights(const job *work, const array *weights) {
  const texture kind = work->spec.texture;
  for (size_t i = 0; i < weights->count; i++) {
    if (kind == WHOLE_NUMBERS) set_element(weights, i, (float)round(4 * element(weights, i)));
    if (kind == SPIKE || kind == PIT)
      set_element(weights, i, (float)work->outputs / (float)work->filter.count);
  }
}

static void write_label(job *work) {
  static const char *const names[] = {"dwconv", "conv", "maxpool", "avgpool"};
  const spec *call = &work->spec;
  const lw_window_options *window = &call->window;
  snprintf(work->label, sizeof work->label,
           "%s %s %s, batch %d, %dx%d, %d>%d channels, %d groups, kernel %dx%d, strides %dx%d, "
           "dilations %dx%d, padding %d+%d x %d+%d, ceil %d, count_padding %d, clamp %d, "
           "algorithm %d, filter layout %d, texture %d, %d specials, seed %u",
           names[call->op], window->layout == LW_LAYOUT_NCHW ? "nchw" : "nhwc",
           call->dtype == LW_FLOAT16 ? "float16" : "float32", call->batch, call->size[0],
           call->size[1], call->channels, work->outputs, work->groups, call->kernel[0],
           call->kernel[1], window->strides[0], window->strides[1], window->dilations[0],
           window->dilations[1], work->slides[0].before, work->slides[0].after,
           work->slides[1].before, work->slides[1].after, call->ceil, call->count_padding,
           window->clamp.enabled, call->conv.algorithm, call->filter_layout, call->texture,
           call->specials, call->seed);
}

job make_job(const spec *call) {
  uint64_t state = call->seed;
  job work = {.spec = *call,
              .slides = {slide_of(call, 0), slide_of(call, 1)},
              .groups = call->op == CONV ? call->conv.groups : call->channels,
              .outputs = has_filter(call) ? call->outputs : call->channels};
  const int32_t inputs = call->batch * call->size[0] * call->size[1] * call->channels;
  const int32_t results =
      call->batch * work.slides[0].outputs * work.slides[1].outputs * work.outputs;
  const int32_t weights =
      call->kernel[0] * call->kernel[1] * (call->channels / work.groups) * work.outputs;
  work.input = random_array(&state, (size_t)inputs, call->dtype);
  if (call->texture != UNIFORM) texture_input(&work);
  for (int32_t i = 0; i < call->specials; i++) plant_special(&state, &work.input);
  if (has_filter(call)) work.filter = random_array(&state, (size_t)weights, call->filter_dtype);
  if (has_filter(call) && call->has_bias)
    work.bias = random_array(&state, (size_t)work.outputs, call->bias_dtype);
  texture_weights(&work, &work.filter);
  texture_weights(&work, &work.bias);
  work.output_count = (size_t)results;
  work.output_bytes = work.output_count * element_bytes(call->dtype);
  write_label(&work);
  return work;
}

void free_job(job *work) {
  free(work->input.data);
  free(work->filter.data);
  free(work->bias.data);
}

static guarded guard_array(const array *values, placement place) {
  const bool is_too_loose = place == TWO_BYTES_IN && values->dtype != LW_FLOAT16;
  return guard(values->data, values->count * element_bytes(values->dtype),
               is_too_loose ? ENDS_AT_GUARD : place);
}

static lw_status add_convolution(const job *work, lw_plan *plan, lw_value input, lw_value *result) {
  const spec *call = &work->spec;
  const int32_t h = call->kernel[0], w = call->kernel[1], c = call->channels, o = work->outputs;
  const int32_t i = c / work->groups;
  const int32_t shapes[][3][4] = {[DWCONV] = {{h, w, c, o / c}, {o, 1, h, w}, {1, h, w, o}},
                                  [CONV] = {{h, w, i, o}, {o, i, h, w}, {o, h, w, i}}};
  const placement place = (placement)(call->seed % 3);
  const guarded filter = guard_array(&work->filter, place), bias = guard_array(&work->bias, place);
  lw_weights weights = {.filter = filter.data,
                        .layout = call->filter_layout,
                        .bias = call->has_bias ? bias.data : NULL,
                        .bias_count = o,
                        .dtype = call->filter_dtype,
                        .bias_dtype = call->bias_dtype};
  memcpy(weights.shape, shapes[call->op][call->filter_layout - LW_FILTER_HWIO], sizeof **shapes);
  const lw_status status =
      call->op == CONV ? lw_plan_conv(plan, input, &weights, &call->conv, &call->window, result)
                       : lw_plan_dwconv(plan, input, &weights, &call->window, result);
  unguard(filter);
  unguard(bias);
  return status;
}

lw_status add_operator(const job *work, lw_plan *plan, lw_value input, lw_value *result) {
  const spec *call = &work->spec;
  if (has_filter(call)) return add_convolution(work, plan, input, result);
  const lw_pool_options pool = {.window = {call->kernel[0], call->kernel[1]},
                                .ceil = call->ceil,
                                .count_padding = call->count_padding};
  return (call->op == MAXPOOL ? lw_plan_maxpool : lw_plan_avgpool)(plan, input, &pool,
                                                                   &call->window, result);
}

lw_tensor_type image_type(lw_layout layout, lw_dtype dtype, int32_t n, int32_t h, int32_t w,
                          int32_t c) {
  const lw_tensor_type nhwc = {.shape = {n, h, w, c}, .dtype = dtype},
                       nchw = {.shape = {n, c, h, w}, .dtype = dtype};
  return layout == LW_LAYOUT_NCHW ? nchw : nhwc;
}

lw_status try_to_plan(const job *work, const lw_plan_options *options, lw_plan **plan) {
  const spec *call = &work->spec;
  const lw_tensor_type type = image_type(call->window.layout, call->dtype, call->batch,
                                         call->size[0], call->size[1], call->channels);
  lw_value input = 0, result = 0;
  lw_status status = lw_plan_create(options, plan);
  if (status == LW_OK) status = lw_plan_input(*plan, &type, &input);
  if (status == LW_OK) status = add_operator(work, *plan, input, &result);
  if (status != LW_OK) return status;

  const lw_tensor_type *actual = lw_plan_type(*plan, result),
                       expected = image_type(call->window.layout, call->dtype, call->batch,
                                             work->slides[0].outputs, work->slides[1].outputs,
                                             work->outputs);
  CHECK(memcmp(actual->shape, expected.shape, 4 * sizeof(int32_t)) == 0 &&
            actual->dtype == call->dtype && actual->layout == call->window.layout,
        "%s: the result has the wrong type", work->label);
  status = lw_plan_output(*plan, result);
  return status == LW_OK ? lw_plan_finish(*plan) : status;
}

lw_plan *plan_job(const job *work, const lw_plan_options *options) {
  lw_plan *plan;
  CHECK(try_to_plan(work, options, &plan) == LW_OK, "%s: %s", work->label, lw_plan_message(plan));
  return plan;
}

void *run_guarded(lw_plan *plan, const array *inputs, int count, size_t outputs, placement place) {
  const size_t bytes = outputs * element_bytes(inputs->dtype);
  const guarded first = guard_array(inputs, place);
  const guarded last = count > 1 ? guard_array(inputs + 1, place) : first;
  const guarded output = guard_array(&(array){NULL, outputs, inputs->dtype}, place);
  CHECK(lw_plan_run(plan, (const void *[]){first.data, last.data}, &output.data) == LW_OK, "%s",
        lw_plan_message(plan));
  void *copy = memcpy(zeroed(bytes, 1), output.data, bytes);
  unguard(first);
  if (count > 1) unguard(last);
  unguard(output);
  return copy;
}

void *run_job(const job *work, lw_plan *plan, placement place) {
  return run_guarded(plan, &work->input, 1, work->output_count, place);
}
