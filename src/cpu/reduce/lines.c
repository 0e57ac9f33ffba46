/* Softmax and the norms. The kernel needs a vector along each line, or across neighbouring lines.
 * Where there is neither, or lines are short, they are first interleaved in scratch. */
#include "cpu/map/epilogue.h"
#include "cpu/operators.h"

/* In floats. */
enum { BLOCK = 4096, COLUMN_BLOCK = 32768, SHORTEST_ROW = 24, CLASHING_STEP = 128 };

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_line_job job;
  lw_lines lines;
  int32_t width;         /* of the tensor's last dimension */
  int32_t column_pieces; /* that share the lines of one outer index */
  int32_t outers_at_once;
  int32_t staged_columns; /* at least this many go through scratch at once; 0 if none do */
  bool is_interleaved;
} line_op;

/* `count` lines from `first` on: whole vectors of them if they follow each other, or at most one.
 */
static void run_interleaved(const line_op *op, const lw_buffers *buffers, int32_t first,
                            int32_t count) {
  const size_t lanes = (size_t)op->kernels->lanes, length = (size_t)op->lines.length,
               inner = (size_t)op->lines.inner;
  const size_t vectors = ((size_t)count + lanes - 1) / lanes, vector = lanes * sizeof(float);
  lw_lane_copy copy = {
      .vectors = buffers->scratch, .vector_step = vectors * vector, .vector_row_step = vector};
  copy.rows = inner == 1 ? vectors : length;
  copy.row_step = inner == 1 ? length * vector : inner * sizeof(float);
  copy.length = inner == 1 ? length : 1;
  for (size_t lane = 0; lane < lanes; lane++) {
    const size_t line = (size_t)first + (lane < (size_t)count ? lane : 0);
    copy.offsets[lane] = (line / inner * inner * length + line % inner) * sizeof(float);
  }
  copy.rows_base = (void *)buffers->inputs[0];
  op->kernels->interleave[LW_FLOAT32](&copy);
  lw_line_job job = op->job;
  job.from = job.to = buffers->scratch;
  job.lines = vectors * lanes;
  job.step = vectors * vector;
  job.line_step = sizeof(float);
  op->kernels->normalise(&job);
  copy.rows_base = buffers->outputs[0];
  op->kernels->deinterleave[LW_FLOAT32](&copy);
}

/* Rows that are a multiple of CLASHING_STEP apart push each other out of the cache between the
 * kernel's passes, so it works on a copy in which they are adjacent. */
static void run_staged(const line_op *op, const lw_line_job *job, float *scratch) {
  const int32_t parts = lw_max((int32_t)job->lines / op->staged_columns, 1);
  for (int32_t part = 0; part < parts; part++) {
    const lw_range columns = lw_share((int32_t)job->lines, part, parts);
    lw_line_job copy = *job;
    copy.from = copy.to = scratch;
    copy.lines = (size_t)lw_length(columns);
    copy.step = copy.lines * sizeof(float);
    op->kernels->to_floats[LW_FLOAT32](&(lw_runs){job->from + columns.begin, scratch, copy.lines,
                                                  job->length, job->step, copy.step});
    op->kernels->normalise(&copy);
    op->kernels->from_floats[LW_FLOAT32](&(lw_runs){scratch, job->to + columns.begin, copy.lines,
                                                    job->length, copy.step, job->step});
  }
}

static void run_outers(const line_op *op, const lw_buffers *buffers, lw_range outers,
                       lw_range columns) {
  const int32_t lanes = op->kernels->lanes, inner = op->lines.inner,
                size = op->lines.length * inner;
  const int32_t start = outers.begin * size + columns.begin;
  lw_line_job job = op->job;
  job.from = (const float *)buffers->inputs[0] + start;
  job.to = (float *)buffers->outputs[0] + start;
  for (int32_t line = outers.begin * inner, count; op->is_interleaved && line < outers.end * inner;
       line += count) {
    const int32_t left = outers.end * inner - line;
    count = left < lanes ? left : inner == 1 ? left / lanes * lanes : lanes;
    run_interleaved(op, buffers, line, count);
  }
  job.lines = (size_t)(inner == 1 ? lw_length(outers) : lw_length(columns));
  if (op->staged_columns) {
    run_staged(op, &job, buffers->scratch);
  } else if (!op->is_interleaved) {
    op->kernels->normalise(&job);
  }
  lw_finish_runs(
      op->op.epilogue, 0, buffers,
      (lw_map){.to = job.to,
               .to_step = (size_t)op->width * sizeof(float),
               .length = (size_t)(op->column_pieces > 1 ? lw_length(columns) : op->width),
               .runs = (size_t)(lw_length(outers) * size / op->width)});
}

static void run_lines(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const line_op *op = (const line_op *)base;
  const int32_t blocks = lw_divide_up(op->lines.outer, op->outers_at_once);
  const lw_range parts = lw_share(blocks * op->column_pieces, task, base->tasks);
  for (int32_t part = parts.begin; part < parts.end; part++) {
    const int32_t first = part / op->column_pieces * op->outers_at_once;
    run_outers(op, buffers, (lw_range){first, lw_min(first + op->outers_at_once, op->lines.outer)},
               lw_share(op->lines.inner, part % op->column_pieces, op->column_pieces));
  }
}

lw_status lw_lower_lines(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_tensor_type *type = &node->outputs[0]->type;
  line_op *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  const int32_t lanes = job->kernels->lanes;
  const lw_lines lines = op->lines =
      lw_lines_of(type, node->attributes->axis, node->attributes->count);
  const bool is_norm = node->kind == LW_OP_LAYER_NORM || node->kind == LW_OP_RMS_NORM;
  const bool is_along_rows = lines.inner == 1;
  op->op.run = run_lines;
  op->kernels = job->kernels;
  op->width = lw_width(type);
  op->job = (lw_line_job){.kind = node->kind,
                          .parameter = is_norm ? node->attributes->alpha : node->attributes->beta,
                          .length = (size_t)lines.length,
                          .step = (size_t)lines.inner * sizeof(float),
                          .line_step = (size_t)(is_along_rows ? lines.length : 1) * sizeof(float)};
  op->is_interleaved =
      is_along_rows ? lines.length < lw_max(SHORTEST_ROW, 2 * lanes) : lines.inner < lanes;
  op->outers_at_once =
      is_along_rows || op->is_interleaved ? lw_max(BLOCK / (lines.length * lines.inner), 1) : 1;
  op->column_pieces = 1;
  /* An epilogue that reads rows needs each piece to lie within one. */
  if (!is_along_rows && !op->is_interleaved && (lines.inner == op->width || !op->op.epilogue))
    op->column_pieces = lw_max(
        lines.inner / lw_max(COLUMN_BLOCK / lines.length, LW_CACHE_LINE / (int32_t)sizeof(float)),
        1);
  if (op->is_interleaved)
    op->op.scratch_bytes = (uint64_t)lines.length *
                           (uint64_t)(is_along_rows ? op->outers_at_once + lanes : lanes) *
                           sizeof(float);
  if (lines.inner % CLASHING_STEP == 0 && lines.length > 4 && lines.length <= BLOCK) {
    op->staged_columns = lw_max(BLOCK / lines.length, LW_CACHE_LINE / (int32_t)sizeof(float));
    op->op.scratch_bytes = 2 * (uint64_t)(op->staged_columns * lines.length) * sizeof(float);
  }
  lw_cut_into_tasks(job, &op->op, lw_divide_up(lines.outer, op->outers_at_once) * op->column_pieces,
                    (is_norm ? 10.0F : 24.0F) * (float)lw_elements(type) / (float)lanes);
  return LW_OK;
}
