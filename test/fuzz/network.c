#include "network.h"
#include "attributes.h"
#include "check.h"
#include "half.h"
#include "heap.h"

#include <float.h>

enum { MOST_FILLED = 1 << 19 };

/* For what is too large to fill. The heap refuses a copy of anything larger still. */
static uint64_t zeros[LARGEST_BLOCK / sizeof(uint64_t)];

static float draw_float(const contents *kind, uint64_t *seed) {
  static const float extremes[] = {NAN,      INFINITY, -INFINITY, FLT_MAX, -0.0F,
                                   -0x1p31F, 0x1p63F,  1e-42F,    70000,   0};
  const float unit = random_unit(seed);
  if (kind->texture == EXTREME && unit > 0) return extremes[random_word(seed) % COUNT_OF(extremes)];
  return kind->scale * (kind->texture == UNIFORM    ? 1
                        : kind->texture == POSITIVE ? 0.75F + unit / 4
                                                    : unit);
}

static int64_t draw_integer(const contents *kind, uint64_t *seed) {
  static const int64_t extremes[] = {INT64_MIN, INT64_MAX, INT32_MIN, INT32_MAX, -128, -1, 0};
  if (kind->texture == EXTREME) return extremes[random_word(seed) % COUNT_OF(extremes)];
  return kind->texture == UNIFORM ? 1 : random_between(seed, kind->texture == SIGNED ? -5 : 0, 5);
}

/* Is MOST_FILLED + 1 for all that are larger, and for any that is not valid. */
static size_t count_of(const lw_tensor_type *type) {
  int64_t count = 1;
  if ((uint32_t)type->rank > LW_MAX_RANK || type->dtype > LW_BOOL) return MOST_FILLED + 1;
  for (int32_t i = 0; i < (type->rank || type->is_scalar ? type->rank : 4); i++) {
    count *= type->shape[i];
    if (count < 0 || count > MOST_FILLED) return MOST_FILLED + 1;
  }
  return (size_t)count;
}

void *make_data(const step *source) {
  const lw_dtype dtype = source->type.dtype;
  const size_t count = count_of(&source->type);
  if (count > MOST_FILLED) return zeros;
  /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): ASan then reports any read of it */
  void *data = malloc(count * lw_element_bytes(dtype));
  const contents *kind = &source->contents;
  uint64_t seed = kind->seed;
  for (size_t i = 0; i < count; i++) {
    if (dtype == LW_FLOAT32) ((float *)data)[i] = draw_float(kind, &seed);
    if (dtype == LW_FLOAT16) ((uint16_t *)data)[i] = half_bits(draw_float(kind, &seed));
    if (lw_is_float(dtype)) continue;
    const int64_t integer = draw_integer(kind, &seed);
    if (dtype == LW_INT64) {
      ((int64_t *)data)[i] = integer;
    } else if (dtype == LW_INT32) {
      ((uint32_t *)data)[i] = (uint32_t)integer;
    } else {
      ((uint8_t *)data)[i] = (uint8_t)(dtype == LW_BOOL ? integer & 1 : integer);
    }
  }
  return data;
}

void free_data(void *data) {
  if (data != zeros) free(data);
}

double element(const void *data, lw_dtype dtype, size_t index) {
  switch (dtype) {
  case LW_FLOAT32:
    return ((const float *)data)[index];
  case LW_FLOAT16:
    return half_value(((const uint16_t *)data)[index]);
  case LW_INT8:
    return ((const int8_t *)data)[index];
  case LW_INT32:
    return ((const int32_t *)data)[index];
  case LW_INT64:
    return (double)((const int64_t *)data)[index];
  default:
    return ((const uint8_t *)data)[index];
  }
}

static lw_status make_call(lw_plan *plan, const step *call, const lw_value *names,
                           lw_value *results) {
  if (!call->kind && !call->is_constant) return lw_plan_input(plan, &call->type, results);
  if (!call->kind) {
    void *data = make_data(call);
    const lw_status status = lw_plan_constant(plan, &call->type, data, results);
    free_data(data);
    return status;
  }
  lw_value inputs[MOST_OPERANDS];
  for (int32_t i = 0; i < call->count; i++)
    inputs[i] = call->operands[i] == LW_ABSENT ? LW_ABSENT : names[call->operands[i]];
  return lw_plan_apply(plan, call->kind, inputs, call->count, &call->attributes, results);
}

lw_status take_step(lw_plan *plan, const step *call, lw_value *names) {
  lw_value *results = names + call->first_result;
  *results = LW_ABSENT;
  const lw_status status = make_call(plan, call, names, results);
  CHECK((status == LW_OK) == (*results != LW_ABSENT), "a call that failed gave a value");
  CHECK(status == LW_OK || *lw_plan_message(plan), "a refusal has no message");
  return status;
}

void print_step(const step *call) {
  const lw_tensor_type *type = &call->type;
  const char *source = call->is_constant ? "constant" : "input";
  fprintf(stderr, "%d: %s", call->first_result,
          call->kind ? lw_operators[call->kind].name : source);
  if (call->kind) {
    for (int32_t i = 0; i < call->count; i++) fprintf(stderr, " %d", call->operands[i]);
    print_attributes(&call->attributes);
  } else {
    print_numbers("shape", type->shape, LW_MAX_RANK);
    fprintf(stderr, " rank=%d dtype=%d layout=%d texture=%d scale=%g", type->rank, type->dtype,
            type->layout, call->contents.texture, call->contents.scale);
  }
  fputc('\n', stderr);
}
