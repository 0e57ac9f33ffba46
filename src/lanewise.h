/* lanewise: convolution and pooling on the caller's own buffers.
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
typedef enum { LW_FLOAT32, LW_FLOAT16 } lw_dtype;

typedef enum {
  LW_LAYOUT_DEFAULT, /* on an input: left to its first operator; there: the input's, else NHWC */
  LW_LAYOUT_NHWC,
  LW_LAYOUT_NCHW,
} lw_layout;

#define LW_MAX_RANK 6

/* A dense tensor, its last dimension varying fastest. */
typedef struct {
  int32_t shape[LW_MAX_RANK];
  lw_layout layout;
  lw_dtype dtype; /* an operator's result has its input's */
  int32_t rank;   /* 0 means 4, which is what operators on images take */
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
#ifndef __wasm__
  lw_device device; /* the options above change only what the CPU does */
#endif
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

/* Copies nothing. One size may be -1, for whatever is left. The result has no layout yet. */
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

/* Where output i samples an input of `in` cells resized to `out`, as in TensorFlow Lite. */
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

/* Makes a value the next output of lw_plan_run. */
lw_status lw_plan_output(lw_plan *plan, lw_value value);

/* NULL if the plan has no such value. Valid until the plan next changes. */
const lw_tensor_type *lw_plan_type(const lw_plan *plan, lw_value value);

/* Ends building, and allocates all that running needs. */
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
