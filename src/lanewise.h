/* lanewise: neural networks on the caller's own buffers.
 *
 * Build a plan once (inputs, operators, outputs, lw_plan_finish), then run it any number of times.
 * Every options struct means "all defaults" when zeroed. A plan stays usable after a refused call,
 * and lw_plan_message says why. NULL is refused wherever it is not said to be allowed. */
#ifndef LANEWISE_H
#define LANEWISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
  LW_OK,
  LW_INVALID_ARGUMENT,
  LW_OUT_OF_MEMORY, /* an allocation failed, or the job is past a limit below */
  LW_UNSUPPORTED,   /* the processor or device cannot do it */
  LW_DEVICE_FAILED, /* the GPU or its driver reported an error */
} lw_status;

/* A general account of a status. */
const char *lw_status_message(lw_status status);

typedef enum {
  LW_ISA_BEST, /* the last of the others that the processor has */
  LW_ISA_SCALAR,
  LW_ISA_SSE2,
  LW_ISA_AVX2, /* with FMA and F16C */
  LW_ISA_AVX512,
  LW_ISA_NEON,
  LW_ISA_NEON_HALF, /* NEON with half-float arithmetic (ARMv8.2) */
} lw_isa;

bool lw_isa_is_supported(lw_isa isa);
/* NULL if it is not an lw_isa. */
const char *lw_isa_name(lw_isa isa);

/* The elements of a tensor or filter, a padded height or width, a stride and a dilated window are
 * each fewer than this. */
#define LW_SIZE_LIMIT (INT32_C(1) << 29)

/* Halves are IEEE binary16. They are summed as floats and rounded once, to nearest even. */
typedef enum {
  LW_FLOAT32,
  LW_FLOAT16,
  LW_INT8,
  LW_UINT8,
  LW_INT32,
  LW_INT64,
  LW_BOOL, /* a byte of 0 or 1 */
} lw_dtype;

typedef enum {
  LW_LAYOUT_DEFAULT, /* on an input: left to its first operator; there: the input's, else NHWC */
  LW_LAYOUT_NHWC,
  LW_LAYOUT_NCHW,
  /* Of a value that could be either, such as one transposed, or reshaped from NCHW. An operator on
   * images must then name the layout, unless its filter fits only NHWC. */
  LW_LAYOUT_UNKNOWN,
} lw_layout;

#define LW_MAX_RANK 6

/* An integer q stands for scale * (q - zero_point). A scale of 0 means plain integers. */
typedef struct {
  float scale;
  int32_t zero_point;
} lw_quantization;

/* A dense tensor, its last dimension varying fastest. */
typedef struct {
  int32_t shape[LW_MAX_RANK]; /* a size may be 0 only if the rank is stated */
  lw_layout layout;
  lw_dtype dtype;
  int32_t rank;                 /* 0 means 4, which is what operators on images take */
  bool is_scalar;               /* then a rank of 0 means 0 */
  lw_quantization quantization; /* only describes: operators see the integers */
} lw_tensor_type;

typedef enum {
  LW_PADDING_EXPLICIT,   /* pad_before and pad_after */
  LW_PADDING_SAME,       /* ceil(size / stride) outputs; the odd cell goes at the end */
  LW_PADDING_SAME_LOWER, /* the same, with the odd cell at the start */
} lw_padding;

/* Results are clamped to [min, max] when `enabled`. NaN stays NaN. */
typedef struct {
  bool enabled;
  float min, max;
} lw_clamp;

/* What convolution and pooling have in common. Pairs are {height, width}. */
typedef struct {
  lw_layout layout;     /* must not contradict the input's */
  int32_t strides[2];   /* 0 means 1, or for pooling without padding the window */
  int32_t dilations[2]; /* 0 means 1 */
  lw_padding padding;
  int32_t pad_before[2], pad_after[2];
  lw_clamp clamp;
} lw_window_options;

/* A filter's shape, depthwise and dense: C inputs, multiplier M, O outputs and G groups. */
typedef enum {
  LW_FILTER_DEFAULT, /* HWIO with NHWC, OIHW with NCHW; refused if another order is likelier */
  LW_FILTER_HWIO,    /* [kh, kw, C, M]    [kh, kw, C/G, O] */
  LW_FILTER_OIHW,    /* [C*M, 1, kh, kw]  [O, C/G, kh, kw] */
  LW_FILTER_OHWI,    /* [1, kh, kw, C*M]  [O, kh, kw, C/G] */
} lw_filter_layout;

/* Read only during the call that is given them. Subnormal float32 weights may read as zero. */
typedef struct {
  const void *filter;
  int32_t shape[4];
  lw_filter_layout layout;
  const void *bias; /* NULL for none */
  int32_t bias_count;
  lw_dtype dtype, bias_dtype; /* whatever the input's is */
} lw_weights;

typedef enum {
  LW_ALGORITHM_AUTO,
  LW_ALGORITHM_DIRECT,
  LW_ALGORITHM_WINOGRAD, /* only for 3x3 and 5x5 with strides and dilations of 1 */
} lw_algorithm;

typedef struct {
  int32_t groups; /* 0 means 1 */
  lw_algorithm algorithm;
  bool runs_once; /* count the time to transform the filter when choosing the algorithm */
} lw_conv_options;

typedef struct {
  int32_t window[2];
  bool ceil;          /* add a last, partial window unless it would start in the end padding */
  bool count_padding; /* averages divide by padding too, but never by what `ceil` adds */
} lw_pool_options;

/* A plan may be used by one thread at a time. Separate plans may be used at once. */
typedef struct lw_plan lw_plan;
/* Names a tensor within one plan. */
typedef int32_t lw_value;

/* Calls work(context, i) once for each i below `count`, on any threads and in any order, and
 * returns when all have. */
typedef void lw_parallel_for(void *pool, void (*work)(void *context, size_t i), void *context,
                             size_t count);

#define LW_MOST_THREADS 64

typedef enum {
  LW_DEVICE_CPU,
  /* An Apple GPU, in a library built with LANEWISE_METAL. It has the convolutions and poolings,
   * mean, dense, reshape and constants. lw_plan_finish refuses any other operator by name. */
  LW_DEVICE_METAL,
} lw_device;

/* The rewrites that lw_plan_finish makes. None changes more than rounding. */
typedef enum {
  LW_PASS_PRUNE, /* always made */
  LW_PASS_FOLD_CONSTANTS,
  LW_PASS_RECOGNISE_ACTIVATIONS,
  LW_PASS_RECOGNISE_NORMS,
  LW_PASS_CHANNELS_LAST,
  LW_PASS_FOLD_SCALES,
  LW_PASS_FOLD_PADDING,
  LW_PASS_FUSE_ELEMENTWISE,
  LW_PASS_IN_PLACE,
  LW_PASSES,
} lw_pass;

/* Lets plans share equal constants and packed weights, as those of one model at several sizes do.
 * It holds only what some plan holds. Plans with one cache may run at once, but must be built and
 * destroyed by one thread at a time. */
typedef struct lw_cache lw_cache;

/* NULL if memory is short. */
lw_cache *lw_cache_create(void);
/* Accepts NULL. Finished plans may outlive their cache. */
void lw_cache_destroy(lw_cache *cache);

typedef struct {
  lw_isa isa;
  /* Lets NHWC depthwise convolution of halves also add in halves, on LW_ISA_NEON_HALF. That rounds
   * at every step and can overflow. Other jobs and processors are not affected. */
  bool half_arithmetic;
  bool unfused; /* run every operator by itself, as it was added */
  /* With more than one thread, operators are split over the caller's pool. No result changes. */
  int32_t threads;
  lw_parallel_for *parallel_for;
  void *pool;
  lw_device device;        /* the options above change only what the CPU does */
  uint32_t skipped_passes; /* 1 << each lw_pass to leave out */
  lw_cache *cache;         /* NULL for none */
  /* For networks from untrusted files; 0 means no limit. The first counts weights and the tensors
   * that are alive at once, and the second multiply-adds and elements touched in one run. */
  double max_bytes, max_operations;
} lw_plan_options;

/* `options` may be NULL. Unless memory is short, a plan is made even on failure, to hold the
 * message: destroy it either way. */
lw_status lw_plan_create(const lw_plan_options *options, lw_plan **plan);
/* Accepts NULL. */
void lw_plan_destroy(lw_plan *plan);
/* Why the plan's latest failed call failed. The text lives as long as the plan. */
const char *lw_plan_message(const lw_plan *plan);

/* Adds the next input of lw_plan_run. */
lw_status lw_plan_input(lw_plan *plan, const lw_tensor_type *type, lw_value *value);

/* Depthwise cross-correlation over zero padding. Output channel c*M + m reads input channel c. */
lw_status lw_plan_dwconv(lw_plan *plan, lw_value input, const lw_weights *weights,
                         const lw_window_options *options, lw_value *result);

/* Dense or grouped cross-correlation over zero padding. */
lw_status lw_plan_conv(lw_plan *plan, lw_value input, const lw_weights *weights,
                       const lw_conv_options *conv, const lw_window_options *options,
                       lw_value *result);

/* The exact maximum, NaN if the window holds one, and -infinity if it holds only padding. */
lw_status lw_plan_maxpool(lw_plan *plan, lw_value input, const lw_pool_options *pool,
                          const lw_window_options *options, lw_value *result);

/* The mean of the window's input cells, or 0 if it holds none. */
lw_status lw_plan_avgpool(lw_plan *plan, lw_value input, const lw_pool_options *pool,
                          const lw_window_options *options, lw_value *result);

/* The rest serve whole networks. They compute on floats, and round a result of halves once.
 * An `axis` below zero counts from the end. */

/* Copies `data`. A constant may differ in dtype from the values that it is combined with. */
lw_status lw_plan_constant(lw_plan *plan, const lw_tensor_type *type, const void *data,
                           lw_value *value);

/* These four broadcast as NumPy does. A slope of one element makes PReLU a leaky ReLU. */
lw_status lw_plan_add(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result);
lw_status lw_plan_sub(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result);
lw_status lw_plan_mul(lw_plan *plan, lw_value a, lw_value b, lw_clamp clamp, lw_value *result);
lw_status lw_plan_prelu(lw_plan *plan, lw_value input, lw_value slope, lw_value *result);

typedef enum { LW_ACTIVATION_CLAMP, LW_ACTIVATION_SIGMOID, LW_ACTIVATION_HARDSWISH } lw_activation;

/* `clamp` is enabled only for LW_ACTIVATION_CLAMP. */
lw_status lw_plan_activate(lw_plan *plan, lw_value input, lw_activation activation, lw_clamp clamp,
                           lw_value *result);

/* exp(beta * x) over its sum along `axis`, for a positive beta. */
lw_status lw_plan_softmax(lw_plan *plan, lw_value input, int32_t axis, float beta,
                          lw_value *result);

typedef struct {
  int32_t before[LW_MAX_RANK], after[LW_MAX_RANK];
} lw_margins;

lw_status lw_plan_pad(lw_plan *plan, lw_value input, const lw_margins *margins, float fill,
                      lw_value *result);

lw_status lw_plan_concat(lw_plan *plan, const lw_value *inputs, int32_t count, int32_t axis,
                         lw_clamp clamp, lw_value *result);

/* Copies nothing. One size may be -1, for whatever is left. The result has no layout yet, or
 * LW_LAYOUT_UNKNOWN if it comes from NCHW. */
lw_status lw_plan_reshape(lw_plan *plan, lw_value input, const int32_t *shape, int32_t rank,
                          lw_value *result);

/* Over height and width. The result is [batch, channels] unless it keeps its dimensions. */
lw_status lw_plan_mean(lw_plan *plan, lw_value input, lw_layout layout, bool keeps_dimensions,
                       lw_value *result);

/* Fully connected, over the last dimension. The filter's first two sizes are [I, O] with
 * LW_FILTER_HWIO and otherwise [O, I]; LW_FILTER_DEFAULT takes the one that fits, unless both do.
 */
lw_status lw_plan_dense(lw_plan *plan, lw_value input, const lw_weights *weights, lw_clamp clamp,
                        lw_value *result);

/* The filter is [kh, kw, O, I] with HWIO, [I, O, kh, kw] with OIHW and [O, kh, kw, I] with OHWI.
 * Padding is cropped from the full result; "same" crops to input x stride. `size`, if not NULL, is
 * the output's height and width instead. There are no dilations. */
lw_status lw_plan_conv_transpose(lw_plan *plan, lw_value input, const lw_weights *weights,
                                 const int32_t size[2], const lw_window_options *options,
                                 lw_value *result);

/* Channel (y * block + x) * C + c goes to channel c of pixel (y, x) of a block, as in TensorFlow.
 */
lw_status lw_plan_depth_to_space(lw_plan *plan, lw_value input, int32_t block, lw_layout layout,
                                 lw_value *result);

/* Where output i samples an input of `in` cells resized to `out`. Nearest finds its cell in exact
 * arithmetic, and bilinear its place in float32. */
typedef enum {
  LW_CORNERS_HALF_PIXEL, /* (i + 0.5) * in / out - 0.5 */
  LW_CORNERS_ALIGN,      /* i * (in - 1) / (out - 1) */
  LW_CORNERS_ASYMMETRIC, /* i * in / out; nearest rounds this one down */
} lw_corners;

typedef struct {
  int32_t size[2];
  bool nearest; /* else bilinear */
  lw_corners corners;
  lw_layout layout;
} lw_resize_options;

lw_status lw_plan_resize(lw_plan *plan, lw_value input, const lw_resize_options *options,
                         lw_value *result);

/* Every operator, for lw_plan_apply. In the comments, the inputs are in parentheses, with ? on
 * those that may be LW_ABSENT or left off the end, and the other names are lw_attributes. */
typedef enum {
  LW_OP_NONE,

  /* Elementwise, with NumPy's broadcasting. These take floats or integers, which wrap round. */
  LW_OP_ADD,
  LW_OP_SUB,
  LW_OP_MUL,
  LW_OP_DIV,          /* integers round toward zero, and x / 0 is 0 */
  LW_OP_FLOOR_DIVIDE, /* floor(a / b) */
  LW_OP_MOD,          /* the remainder with the sign of b */
  LW_OP_FMOD,         /* the remainder with the sign of a */
  LW_OP_POW,
  LW_OP_MAXIMUM, /* these two keep NaN */
  LW_OP_MINIMUM,
  LW_OP_PRELU, /* (x, slope) */
  LW_OP_CLAMP, /* only applies `clamp` */
  LW_OP_ABS,
  LW_OP_NEG,
  LW_OP_SIGN,
  /* These take floats. */
  LW_OP_CEIL,
  LW_OP_FLOOR,
  LW_OP_ROUND, /* to the nearest whole number, or the even one of two */
  LW_OP_RECIPROCAL,
  LW_OP_SQRT,
  LW_OP_EXP,
  LW_OP_LOG,
  LW_OP_SIN,
  LW_OP_COS,
  LW_OP_ATAN,
  LW_OP_TANH,
  LW_OP_ERF,
  LW_OP_SIGMOID,
  LW_OP_HARDSIGMOID, /* alpha * x + beta, clamped to [0, 1] */
  LW_OP_HARDSWISH,
  LW_OP_SILU,
  LW_OP_GELU,
  LW_OP_GELU_TANH, /* GELU's approximation by tanh */
  LW_OP_ELU,       /* alpha * (exp(x) - 1) below zero */
  LW_OP_SOFTPLUS,
  LW_OP_MISH,
  LW_OP_ACTIVATE, /* only applies `clamp` or `activation` */
  /* These give booleans, and the last four also take them. */
  LW_OP_EQUAL,
  LW_OP_GREATER,
  LW_OP_GREATER_EQUAL,
  LW_OP_LESS,
  LW_OP_LESS_EQUAL,
  LW_OP_LOGICAL_AND,
  LW_OP_LOGICAL_OR,
  LW_OP_LOGICAL_XOR,
  LW_OP_LOGICAL_NOT,
  LW_OP_WHERE, /* (condition, a, b) */
  LW_OP_CAST,  /* to `dtype`. Floats round toward zero to integers, and NaN becomes 0 */

  /* (x, filter, bias?), with a constant filter and bias, and as the functions above describe. They
   * read `filter_layout`, and all but dense the window's attributes. */
  LW_OP_CONV, /* groups, algorithm, runs_once */
  LW_OP_DWCONV,
  LW_OP_CONV_TRANSPOSE, /* groups; `size` unless it is zeros */
  LW_OP_DENSE,          /* the filter has two dimensions */
  LW_OP_MATMUL,         /* (a, b), as in NumPy */

  LW_OP_MAXPOOL, /* window, ceil and the window's attributes */
  LW_OP_AVGPOOL, /* the same, and count_padding */
  LW_OP_MEAN,    /* over height and width: layout, keeps_dimensions */
  /* (x, rows?, columns?): size, nearest, corners, layout. The last two inputs are constant floats
   * that replace `corners`: where each output row and column samples the input, held inside it. */
  LW_OP_RESIZE,
  LW_OP_DEPTH_TO_SPACE, /* `count` is the side of a block; layout */
  LW_OP_SPACE_TO_DEPTH, /* the reverse */

  /* These move elements of any type. */
  LW_OP_RESHAPE,   /* to `shape`, in which one size may be -1 */
  LW_OP_TRANSPOSE, /* the result's axis i is the input's axes[i] */
  LW_OP_SLICE,     /* `shape` elements, from index `before` on and `strides` apart (0 means 1) */
  LW_OP_CONCAT,    /* (any number) along `axis` */
  LW_OP_PAD,       /* (x, fill?) by `before` and `after`, as `border` says; `alpha` if no fill */
  LW_OP_EXPAND,    /* broadcasts against `shape` */
  LW_OP_TILE,      /* repeats each axis i shape[i] times */

  /* Over `axes`, which stay with a size of 1 if keeps_dimensions. */
  LW_OP_REDUCE_SUM,
  LW_OP_REDUCE_MEAN,
  LW_OP_REDUCE_PRODUCT,
  LW_OP_REDUCE_MAX,
  LW_OP_REDUCE_MIN,

  /* Over `count` axes (0 means 1) from `axis` on. */
  LW_OP_SOFTMAX, /* of beta * x, for a positive beta */
  LW_OP_LOG_SOFTMAX,
  /* (x, scale?, shift?): (x - mean) / sqrt(variance + alpha) * scale + shift. The last two inputs
   * broadcast against x. */
  LW_OP_LAYER_NORM,
  LW_OP_RMS_NORM, /* the same with no mean taken off */

  /* Indices are int32 or int64. A negative one counts from the end, and one that is still outside
   * is moved to the nearest end. */
  LW_OP_GATHER,          /* (x, indices) along `axis`; the first `count` axes of both are a batch */
  LW_OP_GATHER_ELEMENTS, /* (x, indices): each index replaces its own coordinate along `axis` */
  /* (x, indices): each row of indices holds coordinates in x, after a batch of `count` axes. */
  LW_OP_GATHER_ND,
  /* (x, indices, updates): x with the updates where those two would read, in order, by `reduction`.
   */
  LW_OP_SCATTER_ELEMENTS,
  LW_OP_SCATTER_ND, /* has no batch */
  /* (indices, off, on): a new `axis` of `count` elements. An index outside it gives only `off`. */
  LW_OP_ONE_HOT,
  LW_OP_TRIANGULAR, /* zeros above diagonal `count` of each matrix, or below it if `upper` */
  LW_OP_RANGE,      /* (start, step): `count` values */

  /* Along `axis`. */
  LW_OP_CUMULATIVE_SUM, /* exclusive, reverses */
  LW_OP_ARG_MAX,        /* these two give int64, and prefer NaN: keeps_dimensions, takes_last */
  LW_OP_ARG_MIN,
  /* Two results: the `count` largest or `smallest` values in order, and their int64 indices. The
   * first of equals comes first, and NaN is largest. */
  LW_OP_TOP_K,

  /* These give an int64 list of the largest size that it could have, filled up with zeros, and an
   * int32 scalar that says how many entries count. */
  LW_OP_NON_ZERO, /* [rank, elements], a column of coordinates for each; a scalar has rank 1 here */
  /* (boxes [B, N, 4], scores [B, C, N]): rows of (batch, class, box), at most `count` for a class.
   * A box needs a score over `beta` (-infinity for any) and an intersection over union of at most
   * `alpha` with each better one that is kept. It is two opposite corners, unless `centred`. */
  LW_OP_NON_MAX_SUPPRESSION,

  /* (x, int32 indices [n, taps], weights [n, taps]): n weighted sums along `axis`. What has a
   * weight of 0 is not read. */
  LW_OP_RESAMPLE,
  /* (x, grid [N, H, W, 2]): x at each (column, row) of the grid, on which it spans -1 to 1. x is
   * NCHW unless `layout` says otherwise. interpolation; border (zeros, edge or reflect); corners
   * (half-pixel or align) */
  LW_OP_GRID_SAMPLE,
  /* (x, bias): x / (bias + alpha * s)^beta, where s is the sum of the squares of x and of before[0]
   * and after[0] neighbours along `axis`. */
  LW_OP_LOCAL_RESPONSE_NORM,

  /* ONNX's recurrent layers, of T steps, a batch of B, D directions and H units. `gates` is the
   * input times W, plus biases, and R is a constant. The second direction runs backwards, as does
   * an only one that `reverses`. `alpha`, unless 0, bounds the input of each gate. The results are
   * Y [T, D, B, H] and the last states. Past its int32 length, a sequence gives zeros and keeps its
   * state; with a length of 0, that is zeros too. */

  /* (gates [T, B, D, 4H], R [D, 4H, H], h? [D, B, H], c?, peepholes? [D, 3H], lengths? [B]) gives
   * Y, h and c. The gates are input, output, forget and cell. `beta`, unless 0, bounds c in each
   * step. couples_gates */
  LW_OP_LSTM,
  /* (gates [T, B, D, 3H], R [D, 3H, H], R's bias? [D, 3H], h?, lengths?) gives Y and h. The gates
   * are update, reset and hidden. resets_after */
  LW_OP_GRU,

  LW_OPERATORS,
} lw_operator;

/* What padding holds. With the row a b c, it is shown here on the left. */
typedef enum {
  LW_BORDER_CONSTANT,
  LW_BORDER_EDGE,      /* a a | a b c */
  LW_BORDER_REFLECT,   /* c b | a b c */
  LW_BORDER_SYMMETRIC, /* b a | a b c */
  LW_BORDER_WRAP,      /* b c | a b c */
} lw_border;

typedef enum {
  LW_INTERPOLATION_LINEAR,
  LW_INTERPOLATION_NEAREST, /* the even one of two */
  LW_INTERPOLATION_CUBIC,   /* Keys's, with a = -0.75 */
} lw_interpolation;

typedef struct {
  int32_t count, at[LW_MAX_RANK];
} lw_list;

/* Each operator reads only the ones that lw_operator names. */
typedef struct {
  /* Applied to any operator's result, in this order, before that is rounded to halves. The second
   * is an elementwise operator of one input that reads no attribute. */
  lw_clamp clamp;
  lw_operator activation;

  float alpha, beta;
  lw_dtype dtype;
  int32_t axis, count;
  lw_list axes, shape;
  bool keeps_dimensions;
  lw_border border;
  /* For each axis; or, of a window, for its height and width, as in lw_window_options. */
  int32_t before[LW_MAX_RANK], after[LW_MAX_RANK], strides[LW_MAX_RANK];

  lw_layout layout;
  lw_padding padding;
  int32_t dilations[2], window[2], size[2];
  bool ceil, count_padding;
  lw_filter_layout filter_layout;
  int32_t groups;
  lw_algorithm algorithm;
  bool runs_once;
  bool nearest;
  lw_corners corners;
  lw_interpolation interpolation;

  lw_operator reduction; /* LW_OP_NONE to replace; or add, mul, maximum or minimum */
  bool takes_last;       /* of equal values, and not the first */
  bool exclusive;        /* a sum leaves its own element out */
  bool reverses;         /* runs from the end */
  bool smallest, upper;
  bool centred;       /* a box is its centre and then its size */
  bool couples_gates; /* the forget gate is 1 minus the input gate */
  bool resets_after;  /* the reset gate scales the product with R, and not the state */
} lw_attributes;

#define LW_ABSENT (-1)

/* Adds any operator. `attributes` may be NULL. `results` has room for all that the operator gives,
 * which is one value unless lw_operator says otherwise. */
lw_status lw_plan_apply(lw_plan *plan, lw_operator kind, const lw_value *inputs, int32_t count,
                        const lw_attributes *attributes, lw_value *results);

/* Makes a value the next output of lw_plan_run. */
lw_status lw_plan_output(lw_plan *plan, lw_value value);

/* NULL if the plan has no such value. Valid until the plan next changes. */
const lw_tensor_type *lw_plan_type(const lw_plan *plan, lw_value value);

/* Ends building: rewrites the network, packs its weights and allocates all that running needs. */
lw_status lw_plan_finish(lw_plan *plan);

/* Runs a finished plan on one buffer per input and output, allocating nothing. Buffers need only
 * their element's alignment and no spare bytes. An output may not overlap another buffer. */
lw_status lw_plan_run(lw_plan *plan, const void *const *inputs, void *const *outputs);

/* For profiling. A run is a step at each value from 0 for which lw_plan_type is not NULL, in order.
 * The name is NULL where nothing is computed, and otherwise takes the place of the plan's message.
 */
const char *lw_plan_step_name(lw_plan *plan, lw_value value);
lw_status lw_plan_run_step(lw_plan *plan, lw_value value, const void *const *inputs,
                           void *const *outputs);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
