/* Packs a recurrent layer's weights, and takes its sequences through their steps. */
#include "cpu/recurrent/recurrent.h"
#include "cpu/operators.h"
#include "graph/constants.h"

/* Fills some parts of each row from an input, if it is there. `at` and `pitch` count parts too. */
static void load(const lw_sequences *group, int32_t to, int32_t parts, const float *input,
                 int32_t at, int32_t pitch) {
  const lw_recurrent *op = group->op;
  if (!input) return;
  op->kernels->to_floats[LW_FLOAT32](
      &(lw_runs){input + at * op->units, lw_row_part(group, to), (size_t)(parts * op->units),
                 (size_t)group->count, (size_t)(pitch * op->units) * sizeof(float), op->row_bytes});
}

static void store(const lw_sequences *group, int32_t part, float *output, int32_t at) {
  const lw_recurrent *op = group->op;
  op->kernels->to_floats[LW_FLOAT32](&(lw_runs){lw_row_part(group, part), output + at * op->units,
                                                (size_t)op->units, (size_t)group->count,
                                                op->row_bytes, (size_t)op->units * sizeof(float)});
}

static void run_sequences(const lw_recurrent *op, const lw_buffers *buffers, int32_t direction,
                          lw_range sequences, int32_t length) {
  const float *extra = buffers->inputs[op->is_lstm ? 4 : 2];
  const lw_sequences group = {op, op->weights + (size_t)direction * op->direction_floats,
                              buffers->scratch, lw_length(sequences), extra != NULL};
  const int32_t gates = op->is_lstm ? 4 : 3, state = direction * op->batch + sequences.begin,
                states = op->directions * op->batch;
  const bool runs_backwards = op->directions == 2 ? direction == 1 : op->reverses;
  op->kernels->zero(group.rows, (size_t)group.count * op->row_bytes / sizeof(float));
  for (int32_t step = length; step < op->steps; step++)
    store(&group, LW_HIDDEN, buffers->outputs[0], step * states + state);
  load(&group, LW_EXTRA, 3, extra, 3 * direction, 0);
  /* As in ONNX Runtime, a sequence whose given length is 0 also has last states of zeros. */
  if (length > 0 || !buffers->inputs[op->is_lstm ? 5 : 4]) {
    load(&group, LW_HIDDEN, 1, buffers->inputs[op->is_lstm ? 2 : 3], state, 1);
    if (op->is_lstm) load(&group, LW_CELL, 1, buffers->inputs[3], state, 1);
  }

  for (int32_t i = 0; i < length; i++) {
    const int32_t step = runs_backwards ? length - 1 - i : i,
                  given = step * states + sequences.begin * op->directions + direction;
    load(&group, LW_GIVEN, gates, buffers->inputs[0], given * gates, op->directions * gates);
    (op->is_lstm ? lw_step_lstm : lw_step_gru)(&group);
    store(&group, LW_HIDDEN, buffers->outputs[0], step * states + state);
  }
  store(&group, LW_HIDDEN, buffers->outputs[1], state);
  if (op->is_lstm) store(&group, LW_CELL, buffers->outputs[2], state);
}

static void run_group(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const lw_recurrent *op = (const lw_recurrent *)base;
  const lw_range own = lw_share(op->batch, task % op->groups, op->groups);
  const int32_t *lengths = buffers->inputs[op->is_lstm ? 5 : 4];
  for (int32_t first = own.begin, end; first < own.end; first = end) {
    for (end = first + 1; end < own.end && (!lengths || lengths[end] == lengths[first]);) end++;
    run_sequences(op, buffers, task / op->groups, (lw_range){first, end},
                  lengths ? lw_max(lw_min(lengths[first], op->steps), 0) : op->steps);
  }
}

/* Rows of R become the columns of lw_gemm's panels. The last one fills up the last vector. */
static void pack_gates(const lw_recurrent *op, const float *from, int32_t gates, float *to) {
  const lw_kernels *kernels = op->kernels;
  const int32_t lanes = kernels->lanes, vectors = lw_gate_vectors(op, gates);
  lw_lane_copy copy = {.rows_base = (void *)from, .rows = 1, .length = (size_t)op->units};
  for (int32_t first = 0, width; first < vectors; first += width) {
    width = lw_panel_width(kernels->panel_vectors, vectors - first);
    copy.vector_step = (size_t)(width * lanes) * sizeof(float);
    for (int32_t i = 0; i < width; i++) {
      for (int32_t lane = 0; lane < lanes; lane++) {
        const int32_t row = lw_min((first + i) * lanes + lane, gates * op->units - 1);
        copy.offsets[lane] = (size_t)(row * op->units) * sizeof(float);
      }
      copy.vectors = to + (first * op->units + i) * lanes;
      kernels->interleave[LW_FLOAT32](&copy);
    }
  }
  kernels->flush_subnormals(to, (size_t)vectors * copy.length);
}

static lw_status pack(const lw_lowering *job, const void *context, void *packed) {
  const lw_recurrent *op = context;
  const float *from = lw_evaluate(job->graph, job->node->inputs[1]);
  float *to = packed;
  for (int32_t i = 0; from && i < op->directions * (op->is_lstm ? 1 : 2); i++) {
    const int32_t gates = op->is_lstm ? 4 : 2 - i % 2;
    pack_gates(op, from, gates, to);
    from += gates * op->units * op->units;
    to += lw_gate_floats(op, gates);
  }
  return job->graph->status;
}

lw_status lw_lower_recurrent(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_attributes *attributes = node->attributes;
  const int32_t *shape = node->outputs[0]->type.shape;
  lw_recurrent *op = lw_add_op(job, sizeof *op, 1 << 1);
  if (!op) return job->graph->status;
  *op = (lw_recurrent){.op.run = run_group,
                       .kernels = job->kernels,
                       .is_lstm = node->kind == LW_OP_LSTM,
                       .reverses = attributes->reverses,
                       .couples_gates = attributes->couples_gates,
                       .resets_after = attributes->resets_after,
                       .bound = {attributes->alpha > 0, -attributes->alpha, attributes->alpha},
                       .cell_bound = {attributes->beta > 0, -attributes->beta, attributes->beta},
                       .steps = shape[0],
                       .directions = shape[1],
                       .batch = shape[2],
                       .units = shape[3]};
  op->row_bytes =
      (size_t)lw_whole_lines((uint64_t)(LW_ROW_PARTS * op->units + LW_MAX_LANES) * sizeof(float));
  op->direction_floats =
      op->is_lstm ? lw_gate_floats(op, 4) : lw_gate_floats(op, 2) + lw_gate_floats(op, 1);

  /* A step is too short to share, so threads take directions and sequences. A group reads the
   * weights once for all its rows. */
  op->op.cost = (float)lw_elements(&node->inputs[0]->type) * (float)(op->units + 32) /
                (float)op->kernels->lanes;
  const int32_t threads = lw_useful_threads(job->threads, op->op.cost);
  op->groups = lw_max(lw_min(lw_divide_up(threads, op->directions), op->batch),
                      lw_divide_up(op->batch, 4 * op->kernels->tile_rows));
  op->op.tasks = op->directions * op->groups;
  op->op.scratch_bytes = (uint64_t)lw_divide_up(op->batch, op->groups) * op->row_bytes;
  op->weights = lw_pack(job, lw_mix(node->inputs[1]->identity, node->kind),
                        (uint64_t)op->directions * op->direction_floats * sizeof(float), pack, op);
  return job->graph->status;
}
