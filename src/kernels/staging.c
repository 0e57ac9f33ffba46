/* Copies that bring data into the order that the other kernels read, and back. */
#include "kernels/isa.h"

void lw_interleave(const float *const *rows, size_t count, float *to, size_t step) {
  const float *row[LANES];
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) row[lane] = rows[lane];
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    vec square[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) square[lane] = vec_load(row[lane] + i);
    vec_transpose(square);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++, to += step) vec_store(to, square[lane]);
  }
  for (; i < count; i++, to += step) {
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) to[lane] = row[lane][i];
  }
}

void lw_deinterleave(const float *from, size_t step, size_t count, float *const *rows) {
  float *row[LANES];
  UNROLLED
  for (int lane = 0; lane < LANES; lane++) row[lane] = rows[lane];
  size_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    vec square[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++, from += step) square[lane] = vec_load(from);
    vec_transpose(square);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) vec_store(row[lane] + i, square[lane]);
  }
  for (; i < count; i++, from += step) {
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) row[lane][i] = from[lane];
  }
}

void lw_repeat(const float *from, size_t count, size_t copies, float *to) {
  for (size_t i = 0; i < count; i++, to += copies) {
    const vec value = vec_splat(from[i]);
    for (size_t done = 0; done < copies; done += LANES) vec_store(to + done, value);
  }
}

void lw_pack_vectors(const float *from, size_t step, size_t count, float *to) {
  for (size_t i = 0; i < count; i++) {
    vec_store(to + i * LANES, vec_flush(vec_load(from + i * step)));
  }
}
