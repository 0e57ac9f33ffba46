/* The one matrix multiplication under everything dense. A tile of GEMM_ROWS x GEMM_VECTORS sums
 * stays in registers while the depth goes by: one broadcast of A per row, one load of B per vector.
 */
#include "kernels/isa.h"

INLINE void add_products(int rows, int vectors, vec sums[GEMM_ROWS][GEMM_VECTORS], const float *a,
                         size_t a_step, const float *b) {
  vec weights[GEMM_VECTORS];
  UNROLLED
  for (int j = 0; j < vectors; j++) weights[j] = vec_load(b + j * LANES);
  UNROLLED
  for (int i = 0; i < rows; i++, a = lw_from(a, a_step)) {
    const vec value = vec_splat(*a);
    UNROLLED
    for (int j = 0; j < vectors; j++) {
      sums[i][j] = vec_madd(value, weights[j], sums[i][j]);
      KEEP_ORDER(sums[i][j]);
    }
  }
}

/* Computes `rows` rows from `row` on, for the panels in `range`, which are `vectors` wide. */
INLINE void multiply(int rows, int vectors, const lw_gemm *job, size_t row, lw_range range) {
  const size_t a_step = job->a_step, panel = job->depth * (size_t)vectors * LANES;
  const float *const a_start = lw_from(job->a, row * a_step);
  const float *b = job->b + (size_t)range.begin * job->depth * LANES;
  for (int32_t vector = range.begin; vector < range.end; vector += vectors) {
    size_t columns[GEMM_VECTORS];
    vec sums[GEMM_ROWS][GEMM_VECTORS];
    UNROLLED
    for (int j = 0; j < vectors; j++) {
      columns[j] = (size_t)(j < vectors - 1 ? (vector + j) * LANES
                                            : lw_min((vector + j) * LANES, job->columns - LANES));
      const vec bias = job->bias ? vec_load(job->bias + columns[j]) : vec_splat(0);
      UNROLLED
      for (int i = 0; i < rows; i++) sums[i][j] = bias;
    }

    const float *a = a_start, *const end = b + panel;
    do {
      add_products(rows, vectors, sums, a++, a_step, b);
      b += vectors * LANES;
    } while (b != end);

    const size_t c_step = job->c_step;
    if (job->addend) {
      const float *addend = lw_from(job->addend, row * c_step);
      UNROLLED
      for (int i = 0; i < rows; i++, addend = lw_from(addend, c_step)) {
        UNROLLED
        for (int j = 0; j < vectors; j++) {
          sums[i][j] = vec_add(sums[i][j], vec_load(addend + columns[j]));
          KEEP_ORDER(sums[i][j]);
        }
      }
    }
    if (job->clamp.enabled) {
      const vec min = vec_splat(job->clamp.min), max = vec_splat(job->clamp.max);
      UNROLLED
      for (int i = 0; i < rows * vectors; i++) {
        sums[i / vectors][i % vectors] = vec_clamp(sums[i / vectors][i % vectors], min, max);
      }
    }
    float *c = lw_to(job->c, row * c_step);
    UNROLLED
    for (int i = 0; i < rows; i++, c = lw_to(c, c_step)) {
      UNROLLED
      for (int j = 0; j < vectors; j++) vec_store(c + columns[j], sums[i][j]);
    }
  }
}

typedef void tile_function(const lw_gemm *job, size_t row, int32_t begin, int32_t end);

#define EACH_LOW_HEIGHT(DO, vectors) DO(1, vectors) DO(2, vectors) DO(3, vectors) DO(4, vectors)
#if GEMM_ROWS == 6
#define EACH_HEIGHT(DO, vectors) EACH_LOW_HEIGHT(DO, vectors) DO(5, vectors) DO(6, vectors)
#else
#define EACH_HEIGHT EACH_LOW_HEIGHT
#endif
#if GEMM_VECTORS == 4
#define EACH_TILE(DO) EACH_HEIGHT(DO, 1) EACH_HEIGHT(DO, 2) EACH_HEIGHT(DO, 4)
#else
#define EACH_TILE(DO) EACH_HEIGHT(DO, 1) EACH_HEIGHT(DO, 2)
#endif

#define DEFINE_TILE(rows, vectors)                                                                 \
  static void tile_##rows##_##vectors(const lw_gemm *job, size_t row, int32_t begin,               \
                                      int32_t end) {                                               \
    multiply(rows, vectors, job, row, (lw_range){begin, end});                                     \
  }
#define LIST_TILE(rows, vectors) [(vectors) / 2][(rows) - 1] = tile_##rows##_##vectors,

EACH_TILE(DEFINE_TILE)

void lw_multiply(const lw_gemm *job) {
  static tile_function *const tiles[][GEMM_ROWS] = {EACH_TILE(LIST_TILE)};
  /* Rows of A take turns against as much of B as stays in cache. */
  enum { CACHED_B = 128 << 10 };
  const int32_t panels = lw_max((int32_t)(CACHED_B / (job->depth * GEMM_VECTORS * sizeof(vec))), 1);
  for (int32_t begin = job->vectors.begin, end; begin < job->vectors.end; begin = end) {
    const int32_t left = job->vectors.end - begin, width = lw_panel_width(GEMM_VECTORS, left);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): left, and so width, is at least 1. */
    end = begin + lw_min(left / width, panels) * width;
    for (int32_t row = 0, rows; row < job->rows; row += rows) {
      /* The last two tiles share their rows evenly, as a very low one waits on its own sums. */
      const int32_t rest = job->rows - row;
      rows = rest <= GEMM_ROWS ? rest : rest < 2 * GEMM_ROWS ? (rest + 1) / 2 : GEMM_ROWS;
      tiles[width / 2][rows - 1](job, (size_t)row, begin, end);
    }
  }
}
