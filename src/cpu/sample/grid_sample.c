/* Samples an NHWC image where a grid says. Each pixel's taps are found once for all its channels.
 */
#include "cpu/operators.h"

enum { MOST_SIDE = 4, BLOCK_TAPS = 256 };

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  int32_t batch, size[2], channels, pixels; /* the last is of one image's result */
  int32_t side;                             /* of the square of taps */
  lw_border border;
  bool aligns;
} grid_sample;

typedef struct {
  int32_t cells[MOST_SIDE];
  float weights[MOST_SIDE];
} axis_taps;

/* The cell inside that stands for one outside. */
static int32_t bring_inside(const grid_sample *op, int32_t cell, int32_t size) {
  if (op->border != LW_BORDER_REFLECT || size == 1) return cell < 0 ? 0 : size - 1;
  const int32_t period = 2 * (size - op->aligns), phase = (cell % period + period) % period;
  return phase < size ? phase : period - phase - !op->aligns;
}

static void locate(const grid_sample *op, float coordinate, int32_t size, axis_taps *taps) {
  const float far = 1 << 30, given = op->aligns ? (coordinate + 1) / 2 * (float)(size - 1)
                                                : ((coordinate + 1) * (float)size - 1) / 2;
  const float place = given > far ? far : given > -far ? given : -far; /* NaN lies before all */
  int32_t first = (int32_t)place;
  first -= (float)first > place;
  const float past = place - (float)first, rest = 1 - past;
  float *weights = taps->weights;
  if (op->side == 1) {
    first += past > 0.5F || (past == 0.5F && first % 2 != 0);
    weights[0] = 1;
  } else if (op->side == 2) {
    weights[0] = rest;
    weights[1] = past;
  } else {
    const float a = -0.75F;
    first--;
    weights[0] = a * past * rest * rest;
    weights[1] = ((a + 2) * past - (a + 3)) * past * past + 1;
    weights[2] = ((a + 2) * rest - (a + 3)) * rest * rest + 1;
    weights[3] = a * rest * past * past;
  }
  for (int32_t i = 0; i < op->side; i++) {
    const int32_t cell = first + i;
    const bool is_inside = cell >= 0 && cell < size;
    taps->cells[i] = is_inside ? cell : bring_inside(op, cell, size);
    if (!is_inside && op->border == LW_BORDER_CONSTANT) weights[i] = 0;
  }
}

static void run_pixels(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const grid_sample *op = (const grid_sample *)base;
  const lw_range pixels = lw_share(op->batch * op->pixels, task, base->tasks);
  const int32_t side = op->side, width = op->size[LW_X];
  int32_t indices[BLOCK_TAPS];
  float weights[BLOCK_TAPS];
  lw_weighing job = {.indices = indices,
                     .weights = weights,
                     .size = op->size[LW_Y] * width,
                     .length = (size_t)op->channels,
                     .taps = (size_t)(side * side)};
  for (int32_t first = pixels.begin, count; first < pixels.end; first += count) {
    count = lw_min(lw_min(op->pixels - first % op->pixels, pixels.end - first),
                   BLOCK_TAPS / (side * side));
    const float *grid = (const float *)buffers->inputs[1] + 2 * first;
    for (int32_t pixel = 0, tap = 0; pixel < count; pixel++) {
      axis_taps columns, rows;
      locate(op, *grid++, width, &columns);
      locate(op, *grid++, op->size[LW_Y], &rows);
      for (int32_t y = 0; y < side; y++) {
        for (int32_t x = 0; x < side; x++, tap++) {
          indices[tap] = rows.cells[y] * width + columns.cells[x];
          weights[tap] = rows.weights[y] * columns.weights[x];
        }
      }
    }
    job.from = (const float *)buffers->inputs[0] + first / op->pixels * job.size * op->channels;
    job.to = (float *)buffers->outputs[0] + first * op->channels;
    job.outputs = (size_t)count;
    op->kernels->weigh(&job);
  }
}

lw_status lw_lower_grid_sample(const lw_lowering *job) {
  const lw_attributes *attributes = job->node->attributes;
  const int32_t *input = job->node->inputs[0]->type.shape;
  grid_sample *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  *op = (grid_sample){.op.run = run_pixels,
                      .kernels = job->kernels,
                      .batch = input[0],
                      .size = {input[1], input[2]},
                      .channels = input[3],
                      .pixels = lw_count(job->node->outputs[0]->type.shape + 1, 2),
                      .side = attributes->interpolation == LW_INTERPOLATION_NEAREST ? 1
                              : attributes->interpolation == LW_INTERPOLATION_CUBIC ? MOST_SIDE
                                                                                    : 2,
                      .border = attributes->border,
                      .aligns = attributes->corners == LW_CORNERS_ALIGN};
  const int32_t pixels = op->batch * op->pixels, vectors = op->channels / op->kernels->lanes;
  lw_cut_into_tasks(job, &op->op, pixels,
                    (float)pixels * (float)(op->side * op->side) * (float)(40 + 3 * vectors));
  return LW_OK;
}
