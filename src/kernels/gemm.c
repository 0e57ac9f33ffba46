/* The one matrix multiplication under everything dense. A tile of GEMM_ROWS x GEMM_VECTORS sums
 * stays in registers while the depth goes by: one broadcast of A per row, one load of B per vector.
 */
#include "kernels/isa.h"

/* A tile of one vector is higher, so that it has enough sums not to wait on any of them. For the
 * same reason, a product of only one row takes several panels at once: no more than leave a
 * register for each load, since older engines make all of a loop's loads first. */
enum { THIN_ROWS = 8, FLAT_VECTORS = GEMM_VECTORS == 4 ? 8 : 6 };

/* Some rows of the product, for panels of one width. Meanwhile what comes next is fetched, from
 * `ahead` on and `ahead_step` bytes for each row of a panel. */
typedef struct {
  size_t row;
  lw_range vectors;
  uintptr_t ahead, ahead_step;
} strip;

INLINE void add_products(int rows, int vectors, vec sums[THIN_ROWS][FLAT_VECTORS], const float *a,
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

INLINE void add_flat_products(vec sums[FLAT_VECTORS], float a, const float *b, size_t panel) {
  const vec value = vec_splat(a);
  UNROLLED
  for (int j = 0; j < FLAT_VECTORS; j++) {
    const float *weights = b + (size_t)(j / GEMM_VECTORS) * panel + j % GEMM_VECTORS * LANES;
    sums[j] = vec_madd(value, vec_load(weights), sums[j]);
    KEEP_ORDER(sums[j]);
  }
}

INLINE void multiply(int rows, int vectors, const lw_gemm *job, const strip *part) {
  static const size_t whole_row = 0;
  const bool is_flat = vectors == FLAT_VECTORS;
  const size_t width = (size_t)(is_flat ? GEMM_VECTORS : vectors) * LANES;
  const size_t a_step = job->a_step, panel = job->depth * width, row = part->row;
  const size_t *const starts = job->piece_starts ? job->piece_starts : &whole_row;
  const size_t piece = job->piece_starts ? job->piece * width : panel;
  const lw_range range = part->vectors;
  uintptr_t ahead = part->ahead;
  const float *const a_start = lw_from(job->a, row * a_step);
  const float *b = job->b + (size_t)range.begin * job->depth * LANES;
  for (int32_t vector = range.begin; vector < range.end; vector += vectors) {
    size_t columns[FLAT_VECTORS];
    vec sums[THIN_ROWS][FLAT_VECTORS];
    UNROLLED
    for (int j = 0; j < vectors; j++) {
      columns[j] = (size_t)(j < vectors - 1 ? (vector + j) * LANES
                                            : lw_min((vector + j) * LANES, job->columns - LANES));
      const vec bias = job->bias ? vec_load(job->bias + columns[j]) : vec_splat(0);
      UNROLLED
      for (int i = 0; i < rows; i++) sums[i][j] = bias;
    }

    const float *const end = b + panel;
    const size_t *start = starts;
    do {
      const float *a = lw_from(a_start, *start++), *const piece_end = b + piece;
      do {
        if (is_flat) {
          add_flat_products(sums[0], *a++, b, panel);
        } else {
          add_products(rows, vectors, sums, a++, a_step, b);
        }
        b += width;
        prefetch(ahead += part->ahead_step);
      } while (b != piece_end);
    } while (b != end);
    if (is_flat) b += (FLAT_VECTORS / GEMM_VECTORS - 1) * panel;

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

typedef void tile_function(const lw_gemm *job, const strip *part);

#define HEIGHTS_TO_4(DO, vectors) DO(1, vectors) DO(2, vectors) DO(3, vectors) DO(4, vectors)
#define HEIGHTS_TO_6(DO, vectors) HEIGHTS_TO_4(DO, vectors) DO(5, vectors) DO(6, vectors)
#define THIN_TILES(DO) HEIGHTS_TO_6(DO, 1) DO(7, 1) DO(8, 1)
#if GEMM_VECTORS == 4
#define EACH_TILE(DO) THIN_TILES(DO) HEIGHTS_TO_6(DO, 2) HEIGHTS_TO_6(DO, 4)
#elif GEMM_ROWS == 6
#define EACH_TILE(DO) THIN_TILES(DO) HEIGHTS_TO_6(DO, 2)
#else
#define EACH_TILE(DO) THIN_TILES(DO) HEIGHTS_TO_4(DO, 2)
#endif

#define DEFINE_TILE(rows, vectors)                                                                 \
  static void tile_##rows##_##vectors(const lw_gemm *job, const strip *part) {                     \
    multiply(rows, vectors, job, part);                                                            \
  }
#define LIST_TILE(rows, vectors) [(vectors) / 2][(rows) - 1] = tile_##rows##_##vectors,

EACH_TILE(DEFINE_TILE)

static void flat_tile(const lw_gemm *job, const strip *part) {
  multiply(1, FLAT_VECTORS, job, part);
}

void lw_multiply(const lw_gemm *job) {
  static tile_function *const tiles[][THIN_ROWS] = {EACH_TILE(LIST_TILE)};
  /* Rows of A take turns against as much of B as stays in cache. */
  enum { CACHED_B = 128 << 10 };
  const size_t vector_bytes = job->depth * sizeof(vec);
  const int32_t panels = lw_max((int32_t)(CACHED_B / GEMM_VECTORS / vector_bytes), 1);
  lw_range flat = job->vectors;
  flat.end = job->rows == 1 ? flat.end - lw_length(flat) % FLAT_VECTORS : flat.begin;
  if (lw_length(flat) > 0) flat_tile(job, &(strip){.vectors = flat});
  for (int32_t begin = flat.end, end; begin < job->vectors.end; begin = end) {
    const int32_t left = job->vectors.end - begin, width = lw_panel_width(GEMM_VECTORS, left);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): left, and so width, is at least 1. */
    end = begin + lw_min(left / width, panels) * width;
    const int32_t height = width == 1 ? THIN_ROWS : GEMM_ROWS;
    const int32_t strips = lw_divide_up(job->rows, height), count = (end - begin) / width;
    /* A few rows wait for the next part of B, and many for their own next ones. */
    const bool is_tall = PREFETCHES && strips > 16;
    strip part = {0,
                  {begin, end},
                  (uintptr_t)job->b + (size_t)end * vector_bytes,
                  (uintptr_t)(is_tall ? lw_divide_up(height * (int32_t)sizeof(float), count)
                                      : lw_divide_up(width * (int32_t)sizeof(vec), strips))};
    for (int32_t rest = job->rows, rows; rest > 0; rest -= rows, part.row += (size_t)rows) {
      /* The last two tiles share their rows evenly, as a very low one waits on its own sums. */
      rows = rest <= height ? rest : rest < 2 * height ? (rest + 1) / 2 : height;
      if (is_tall) part.ahead = (uintptr_t)job->a + (part.row + (size_t)rows) * job->a_step;
      tiles[width / 2][rows - 1](job, &part);
      part.ahead += part.ahead_step * job->depth * (size_t)count;
    }
  }
}
