/* The operators that take indices, search, resample or recur, through lw_plan_apply. A sound call
 * must be taken, and one with a fault put in may be. Either then stays inside its buffers, and
 * gives on every instruction set what it gives in plain C. test/operators has their references. */
#include "check.h"
#include "guarded.h"
#include "lanewise.h"
#include "random.h"

#include <math.h>
#include <string.h>

enum { MOST_INPUTS = 6, MOST_RESULTS = 3, CALLS_OF_EACH = 150 };

/* An input is its dtype (Float, Int32, Long or Any) and then its sizes. A digit is itself, a to d
 * are drawn, and g and h are 3 and 4 times a. */
static const struct {
  lw_operator kind;
  const char *inputs[MOST_INPUTS];
} forms[] = {
    {LW_OP_GATHER, {"Aabc", "Lad"}},
    {LW_OP_GATHER_ELEMENTS, {"Aabc", "Iadc"}},
    {LW_OP_GATHER_ND, {"Aabc", "Lad1"}},
    {LW_OP_SCATTER_ELEMENTS, {"Aabc", "Ladc", "Aadc"}},
    {LW_OP_SCATTER_ND, {"Aabc", "Id2", "Adc"}},
    {LW_OP_ONE_HOT, {"Lab", "A", "A"}},
    {LW_OP_TRIANGULAR, {"Aabc"}},
    {LW_OP_RANGE, {"L", "L"}},
    {LW_OP_CUMULATIVE_SUM, {"Fabc"}},
    {LW_OP_ARG_MAX, {"Fabc"}},
    {LW_OP_ARG_MIN, {"Aabc"}},
    {LW_OP_TOP_K, {"Aabc"}},
    {LW_OP_NON_ZERO, {"Aabc"}},
    {LW_OP_NON_MAX_SUPPRESSION, {"F2b4", "F2cb"}},
    {LW_OP_RESAMPLE, {"Fabc", "Id3", "Fd3"}},
    {LW_OP_GRID_SAMPLE, {"F2abc", "F2d32"}},
    {LW_OP_LOCAL_RESPONSE_NORM, {"Fabc", "F"}},
    {LW_OP_LSTM, {"F2b2h", "F2ha", "F2ba", "F2ba", "F2g", "Ib"}},
    {LW_OP_GRU, {"F2b1g", "F1ga", "F1g", "F1ba", "Ib"}},
};

typedef struct {
  lw_operator kind;
  lw_attributes attributes;
  int32_t count;
  lw_tensor_type types[MOST_INPUTS];
  guarded inputs[MOST_INPUTS];
  placement place;
} call;

static size_t elements_of(const lw_tensor_type *type) {
  size_t count = 1;
  for (int32_t i = 0; i < type->rank; i++) count *= (size_t)type->shape[i];
  return count;
}

static size_t bytes_of(const lw_tensor_type *type) {
  static const size_t bytes[] = {[LW_FLOAT32] = 4, [LW_INT8] = 1,  [LW_UINT8] = 1,
                                 [LW_INT32] = 4,   [LW_INT64] = 8, [LW_BOOL] = 1};
  return elements_of(type) * bytes[type->dtype];
}

static bool flip(uint64_t *state) { return random_between(state, 0, 1); }

/* Any but float16, which only adds a conversion. */
static lw_dtype draw_dtype(uint64_t *state) {
  const lw_dtype dtype = (lw_dtype)random_between(state, LW_FLOAT32, LW_BOOL);
  return dtype == LW_FLOAT16 ? LW_FLOAT32 : dtype;
}

static call draw_call(uint64_t *state, size_t form) {
  static const int32_t choices[] = {1, 1, 2, 3, 4, 5, 16, 19};
  static const lw_operator reductions[] = {LW_OP_NONE, LW_OP_ADD, LW_OP_MUL, LW_OP_MINIMUM};
  int32_t sizes[8] = {0};
  for (int i = 0; i < 4; i++) sizes[i] = choices[random_word(state) % COUNT_OF(choices)];
  sizes['g' - 'a'] = 3 * sizes[0];
  sizes['h' - 'a'] = 4 * sizes[0];
  call drawn = {.kind = forms[form].kind, .place = flip(state) ? ENDS_AT_GUARD : STARTS_AT_GUARD};
  lw_attributes *given = &drawn.attributes;
  given->axis = given->count = given->before[0] = 1;
  given->alpha = 0.5F;
  given->reverses = given->takes_last = given->smallest = given->upper = flip(state);
  given->exclusive = given->centred = given->couples_gates = given->resets_after = flip(state);
  given->reduction = reductions[random_word(state) % COUNT_OF(reductions)];
  given->interpolation = (lw_interpolation)random_between(state, 0, LW_INTERPOLATION_CUBIC);
  given->border = (lw_border)random_between(state, 0, LW_BORDER_REFLECT);
  given->corners = (lw_corners)flip(state);
  const lw_dtype any = draw_dtype(state);
  for (const char *text; drawn.count < MOST_INPUTS && (text = forms[form].inputs[drawn.count]);) {
    lw_tensor_type *type = &drawn.types[drawn.count++];
    type->dtype = *text == 'F'   ? LW_FLOAT32
                  : *text == 'I' ? LW_INT32
                  : *text == 'L' ? LW_INT64
                                 : any;
    while (*++text) type->shape[type->rank++] = *text >= 'a' ? sizes[*text - 'a'] : *text - '0';
  }
  return drawn;
}

static void put_in_fault(uint64_t *state, call *job) {
  static const int32_t numbers[] = {INT32_MIN, -7, -3, -1, 0, 0, 2, 3, 7, INT32_MAX};
  const int32_t number = numbers[random_word(state) % COUNT_OF(numbers)];
  lw_tensor_type *type = &job->types[random_between(state, 0, job->count - 1)];
  switch (random_between(state, 0, 6)) {
  case 0:
    type->dtype = draw_dtype(state);
    break;
  case 1:
    type->rank = random_between(state, 0, LW_MAX_RANK);
    break;
  case 2:
    job->attributes.axis = number;
    break;
  case 3:
    job->attributes.count = job->attributes.after[0] = number;
    break;
  case 4:
    /* The same size in every input, so that they may still fit each other. */
    for (int32_t i = 0, size = type->shape[random_between(state, 0, 2)]; i < job->count; i++) {
      for (int32_t axis = 0; axis < LW_MAX_RANK; axis++) {
        if (job->types[i].shape[axis] == size) job->types[i].shape[axis] = 0;
      }
    }
    break;
  default:
    type->shape[random_between(state, 0, 3)] = random_between(state, 0, 5);
  }
}

/* Integers are mostly near the sizes, and otherwise anything. */
static guarded draw_data(uint64_t *state, const lw_tensor_type *type, placement place) {
  void *data = zeroed(bytes_of(type) + 1, 1);
  for (size_t i = 0; i < elements_of(type); i++) {
    const int64_t integer =
        random_between(state, 0, 9) ? random_between(state, -20, 20) : (int64_t)*state;
    if (type->dtype == LW_FLOAT32) {
      ((float *)data)[i] = 1.5F * random_unit(state);
    } else if (type->dtype == LW_INT64) {
      ((int64_t *)data)[i] = integer;
    } else if (type->dtype == LW_INT32) {
      ((int32_t *)data)[i] = (int32_t)integer;
    } else {
      ((uint8_t *)data)[i] = (uint8_t)(type->dtype == LW_BOOL ? integer & 1 : integer);
    }
  }
  const guarded buffer = guard(data, bytes_of(type), place);
  free(data);
  return buffer;
}

typedef struct {
  int32_t count; /* 0 if the call was refused */
  lw_tensor_type types[MOST_RESULTS];
  guarded buffers[MOST_RESULTS];
} results;

static results run(const call *job, lw_isa isa) {
  lw_plan *plan;
  CHECK(lw_plan_create(&(lw_plan_options){.isa = isa}, &plan) == LW_OK, "no plan");
  lw_value values[MOST_INPUTS], made[MOST_RESULTS] = {LW_ABSENT, LW_ABSENT, LW_ABSENT};
  const void *inputs[MOST_INPUTS];
  for (int32_t i = 0, ports = 0; i < job->count; i++) {
    const bool is_constant = i == 1 && (job->kind == LW_OP_LSTM || job->kind == LW_OP_GRU);
    const lw_status status =
        is_constant ? lw_plan_constant(plan, &job->types[i], job->inputs[i].data, &values[i])
                    : lw_plan_input(plan, &job->types[i], &values[i]);
    CHECK(status == LW_OK, "%s", lw_plan_message(plan));
    if (!is_constant) inputs[ports++] = job->inputs[i].data;
  }
  results given = {0};
  if (lw_plan_apply(plan, job->kind, values, job->count, &job->attributes, made) == LW_OK) {
    void *outputs[MOST_RESULTS];
    for (int32_t i = 0; i < MOST_RESULTS && made[i] != LW_ABSENT; given.count = ++i) {
      given.types[i] = *lw_plan_type(plan, made[i]);
      given.buffers[i] = guard(NULL, bytes_of(&given.types[i]), job->place);
      outputs[i] = given.buffers[i].data;
      CHECK(lw_plan_output(plan, made[i]) == LW_OK, "%s", lw_plan_message(plan));
    }
    CHECK(lw_plan_finish(plan) == LW_OK && lw_plan_run(plan, inputs, outputs) == LW_OK, "%s",
          lw_plan_message(plan));
  }
  lw_plan_destroy(plan);
  return given;
}

static bool agree(const lw_tensor_type *type, const void *a, const void *b) {
  if (type->dtype != LW_FLOAT32) return memcmp(a, b, bytes_of(type)) == 0;
  for (size_t i = 0; i < elements_of(type); i++) {
    const float x = ((const float *)a)[i], y = ((const float *)b)[i];
    if (!(fabsf(x - y) <= 1e-4F * (1 + fabsf(x)) && fabsf(x) < 1e9F)) return false;
  }
  return true;
}

static void release(const results *given) {
  for (int32_t i = 0; i < given->count; i++) unguard(given->buffers[i]);
}

static bool check_call(size_t form, int seed, int faults) {
  uint64_t state = (uint64_t)seed * COUNT_OF(forms) + form;
  call job = draw_call(&state, form);
  for (int i = 0; i < faults; i++) put_in_fault(&state, &job);
  for (int32_t i = 0; i < job.count; i++) {
    job.types[i].is_scalar = job.types[i].rank == 0;
    job.inputs[i] = draw_data(&state, &job.types[i], job.place);
  }
  const results plain = run(&job, LW_ISA_SCALAR);
  CHECK(plain.count > 0 || faults > 0, "form %zu, seed %d is refused", form, seed);
  for (lw_isa isa = LW_ISA_SSE2; isa <= LW_ISA_NEON && plain.count > 0; isa++) {
    if (!lw_isa_is_supported(isa)) continue;
    const results own = run(&job, isa);
    for (int32_t i = 0; i < plain.count; i++) {
      CHECK(i < own.count && agree(&plain.types[i], plain.buffers[i].data, own.buffers[i].data),
            "form %zu, seed %d: result %d differs on %s", form, seed, i, lw_isa_name(isa));
    }
    release(&own);
  }
  release(&plain);
  for (int32_t i = 0; i < job.count; i++) unguard(job.inputs[i]);
  return plain.count > 0;
}

int main(void) {
  int taken = 0;
  for (size_t form = 0; form < COUNT_OF(forms); form++) {
    for (int seed = 0; seed < CALLS_OF_EACH; seed++) taken += check_call(form, seed, seed % 3);
  }
  printf("%d of %zu calls were taken\n", taken, CALLS_OF_EACH * COUNT_OF(forms));
  return EXIT_SUCCESS;
}
