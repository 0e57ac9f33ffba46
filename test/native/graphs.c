/* lw_plan_apply, the types of tensors, limits, layouts that are in doubt, and runs by steps. */
#include "allocator.h"
#include "building.h"
#include "job.h"

#define SAME(actual, ...)                                                                          \
  CHECK(memcmp((const char *)(actual), (const char *)(__VA_ARGS__), sizeof(__VA_ARGS__)) == 0,     \
        #actual " is not " #__VA_ARGS__)

static int named_steps(lw_plan *plan) {
  int count = 0;
  for (lw_value at = 0; lw_plan_type(plan, at); at++) count += lw_plan_step_name(plan, at) != NULL;
  return count;
}

static void check_apply(void) {
  lw_plan *plan = new_plan(NULL);
  const lw_value x = source(plan, (lw_tensor_type){.shape = {2, 3}, .rank = 2}, NULL);
  lw_value results[2] = {LW_ABSENT, LW_ABSENT};
  REFUSED(lw_plan_apply(plan, LW_OP_NONE, &x, 1, NULL, results), "no operator");
  REFUSED(lw_plan_apply(plan, LW_OPERATORS, &x, 1, NULL, results), "no operator");
  REFUSED(lw_plan_apply(plan, LW_OP_ABS, NULL, 1, NULL, results), "NULL");
  REFUSED(lw_plan_apply(plan, LW_OP_ABS, &x, 1, NULL, NULL), "NULL");
  REFUSED(lw_plan_apply(plan, LW_OP_ABS, &x, -1, NULL, results), "at least one");
  REFUSED(lw_plan_apply(plan, LW_OP_ADD, &x, 1, NULL, results), "1 inputs");
  REFUSED(lw_plan_apply(plan, LW_OP_ADD, (lw_value[]){x, LW_ABSENT}, 2, NULL, results), "input 1");
  REFUSED(lw_plan_apply(plan, LW_OP_ADD, (lw_value[]){x, x + 1}, 2, NULL, results), "no value");
  REFUSED(lw_plan_apply(plan, LW_OP_ABS, &x, 1, &(lw_attributes){.activation = LW_OP_ADD}, results),
          "no activation");
  REFUSED(lw_plan_apply(plan, LW_OP_DENSE, (lw_value[]){x, x}, 2, NULL, results), "constant");
  CHECK(results[0] == LW_ABSENT && !lw_plan_type(plan, x + 1), "a refused call left a value");

  const lw_attributes swap = {.axes = {2, {1, 0}}, .clamp = {true, -9, 5}, .activation = LW_OP_NEG};
  const lw_value columns = apply(plan, LW_OP_TRANSPOSE, x, LW_ABSENT, &swap);
  ACCEPTED(lw_plan_apply(plan, LW_OP_TOP_K, &columns, 1, &(lw_attributes){.count = 2}, results));
  ACCEPTED(lw_plan_output(plan, results[0]));
  finish_with(plan, results[1]);
  float values[4];
  int64_t places[4];
  ACCEPTED(
      lw_plan_run(plan, (const void *[]){(float[]){3, 1, 2, 4, 7, 6}}, (void *[]){values, places}));
  SAME(values, (float[]){-1, -4, -2, -5});
  SAME(places, (int64_t[]){1, 0, 2, 1});
  lw_plan_destroy(plan);
}

static void check_scalars(void) {
  lw_plan *plan = new_plan(NULL);
  lw_value unused;
  REFUSED(lw_plan_input(plan, &(lw_tensor_type){0}, &unused), "shape");
  REFUSED(lw_plan_input(plan, &(lw_tensor_type){.rank = 1, .is_scalar = true}, &unused), "rank");
  const lw_value image = source(plan, (lw_tensor_type){.shape = {1, 1, 1, 3}}, (float[]){1, 2, 3});
  const lw_value x = source(plan, (lw_tensor_type){.is_scalar = true}, NULL);
  const lw_value sum = apply(plan, LW_OP_REDUCE_SUM, apply(plan, LW_OP_MUL, image, x, NULL),
                             LW_ABSENT, &(lw_attributes){.axes = {4, {0, 1, 2, -1}}});
  CHECK(lw_plan_type(plan, image)->rank == 4 && !lw_plan_type(plan, image)->is_scalar,
        "a rank of 0 does not mean 4");
  const lw_tensor_type type = *lw_plan_type(plan, sum);
  CHECK(type.rank == 0 && type.is_scalar, "a sum over all axes is no scalar");
  finish_with(plan, apply(plan, LW_OP_ADD, sum, source(plan, type, &(float){100}), NULL));
  float result;
  run_one(plan, &(float){2}, &result);
  SAME(&result, (float[]){112});
  lw_plan_destroy(plan);
}

/* The empty buffers lie at pages that may not be touched. */
static void check_empty_tensors(void) {
  lw_plan *plan = new_plan(NULL);
  const lw_value none = source(plan, (lw_tensor_type){.shape = {2, 0}, .rank = 2}, NULL);
  const lw_value pair = source(plan, (lw_tensor_type){.shape = {2, 1}, .rank = 2}, (float[]){5, 6});
  const lw_value empty = apply(plan, LW_OP_ADD, none, pair, NULL);
  const lw_attributes rows = {.axis = 1, .axes = {1, {1}}, .keeps_dimensions = true};
  const lw_value sums = apply(plan, LW_OP_REDUCE_SUM, empty, LW_ABSENT, &rows);
  lw_value joined;
  ACCEPTED(lw_plan_apply(plan, LW_OP_CONCAT, (lw_value[]){pair, empty, sums}, 3, &rows, &joined));
  SAME(lw_plan_type(plan, empty)->shape, (int32_t[]){2, 0});
  ACCEPTED(lw_plan_output(plan, empty));
  finish_with(plan, joined);
  const guarded input = guard(NULL, 0, ENDS_AT_GUARD), output = guard(NULL, 0, ENDS_AT_GUARD);
  float result[4];
  ACCEPTED(lw_plan_run(plan, (const void *[]){input.data}, (void *[]){output.data, result}));
  SAME(result, (float[]){5, 0, 6, 0});
  unguard(input);
  unguard(output);
  lw_plan_destroy(plan);
}

static void combine(lw_operator kind, lw_dtype dtype, const void *a, const void *b, void *result) {
  lw_plan *plan = new_plan(NULL);
  const lw_tensor_type type = {.shape = {3}, .dtype = dtype, .rank = 1};
  const lw_value x = source(plan, type, NULL);
  finish_with(plan, apply(plan, kind, x, source(plan, type, b), NULL));
  run_one(plan, a, result);
  lw_plan_destroy(plan);
}

static void check_integers(void) {
  int64_t result[3];
  const int64_t large = INT64_C(1) << 60;
  combine(LW_OP_ADD, LW_INT8, (int8_t[]){127, -128, 1}, (int8_t[]){1, -1, 2}, result);
  SAME(result, (int8_t[]){-128, 127, 3});
  combine(LW_OP_MUL, LW_UINT8, (uint8_t[]){16, 255, 3}, (uint8_t[]){16, 255, 4}, result);
  SAME(result, (uint8_t[]){0, 1, 12});
  combine(LW_OP_DIV, LW_INT32, (int32_t[]){-7, 7, INT32_MIN}, (int32_t[]){2, 0, -1}, result);
  SAME(result, (int32_t[]){-3, 0, INT32_MIN});
  combine(LW_OP_MOD, LW_INT64, (int64_t[]){-7, large + 1, INT64_MIN}, (int64_t[]){2, large, -1},
          result);
  SAME(result, (int64_t[]){1, 1, 0});
  combine(LW_OP_LESS, LW_INT64, (int64_t[]){large, large, -1}, (int64_t[]){large + 1, large, 0},
          result);
  SAME(result, (bool[]){true, false, true});
  combine(LW_OP_LOGICAL_XOR, LW_BOOL, (bool[]){1, 1, 0}, (bool[]){1, 0, 0}, result);
  SAME(result, (bool[]){false, true, false});

  lw_plan *plan = new_plan(NULL);
  const lw_value whole = source(plan, (lw_tensor_type){.dtype = LW_INT32, .is_scalar = true}, NULL),
                 real = source(plan, (lw_tensor_type){.is_scalar = true}, NULL);
  lw_value unused;
  REFUSED(lw_plan_apply(plan, LW_OP_EXP, &whole, 1, NULL, &unused), "int32");
  REFUSED(lw_plan_add(plan, whole, real, (lw_clamp){0}, &unused), "dtypes differ");
  lw_plan_destroy(plan);
}

static void check_limits(void) {
  enum { SIDE = 128, ELEMENTS = SIDE * SIDE, BYTES = ELEMENTS * sizeof(float) };
  const lw_tensor_type matrix = {.shape = {SIDE, SIDE}, .rank = 2};
  lw_plan *plan = new_plan(&(lw_plan_options){.max_operations = 2 * ELEMENTS});
  lw_value x = source(plan, matrix, NULL), y;
  expect(lw_plan_apply(plan, LW_OP_MATMUL, (lw_value[]){x, x}, 2, NULL, &y), LW_UNSUPPORTED, plan,
         "limit of 32768", "a product");
  y = apply(plan, LW_OP_ABS, apply(plan, LW_OP_EXP, x, LW_ABSENT, NULL), LW_ABSENT, NULL);
  expect(lw_plan_apply(plan, LW_OP_NEG, &y, 1, NULL, &y), LW_UNSUPPORTED, plan, "limit", "a third");
  finish_with(plan, y);
  lw_plan_destroy(plan);

  /* An input, an output, and a constant that is computed from one number. */
  static const double limits[] = {0.5 * (double)BYTES, 2.5 * (double)BYTES, 3.5 * (double)BYTES};
  for (size_t i = 0; i < COUNT_OF(limits); i++) {
    allocations = (allocation_counts){.least_watched = BYTES};
    plan = new_plan(&(lw_plan_options){.max_bytes = limits[i]});
    y = apply(plan, LW_OP_EXPAND, source(plan, (lw_tensor_type){.is_scalar = true}, &(float){1}),
              LW_ABSENT, &(lw_attributes){.shape = {2, {SIDE, SIDE}}});
    ACCEPTED(lw_plan_output(plan, apply(plan, LW_OP_ADD, source(plan, matrix, NULL), y, NULL)));
    const bool fits = limits[i] >= 3 * BYTES;
    expect(lw_plan_finish(plan), fits ? LW_OK : LW_OUT_OF_MEMORY, plan, fits ? "" : "limit",
           "finishing");
    CHECK((double)allocations.most_watched_bytes <= limits[i], "it took more than max_bytes");
    lw_plan_destroy(plan);
  }
  const lw_status status = lw_plan_create(&(lw_plan_options){.max_bytes = -1}, &plan);
  REFUSED(status, "max_bytes");
  lw_plan_destroy(plan);
}

enum { WIDTH = 64, FILTER_BYTES = WIDTH * WIDTH * sizeof(float), REPEATS = 200 };

static lw_value add_layer(lw_plan *plan, lw_value x, lw_value filter, lw_value bias) {
  const lw_attributes order = {.filter_layout = LW_FILTER_HWIO};
  ACCEPTED(lw_plan_apply(plan, LW_OP_DENSE, (lw_value[]){x, filter, bias}, 3, &order, &x));
  return x;
}

/* A small file can use one filter many times, with a bias or a scale that differs. */
static void check_repeated_filter(void) {
  uint64_t seed = 1;
  const array weights = random_array(&seed, (size_t)WIDTH * WIDTH, LW_FLOAT32);
  const lw_tensor_type row = {.shape = {WIDTH}, .rank = 1},
                       matrix = {.shape = {WIDTH, WIDTH}, .rank = 2};
  allocations = (allocation_counts){0};
  lw_plan *plan = new_plan(&(lw_plan_options){.max_bytes = 8 * FILTER_BYTES});
  lw_value x = source(plan, row, NULL), filter = source(plan, matrix, weights.data);
  for (int i = 0; i < REPEATS; i++)
    x = add_layer(plan, x, filter, source(plan, row, (float *)weights.data + i));
  ACCEPTED(lw_plan_output(plan, x));
  expect(lw_plan_finish(plan), LW_OUT_OF_MEMORY, plan, "limit", "packing many copies");
  lw_plan_destroy(plan);

  /* What is not folded into the filter is left as steps, of a few operators each. */
  for (int side = 0; side < 2; side++) {
    plan = new_plan(NULL);
    x = source(plan, row, NULL);
    filter = source(plan, matrix, weights.data);
    const lw_value scale = source(plan, row, weights.data);
    if (side == 0) x = add_layer(plan, x, filter, LW_ABSENT);
    for (int i = 0; i < REPEATS; i++) x = apply(plan, LW_OP_MUL, x, scale, NULL);
    finish_with(plan, side == 0 ? x : add_layer(plan, x, filter, LW_ABSENT));
    CHECK(named_steps(plan) > REPEATS / 10, "every scale cost a pass over the filter");
    lw_plan_destroy(plan);
  }
  free(weights.data);
}

/* A channel shuffle of NCHW, and a transposition, leave the layout to whoever reads the result. */
static void check_unknown_layouts(void) {
  const lw_pool_options pool = {.window = {2, 2}};
  lw_plan *plan = new_plan(NULL);
  const lw_tensor_type planes = {.shape = {1, 8, 6, 6}, .layout = LW_LAYOUT_NCHW};
  const lw_value x = source(plan, planes, NULL);
  lw_value doubtful[3], y;
  ACCEPTED(lw_plan_reshape(plan, x, (int32_t[]){1, 2, 4, 6, 6}, 5, &y));
  ACCEPTED(lw_plan_reshape(plan, y, planes.shape, 4, &doubtful[0]));
  doubtful[1] =
      apply(plan, LW_OP_TRANSPOSE, x, LW_ABSENT, &(lw_attributes){.axes = {4, {0, 1, 3, 2}}});
  doubtful[2] =
      source(plan, (lw_tensor_type){.shape = {1, 8, 6, 6}, .layout = LW_LAYOUT_UNKNOWN}, NULL);
  for (size_t i = 0; i < COUNT_OF(doubtful); i++) {
    CHECK(lw_plan_type(plan, doubtful[i])->layout == LW_LAYOUT_UNKNOWN, "layout %zu is guessed", i);
    REFUSED(lw_plan_maxpool(plan, doubtful[i], &pool, &(lw_window_options){0}, &y),
            "either layout");
    REFUSED(lw_plan_mean(plan, doubtful[i], LW_LAYOUT_DEFAULT, false, &y), "either layout");
    ACCEPTED(lw_plan_maxpool(plan, doubtful[i], &pool,
                             &(lw_window_options){.layout = LW_LAYOUT_NCHW}, &y));
    SAME(lw_plan_type(plan, y)->shape, (int32_t[]){1, 8, 3, 3});
  }
  lw_plan_destroy(plan);
}

/* PyTorch's and TFLite's filters each fit as HWIO too, with a kernel that is not square. */
static void check_transposed_filter_order(void) {
  static const float zeros[16 * 2 * 2 * 32];
  const struct {
    lw_weights weights;
    int32_t channels, result[4];
    const char *order;
  } cases[] = {{{zeros, {4, 8, 4, 4}, .layout = LW_FILTER_OIHW}, 4, {1, 8, 8, 8}, "'oihw'"},
               {{zeros, {16, 2, 2, 32}, .layout = LW_FILTER_OHWI}, 32, {1, 6, 6, 16}, "'ohwi'"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    lw_plan *plan = new_plan(NULL);
    lw_value x = source(plan, (lw_tensor_type){.shape = {1, 5, 5, cases[i].channels}}, NULL);
    lw_weights unnamed = cases[i].weights;
    unnamed.layout = LW_FILTER_DEFAULT;
    const lw_window_options defaults = {0};
    REFUSED(lw_plan_conv_transpose(plan, x, &unnamed, NULL, &defaults, &x), cases[i].order);
    ACCEPTED(lw_plan_conv_transpose(plan, x, &cases[i].weights, NULL, &defaults, &x));
    CHECK(memcmp(lw_plan_type(plan, x)->shape, cases[i].result, sizeof cases[i].result) == 0,
          "a filter in %s gives the wrong shape", cases[i].order);
    lw_plan_destroy(plan);
  }
}

/* Gives the passes something of each kind: NCHW, a scale, a spelt-out SiLU and a concat. */
static void check_steps(uint32_t skipped_passes) {
  enum { CHANNELS = 16, SIDE = 6, COUNT = CHANNELS * SIDE * SIDE };
  uint64_t seed = 1;
  const array data = random_array(&seed, COUNT, LW_FLOAT32);
  lw_plan *plan = new_plan(&(lw_plan_options){.skipped_passes = skipped_passes});
  const lw_value x =
      source(plan, (lw_tensor_type){{1, CHANNELS, SIDE, SIDE}, .layout = LW_LAYOUT_NCHW}, NULL);
  const lw_attributes same = {.padding = LW_PADDING_SAME};
  lw_value y =
      apply(plan, LW_OP_DWCONV, x,
            source(plan, (lw_tensor_type){.shape = {CHANNELS, 1, 3, 3}}, data.data), &same);
  y = apply(plan, LW_OP_MUL, y,
            source(plan, (lw_tensor_type){.shape = {1, CHANNELS, 1, 1}}, data.data), NULL);
  y = apply(plan, LW_OP_MUL, y, apply(plan, LW_OP_SIGMOID, y, LW_ABSENT, NULL), NULL);
  y = apply(plan, LW_OP_CONV, y,
            source(plan, (lw_tensor_type){.shape = {CHANNELS, CHANNELS, 1, 1}}, data.data), NULL);
  ACCEPTED(lw_plan_output(plan, x));
  finish_with(plan, apply(plan, LW_OP_CONCAT, y, x, &(lw_attributes){.axis = 1}));

  float whole[3 * COUNT] = {0}, stepped[3 * COUNT] = {0};
  const void *input = data.data;
  const long allocated = allocations.made;
  const int named = named_steps(plan);
  for (lw_value at = 0; lw_plan_type(plan, at); at++)
    ACCEPTED(lw_plan_run_step(plan, at, &input, (void *[]){stepped, stepped + COUNT}));
  ACCEPTED(lw_plan_run(plan, &input, (void *[]){whole, whole + COUNT}));
  CHECK(allocations.made == allocated, "running allocated memory");
  SAME(stepped, whole);
  CHECK(whole[0] == element(&data, 0) && whole[COUNT] != 0, "the run wrote nothing");
  CHECK(skipped_passes == UINT32_MAX ? named == 6 : named > 0 && named < 6, "%d steps have names",
        named);
  lw_plan_destroy(plan);
  free(data.data);
}

/* The place of a tap times the stride is past 32 bits. Only the first tap reaches the output. */
static void check_transposed_taps_far_apart(void) {
  enum { TAPS = 32769, STRIDE = 1 << 28 };
  float *filter = zeroed(2 * TAPS, sizeof *filter), result;
  filter[0] = 3;
  lw_plan *plan = new_plan(NULL);
  lw_value x = source(plan, (lw_tensor_type){.shape = {1, 2, 2, 1}}, NULL);
  ACCEPTED(lw_plan_conv_transpose(
      plan, x, &(lw_weights){filter, {2, TAPS, 1, 1}, .layout = LW_FILTER_HWIO}, (int32_t[]){1, 1},
      &(lw_window_options){.strides = {STRIDE, STRIDE}}, &x));
  finish_with(plan, x);
  run_one(plan, (float[]){5, 6, 7, 8}, &result);
  SAME(&result, (float[]){15});
  lw_plan_destroy(plan);

  /* With 'same', the output is cropped from the middle, where no tap reaches. */
  plan = new_plan(NULL);
  x = source(plan, (lw_tensor_type){.shape = {1, 2, 2, 1}}, NULL);
  const lw_window_options same = {.strides = {STRIDE, STRIDE}, .padding = LW_PADDING_SAME};
  ACCEPTED(lw_plan_conv_transpose(plan, x,
                                  &(lw_weights){filter, {2, TAPS, 1, 1}, .layout = LW_FILTER_HWIO},
                                  (int32_t[]){1, 1}, &same, &x));
  finish_with(plan, x);
  run_one(plan, (float[]){5, 6, 7, 8}, &result);
  SAME(&result, (float[]){0});
  lw_plan_destroy(plan);
  free(filter);
}

int main(void) {
  check_limits();
  check_repeated_filter();
  check_apply();
  check_scalars();
  check_empty_tensors();
  check_integers();
  check_unknown_layouts();
  check_transposed_filter_order();
  check_transposed_taps_far_apart();
  check_steps(0);
  check_steps(UINT32_MAX);
  CHECK(allocations.made == allocations.released, "a plan leaked");
  return EXIT_SUCCESS;
}
