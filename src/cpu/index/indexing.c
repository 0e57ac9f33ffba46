/* The gathers and scatters. Each pairs the runs of a dense tensor, its result or its updates, with
 * runs of the indexed one. */
#include "cpu/index/elements.h"
#include "cpu/map/integers.h"
#include "cpu/operators.h"

#include <string.h>

/* An axis along which the dense tensor has its runs, and the steps in the other two tensors. */
typedef struct {
  int32_t size, data_step, index_step;
} dimension;

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_dtype dtype;
  bool scatters, has_wide_indices;
  lw_link reduction;
  int32_t elements, runs, length; /* of the indexed tensor; of the dense one; of a run */
  size_t element_bytes;
  int32_t rank;
  dimension dimensions[LW_MAX_RANK]; /* from the fastest */
  int32_t coordinates;               /* that pick one run */
  int32_t sizes[LW_MAX_RANK];        /* of the neighbouring axes that they index */
  int32_t step;                      /* along the last of those */
} indexing;

/* Engines make a call of each memcpy whose size is not known, and a slow one in shared memory. */
static void copy(const indexing *op, void *to, const void *from, int32_t count) {
  const size_t bytes = (size_t)count * op->element_bytes;
  if (op->element_bytes < sizeof(float)) {
    memcpy(to, from, bytes);
  } else {
    op->kernels->to_floats[LW_FLOAT32](&(lw_runs){from, to, bytes / sizeof(float), 1, 0, 0});
  }
}

static void combine(const indexing *op, void *to, const void *from) {
  if (op->dtype == LW_FLOAT32) {
    op->kernels->map(&(lw_map){.kind = op->reduction.kind,
                               .count = 2,
                               .clamp = op->reduction.clamp,
                               .from = {to, from},
                               .to = to,
                               .length = (size_t)op->length,
                               .runs = 1});
    return;
  }
  for (int32_t i = 0; i < op->length; i++) {
    const int64_t a = lw_key_at(to, op->dtype, i), b = lw_key_at(from, op->dtype, i);
    lw_set_integer(to, op->dtype, i, (uint64_t)lw_apply_to_integers(op->reduction.kind, a, b, 0));
  }
}

/* Moves some runs along the fastest dimension. `data` and `index` are those of the first. */
static void move_runs(const indexing *op, const lw_buffers *buffers, lw_range runs, int32_t data,
                      int32_t index) {
  const size_t bytes = (size_t)op->length * op->element_bytes;
  const void *indices = buffers->inputs[1];
  const char *source = buffers->inputs[op->scatters ? 2 : 0];
  for (int32_t run = runs.begin; run < runs.end; run++) {
    int32_t chosen = 0;
    for (int32_t i = 0; i < op->coordinates; i++) {
      const int64_t given = op->has_wide_indices ? ((const int64_t *)indices)[index + i]
                                                 : ((const int32_t *)indices)[index + i];
      chosen = chosen * op->sizes[i] + lw_clamp_index(given, op->sizes[i]);
    }
    const size_t indexed = (size_t)(data + chosen * op->step) * op->element_bytes,
                 dense = (size_t)run * bytes;
    const char *from = source + (op->scatters ? dense : indexed);
    char *to = (char *)buffers->outputs[0] + (op->scatters ? indexed : dense);
    if (op->reduction.kind) {
      combine(op, to, from);
    } else if (bytes == sizeof(float)) {
      memcpy(to, from, sizeof(float));
    } else {
      copy(op, to, from, op->length);
    }
    data += op->dimensions[0].data_step;
    index += op->dimensions[0].index_step;
  }
}

static void run_task(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const indexing *op = (const indexing *)base;
  const lw_range runs = lw_share(op->runs, task, base->tasks);
  if (op->scatters) copy(op, buffers->outputs[0], buffers->inputs[0], op->elements);
  for (int32_t run = runs.begin, end; run < runs.end; run = end) {
    int32_t data = 0, index = 0;
    for (int32_t i = 0, rest = run; i < op->rank; i++) {
      const int32_t digit = lw_take_digit(&rest, op->dimensions[i].size);
      data += digit * op->dimensions[i].data_step;
      index += digit * op->dimensions[i].index_step;
    }
    const int32_t row = op->dimensions[0].size;
    end = lw_min(runs.end, run - run % row + row);
    move_runs(op, buffers, (lw_range){run, end}, data, index);
  }
}

static void add_dimension(indexing *op, int32_t size, int32_t data_step, int32_t index_step) {
  op->runs *= size;
  if (size != 1) op->dimensions[op->rank++] = (dimension){size, data_step, index_step};
}

lw_status lw_lower_indexing(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_tensor_type *input = &node->inputs[0]->type, *indices = &node->inputs[1]->type;
  const bool has_rows = node->kind == LW_OP_GATHER_ND || node->kind == LW_OP_SCATTER_ND;
  const int32_t batch = node->attributes->count, axis = has_rows ? batch : node->attributes->axis;
  indexing *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  op->op.run = run_task;
  op->kernels = job->kernels;
  op->dtype = input->dtype;
  op->element_bytes = lw_element_bytes(input->dtype);
  op->elements = lw_elements(input);
  op->has_wide_indices = indices->dtype == LW_INT64;
  op->scatters = node->input_count > 2;
  if (op->scatters) op->reduction.kind = node->attributes->reduction;
  op->reduction.clamp = lw_full_clamp(op->reduction.clamp);
  op->coordinates = has_rows ? lw_width(indices) : 1;
  for (int32_t i = 0; i < op->coordinates; i++) op->sizes[i] = input->shape[axis + i];
  const lw_lines lines = lw_lines_of(input, axis, op->coordinates);
  op->step = lines.inner;
  op->runs = op->length = op->dimensions[0].size = 1;

  if (has_rows || node->kind == LW_OP_GATHER) {
    const int32_t choices = lw_count(indices->shape + batch, indices->rank - has_rows - batch),
                  between = lw_count(input->shape + batch, axis - batch),
                  span = lines.length * lines.inner;
    op->length = lines.inner;
    add_dimension(op, choices, 0, op->coordinates);
    add_dimension(op, between, span, 0);
    add_dimension(op, lw_count(input->shape, batch), between * span, choices * op->coordinates);
  } else {
    for (int32_t i = indices->rank - 1; i >= 0; i--)
      add_dimension(op, indices->shape[i], i == axis ? 0 : lw_elements_after(input, i), op->runs);
  }
  /* Updates may meet, and must then come in order. */
  lw_cut_into_tasks(job, &op->op, op->scatters ? 1 : op->runs,
                    (float)op->runs * (16 + (float)op->length / 2));
  return LW_OK;
}
