#include "halves.h"
#include "cases.h"
#include "check.h"
#include "half.h"

enum { HALVES = 1 << 16 };

static void *run_and_free(job *work, const lw_plan_options *options) {
  lw_plan *plan = plan_job(work, options);
  void *output = run_job(work, plan, ENDS_AT_GUARD);
  lw_plan_destroy(plan);
  free_job(work);
  return output;
}

static void check_same(lw_isa isa, const char *what, double given, double actual, double expected) {
  CHECK(isnan(expected) ? isnan(actual) : actual == expected, "%s: %s %a gave %a, not %a",
        lw_isa_name(isa), what, given, actual, expected);
}

/* Gives each channel's bias back, in the other element type. */
static job bias_job(lw_dtype from, lw_dtype to) {
  spec call = plain_spec(DWCONV, 1, 1, HALVES, HALVES, 1, 1);
  call.bias_dtype = from;
  call.dtype = to;
  job work = make_job(&call);
  for (size_t i = 0; i < HALVES; i++) ((float *)work.filter.data)[i] = 0;
  return work;
}

static void check_widening(lw_isa isa) {
  job work = bias_job(LW_FLOAT16, LW_FLOAT32);
  for (int i = 0; i < HALVES; i++) ((uint16_t *)work.bias.data)[i] = (uint16_t)i;
  float *output = run_and_free(&work, &(lw_plan_options){.isa = isa});
  for (int i = 0; i < HALVES; i++)
    check_same(isa, "widening", half_value((uint16_t)i), output[i], half_value((uint16_t)i));
  free(output);
}

typedef enum { EXACT, BELOW_TIE, TIE, ABOVE_TIE, HUGE_MULTIPLE, TINY_MULTIPLE } neighbour;

/* The tie lies between a half and the next one away from zero. */
static float near_half(uint16_t bits, neighbour which) {
  const double value = half_value(bits), next = half_value((uint16_t)(bits + 1));
  const float tie = (float)((value + (isinf(next) ? copysign(65536, next) : next)) / 2);
  const float all[] = {
      (float)value,           nextafterf(tie, 0),     tie, nextafterf(tie, 2 * tie),
      (float)value * 0x1p20F, (float)value * 0x1p-30F};
  return all[which];
}

static void check_narrowing(lw_isa isa, neighbour which) {
  job work = bias_job(LW_FLOAT32, LW_FLOAT16);
  for (int i = 0; i < HALVES; i++) ((float *)work.bias.data)[i] = near_half((uint16_t)i, which);
  uint16_t *output = run_and_free(&work, &(lw_plan_options){.isa = isa});
  for (int i = 0; i < HALVES; i++) {
    const float given = near_half((uint16_t)i, which);
    check_same(isa, "narrowing", given, half_value(output[i]), half_value(half_bits(given)));
  }
  free(output);
}

/* Max pooling compares halves without converting them. Each meets the one `distance` on. */
static void check_order(lw_isa isa, int distance) {
  spec call = plain_spec(MAXPOOL, 1, 2, HALVES, HALVES, 2, 2);
  call.dtype = LW_FLOAT16;
  job work = make_job(&call);
  for (int i = 0; i < 2 * HALVES; i++)
    ((uint16_t *)work.input.data)[i] = (uint16_t)(i < HALVES ? i : i + distance);
  uint16_t *output = run_and_free(&work, &(lw_plan_options){.isa = isa});
  for (int i = 0; i < HALVES; i++) {
    const double a = half_value((uint16_t)i), b = half_value((uint16_t)(i + distance));
    check_same(isa, "the maximum with", a, half_value(output[i]), a > b || isnan(a) ? a : b);
  }
  free(output);
}

/* Adds two inputs to a bias, and expects `in_halves` only from half arithmetic. */
static void check_sum(lw_isa isa, bool is_asked, const float terms[3], double in_halves) {
  spec call = plain_spec(DWCONV, 1, 2, 8, 8, 2, 2);
  call.dtype = LW_FLOAT16;
  job work = make_job(&call);
  for (size_t i = 0; i < work.input.count; i++)
    ((uint16_t *)work.input.data)[i] = half_bits(terms[1 + i / 8]);
  for (size_t i = 0; i < work.filter.count; i++) ((float *)work.filter.data)[i] = 1;
  for (size_t i = 0; i < work.bias.count; i++) ((float *)work.bias.data)[i] = terms[0];
  uint16_t *output =
      run_and_free(&work, &(lw_plan_options){.isa = isa, .half_arithmetic = is_asked});
  check_same(isa, "adding to", terms[0], half_value(output[0]),
             is_asked && isa == LW_ISA_NEON_HALF ? in_halves : terms[0] + terms[1] + terms[2]);
  free(output);
}

void check_halves(lw_isa isa) {
  static const int distances[] = {0, 1, HALVES - 1, HALF_SIGN, 12345};
  check_widening(isa);
  for (neighbour which = EXACT; which <= TINY_MULTIPLE; which++) check_narrowing(isa, which);
  for (size_t i = 0; i < COUNT_OF(distances); i++) check_order(isa, distances[i]);
  for (int is_asked = 0; is_asked < 2; is_asked++) {
    /* Halves are 2 apart above 2048, and end at 65504. */
    check_sum(isa, is_asked, (float[]){2048, 1, 1}, 2048);
    check_sum(isa, is_asked, (float[]){60000, 60000, -60000}, INFINITY);
  }
}
