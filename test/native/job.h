/* One call of one operator, with seeded data, that can be run with any lw_plan_options. */
#ifndef JOB_H
#define JOB_H

#include "guarded.h"
#include "lanewise.h"

typedef enum { DWCONV, CONV, MAXPOOL, AVGPOOL } operation;

/* What a convolution's data are like. Only the first two can be halves. */
typedef enum {
  UNIFORM,      /* from -1 to 1 */
  PATCHY,       /* that, times a level for each patch of each group: 0, or from 2^-10 to 2^10 */
  SPIKE,        /* ones with pixel (3, 3) at 1e6, and a filter that averages */
  PIT,          /* the same at -1e9 */
  DEPTH_MAP,    /* from 1 to 3, with a region of 65535 */
  SPARSE_MASK,  /* zeros, with a few pixels of ones */
  WHOLE_NUMBERS /* bytes, and weights and biases from -4 to 4 */
} texture;

/* All that is needed to make a job again. */
typedef struct {
  operation op;
  int32_t batch, size[2], channels, kernel[2];
  lw_dtype dtype;
  lw_window_options window; /* with its layout, strides and dilations spelled out */
  bool ceil, count_padding;
  /* Convolutions only. */
  int32_t outputs;
  lw_conv_options conv;
  lw_filter_layout filter_layout;
  lw_dtype filter_dtype, bias_dtype;
  bool has_bias;
  texture texture;
  int32_t specials; /* how many inputs are NaN or infinite */
  uint32_t seed;
} spec;

typedef struct {
  void *data;
  size_t count;
  lw_dtype dtype;
} array;

typedef struct {
  int32_t outputs, before, after; /* the last two are cells of padding */
} slide;

typedef struct {
  spec spec;
  slide slides[2];
  int32_t groups, outputs;
  array input, filter, bias;
  size_t output_count, output_bytes;
  char label[400];
} job;

static inline bool has_filter(const spec *call) { return call->op == DWCONV || call->op == CONV; }
static inline size_t element_bytes(lw_dtype dtype) { return dtype == LW_FLOAT16 ? 2 : 4; }
double element(const array *values, size_t index);
void set_element(const array *values, size_t index, float value);
/* From -1 to 1. The caller frees the data. */
array random_array(uint64_t *state, size_t count, lw_dtype dtype);
/* The shape for a layout, which the type itself leaves open. */
lw_tensor_type image_type(lw_layout layout, lw_dtype dtype, int32_t n, int32_t h, int32_t w,
                          int32_t c);

/* Has no outputs if the window does not fit. */
slide slide_of(const spec *call, int axis);

job make_job(const spec *call);
void free_job(job *work);

/* Adds the job's operator to a plan. The weights lie at guard pages, and are gone afterwards. */
lw_status add_operator(const job *work, lw_plan *plan, lw_value input, lw_value *result);

/* Builds and finishes a plan of the job, up to the first failure. Destroy the plan either way. */
lw_status try_to_plan(const job *work, const lw_plan_options *options, lw_plan **plan);
/* The same, but exits on failure. */
lw_plan *plan_job(const job *work, const lw_plan_options *options);

/* Runs on guarded buffers, and returns a copy of the output to free. */
void *run_job(const job *work, lw_plan *plan, placement place);
/* The same for any plan of one or two inputs, and one output of the first one's dtype. */
void *run_guarded(lw_plan *plan, const array *inputs, int count, size_t outputs, placement place);

#endif
