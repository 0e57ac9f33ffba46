/* Copies that bring data into the type and order that the other kernels read, and back. */
#include "kernels/isa.h"

INLINE size_t element_size(bool is_half) { return is_half ? sizeof(uint16_t) : sizeof(float); }

INLINE vec load_as(bool is_half, const char *from) {
  return is_half ? vec_load_half((const uint16_t *)from) : vec_load((const float *)from);
}

INLINE void store_as(bool is_half, char *to, vec value) {
  if (is_half) {
    vec_store_half((uint16_t *)to, value);
  } else {
    vec_store((float *)to, value);
  }
}

/* One element, for runs that are shorter than a vector. */
static void convert_element(bool from_half, bool to_half, const char *from, char *to) {
  uint16_t halves[LANES] = {0};
  if (from_half) {
    halves[0] = *(const uint16_t *)from;
    *(float *)to = vec_first(vec_load_half(halves));
  } else if (to_half) {
    vec_store_half(halves, vec_splat(*(const float *)from));
    *(uint16_t *)to = halves[0];
  }
}

INLINE void move_element(bool from_half, bool to_half, const char *from, char *to) {
  if (from_half || to_half) {
    convert_element(from_half, to_half, from, to);
  } else {
    *(float *)to = *(const float *)from;
  }
}

INLINE void copy_runs(bool from_half, bool to_half, const lw_runs *job) {
  const size_t length = job->length, from_size = element_size(from_half),
               to_size = element_size(to_half);
  const size_t from_step = job->from_step, to_step = job->to_step;
  const size_t chunk = from_half || to_half ? 1 : 4;
  const char *from_run = job->from;
  char *to_run = job->to;
  for (size_t runs = job->runs; runs > 0; runs--, from_run += from_step, to_run += to_step) {
    if (length < LANES) {
      for (size_t i = 0; i < length; i++)
        move_element(from_half, to_half, from_run + i * from_size, to_run + i * to_size);
      continue;
    }
    const char *from = from_run, *const last = from + (length - LANES) * from_size;
    char *to = to_run;
    for (; chunk > 1 && last - from >= (ptrdiff_t)(chunk * LANES * from_size);
         from += chunk * LANES * from_size, to += chunk * LANES * to_size) {
      UNROLLED
      for (size_t i = 0; i < chunk * LANES; i += LANES)
        store_as(to_half, to + i * to_size, load_as(from_half, from + i * from_size));
    }
    for (; from < last; from += LANES * from_size, to += LANES * to_size)
      store_as(to_half, to, load_as(from_half, from));
    store_as(to_half, to_run + (length - LANES) * to_size, load_as(from_half, last));
  }
}

void lw_copy_runs(const lw_runs *job) { copy_runs(false, false, job); }
void lw_widen_runs(const lw_runs *job) { copy_runs(true, false, job); }
void lw_narrow_runs(const lw_runs *job) { copy_runs(false, true, job); }

/* Moves LANES elements of each lane's row to or from their vectors. */
INLINE void move_square(bool gathers, bool is_half, char *row, const size_t *offsets, char *vectors,
                        size_t step) {
  vec square[LANES];
  UNROLLED
  for (size_t i = 0; i < LANES; i++) {
    square[i] = gathers ? load_as(is_half, row + offsets[i]) : load_as(false, vectors + i * step);
  }
  vec_transpose(square);
  UNROLLED
  for (size_t i = 0; i < LANES; i++) {
    if (gathers) {
      store_as(false, vectors + i * step, square[i]);
    } else {
      store_as(is_half, row + offsets[LANES - 1 - i], square[LANES - 1 - i]);
    }
  }
}

INLINE void move_lanes(bool gathers, bool is_half, const lw_lane_copy *copy) {
  size_t offsets[LANES];
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) offsets[lane] = copy->offsets[lane];
  const size_t step = copy->vector_step, length = copy->length, size = element_size(is_half);
  for (size_t index = 0; index < copy->rows; index++) {
    char *row = (char *)copy->rows_base + index * copy->row_step;
    char *vectors = (char *)copy->vectors + index * length * step;
    if (length >= LANES) {
      char *const last = row + (length - LANES) * size, *const last_vectors =
                                                            vectors + (length - LANES) * step;
      for (;;) {
        move_square(gathers, is_half, row, offsets, vectors, step);
        if (row == last) break;
        row += LANES * size;
        vectors += LANES * step;
        if (row > last) row = last, vectors = last_vectors;
      }
      continue;
    }
    for (size_t i = 0; i < length; i++, row += size, vectors += step) {
      for (size_t lane = LANES; lane-- > 0;) {
        char *cell = row + copy->offsets[lane], *element = vectors + lane * sizeof(float);
        move_element(gathers && is_half, !gathers && is_half, gathers ? cell : element,
                     gathers ? element : cell);
      }
    }
  }
}

void lw_interleave(const lw_lane_copy *copy) { move_lanes(true, false, copy); }
void lw_interleave_halves(const lw_lane_copy *copy) { move_lanes(true, true, copy); }
void lw_deinterleave(const lw_lane_copy *copy) { move_lanes(false, false, copy); }
void lw_deinterleave_halves(const lw_lane_copy *copy) { move_lanes(false, true, copy); }

void lw_repeat(const float *from, size_t count, size_t copies, float *to) {
  for (size_t i = 0; i < count; i++, to += copies) {
    const vec value = vec_splat(from[i]);
    for (size_t done = 0; done < copies; done += LANES) vec_store(to + done, value);
  }
}

void lw_zero(float *to, size_t count) {
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) vec_store(to + i, vec_splat(0));
  for (; i < count; i++) to[i] = 0;
}

void lw_flush_subnormals(float *vectors, size_t count) {
  for (size_t i = 0; i < count * LANES; i += LANES)
    vec_store(vectors + i, vec_flush(vec_load(vectors + i)));
}
