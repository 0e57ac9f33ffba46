#include "building.h"
#include "cases.h"
#include "check.h"
#include "half.h"
#include "random.h"
#include "suites.h"

#include <float.h>
#include <pthread.h>
#include <string.h>

enum { BATCH = 2, SIDE = 7, MOST_CHANNELS = 9, OPERATORS = 12, PORTS = 5 };
enum { MOST_ELEMENTS = BATCH * SIDE * SIDE * MOST_CHANNELS };

typedef union {
  float floats[MOST_ELEMENTS];
  uint16_t halves[MOST_ELEMENTS];
} tensor;

static void fill(tensor *values, lw_dtype dtype, uint64_t *state) {
  for (size_t i = 0; i < MOST_ELEMENTS; i++) {
    if (dtype == LW_FLOAT16) {
      values->halves[i] = half_bits(random_between(state, -8, 8));
    } else {
      values->floats[i] = (float)random_between(state, -8, 8);
    }
  }
}

/* On small integers these are exact, so any device must give the very same values. */
static lw_value add_random_operator(lw_plan *plan, bool is_on_gpu, lw_value input, lw_layout layout,
                                    uint64_t *state) {
  const lw_tensor_type type = *lw_plan_type(plan, input);
  const int32_t channels = type.shape[layout == LW_LAYOUT_NCHW ? 1 : 3];
  const int32_t outputs = random_between(state, 1, MOST_CHANNELS),
                stride = random_between(state, 3, 6) / 3;
  float filter[3 * 3 * MOST_CHANNELS * MOST_CHANNELS];
  for (size_t i = 0; i < COUNT_OF(filter); i++) filter[i] = (float)random_between(state, -1, 1);
  lw_weights weights = {
      .filter = filter, .shape = {3, 3, channels, outputs}, .layout = LW_FILTER_HWIO};
  lw_window_options window = {
      .layout = layout, .strides = {1, 1}, .padding = LW_PADDING_SAME, .clamp = {true, -99, 99}};
  lw_value result;
  switch (random_between(state, 0, 4)) {
  case 0:
    weights.shape[3] = 1;
    window.strides[0] = stride;
    SUCCEED(plan, lw_plan_dwconv(plan, input, &weights, &window, &result));
    break;
  case 1:
    SUCCEED(plan,
            lw_plan_maxpool(plan, input, &(lw_pool_options){.window = {2, 2}}, &window, &result));
    break;
  case 2:
    SUCCEED(plan, lw_plan_reshape(plan, input, (int32_t[]){1, type.shape[1], -1, type.shape[3]}, 4,
                                  &result));
    break;
  default: {
    /* F(2x2, 3x3) only adds and halves, but the CPU may choose a larger tile. */
    const bool is_winograd = random_between(state, 0, 1) && is_on_gpu;
    const lw_conv_options conv = {.algorithm =
                                      is_winograd ? LW_ALGORITHM_WINOGRAD : LW_ALGORITHM_DIRECT};
    SUCCEED(plan, lw_plan_conv(plan, input, &weights, &conv, &window, &result));
  }
  }
  return result;
}

/* Two inputs and a constant, and then branches, dead ends, and outputs that repeat or are inputs.
 */
static void run_random_plan(lw_device device, uint64_t state, lw_dtype dtype,
                            tensor results[PORTS]) {
  const lw_layout layout = (lw_layout)random_between(&state, LW_LAYOUT_NHWC, LW_LAYOUT_NCHW);
  /* The CPU computes what depends only on the constant, unless that pass is left out. */
  const bool folds = random_between(&state, 0, 1);
  const lw_plan_options options = {.device = device,
                                   .skipped_passes = folds ? 0 : 1U << LW_PASS_FOLD_CONSTANTS};
  bool is_folded[3 + OPERATORS] = {[1] = folds};
  lw_plan *plan;
  SUCCEED(plan, lw_plan_create(&options, &plan));
  tensor given[3];
  lw_value values[3 + OPERATORS];
  for (int i = 0; i < 3; i++) {
    lw_tensor_type type = {.shape = {BATCH, SIDE, SIDE, SIDE}, .layout = layout, .dtype = dtype};
    type.shape[layout == LW_LAYOUT_NCHW ? 1 : 3] = random_between(&state, 3, 8);
    fill(&given[i], dtype, &state);
    SUCCEED(plan, i == 1 ? lw_plan_constant(plan, &type, &given[i], &values[i])
                         : lw_plan_input(plan, &type, &values[i]));
  }
  for (int32_t i = 3; i < 3 + OPERATORS; i++) {
    const int32_t input = random_between(&state, i - 3, i - 1);
    is_folded[i] = is_folded[input];
    values[i] = add_random_operator(plan, device == LW_DEVICE_METAL && !is_folded[i], values[input],
                                    layout, &state);
  }
  void *outputs[PORTS];
  for (int i = 0; i < PORTS; i++) {
    SUCCEED(plan, lw_plan_output(plan, values[random_between(&state, 3 * i, 2 + OPERATORS)]));
    outputs[i] = memset(&results[i], 0, sizeof results[i]);
  }
  SUCCEED(plan, lw_plan_finish(plan));
  /* The first run leaves other values in every buffer. */
  SUCCEED(plan, lw_plan_run(plan, (const void *[]){&given[1], &given[0]}, outputs));
  SUCCEED(plan, lw_plan_run(plan, (const void *[]){&given[0], &given[2]}, outputs));
  lw_plan_destroy(plan);
}

static void *compare_random_plans(void *first_seed) {
  for (uint64_t seed = *(uint64_t *)first_seed; seed < *(uint64_t *)first_seed + 15; seed++) {
    const lw_dtype dtype = seed % 2 ? LW_FLOAT16 : LW_FLOAT32;
    tensor cpu[PORTS], gpu[PORTS];
    run_random_plan(LW_DEVICE_CPU, seed, dtype, cpu);
    run_random_plan(LW_DEVICE_METAL, seed, dtype, gpu);
    for (int port = 0; port < PORTS; port++) {
      const array wanted = {&cpu[port], MOST_ELEMENTS, dtype},
                  got = {&gpu[port], MOST_ELEMENTS, dtype};
      for (size_t i = 0; i < MOST_ELEMENTS; i++) {
        CHECK(element(&got, i) == element(&wanted, i),
              "plan %d, output %d, element %zu is %g, not %g", (int)seed, port, i, element(&got, i),
              element(&wanted, i));
      }
    }
  }
  return NULL;
}

/* First in the process, so that the threads also race to open the device and to compile. */
static void check_random_plans_on_threads(void) {
  uint64_t seeds[] = {0, 101, 200, 301};
  pthread_t threads[COUNT_OF(seeds)];
  for (size_t i = 0; i < COUNT_OF(seeds); i++)
    CHECK(!pthread_create(&threads[i], NULL, compare_random_plans, &seeds[i]), "no thread");
  for (size_t i = 0; i < COUNT_OF(seeds); i++) pthread_join(threads[i], NULL);
}

static void check_winograd(spec call, int32_t batch, int32_t groups) {
  call.batch = batch;
  call.conv = (lw_conv_options){.groups = groups, .algorithm = LW_ALGORITHM_WINOGRAD};
  call.specials = 3;
  job work = make_job(&call);
  check_on_metal(&work, NULL);
  free_job(&work);
}

static void check_winograd_groups_and_passes(void) {
  for (int32_t kernel = 3; kernel <= 5; kernel += 2) {
    spec call = plain_spec(CONV, 7, 9, 3 * 5, 3 * 7, kernel, 1);
    check_winograd(call, 3, 3);
    call.window = (lw_window_options){.layout = LW_LAYOUT_NCHW,
                                      .strides = {1, 1},
                                      .dilations = {1, 1},
                                      .pad_before = {7, 0},
                                      .pad_after = {0, 6}};
    call.dtype = LW_FLOAT16;
    check_winograd(call, 2, 3);
    check_winograd(plain_spec(CONV, 5, 6, 2 * 20, 2 * 36, kernel, 1), 2, 2);
  }
  /* 21 KiB for each of 450 tiles is more than one pass holds, and the first ends inside an image.
   */
  check_winograd(plain_spec(CONV, 29, 30, 3, 37 * 4, 5, 1), 2, 1);
}

static float pool_row(const float *row, int32_t length, bool is_maximum) {
  lw_plan *plan;
  lw_value value;
  float result;
  SUCCEED(plan, lw_plan_create(&on_metal, &plan));
  SUCCEED(plan, lw_plan_input(plan, &(lw_tensor_type){.shape = {1, 1, length, 1}}, &value));
  SUCCEED(plan, is_maximum ? lw_plan_maxpool(plan, value, &(lw_pool_options){.window = {1, length}},
                                             &(lw_window_options){0}, &value)
                           : lw_plan_mean(plan, value, LW_LAYOUT_NHWC, false, &value));
  SUCCEED(plan, lw_plan_output(plan, value));
  SUCCEED(plan, lw_plan_finish(plan));
  SUCCEED(plan, lw_plan_run(plan, (const void *[]){row}, (void *[]){&result}));
  lw_plan_destroy(plan);
  return result;
}

static void check_pooling_precision(void) {
  const float tiny = FLT_TRUE_MIN;
  CHECK(pool_row((float[]){tiny, 3 * tiny, 2 * tiny}, 3, true) == 3 * tiny &&
            pool_row((float[]){-3 * tiny, -tiny, -2 * tiny}, 3, true) == -tiny,
        "the maximum of subnormals is not exact");
  CHECK(isnan(pool_row((float[]){1, -NAN, INFINITY}, 3, true)), "a negative NaN is lost");

  /* A plain running sum of these is 1% out. */
  enum { LENGTH = 1 << 20 };
  float *row = zeroed(LENGTH, sizeof *row);
  for (size_t i = 0; i < LENGTH; i++) row[i] = 0.1F;
  CHECK(fabsf(pool_row(row, LENGTH, false) - 0.1F) <= 1e-5F, "a long average drifts");
  free(row);
}

/* Two rows through a fully connected layer, whose bias has to be widened. */
static void check_dense(bool unfused) {
  lw_plan *plan;
  lw_value value;
  float result[4];
  const lw_weights weights = {.filter = (float[]){1, 2, 3, -1, 0, 1},
                              .shape = {2, 3},
                              .bias = (uint16_t[]){half_bits(10), half_bits(20)},
                              .bias_count = 2,
                              .bias_dtype = LW_FLOAT16};
  SUCCEED(plan,
          lw_plan_create(&(lw_plan_options){.unfused = unfused, .device = LW_DEVICE_METAL}, &plan));
  SUCCEED(plan, lw_plan_input(plan, &(lw_tensor_type){.shape = {2, 3}, .rank = 2}, &value));
  SUCCEED(plan, lw_plan_dense(plan, value, &weights, (lw_clamp){0}, &value));
  SUCCEED(plan, lw_plan_output(plan, value));
  SUCCEED(plan, lw_plan_finish(plan));
  const void *input = (float[]){1, 1, 1, 1, 2, 4};
  SUCCEED(plan, lw_plan_run(plan, &input, (void *[]){result}));
  CHECK(result[0] == 16 && result[1] == 20 && result[2] == 27 && result[3] == 23,
        "the dense layer is wrong");
  CHECK(lw_plan_run(plan, NULL, (void *[]){result}) == LW_INVALID_ARGUMENT &&
            lw_plan_run(plan, &input, (void *[]){NULL}) == LW_INVALID_ARGUMENT,
        "a NULL buffer is not refused");
  lw_plan_destroy(plan);
}

/* Only a convolution reads `algorithm`. */
static void check_stray_attribute(void) {
  lw_plan *plan = new_plan(&on_metal);
  const lw_tensor_type single = {.shape = {1, 1}, .rank = 2};
  const lw_value x = source(plan, single, NULL);
  finish_with(plan, apply(plan, LW_OP_DENSE, x, source(plan, single, &(float){3}),
                          &(lw_attributes){.algorithm = LW_ALGORITHM_WINOGRAD}));
  float result;
  run_one(plan, &(float){2}, &result);
  CHECK(result == 6, "a dense layer reads `algorithm`");
  lw_plan_destroy(plan);
}

static void check_refused_by_name(const char *name, lw_dtype dtype) {
  lw_plan *plan;
  lw_value value;
  SUCCEED(plan, lw_plan_create(&on_metal, &plan));
  SUCCEED(plan,
          lw_plan_input(plan, &(lw_tensor_type){.shape = {1, 4, 4, 4}, .dtype = dtype}, &value));
  const lw_weights weights = {.filter = (float[2 * 2 * 4]){1}, .shape = {2, 2, 1, 4}};
  const lw_clamp none = {0};
  lw_status status = LW_INVALID_ARGUMENT;
  if (!strcmp(name, "'add'")) status = lw_plan_add(plan, value, value, none, &value);
  if (!strcmp(name, "'mul'")) status = lw_plan_mul(plan, value, value, none, &value);
  if (!strcmp(name, "'concat'"))
    status = lw_plan_concat(plan, (lw_value[]){value, value}, 2, 3, none, &value);
  if (!strcmp(name, "'depthToSpace'"))
    status = lw_plan_depth_to_space(plan, value, 2, LW_LAYOUT_NHWC, &value);
  if (!strcmp(name, "'activate'"))
    status = lw_plan_activate(plan, value, LW_ACTIVATION_SIGMOID, none, &value);
  if (!strcmp(name, "'softmax'")) status = lw_plan_softmax(plan, value, -1, 1, &value);
  if (!strcmp(name, "'resize'"))
    status = lw_plan_resize(plan, value, &(lw_resize_options){.size = {8, 8}}, &value);
  if (!strcmp(name, "'pad'"))
    status = lw_plan_pad(plan, value, &(lw_margins){.before = {0, 1}}, 1, &value);
  if (!strcmp(name, "'convTranspose'"))
    status = lw_plan_conv_transpose(plan, value, &weights, NULL,
                                    &(lw_window_options){.strides = {2, 2}}, &value);
  SUCCEED(plan, status);
  SUCCEED(plan, lw_plan_avgpool(plan, value, &(lw_pool_options){.window = {2, 2}},
                                &(lw_window_options){0}, &value));
  SUCCEED(plan, lw_plan_output(plan, value));
  CHECK(lw_plan_finish(plan) == LW_UNSUPPORTED && strstr(lw_plan_message(plan), name),
        "%s is not refused by name: %s", name, lw_plan_message(plan));
  CHECK(lw_plan_run(plan, NULL, NULL) == LW_INVALID_ARGUMENT, "a refused plan runs");
  lw_plan_destroy(plan);
}

void check_plans(void) {
  check_random_plans_on_threads();
  check_winograd_groups_and_passes();
  check_pooling_precision();
  check_dense(false);
  check_dense(true);
  check_stray_attribute();
  static const char *const lacking[] = {"'add'",          "'mul'",      "'concat'",
                                        "'depthToSpace'", "'activate'", "'softmax'",
                                        "'resize'",       "'pad'",      "'convTranspose'"};
  for (size_t i = 0; i < 2 * COUNT_OF(lacking); i++)
    check_refused_by_name(lacking[i / 2], (lw_dtype)(i % 2));
}
