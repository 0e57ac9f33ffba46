/* lanewise: convolution and pooling on the caller's own buffers.
 *
 * Build a plan once (inputs, operators, outputs, lw_plan_finish), then run it any number of times.
 * Every options struct means "all defaults" when zeroed. A call that fails changes nothing, and
 * lw_plan_message says why it failed. */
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

/* A dense tensor, its last dimension varying fastest. */
typedef struct {
  int32_t shape[4];
  lw_layout layout;
  lw_dtype dtype; /* an operator's result has its input's */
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

/* Read only during the call that is given them. Subnormal weights read as zero. */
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

/* A plan may be used by one thread at a time. Separate plans share nothing. */
typedef struct lw_plan lw_plan;
/* Names a tensor within one plan. */
typedef int32_t lw_value;

/* Calls work(context, i) once for each i below `count`, on any threads and in any order, and
 * returns when all have. */
typedef void lw_parallel_for(void *pool, void (*work)(void *context, size_t i), void *context,
                             size_t count);

#define LW_MOST_THREADS 64

typedef struct {
  lw_isa isa;
  /* Lets NHWC depthwise convolution of halves also add in halves, on LW_ISA_NEON_HALF. That rounds
   * at every step and can overflow. Other jobs and processors are not affected. */
  bool half_arithmetic;
  /* With more than one thread, operators are split over the caller's pool. No result changes. */
  int32_t threads;
  lw_parallel_for *parallel_for;
  void *pool;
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

/* Makes a value the next output of lw_plan_run. */
lw_status lw_plan_output(lw_plan *plan, lw_value value);

/* NULL if the plan has no such value. Valid until the plan next changes. */
const lw_tensor_type *lw_plan_type(const lw_plan *plan, lw_value value);

/* Ends building, and allocates all that running needs. */
lw_status lw_plan_finish(lw_plan *plan);

/* Runs a finished plan on one buffer per input and output, allocating nothing. Buffers need only
 * their element's alignment and no spare bytes. An output may not overlap another buffer. */
lw_status lw_plan_run(lw_plan *plan, const void *const *inputs, void *const *outputs);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
