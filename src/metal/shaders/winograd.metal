// The source and destination transforms of Winograd's F(2x2, 3x3) and F(2x2, 5x5), whose tiles have
// a SIDE of 4 and 6 points. A thread takes one slice of one tile. The loops have constant bounds,
// so that a compiler can unroll them and keep only the terms that are not zero.
//
// After its points, each tile's source has the largest magnitude in each of its four windows.

constant float source_rows_4[4][4] = LW_WINOGRAD_4_INPUT;
constant float source_rows_6[6][6] = LW_WINOGRAD_6_INPUT;
constant float points_4[3] = LW_WINOGRAD_4_POINTS;
constant float points_6[5] = LW_WINOGRAD_6_POINTS;

static float source_factor(int side, int point, int cell) {
  if (side == 4) return source_rows_4[point][cell];
  return source_rows_6[point][cell];
}

static float destination_factor(int side, int output, int point) {
  if (point == side - 1) return float(output);
  if (output == 0) return 1.0F;
  if (side == 4) return points_4[point];
  return points_6[point];
}

static float4 add_term(float4 sum, float factor, float4 term) {
  if (factor == 0.0F) return sum;
  return sum + factor * term;
}

// This passes over a NaN in `other`, which shows in the tile's results anyway.
static float4 larger(float4 size, float4 other) { return select(size, other, other > size); }

static float largest_of(float4 sizes) {
  float largest = 0.0F;
  for (int i = 0; i < 4; i++) largest = sizes[i] > largest ? sizes[i] : largest;
  return largest;
}

// Gives `size` for each of the four windows that holds the cell, and zero for the others.
static float4 in_windows(int side, int y, int x, float size) {
  const bool top = y < side - 1, bottom = y > 0, left = x < side - 1, right = x > 0;
  const float4 sizes = {top && left ? size : 0.0F, top && right ? size : 0.0F,
                        bottom && left ? size : 0.0F, bottom && right ? size : 0.0F};
  return sizes;
}

// A thread's slice, at the first output of its tile.
static place tile_place(constant lw_metal_job &job, int index, int slices) {
  place at = place_in(job.first_tile + index / slices, lw_divide_up(job.axis[LW_Y].out, LW_METAL_TILE),
                      lw_divide_up(job.axis[LW_X].out, LW_METAL_TILE), 1);
  at.y *= LW_METAL_TILE;
  at.x *= LW_METAL_TILE;
  at.slice = index % slices;
  return at;
}

template <int SIDE>
static void transform_source(constant lw_metal_job &job, const device stored *input,
                             device float4 *sources, int index) {
  if (index >= job.threads) return;
  const place at = tile_place(job, index, job.groups * job.input_slices);
  const int group = at.slice / job.input_slices, channel = at.slice % job.input_slices * 4;
  const lw_range rows = lw_inside(lw_cell(&job.axis[LW_Y], at.y, 0), 1, SIDE, job.axis[LW_Y].in);
  const lw_range columns = lw_inside(lw_cell(&job.axis[LW_X], at.x, 0), 1, SIDE, job.axis[LW_X].in);

  float4 halfway[SIDE][SIDE], windows = float4(0.0F);
  for (int y = 0; y < SIDE; y++) {
    float4 cells[SIDE];
    for (int x = 0; x < SIDE; x++) {
      cells[x] = float4(0.0F);
      if (lw_holds(rows, y) && lw_holds(columns, x)) {
        const int first = tap_start(job, at, y, x) + group * job.inputs + channel;
        cells[x] = read_channels(input, first, job.inputs - channel);
      }
      windows = larger(windows, in_windows(SIDE, y, x, largest_of(larger(cells[x], -cells[x]))));
    }
    for (int across = 0; across < SIDE; across++) {
      float4 sum = float4(0.0F);
      for (int x = 0; x < SIDE; x++) sum = add_term(sum, source_factor(SIDE, across, x), cells[x]);
      halfway[y][across] = sum;
    }
  }
  for (int down = 0; down < SIDE; down++) {
    for (int across = 0; across < SIDE; across++) {
      float4 sum = float4(0.0F);
      for (int y = 0; y < SIDE; y++)
        sum = add_term(sum, source_factor(SIDE, down, y), halfway[y][across]);
      sources[(down * SIDE + across) * job.threads + index] = sum;
    }
  }
  sources[SIDE * SIDE * job.threads + index] = windows;
}

// The largest magnitude in each window of a tile, over all the inputs of its group.
static float4 window_sizes(constant lw_metal_job &job, const device float4 *sources, int points,
                           int index) {
  const int first = (points * job.tiles * job.groups + index / job.output_slices) * job.input_slices;
  float4 windows = float4(0.0F);
  for (int i = 0; i < job.input_slices; i++) windows = larger(windows, sources[first + i]);
  return windows;
}

template <int SIDE>
static void transform_destination(constant lw_metal_job &job, const device stored *input,
                                  device stored *output, const device float4 *weights,
                                  const device float4 *biases, const device float4 *products,
                                  const device float4 *sources, int index) {
  if (index >= job.threads) return;
  float4 halfway[SIDE][LW_METAL_TILE];
  for (int down = 0; down < SIDE; down++) {
    for (int x = 0; x < LW_METAL_TILE; x++) {
      float4 sum = float4(0.0F);
      for (int across = 0; across < SIDE; across++) {
        sum = add_term(sum, destination_factor(SIDE, x, across),
                       products[(down * SIDE + across) * job.threads + index]);
      }
      halfway[down][x] = sum;
    }
  }

  const float4 windows = window_sizes(job, sources, SIDE * SIDE, index);
  const float loudest = largest_of(windows);
  const place corner = tile_place(job, index, job.groups * job.output_slices);
  for (int y = 0; y < LW_METAL_TILE; y++) {
    for (int x = 0; x < LW_METAL_TILE; x++) {
      const place at = {corner.image, corner.y + y, corner.x + x, corner.slice};
      if (at.y >= job.axis[LW_Y].out || at.x >= job.axis[LW_X].out) continue;
      float4 sum = float4(0.0F);
      for (int down = 0; down < SIDE; down++)
        sum = add_term(sum, destination_factor(SIDE, y, down), halfway[down][x]);
      // The transforms spread a NaN, or a large value's rounding, beyond the windows that hold it.
      const bool is_even = windows[y * LW_METAL_TILE + x] * job.unevenness_limit >= loudest;
      if (!is_even || !all(isfinite(sum))) sum = window_sum(job, input, weights, at);
      write_output(job, output, at, activate(job, sum + biases[at.slice]));
    }
  }
}

kernel void lw_source_3x3(constant lw_metal_job &job [[buffer(0)]],
                          const device stored *input [[buffer(1)]],
                          device float4 *sources [[buffer(2)]],
                          uint index [[thread_position_in_grid]]) {
  transform_source<4>(job, input, sources, int(index));
}

kernel void lw_destination_3x3(constant lw_metal_job &job [[buffer(0)]],
                               const device stored *input [[buffer(1)]],
                               device stored *output [[buffer(2)]],
                               const device float4 *weights [[buffer(3)]],
                               const device float4 *biases [[buffer(4)]],
                               const device float4 *products [[buffer(5)]],
                               const device float4 *sources [[buffer(6)]],
                               uint index [[thread_position_in_grid]]) {
  transform_destination<4>(job, input, output, weights, biases, products, sources, int(index));
}

kernel void lw_source_5x5(constant lw_metal_job &job [[buffer(0)]],
                          const device stored *input [[buffer(1)]],
                          device float4 *sources [[buffer(2)]],
                          uint index [[thread_position_in_grid]]) {
  transform_source<6>(job, input, sources, int(index));
}

kernel void lw_destination_5x5(constant lw_metal_job &job [[buffer(0)]],
                               const device stored *input [[buffer(1)]],
                               device stored *output [[buffer(2)]],
                               const device float4 *weights [[buffer(3)]],
                               const device float4 *biases [[buffer(4)]],
                               const device float4 *products [[buffer(5)]],
                               const device float4 *sources [[buffer(6)]],
                               uint index [[thread_position_in_grid]]) {
  transform_destination<6>(job, input, output, weights, biases, products, sources, int(index));
}
