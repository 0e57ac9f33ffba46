#include "kernels/tiles.h"

/* Every row is cut the same way, so the cuts are worked out once, this many runs at a time. */
enum { RUN_BATCH = 8 };

typedef struct {
  const lw_tile *tile;
  size_t input, output; /* offsets within a row */
  lw_run run;
} placed_run;

/* The widest tile that fits, except that 14 outputs become 7 + 7 rather than 8 + 4 + 2. */
static const lw_tile *widest_tile(const lw_tile *tile, int32_t outputs) {
  while (tile->width > outputs) tile++;
  if (tile->width > 2 && outputs % tile->width != 0 && tile[1].width == tile->width - 1) {
    const int32_t count = lw_divide_up(outputs, tile->width);
    if (count * tile[1].width <= outputs) tile++;
  }
  return tile;
}

/* Cuts the next run from a row, starting at output `first`. */
static placed_run cut_run(const lw_block *block, const lw_tile *tiles, int32_t kernel,
                          int32_t first) {
  const lw_axis *x = &block->axis[LW_X];
  const int32_t overhang = kernel / 2;
  const lw_range taps = lw_taps(x, first);
  /* Tiles wider than 1 may hang over the input's ends by no more than their reach. */
  const lw_range wide =
      lw_inside(overhang - x->pad, x->stride, x->out, x->in + 2 * overhang - lw_span(x, 1) + 1);
  const int32_t outputs = first >= wide.begin && first < wide.end ? wide.end - first : 1;
  const lw_tile *tile = widest_tile(tiles, outputs);

  lw_run run = {.tiles = 1, .skip_left = taps.begin};
  run.skip_right = x->kernel - lw_taps(x, first + tile->width - 1).end;
  if (run.skip_left == 0 && run.skip_right == 0) {
    const int32_t unpadded = lw_interior(x).end - first;
    while ((run.tiles + 1) * tile->width <= unpadded &&
           widest_tile(tiles, outputs - run.tiles * tile->width) == tile) {
      run.tiles++;
    }
  }
  const int32_t cell = lw_length(taps) > 0 ? lw_cell(x, first, taps.begin) : 0;
  return (placed_run){tile, (size_t)cell * block->input_step[LW_X],
                      (size_t)first * block->output_step[LW_X], run};
}

bool lw_sweep_tiles(const lw_block *block, const lw_tile *tiles, int32_t kernel) {
  const lw_axis *y = &block->axis[LW_Y];
  for (int32_t column = 0; column < block->axis[LW_X].out;) {
    placed_run runs[RUN_BATCH];
    placed_run *end = runs;
    for (; end < runs + RUN_BATCH && column < block->axis[LW_X].out; end++) {
      *end = cut_run(block, tiles, kernel, column);
      column += end->run.tiles * end->tile->width;
    }
    for (int32_t row = 0; row < y->out; row++) {
      const lw_range rows = lw_taps(y, row);
      const int32_t cell = lw_length(rows) > 0 ? lw_cell(y, row, rows.begin) : 0;
      const float *input = block->input + (size_t)cell * block->input_step[LW_Y];
      float *output = block->output + (size_t)row * block->output_step[LW_Y];
      for (placed_run *placed = runs; placed < end; placed++) {
        placed->run.input = input + placed->input;
        placed->run.output = output + placed->output;
        placed->run.rows = rows;
        if (!placed->tile->function(block, &placed->run)) return false;
      }
    }
  }
  return true;
}
