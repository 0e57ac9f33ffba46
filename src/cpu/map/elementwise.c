#include "cpu/map/elementwise.h"
#include "cpu/map/epilogue.h"
#include "base/memory.h"

enum { TASK_ELEMENTS = 8192 };

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_walk walk;                      /* only the outer dimensions */
  lw_dimension runs, length;         /* the two that the kernel walks */
  int32_t run_pieces, length_pieces; /* tasks that share them */
  size_t element[3];                 /* bytes */
} elementwise;

static void run_piece(const lw_op *base, const lw_buffers *buffers, int32_t index) {
  const elementwise *op = (const elementwise *)base;
  const lw_range length =
      lw_share(op->length.size, lw_take_digit(&index, op->length_pieces), op->length_pieces);
  const lw_range runs =
      lw_share(op->runs.size, lw_take_digit(&index, op->run_pieces), op->run_pieces);
  size_t at[3], step[3];
  for (int side = 0; side < 3; side++) {
    int32_t offset = op->walk.offset[side] + length.begin * op->length.step[side] +
                     runs.begin * op->runs.step[side];
    for (int32_t i = 0, rest = index; i < op->walk.rank; i++) {
      offset +=
          lw_take_digit(&rest, op->walk.dimensions[i].size) * op->walk.dimensions[i].step[side];
    }
    at[side] = (size_t)offset * op->element[side];
    step[side] = (size_t)op->runs.step[side] * op->element[side];
  }

  lw_map job = {op->walk.kind,
                op->walk.clamp,
                {lw_from(buffers->input, at[LW_FIRST]),
                 buffers->second ? lw_from(buffers->second, at[LW_SECOND]) : NULL},
                lw_to(buffers->output, at[LW_RESULT]),
                {step[LW_FIRST], step[LW_SECOND]},
                step[LW_RESULT],
                {op->length.step[LW_FIRST] == 0, op->length.step[LW_SECOND] == 0},
                (size_t)lw_length(length),
                (size_t)lw_length(runs)};
  if (op->element[LW_FIRST] != op->element[LW_RESULT]) {
    const lw_runs copy = {job.from[0], job.to, job.length, 1, 0, 0};
    (op->element[LW_RESULT] == sizeof(float) ? op->kernels->to_floats
                                             : op->kernels->from_floats)[LW_FLOAT16](&copy);
    return;
  }
  op->kernels->map(&job);
  lw_finish_runs(op->kernels, &base->epilogue, job);
}

static bool continues(const lw_dimension *inner, const lw_dimension *outer) {
  for (int side = 0; side < 3; side++) {
    if (outer->step[side] != (int64_t)inner->step[side] * inner->size) return false;
  }
  return true;
}

/* Orders the dimensions from the result's fastest, and joins those that continue each other. */
static void simplify(lw_walk *walk) {
  lw_dimension *list = walk->dimensions;
  int32_t rank = 0;
  for (int32_t i = 0; i < walk->rank; i++) {
    for (int32_t j = i + 1; j < walk->rank; j++) {
      if (list[j].step[LW_RESULT] >= list[i].step[LW_RESULT]) continue;
      const lw_dimension slower = list[i];
      list[i] = list[j];
      list[j] = slower;
    }
    if (rank > 0 && continues(&list[rank - 1], &list[i])) {
      list[rank - 1].size *= list[i].size;
    } else if (list[i].size > 1) {
      list[rank++] = list[i];
    }
  }
  walk->rank = rank;
}

/* Removes a dimension, or gives one of size 1 if `index` is past the last. */
static lw_dimension take_dimension(lw_walk *walk, int32_t index) {
  if (index >= walk->rank) return (lw_dimension){1, {1, 1, 1}};
  const lw_dimension taken = walk->dimensions[index];
  for (walk->rank--; index < walk->rank; index++)
    walk->dimensions[index] = walk->dimensions[index + 1];
  return taken;
}

lw_status lw_make_elementwise(lw_op_request *request, const lw_walk *walk) {
  elementwise *op = lw_allocate(sizeof *op);
  if (!op) return lw_fail_to_allocate(request->report);
  *op = (elementwise){.op.run = run_piece,
                      .kernels = request->kernels,
                      .walk = *walk,
                      .element = {lw_element_bytes(request->input.dtype), sizeof(float),
                                  lw_element_bytes(request->output.dtype)}};
  op->walk.clamp = lw_full_clamp(walk->clamp);
  simplify(&op->walk);
  const lw_dimension *list = op->walk.dimensions;
  const bool is_adjacent =
      list[0].step[LW_FIRST] <= 1 && list[0].step[LW_SECOND] <= 1 && list[0].step[LW_RESULT] == 1;
  op->length = take_dimension(&op->walk, is_adjacent ? 0 : LW_MAX_RANK);
  /* A handful of runs is not worth a call. */
  const bool skips = op->walk.rank > 1 && list[0].size < 8 && list[1].size > list[0].size;
  op->runs = take_dimension(&op->walk, skips);

  op->length_pieces = lw_divide_up(op->length.size, TASK_ELEMENTS);
  op->run_pieces =
      lw_min(lw_divide_up(op->runs.size * op->length.size, TASK_ELEMENTS), op->runs.size);
  int32_t outer = 1;
  for (int32_t i = 0; i < op->walk.rank; i++) outer *= list[i].size;
  op->op.tasks = outer * op->run_pieces * op->length_pieces;
  const float each = walk->kind == LW_MAP_EXP || walk->kind == LW_MAP_SIGMOID ? 24 : 4;
  op->op.cost =
      each * (float)(outer * op->runs.size * op->length.size) / (float)request->kernels->lanes;
  if (op->element[LW_FIRST] == op->element[LW_RESULT]) op->op.fuses = LW_FUSES_ACTIVATIONS;
  if (walk->kind <= LW_MAP_MUL) op->op.clamp = &op->walk.clamp;
  request->op = &op->op;
  return LW_OK;
}
