/* Finds the outputs whose window is too quiet for the Winograd tile around it. Magnitudes are
 * compared as integers, which orders them as floats and puts NaN above infinity. */
#include "kernels/isa.h"

enum { MAGNITUDE_BITS = 0x7FFFFFFF, INFINITY_BITS = 0x7F800000 };

INLINE signed_lanes load_bits(const void *from) { return (signed_lanes)to_bits(vec_load(from)); }
INLINE void store_bits(int32_t *to, signed_lanes bits) {
  vec_store((float *)to, from_bits((word_lanes)bits));
}

INLINE signed_lanes larger(signed_lanes a, signed_lanes b) {
  const signed_lanes is_first = a > b;
  return (a & is_first) | (b & ~is_first);
}

INLINE signed_lanes smaller(signed_lanes a, signed_lanes b) {
  const signed_lanes is_first = a < b;
  return (a & is_first) | (b & ~is_first);
}

INLINE float as_float(int32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* The largest magnitude in each of LANES pixels. Their last vectors start `last` bytes in, and only
 * the bits in `kept` of those count. */
INLINE signed_lanes measure_pixels(const float *first, size_t step, size_t last,
                                   signed_lanes kept) {
  signed_lanes sizes[LANES];
  UNROLLED
  for (size_t i = 0; i < LANES; i++) sizes[i] = load_bits(lw_from(first, i * step + last)) & kept;
  for (size_t at = 0; at < last; at += sizeof(vec)) {
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
      sizes[i] = larger(sizes[i], load_bits(lw_from(first, i * step + at)) & MAGNITUDE_BITS);
  }
  vec rows[LANES];
  UNROLLED
  for (int i = 0; i < LANES; i++) rows[i] = from_bits((word_lanes)sizes[i]);
  vec_transpose(rows);
  signed_lanes largest = {0};
  UNROLLED
  for (int i = 0; i < LANES; i++) largest = larger(largest, (signed_lanes)to_bits(rows[i]));
  return largest;
}

static int32_t measure_pixel(const float *pixel, size_t channels) {
  signed_lanes sizes = {0};
  int32_t largest = 0;
  size_t at = 0;
  for (; at + LANES <= channels; at += LANES)
    sizes = larger(sizes, load_bits(pixel + at) & MAGNITUDE_BITS);
  for (int32_t bits; at < channels; at++) {
    memcpy(&bits, pixel + at, sizeof bits);
    largest = lw_max(largest, bits & MAGNITUDE_BITS);
  }
  for (int i = 0; i < LANES; i++) largest = lw_max(largest, sizes[i]);
  return largest;
}

static void measure_row(const lw_judgement *job, const float *pixels, int32_t count, int32_t *to) {
  const size_t step = job->input_step[LW_X], bytes = job->channels * sizeof(float);
  /* With fewer channels than lanes, a vector reads on into the next pixels, which the last lack. */
  const size_t last = bytes > sizeof(vec) ? bytes - sizeof(vec) : 0;
  const int32_t room =
      bytes < sizeof(vec) ? count - (int32_t)((sizeof(vec) - bytes + step - 1) / step) : count;
  const int32_t together = room >= LANES ? room : 0;
  signed_lanes kept = {0};
  UNROLLED
  for (size_t i = 0; i < LANES; i++) kept[i] = i < job->channels ? MAGNITUDE_BITS : 0;
  for (int32_t next = 0; next < together; next += LANES) {
    const int32_t i = lw_min(next, together - LANES);
    store_bits(to + i, measure_pixels(lw_from(pixels, (size_t)i * step), step, last, kept));
  }
  for (int32_t i = together; i < count; i++)
    to[i] = measure_pixel(lw_from(pixels, (size_t)i * step), job->channels);
}

/* Fills `rows` lines of `width` with the size of each cell under the block. Padding's is zero. */
static void measure_cells(const lw_judgement *job, int32_t rows, int32_t width, int32_t *sizes) {
  const lw_axis *y = &job->axis[LW_Y], *x = &job->axis[LW_X];
  const lw_range down = lw_inside(-y->pad, 1, rows, y->in);
  const lw_range across = lw_inside(-x->pad, 1, lw_span(x, x->out), x->in);
  lw_zero((float *)sizes, (size_t)rows * (size_t)width);
  for (int32_t row = down.begin; row < down.end && lw_length(across) > 0; row++) {
    const size_t first = (size_t)(row - y->pad) * job->input_step[LW_Y] +
                         (size_t)(across.begin - x->pad) * job->input_step[LW_X];
    measure_row(job, lw_from(job->input, first), lw_length(across),
                sizes + (size_t)row * (size_t)width + across.begin);
  }
}

/* Replaces each size by the largest in the window that starts there, for the block's outputs. */
INLINE void measure_windows(int kernel, const lw_axis axis[2], size_t width, int32_t *sizes) {
  for (int32_t column = 0; column < axis[LW_X].out; column += LANES) {
    int32_t *line = sizes + column;
    signed_lanes rows[5] = {0};
    for (int32_t row = 1 - kernel; row < axis[LW_Y].out; row++, line += width) {
      signed_lanes newest = load_bits(line);
      UNROLLED
      for (int i = 1; i < kernel; i++) newest = larger(newest, load_bits(line + i));
      rows[kernel - 1] = newest;
      UNROLLED
      for (int i = 0; i < kernel - 1; i++) {
        newest = larger(newest, rows[i]);
        rows[i] = rows[i + 1];
      }
      if (row >= 0) store_bits(line - (size_t)(kernel - 1) * width, newest);
    }
  }
}

/* The loudest and the quietest of `rows` windows in each column. */
static void find_extremes(const int32_t *windows, size_t width, int32_t rows, int32_t columns,
                          int32_t *loudest, int32_t *quietest) {
  for (int32_t column = 0; column < columns; column += LANES) {
    const int32_t *window = windows + column;
    signed_lanes most = load_bits(window), least = most;
    for (int32_t row = 1; row < rows; row++) {
      window += width;
      most = larger(most, load_bits(window));
      least = smaller(least, load_bits(window));
    }
    store_bits(loudest + column, most);
    store_bits(quietest + column, least);
  }
}

static lw_tile_outputs quiet_outputs(const lw_judgement *job, const int32_t *windows, size_t width,
                                     int32_t rows, int32_t columns, int32_t loudest) {
  const lw_range inside = {1, job->outputs - 1};
  lw_tile_outputs quiet = 0;
  for (int32_t row = 0; row < rows; row++, windows += width) {
    for (int32_t column = 0; column < columns; column++) {
      const float limit = job->limits[lw_holds(inside, row) + lw_holds(inside, column)];
      if (loudest >= INFINITY_BITS || as_float(windows[column]) * limit < as_float(loudest))
        quiet |= lw_tile_output(row, column);
    }
  }
  return quiet;
}

void lw_judge_tiles(const lw_judgement *job) {
  const lw_axis *y = &job->axis[LW_Y], *x = &job->axis[LW_X];
  const int32_t width = lw_judged_width(x->out), side = job->outputs;
  int32_t *loudest = job->scratch, *quietest = loudest + width, *sizes = quietest + width;
  measure_cells(job, lw_span(y, y->out), width, sizes);
  if (x->kernel == 3) {
    measure_windows(3, job->axis, (size_t)width, sizes);
  } else {
    measure_windows(5, job->axis, (size_t)width, sizes);
  }

  /* A tile's windows cover all its cells, so the loudest of them holds its largest magnitude. */
  lw_tile_outputs *uneven = job->uneven;
  for (int32_t top = 0; top < y->out; top += side) {
    const int32_t *windows = sizes + (size_t)top * (size_t)width, rows = lw_min(side, y->out - top);
    find_extremes(windows, (size_t)width, rows, x->out, loudest, quietest);
    for (int32_t left = 0; left < x->out; left += side) {
      const int32_t columns = lw_min(side, x->out - left);
      int32_t most = 0, least = MAGNITUDE_BITS;
      for (int32_t i = left; i < left + columns; i++) {
        most = lw_max(most, loudest[i]);
        least = lw_min(least, quietest[i]);
      }
      const bool is_even =
          most < INFINITY_BITS && as_float(least) * job->limits[0] >= as_float(most);
      *uneven++ =
          is_even ? 0 : quiet_outputs(job, windows + left, (size_t)width, rows, columns, most);
    }
  }
}
