#include "draw.h"
#include "check.h"
#include "plan/plan.h"

lw_tensor_type type_of(const draft *job, int32_t index) {
  if (index == LW_ABSENT) return (lw_tensor_type){.is_scalar = true};
  return *lw_plan_type(job->plan, job->names[index]);
}

int32_t add_step(draft *job, step call) {
  network *net = job->net;
  if (net->step_count == MOST_STEPS) return LW_ABSENT;
  call.first_result = net->value_count;
  if (job->traces) print_step(&call);
  const double earlier = job->plan->graph.operations;
  if (take_step(job->plan, &call, job->names) != LW_OK) {
    if (job->traces) fprintf(stderr, "   refused: %s\n", lw_plan_message(job->plan));
    return LW_ABSENT;
  }
  bool is_constant = call.kind || call.is_constant;
  for (int32_t i = 0; i < call.count; i++)
    is_constant &= call.operands[i] == LW_ABSENT || net->values[call.operands[i]].is_constant;
  /* The library's own count, which max_operations relies on, is so checked against the time. */
  double work = job->plan->graph.operations - earlier;
  for (int32_t i = 0; i < results_of(&call); i++, net->value_count++) {
    const lw_tensor_type type = type_of(job, net->value_count);
    CHECK(lw_check_shape(&(lw_report){0}, "", type.shape, type.rank) == LW_OK &&
              type.is_scalar == (type.rank == 0),
          "a result has no valid shape");
    net->values[net->value_count] = (value){type, is_constant, one_in(job->from, 12)};
    work += lw_elements(&type);
  }
  job->work += work;
  if (is_constant && call.kind) job->constant_work += work;
  net->steps[net->step_count++] = call;
  return call.first_result;
}

int32_t add_source(draft *job, const lw_tensor_type *type, bool is_constant, contents kind) {
  return add_step(job, (step){.type = *type, .is_constant = is_constant, .contents = kind});
}

int32_t add_scalar(draft *job, float number) {
  lw_tensor_type type = {.shape = {1, 1, 1, 1, 1, 1}};
  if (one_in(job->from, 8)) type.rank = below(job->from, LW_MAX_RANK + 1);
  type.is_scalar = type.rank == 0;
  return add_source(job, &type, true, (contents){UNIFORM, number, 0});
}

/* There are few seeds, so that a cache meets equal constants. */
static contents draw_contents(choices *from, float scale) {
  contents kind = {one_in(from, 4) ? POSITIVE : SIGNED, scale, 0};
  if (one_in(from, 12)) kind.texture = one_in(from, 3) ? UNIFORM : EXTREME;
  kind.seed = (uint8_t)below(from, 8);
  return kind;
}

int32_t draw_source(draft *job) {
  choices *from = job->from;
  lw_tensor_type type = {0};
  type.rank = one_in(from, 3) ? CHOICE(int32_t, from, LW_MAX_RANK + 1) : 4;
  type.is_scalar = type.rank == 0 && one_in(from, 2);
  if (type.rank == 4) type.layout = CHOICE(lw_layout, from, 3 + one_in(from, 8));
  type.dtype = one_in(from, 4) ? CHOICE(lw_dtype, from, LW_DTYPES) : LW_FLOAT32;
  for (int32_t i = 0; i < LW_MAX_RANK; i++)
    type.shape[i] = amount(from, !one_in(from, 48), i == 0 || i > 3 ? 2 : 8);
  /* Wide enough for whole vectors, and to lie inside a wider tensor. */
  if (one_in(from, 2) && (uint32_t)type.rank - 1 < LW_MAX_RANK)
    type.shape[type.layout == LW_LAYOUT_NCHW ? 1 : type.rank - 1] = 16 + below(from, 24);
  const bool is_constant = one_in(from, 8);
  return add_source(job, &type, is_constant, draw_contents(from, 1));
}

static lw_tensor_type type_with(lw_dtype dtype, const lw_list *shape) {
  lw_tensor_type type = {.dtype = dtype, .is_scalar = shape->count == 0};
  lw_set_shape(&type, shape);
  return type;
}

int32_t draw_operand(draft *job, lw_dtype dtype, lw_list shape) {
  choices *from = job->from;
  lw_tensor_type type = type_with(dtype, &shape);
  for (int32_t i = one_in(from, 3) ? -1 : job->net->value_count - 1; i >= 0; i--) {
    const lw_tensor_type *earlier = &job->net->values[i].type;
    if (earlier->dtype == dtype && lw_same_shape(earlier, &type) && one_in(from, 2)) return i;
  }
  const bool is_constant = one_in(from, 2);
  if (one_in(from, 64)) type.dtype = CHOICE(lw_dtype, from, LW_DTYPES);
  if (is_constant && lw_is_float(dtype) && one_in(from, 8)) type.dtype = !dtype;
  if (one_in(from, 64)) {
    int32_t *size = &type.shape[below(from, LW_MAX_RANK)];
    *size = amount(from, 0, 4);
  }
  return add_source(job, &type, is_constant, draw_contents(from, 1));
}

int32_t draw_partner(draft *job, const lw_tensor_type *type) {
  choices *from = job->from;
  const bool broadcasts = one_in(from, 2);
  lw_list shape = {.count = type->rank};
  if (broadcasts && one_in(from, 2)) shape.count = below(from, LW_MAX_RANK + 1);
  for (int32_t i = 0; i < shape.count; i++) {
    shape.at[i] = lw_aligned_size(type, i, shape.count);
    if (broadcasts && one_in(from, 2))
      shape.at[i] = shape.at[i] == 1 && one_in(from, 4) ? amount(from, 0, 4) : 1;
  }
  return draw_operand(job, type->dtype, shape);
}

int32_t draw_weights(draft *job, lw_list shape, float scale) {
  choices *from = job->from;
  for (int32_t i = 0; i < shape.count; i++) shape.at[i] = mostly(from, shape.at[i]);
  const lw_tensor_type type = type_with(one_in(from, 6) ? LW_FLOAT16 : LW_FLOAT32, &shape);
  const int32_t weights = add_source(job, &type, true, draw_contents(from, scale));
  if (!one_in(from, 6)) return weights;
  return add_step(job, (step){.kind = LW_OP_NEG, .count = 1, .operands = {weights}});
}

/* Windows have the most paths, and these others give the passes the most to do. */
static lw_operator draw_kind(choices *from) {
  static const lw_operator favourites[] = {
      LW_OP_CONV,  LW_OP_CONV,   LW_OP_DWCONV, LW_OP_DWCONV,        LW_OP_MAXPOOL, LW_OP_AVGPOOL,
      LW_OP_DENSE, LW_OP_ADD,    LW_OP_MUL,    LW_OP_TRANSPOSE,     LW_OP_RESHAPE, LW_OP_CONCAT,
      LW_OP_SLICE, LW_OP_RESIZE, LW_OP_PAD,    LW_OP_CONV_TRANSPOSE};
  if (one_in(from, 2)) return favourites[below(from, COUNT_OF(favourites))];
  const int32_t first = one_in(from, 2) ? LW_OP_CONV : LW_OP_ADD;
  return (lw_operator)(first + below(from, LW_OPERATORS - first));
}

void draw_network(draft *job) {
  choices *from = job->from;
  network *net = job->net;
  for (int32_t tries = 2 + below(from, 9); tries > 0; tries--) {
    if (net->value_count == 0 || one_in(from, 24)) {
      draw_source(job);
      continue;
    }
    const int32_t x = one_in(from, 5) ? below(from, net->value_count) : net->value_count - 1;
    if (one_in(from, 5)) {
      draw_idiom(job, x);
    } else {
      draw_operator(job, draw_kind(from), x);
    }
  }
  if (net->value_count > 0) net->values[net->value_count - 1].is_output = true;
}
