/* The outputs that Winograd would spoil: which they are, and their direct convolution. They are
 * gathered from the whole block, so that many share each pass over the filter. */
#include "cpu/conv/conv.h"

enum {
  BATCH = 64,
  MOST_TAPS = 25,
  SHORTEST_RUN_IN_PLACE = 6,
  /* The transforms' roundings weigh as much as this many of a sum's. */
  TRANSFORM_ROUNDINGS = 12,
};

#define LARGEST_LIMIT 32.0F

/* Along either axis, a tile's inner outputs get under half the error of its first and last. */
float lw_unevenness_limit(const lw_winograd *tile, int32_t additions, int32_t inner_axes) {
  const float limit =
      tile->allowance * (float)(1 << inner_axes) / (float)(TRANSFORM_ROUNDINGS + additions);
  return limit < LARGEST_LIMIT ? limit : LARGEST_LIMIT;
}

static int32_t batch_size(const lw_conv *op) {
  return lw_min(op->extent[LW_Y] * op->extent[LW_X], BATCH);
}

uint64_t lw_uneven_scratch_bytes(const lw_conv *op) {
  const uint64_t judging = lw_judged_cells(op->extent);
  const uint64_t redoing = (uint64_t)batch_size(op) * ((uint64_t)op->depth + (uint64_t)op->columns);
  return (judging > redoing ? judging : redoing) * sizeof(float);
}

/* How many outputs may be redone in a tile that is still worth its transforms. Fewer where a
 * product is narrow, as Winograd then gains little and gathering a window costs as much as
 * multiplying it. */
static int32_t most_redone(const lw_conv *op) {
  enum { NARROW_VECTORS = 4 };
  const int32_t outputs = op->winograd->outputs * op->winograd->outputs;
  return outputs / (op->vectors > NARROW_VECTORS ? 3 : 6);
}

bool lw_find_uneven(const lw_conv_part *part, int32_t tiles, lw_tile_outputs *uneven) {
  const lw_conv *op = part->op;
  const lw_view *input = &part->region.input;
  lw_judgement job = {.axis = part->region.axis,
                      .input = (const float *)input->data,
                      .input_step = input->step,
                      .channels = (size_t)op->inputs,
                      .outputs = op->winograd->outputs,
                      .scratch = (int32_t *)part->scratch,
                      .uneven = uneven};
  const int32_t additions = lw_winograd_additions(op->winograd, op->inputs);
  for (int32_t i = 0; i < 3; i++) job.limits[i] = lw_unevenness_limit(op->winograd, additions, i);
  op->kernels->judge_tiles(&job);

  bool has_any = false;
  for (int32_t tile = 0; tile < tiles; tile++) {
    if (!uneven[tile]) continue;
    has_any = true;
    if (__builtin_popcountll(uneven[tile]) > most_redone(op)) uneven[tile] = LW_WHOLE_TILE;
  }
  return has_any;
}

/* Runs of neighbouring outputs, whose windows are the rows of a matrix at the start of scratch. */
typedef struct {
  int32_t runs, outputs;
  struct {
    int32_t row;
    lw_range columns;
  } run[BATCH];
} batch;

static void convolve_batch(const lw_conv_part *part, batch *gathered) {
  const lw_conv *op = part->op;
  lw_gemm gemm = lw_window_product(part);
  gemm.rows = gathered->outputs;
  gemm.c = part->scratch + (size_t)batch_size(op) * (size_t)op->depth;
  gemm.c_step = (size_t)op->columns * sizeof(float);
  op->kernels->multiply(&gemm);

  const lw_range columns = lw_columns_of(op, part->panels);
  lw_runs results = {.from = gemm.c + columns.begin,
                     .length = (size_t)lw_length(columns),
                     .from_step = gemm.c_step,
                     .to_step = part->region.output.step[LW_X]};
  for (int32_t i = 0; i < gathered->runs; i++) {
    results.runs = (size_t)lw_length(gathered->run[i].columns);
    results.to =
        lw_pixel(&part->region.output, gathered->run[i].row, gathered->run[i].columns.begin) +
        columns.begin;
    op->kernels->to_floats[LW_FLOAT32](&results);
    results.from = lw_from(results.from, results.runs * results.from_step);
  }
  gathered->runs = gathered->outputs = 0;
}

static void gather(const lw_conv_part *part, int32_t row, lw_range columns, batch *gathered) {
  while (columns.begin < columns.end) {
    const int32_t count = lw_min(lw_length(columns), batch_size(part->op) - gathered->outputs);
    const lw_range run = {columns.begin, columns.begin + count};
    lw_copy_windows(part, row, run,
                    part->scratch + (size_t)gathered->outputs * (size_t)part->op->depth);
    gathered->run[gathered->runs].row = row;
    gathered->run[gathered->runs++].columns = run;
    gathered->outputs += count;
    columns.begin = run.end;
    if (gathered->outputs == batch_size(part->op)) convolve_batch(part, gathered);
  }
}

/* With a small filter, copying a window would take about as long as multiplying it. */
static void take_run(const lw_conv_part *part, int32_t row, lw_range run, batch *gathered) {
  const lw_region *region = &part->region;
  const lw_axis *y = &region->axis[LW_Y], *x = &region->axis[LW_X];
  if (lw_length(run) >= SHORTEST_RUN_IN_PLACE && lw_has_small_filter(part->op)) {
    const lw_range interior = lw_interior(x);
    const lw_range inner = {lw_max(run.begin, interior.begin), lw_min(run.end, interior.end)};
    if (lw_length(inner) >= SHORTEST_RUN_IN_PLACE && lw_holds(lw_interior(y), row)) {
      size_t starts[MOST_TAPS];
      lw_gemm gemm = lw_window_product(part);
      lw_find_pieces(part, starts, &gemm);
      gemm.a = lw_pixel(&region->input, lw_cell(y, row, 0), lw_cell(x, inner.begin, 0));
      gemm.a_step = region->input.step[LW_X];
      gemm.c = lw_pixel(&region->output, row, inner.begin);
      gemm.c_step = region->output.step[LW_X];
      gemm.rows = lw_length(inner);
      part->op->kernels->multiply(&gemm);
      gather(part, row, (lw_range){run.begin, inner.begin}, gathered);
      run.begin = inner.end;
    }
  }
  gather(part, row, run, gathered);
}

void lw_convolve_uneven(const lw_conv_part *part, const lw_tile_outputs *uneven) {
  const int32_t side = part->op->winograd->outputs, width = part->region.axis[LW_X].out;
  batch gathered;
  gathered.runs = gathered.outputs = 0;
  for (int32_t row = 0; row < part->region.axis[LW_Y].out; row++) {
    const lw_tile_outputs *tile = uneven + row / side * lw_divide_up(width, side);
    const lw_tile_outputs first = lw_tile_output(row % side, 0);
    lw_range run = {0, 0};
    for (int32_t left = 0; left < width; left += side, tile++) {
      const int32_t end = lw_min(left + side, width), step = *tile == LW_WHOLE_TILE ? side : 1;
      for (int32_t column = left; *tile && column < end; column += step) {
        if (!(*tile & first << (column - left))) continue;
        if (column > run.end) {
          take_run(part, row, run, &gathered);
          run.begin = column;
        }
        run.end = lw_min(column + step, end);
      }
    }
    take_run(part, row, run, &gathered);
  }
  if (gathered.outputs > 0) convolve_batch(part, &gathered);
}
