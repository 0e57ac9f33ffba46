/* Copies that bring data into the order that the other kernels read, and back. */
#include "kernels/isa.h"

/* Moves LANES elements from byte `at` of each lane's row, to or from their vectors. */
INLINE void move_square(bool gathers, char *row, const size_t *offsets, char *vectors,
                        size_t step) {
  vec square[LANES];
  UNROLLED
  for (int i = 0; i < LANES; i++) {
    square[i] = vec_load(lw_from(gathers ? row + offsets[i] : vectors + (size_t)i * step, 0));
  }
  vec_transpose(square);
  UNROLLED
  for (int i = 0; i < LANES; i++) {
    vec_store(lw_to(gathers ? vectors + (size_t)i * step : row + offsets[i], 0), square[i]);
  }
}

INLINE void move_lanes(bool gathers, const lw_lane_copy *copy) {
  size_t offsets[LANES];
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) offsets[lane] = copy->offsets[lane];
  const size_t step = copy->vector_step, length = copy->length;
  char *vectors = (char *)copy->vectors;
  for (size_t index = 0; index < copy->rows; index++) {
    char *row = (char *)copy->rows_base + index * copy->row_step;
    char *const end = row + length * sizeof(float);
    if (length >= LANES) {
      char *const last = end - LANES * sizeof(float);
      char *const vectors_end = vectors + length * step;
      for (; row < last; row += LANES * sizeof(float), vectors += LANES * step) {
        move_square(gathers, row, offsets, vectors, step);
      }
      move_square(gathers, last, offsets, vectors_end - LANES * step, step);
      vectors = vectors_end;
      continue;
    }
    for (; row < end; row += sizeof(float), vectors += step) {
      for (size_t lane = 0; lane < LANES; lane++) {
        float *cell = lw_to(row, copy->offsets[lane]),
              *element = lw_to(vectors, lane * sizeof(float));
        *(gathers ? element : cell) = *(gathers ? cell : element);
      }
    }
  }
}

void lw_interleave(const lw_lane_copy *copy) { move_lanes(true, copy); }
void lw_deinterleave(const lw_lane_copy *copy) { move_lanes(false, copy); }

void lw_repeat(const float *from, size_t count, size_t copies, float *to) {
  size_t i = 0;
  for (; copies == 1 && i + 4 * LANES <= count; i += 4 * LANES) {
    const float *source = from + i;
    float *target = to + i;
    UNROLLED
    for (int at = 0; at < 4 * LANES; at += LANES) vec_store(target + at, vec_load(source + at));
  }
  for (; i < count; i++) {
    const vec value = vec_splat(from[i]);
    for (size_t done = 0; done < copies; done += LANES) vec_store(to + i * copies + done, value);
  }
}

void lw_pack_vectors(const float *from, size_t step, size_t count, float *to) {
  for (size_t i = 0; i < count; i++) {
    vec_store(to + i * LANES, vec_flush(vec_load(lw_from(from, i * step))));
  }
}
