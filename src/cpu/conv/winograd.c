/* Winograd convolution of one block: every tile to its points, one matrix product per point, and
 * the products back to outputs. Scratch holds [point][tile][channel], for inputs and products.
 * Tiles whose data are uneven are left out, and done directly. */
#include "base/memory.h"
#include "cpu/conv/conv.h"

/* The transforms need at least a vector of channels. */
static int32_t tile_inputs(const lw_conv *op) { return lw_max(op->inputs, op->kernels->lanes); }

/* Bytes between points. An odd count of cache lines spreads them over the cache's sets. */
static uint64_t point_step(int32_t tiles, int32_t channels) {
  return lw_whole_lines((uint64_t)tiles * (uint64_t)channels * sizeof(float)) | LW_CACHE_LINE;
}

uint64_t lw_lay_out_winograd(lw_conv *op, int32_t tiles) {
  const int32_t side = lw_winograd_side(op->winograd), outputs = op->winograd->outputs;
  const uint64_t points = (uint64_t)side * (uint64_t)side;
  const uint64_t inputs = points * point_step(tiles, tile_inputs(op));
  const uint64_t windows = (uint64_t)(outputs * outputs) * (uint64_t)op->depth * sizeof(float);
  /* A tile that is redone directly puts its windows where the inputs were. */
  const uint64_t products = lw_whole_lines(inputs > windows ? inputs : windows);
  /* The products have one more point, for the parts of long sums. */
  const uint64_t spare_tile = products + (points + 1) * point_step(tiles, op->columns);
  const uint64_t end =
      spare_tile + points * (uint64_t)lw_max(tile_inputs(op), op->columns) * sizeof(float);
  const uint64_t redoing = lw_uneven_scratch_bytes(op);
  const uint64_t uneven = lw_whole_lines(end > redoing ? end : redoing);
  op->products = (size_t)products;
  op->spare_tile = (size_t)spare_tile;
  op->uneven = (size_t)uneven;
  return uneven + (uint64_t)tiles * sizeof(lw_tile_outputs);
}

static void set_steps(size_t step[2], const lw_view *view) {
  step[LW_Y] = view->step[LW_Y];
  step[LW_X] = view->step[LW_X];
}

static void set_point_steps(size_t step[2], int32_t side, size_t point) {
  step[LW_Y] = (size_t)side * point;
  step[LW_X] = point;
}

/* The cells under the tile whose first output is `at`: in place, or else padded in scratch. */
static lw_view input_tile(const lw_conv_part *part, const int32_t at[2]) {
  const lw_conv *op = part->op;
  const lw_region *region = &part->region;
  const int32_t side = lw_winograd_side(op->winograd), size[] = {side, side};
  float *spare = lw_to(part->scratch, op->spare_tile);
  if (op->inputs < tile_inputs(op)) {
    op->kernels->zero(spare, (size_t)(side * side) * (size_t)tile_inputs(op));
  } else if (lw_is_unpadded(region, at, size)) {
    return lw_view_at(region->input, lw_cell(&region->axis[LW_Y], at[LW_Y], 0),
                      lw_cell(&region->axis[LW_X], at[LW_X], 0));
  }
  return lw_stage_padded(op->kernels, region, at, size, (lw_range){0, op->inputs}, spare,
                         tile_inputs(op));
}

/* `products` starts at the group's first channel.
 * NOLINTNEXTLINE(misc-no-recursion): it calls itself only for single panels, which do not. */
static void write_tile(const lw_conv_part *part, const int32_t at[2],
                       const lw_transform *products) {
  const lw_conv *op = part->op;
  const lw_range columns = lw_columns_of(op, part->panels);
  const int32_t outputs = op->winograd->outputs, first = columns.begin;
  lw_transform job = *products;
  job.from += first;
  job.bias += first;
  job.channels = (size_t)lw_length(columns);
  lw_range ranges[2];
  int32_t size[2];
  for (int i = LW_Y; i <= LW_X; i++) {
    ranges[i] = (lw_range){at[i], lw_min(at[i] + outputs, part->region.axis[i].out)};
    size[i] = lw_length(ranges[i]);
  }
  lw_view target = lw_view_at(part->region.output, at[LW_Y], at[LW_X]);
  target.data += (size_t)first * sizeof(float);
  const bool is_whole = size[LW_Y] == outputs && size[LW_X] == outputs;
  lw_view written = is_whole ? target
                             : lw_pixel_view(lw_to(part->scratch, op->spare_tile),
                                             (int32_t[]){outputs, outputs}, (int32_t)job.channels);
  job.to = (float *)written.data;
  set_steps(job.to_step, &written);

  if (op->winograd->output(&job)) {
    written.size[LW_Y] = size[LW_Y];
    written.size[LW_X] = size[LW_X];
    if (!is_whole)
      lw_stage(op->kernels, &written, (lw_range){0, (int32_t)job.channels}, 1, &target);
    return;
  }

  /* A sum has overflowed, or a weight is not finite. Each panel is judged by itself, so that no
   * result depends on which ones a thread was given. */
  lw_conv_part piece = *part;
  if (lw_length(part->panels) == 1) {
    piece.region = lw_subregion(&part->region, ranges);
    lw_convolve_directly(&piece);
    return;
  }
  for (int32_t panel = part->panels.begin; panel < part->panels.end; panel++) {
    piece.panels = (lw_range){panel, panel + 1};
    write_tile(&piece, at, products);
  }
}

/* Multiplies `rows` tiles by the filter at one point. The parts of the sum go to `products` and
 * `spare` by turns, as ragged vectors overlap and so cannot be added to in place. */
static void multiply_point(const lw_conv_part *part, const float *sources, const float *weights,
                           int32_t rows, float *products, float *spare) {
  const lw_conv *op = part->op;
  const int32_t longest = lw_winograd_sum(op->winograd, op->inputs);
  lw_gemm gemm = {.a_step = (size_t)tile_inputs(op) * sizeof(float),
                  .c_step = (size_t)op->columns * sizeof(float),
                  .rows = rows,
                  .columns = op->columns,
                  .vectors = lw_vectors_of(op, part->panels)};
  for (int32_t first = 0; first < op->inputs; first += longest) {
    const int32_t later_parts = (op->inputs - 1 - first) / longest;
    gemm.a = sources + first;
    gemm.b = weights + lw_packed_floats(op, first);
    gemm.depth = (size_t)lw_min(longest, op->inputs - first);
    gemm.addend = gemm.c;
    gemm.c = later_parts % 2 ? spare : products;
    op->kernels->multiply(&gemm);
  }
}

void lw_convolve_by_winograd(const lw_conv_part *part) {
  const lw_conv *op = part->op;
  const int32_t side = lw_winograd_side(op->winograd), outputs = op->winograd->outputs;
  const int32_t across = lw_divide_up(part->region.axis[LW_X].out, outputs);
  const int32_t tiles = across * lw_divide_up(part->region.axis[LW_Y].out, outputs);
  const size_t input_step = (size_t)point_step(tiles, tile_inputs(op)),
               product_step = (size_t)point_step(tiles, op->columns);
  float *products = lw_to(part->scratch, op->products);
  lw_tile_outputs *uneven = (lw_tile_outputs *)lw_to(part->scratch, op->uneven);
  const bool has_uneven = lw_find_uneven(part, tiles, uneven);

  lw_transform job = {
      .to = part->scratch, .channels = (size_t)tile_inputs(op), .clamp = part->clamp};
  set_point_steps(job.to_step, side, input_step);
  int32_t rows = 0;
  for (int32_t tile = 0; tile < tiles; tile++) {
    if (uneven[tile] == LW_WHOLE_TILE) continue;
    const lw_view cells =
        input_tile(part, (int32_t[]){tile / across * outputs, tile % across * outputs});
    job.from = (const float *)cells.data;
    set_steps(job.from_step, &cells);
    op->winograd->input(&job);
    job.to += job.channels;
    rows++;
  }

  const size_t point_filter = lw_packed_floats(op, op->inputs),
               points = (size_t)side * (size_t)side;
  for (size_t point = 0; rows > 0 && point < points; point++) {
    multiply_point(part, lw_from(part->scratch, point * input_step),
                   op->transformed + ((size_t)part->group * points + point) * point_filter, rows,
                   lw_to(products, point * product_step), lw_to(products, points * product_step));
  }

  job.from = products;
  job.bias = op->bias + (size_t)part->group * (size_t)op->columns;
  set_point_steps(job.from_step, side, product_step);
  for (int32_t tile = 0; tile < tiles; tile++) {
    if (uneven[tile] == LW_WHOLE_TILE) continue;
    write_tile(part, (int32_t[]){tile / across * outputs, tile % across * outputs}, &job);
    job.from += op->columns;
  }
  if (has_uneven) lw_convolve_uneven(part, uneven);
}
