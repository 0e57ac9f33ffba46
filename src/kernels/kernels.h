/* What each instruction set offers. Kernels neither allocate nor validate, and touch no memory
 * outside the buffers that they are given. Counts are in floats. Steps are in bytes, since
 * engines turn a step in floats into a slower, scaled addition. */
#ifndef LW_KERNELS_H
#define LW_KERNELS_H

#include "kernels/axis.h"
#include "lanewise.h"

enum {
  LW_MAX_LANES = sizeof(void *) == 8 ? 16 : 4,
  LW_LARGEST_MEAN_PLANE = 1 << 20,
  LW_WINOGRAD_TILES = 5,
  LW_LARGEST_WINOGRAD_SIDE = 8,
};

static inline const float *lw_from(const void *base, size_t bytes) {
  return (const float *)((const char *)base + bytes);
}

static inline float *lw_to(void *base, size_t bytes) { return (float *)((char *)base + bytes); }

typedef enum {
  LW_MAXIMUM,
  LW_AVERAGE,
  LW_AVERAGE_WITH_PADDING,
  LW_SUM,
  LW_MAXIMUM_OF_HALVES, /* each float is two halves; only with a vector of channels, in place */
} lw_pooling;

/* A part of a window operator, on pixels whose channels are adjacent. */
typedef struct {
  lw_axis axis[2];
  const void *input;
  void *output;
  size_t input_step[3], output_step[3]; /* between rows, pixels and planes */
  int32_t channels;
  int32_t planes;       /* pooling can take several planes of one channel each */
  lw_clamp clamp;       /* only depthwise applies it */
  const float *weights; /* depthwise: for each vector of channels, its bias and then its taps */
  float *scratch;       /* separable pooling: scratch_rows x input columns x channels */
  int32_t scratch_rows;
  lw_pooling pooling;
} lw_block;

typedef void lw_block_kernel(const lw_block *block);

/* Rows of a tensor, one to a lane, and the vectors that hold the same elements. */
typedef struct {
  void *rows_base;
  size_t offsets[LW_MAX_LANES]; /* from rows_base to each lane's first row */
  size_t rows, row_step, length;
  float *vectors; /* rows x length of them */
  size_t vector_step, vector_row_step;
} lw_lane_copy;

/* Runs of adjacent elements to copy. */
typedef struct {
  const void *from;
  void *to;
  size_t length, runs, from_step, to_step;
} lw_runs;

/* Runs of floats, each computed from its counterparts by an elementwise operator. Booleans are 0
 * and
 * 1. The output may be any of the inputs. */
typedef struct {
  lw_operator kind;
  int32_t count; /* of inputs */
  float alpha, beta;
  lw_clamp clamp; /* for operators with LW_CLAMPS; with infinite bounds if it is not enabled */
  const float *from[3];
  float *to;
  size_t from_step[3], to_step;
  bool repeats[3]; /* an input is one value for the whole of a run */
  size_t length, runs;
} lw_map;

/* Softmax or a norm along each of some lines of `length` floats, which are `line_step` bytes apart.
 * Either a line's floats are adjacent and fill a vector, or else the lines' are and do. The output,
 * which has the same steps, may be the input. */
typedef struct {
  lw_operator kind;
  float parameter; /* softmax's beta, or a norm's epsilon */
  const float *from;
  float *to;
  size_t length, lines, step, line_step;
} lw_line_job;

/* The offsets of two runs, and how much to take of the second. */
typedef struct {
  size_t first, second;
  float weight;
} lw_blend_tap;

/* Each of `outputs` runs of `length` floats is a weighted sum of `taps` of the input's `size` runs.
 * Indices are read by lw_clamp_index. A run whose weight is 0 is not read. */
typedef struct {
  const float *from;
  float *to;
  const int32_t *indices;
  const float *weights;
  int32_t size;
  size_t length, outputs, taps;
  size_t tap_pitch, output_pitch; /* in elements, of both the indices and the weights */
} lw_weighing;

enum { LW_WIDEST_GRID_TAPS = 4, LW_GRID_PLACES = 32 };

/* How LW_OP_GRID_SAMPLE reads an image: a square of 1, 2 or 4 taps a side around each place. */
typedef struct {
  int32_t size[2], side;
  lw_border border;
  bool aligns;
} lw_grid;

/* Some places of a grid, as (column, row), and for each tap what all of them read. */
typedef struct {
  float places[2 * LW_GRID_PLACES];
  int32_t pixels[LW_WIDEST_GRID_TAPS * LW_WIDEST_GRID_TAPS * LW_GRID_PLACES];
  float weights[LW_WIDEST_GRID_TAPS * LW_WIDEST_GRID_TAPS * LW_GRID_PLACES];
} lw_grid_block;

/* An index into `size` elements. A negative one counts from the end. */
static inline int32_t lw_clamp_index(int64_t index, int32_t size) {
  if (index < 0) index += size;
  return index < 0 ? 0 : index < size ? (int32_t)index : size - 1;
}

enum { LW_SEARCHED_LINES = 64 };

/* Finds the first NaN in each of some lines, or else the first largest float times `sign`. */
typedef struct {
  const void *from;
  /* In elements, and rising. Those past `lines` are read too, so each is some line's start. */
  int32_t starts[LW_SEARCHED_LINES];
  int32_t lines, length;
  ptrdiff_t step; /* along a line */
  float sign;
  int32_t found[LW_SEARCHED_LINES];
} lw_search;

/* c = clamp(a * b + bias + addend), for some vectors of its columns. There is at least one vector
 * of columns, and a ragged last one moves back to overlap the one before. b holds panels one after
 * another: each is `depth` rows of lw_panel_width vectors. */
typedef struct {
  const float *a, *b;
  const float *bias, *addend; /* NULL for none; the addend has c's steps */
  float *c;
  size_t a_step, c_step, depth;
  /* NULL, or a row of a is in pieces of `piece` floats, which start this many bytes into it. */
  const size_t *piece_starts;
  size_t piece;
  int32_t rows, columns;
  lw_range vectors; /* starts where a panel does */
  lw_clamp clamp;
} lw_gemm;

/* The vectors in the next panel, when `left` remain. */
static inline int32_t lw_panel_width(int32_t widest, int32_t left) {
  while (widest > left) widest /= 2;
  return widest;
}

/* One square tile of pixels to another, for at least a vector of channels. */
typedef struct {
  const float *from;
  float *to;
  size_t from_step[2], to_step[2];
  size_t channels;
  const float *bias; /* these two are for outputs */
  lw_clamp clamp;
} lw_transform;

/* F(outputs x outputs, kernel x kernel). Only `output` can return false: if a result is not finite.
 */
typedef struct {
  int32_t outputs, kernel;
  int32_t longest_sum; /* of products; more inputs are summed in parts */
  float allowance;     /* how uneven the tile may be, times the roundings in a result */
  bool (*input)(const lw_transform *), (*filter)(const lw_transform *),
      (*output)(const lw_transform *);
} lw_winograd;

/* A set of one tile's outputs. */
typedef uint64_t lw_tile_outputs;
#define LW_WHOLE_TILE UINT64_MAX
static inline lw_tile_outputs lw_tile_output(int32_t row, int32_t column) {
  return (lw_tile_outputs)1 << (row * LW_LARGEST_WINOGRAD_SIDE + column);
}

/* A block's Winograd tiles, of `outputs` a side. An output is uneven if its tile holds a value that
 * is not finite, or a magnitude over its limit times the largest in the output's own window. The
 * limits are for the corners of a tile, the rest of its rim, and the inside. */
typedef struct {
  const lw_axis *axis;
  const float *input;
  const size_t *input_step; /* between rows and pixels */
  size_t channels;
  int32_t outputs;
  float limits[3];
  int32_t *scratch;        /* lw_judged_cells of them */
  lw_tile_outputs *uneven; /* gets a set for each tile, row by row */
} lw_judgement;

static inline int32_t lw_judged_width(int32_t outputs) {
  return outputs + LW_LARGEST_WINOGRAD_SIDE + LW_MAX_LANES;
}
static inline uint64_t lw_judged_cells(const int32_t outputs[2]) {
  return (uint64_t)(outputs[LW_Y] + LW_LARGEST_WINOGRAD_SIDE) *
         (uint64_t)lw_judged_width(outputs[LW_X]);
}

typedef struct {
  int32_t lanes;
  int32_t tile_rows, panel_vectors; /* of the matrix product's tile */
  void (*multiply)(const lw_gemm *job);
  const lw_winograd *winograd; /* LW_WINOGRAD_TILES of them */
  void (*judge_tiles)(const lw_judgement *job);
  /* At least one vector of channels. A ragged last vector moves back to overlap the one before. */
  lw_block_kernel *depthwise;
  /* Any window and any channels. */
  lw_block_kernel *pool_separably;
  /* The mean of each plane, of one channel and from one vector to LW_LARGEST_MEAN_PLANE cells. */
  lw_block_kernel *mean_planes;
  /* These take an undilated window, 2 or 3 wide and no higher, that always holds some input.
   * The first needs a vector of channels and, if 3 wide, a horizontal stride of 1 or 2. The second
   * needs one channel, a horizontal stride of 1 or 2, a vector of outputs in a row after any that
   * reads padding at its start, `stride` vectors of cells in a row, and at most one cell of padding
   * at either end of a row (none at its start if 2 wide); it is NULL where there is only one lane.
   */
  lw_block_kernel *pool_channels, *pool_planes;
  void (*map)(const lw_map *job);
  void (*normalise)(const lw_line_job *job);
  /* Between any two dtypes, as LW_OP_CAST says. */
  void (*convert)(const void *from, lw_dtype from_dtype, void *to, lw_dtype to_dtype, size_t count);
  /* For each of `count` taps, writes one run of `length` floats after the other. */
  void (*blend)(const float *from, const lw_blend_tap *taps, size_t count, size_t length,
                float *to);
  void (*weigh)(const lw_weighing *job);
  void (*find_grid_taps)(const lw_grid *job, int32_t count, lw_grid_block *block);
  void (*find_largest)(lw_search *job);
  /* These are indexed by the lw_dtype of the side that need not be float. Where lanes share a row,
   * deinterleave leaves the lowest lane's values there. */
  void (*interleave[2])(const lw_lane_copy *copy), (*deinterleave[2])(const lw_lane_copy *copy);
  void (*to_floats[2])(const lw_runs *job), (*from_floats[2])(const lw_runs *job);
  /* Writes each value `copies` times, and may write one vector of rubbish after the last. */
  void (*repeat)(const float *from, size_t count, size_t copies, float *to);
  void (*zero)(float *to, size_t count);
  /* Subnormal weights would slow every product that they enter on Intel processors. */
  void (*flush_subnormals)(float *vectors, size_t count);
} lw_kernels;

/* Each platform supplies these two. NULL if the processor lacks the instruction set. */
const lw_kernels *lw_kernels_for(lw_isa isa);

/* A depthwise kernel in half arithmetic, with vectors of LW_HALF_LANES; NULL if `isa` has none. */
lw_block_kernel *lw_half_depthwise_for(lw_isa isa);
enum { LW_HALF_LANES = 8 };

#endif
