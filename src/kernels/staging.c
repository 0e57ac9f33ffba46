/* Copies that bring data into the type and order that the other kernels read, and back. */
#include "kernels/isa.h"

INLINE size_t element_size(bool is_half) { return is_half ? sizeof(uint16_t) : sizeof(float); }

INLINE void load_two(const half_constants *k, bool is_half, const char *first, const char *second,
                     vec values[2]) {
  if (is_half) {
    vec_load_halves(k, (const uint16_t *)first, (const uint16_t *)second, values);
  } else {
    values[0] = vec_load((const float *)first);
    values[1] = vec_load((const float *)second);
  }
}

INLINE void store_two(const half_constants *k, bool is_half, char *first, char *second,
                      const vec values[2]) {
  if (is_half) {
    vec_store_halves(k, (uint16_t *)first, (uint16_t *)second, values);
  } else {
    vec_store((float *)first, values[0]);
    vec_store((float *)second, values[1]);
  }
}

/* One element, for runs that are shorter than a vector. */
INLINE void move_element(const half_constants *k, bool from_half, bool to_half, const char *from,
                         char *to) {
  _Alignas(float) uint16_t halves[2 * LANES];
  vec values[2];
  if (from_half) {
    /* A whole vector is stored, since a load that is wider than the last store stalls. */
    const union {
      uint16_t halves[2];
      float lane;
    } first = {{*(const uint16_t *)from, 0}};
    vec_store((float *)halves, vec_splat(first.lane));
    vec_load_halves(k, halves, halves, values);
    *(float *)to = vec_first(values[0]);
  } else if (to_half) {
    values[0] = values[1] = vec_splat(*(const float *)from);
    vec_store_halves(k, halves, halves, values);
    *(uint16_t *)to = halves[0];
  } else {
    *(float *)to = *(const float *)from;
  }
}

/* Copies the vectors that start at two elements. */
INLINE void copy_two(const half_constants *k, bool from_half, bool to_half, const char *from,
                     char *to, size_t first, size_t second) {
  const size_t from_size = element_size(from_half), to_size = element_size(to_half);
  vec values[2];
  load_two(k, from_half, from + first * from_size, from + second * from_size, values);
  store_two(k, to_half, to + first * to_size, to + second * to_size, values);
}

INLINE void copy_runs(bool from_half, bool to_half, const lw_runs *job) {
  const size_t length = job->length, from_size = element_size(from_half),
               to_size = element_size(to_half);
  const size_t from_step = job->from_step, to_step = job->to_step;
  const size_t chunk = (size_t)4 * LANES, chunks = length / chunk, rest = length % chunk;
  const half_constants k = make_half_constants();
  const char *from_run = job->from;
  char *to_run = job->to;
  if (length < LANES) {
    for (size_t i = 0; i < length; i++, from_run += from_size, to_run += to_size) {
      const char *from = from_run;
      char *to = to_run;
      for (size_t runs = job->runs; runs > 0; runs--, from += from_step, to += to_step)
        move_element(&k, from_half, to_half, from, to);
    }
    return;
  }
  for (size_t runs = job->runs; runs > 0; runs--, from_run += from_step, to_run += to_step) {
    const char *from = from_run;
    char *to = to_run;
    for (size_t left = chunks; left > 0; left--, from += chunk * from_size, to += chunk * to_size) {
      copy_two(&k, from_half, to_half, from, to, 0, LANES);
      copy_two(&k, from_half, to_half, from, to, chunk / 2, chunk - LANES);
    }
    if (rest > chunk / 2) copy_two(&k, from_half, to_half, from, to, 0, LANES);
    if (rest > 0) {
      const size_t last = length - LANES;
      copy_two(&k, from_half, to_half, from_run, to_run, last < LANES ? 0 : last - LANES, last);
    }
  }
}

void lw_copy_runs(const lw_runs *job) { copy_runs(false, false, job); }
void lw_widen_runs(const lw_runs *job) { copy_runs(true, false, job); }
void lw_narrow_runs(const lw_runs *job) { copy_runs(false, true, job); }

/* Moves LANES elements of each lane's row to or from their vectors. */
INLINE void move_square(const half_constants *k, bool gathers, bool is_half, char *row,
                        const size_t *offsets, char *vectors, size_t step) {
  vec square[LANES + 1];
  UNROLLED
  for (size_t i = 0; i < LANES; i++, vectors += gathers ? 0 : step) {
    if (!gathers) {
      square[i] = vec_load((const float *)vectors);
    } else if (i % 2 == 0) {
      load_two(k, is_half, row + offsets[i], row + offsets[(i + 1) % LANES], square + i);
    }
  }
  vec_transpose(square);
  UNROLLED
  for (size_t i = 0; i < LANES; i++, vectors += step) {
    const size_t high = LANES - 1 - i, low = high - (LANES > 1);
    if (gathers) {
      vec_store((float *)vectors, square[i]);
    } else if (i % 2 == 0) {
      store_two(k, is_half, row + offsets[high], row + offsets[low],
                (vec[]){square[high], square[low]});
    }
  }
}

INLINE void move_lanes(bool gathers, bool is_half, const lw_lane_copy *copy) {
  const half_constants k = make_half_constants();
  size_t offsets[LANES];
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) offsets[lane] = copy->offsets[lane];
  const size_t step = copy->vector_step, length = copy->length, size = element_size(is_half);
  const size_t squares = length / LANES, overlap = LANES - length % LANES;
  char *first_cell = copy->rows_base, *first_vector = (char *)copy->vectors;
  for (size_t rows = copy->rows; rows > 0;
       rows--, first_cell += copy->row_step, first_vector += copy->vector_row_step) {
    char *row = first_cell, *vectors = first_vector;
    for (size_t i = 0; squares == 0 && i < length; i++, row += size, vectors += step) {
      for (size_t lane = LANES; lane-- > 0;) {
        char *cell = row + copy->offsets[lane], *element = vectors + lane * sizeof(float);
        move_element(&k, gathers && is_half, !gathers && is_half, gathers ? cell : element,
                     gathers ? element : cell);
      }
    }
    if (squares == 0) continue;
    for (char *const end = row + squares * LANES * size; row != end;
         row += LANES * size, vectors += LANES * step)
      move_square(&k, gathers, is_half, row, offsets, vectors, step);
    if (overlap < LANES)
      move_square(&k, gathers, is_half, row - overlap * size, offsets, vectors - overlap * step,
                  step);
  }
}

void lw_interleave(const lw_lane_copy *copy) { move_lanes(true, false, copy); }
void lw_interleave_halves(const lw_lane_copy *copy) { move_lanes(true, true, copy); }
void lw_deinterleave(const lw_lane_copy *copy) { move_lanes(false, false, copy); }
void lw_deinterleave_halves(const lw_lane_copy *copy) { move_lanes(false, true, copy); }

void lw_repeat(const float *from, size_t count, size_t copies, float *to) {
  for (const float *end = from + count; from != end; from++, to += copies) {
    const vec value = vec_splat(*from);
    vec_store(to, value);
    for (size_t done = LANES; done < copies; done += LANES) vec_store(to + done, value);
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
