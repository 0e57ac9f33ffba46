/* A 1x1 convolution of NCHW is already a matrix product: the filter times the input's planes. With
 * few inputs to a pixel, that saves transposing the output, which would cost nearly as much. */
#include "base/memory.h"
#include "cpu/conv/conv.h"
#include "cpu/map/epilogue.h"

enum { MOST_INPUTS = 256, FEWEST_PIXELS = 256, BLOCK_BYTES = 128 << 10 };

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_clamp clamp;
  int32_t inputs, outputs, pixels, blocks;
  const float *filter; /* each output's weights and then its bias, which meets a row of ones */
} planar_product;

bool lw_suits_planar_product(const lw_filter *filter, const lw_geometry *geometry) {
  return geometry->layout == LW_LAYOUT_NCHW && geometry->dtype == LW_FLOAT32 &&
         filter->groups == 1 && lw_is_pointwise(geometry->axis) &&
         geometry->channels <= lw_min(MOST_INPUTS, 4 * filter->outputs) &&
         geometry->axis[LW_Y].out * geometry->axis[LW_X].out >= FEWEST_PIXELS;
}

/* Copies a block's pixels of one plane into their row of every panel. */
static void pack_row(const lw_kernels *kernels, const lw_gemm *gemm, const float *plane, size_t row,
                     float *panels) {
  const size_t lanes = (size_t)kernels->lanes;
  const int32_t whole = gemm->columns / kernels->lanes / kernels->panel_vectors;
  const size_t width = (size_t)kernels->panel_vectors * lanes;
  kernels->to_floats[LW_FLOAT32](&(lw_runs){plane, panels + row * width, width, (size_t)whole,
                                            width * sizeof(float),
                                            gemm->depth * width * sizeof(float)});
  for (int32_t first = whole * kernels->panel_vectors, vectors; first < gemm->vectors.end;
       first += vectors) {
    vectors = lw_panel_width(kernels->panel_vectors, gemm->vectors.end - first);
    float *to = panels + ((size_t)first * gemm->depth + row * (size_t)vectors) * lanes;
    for (int32_t vector = first; vector < first + vectors; vector++, to += lanes) {
      const float *from = plane + lw_min(vector * kernels->lanes, gemm->columns - kernels->lanes);
      kernels->to_floats[LW_FLOAT32](&(lw_runs){from, to, lanes, 1, 0, 0});
    }
  }
}

static void run_block(const lw_op *base, const lw_buffers *buffers, int32_t index) {
  const planar_product *op = (const planar_product *)base;
  const lw_kernels *kernels = op->kernels;
  /* Blocks start on whole cache lines of a plane. */
  const int32_t line = LW_CACHE_LINE / (int32_t)sizeof(float),
                block = lw_take_digit(&index, op->blocks);
  const lw_range lines = lw_share(op->pixels / line, block, op->blocks);
  const int32_t first = lines.begin * line,
                columns = (block == op->blocks - 1 ? op->pixels : lines.end * line) - first;
  const size_t plane = (size_t)op->pixels, inputs = (size_t)op->inputs;
  float *ones = buffers->scratch,
        *panels = ones + (size_t)lw_divide_up(columns + 1, line) * (size_t)line;
  const lw_gemm gemm = {.a = op->filter,
                        .a_step = (inputs + 1) * sizeof(float),
                        .b = panels,
                        .c = (float *)buffers->outputs[0] +
                             (size_t)index * (size_t)op->outputs * plane + first,
                        .c_step = plane * sizeof(float),
                        .depth = inputs + 1,
                        .rows = op->outputs,
                        .columns = columns,
                        .vectors = {0, lw_divide_up(columns, kernels->lanes)},
                        .clamp = op->clamp};
  const float *input = (const float *)buffers->inputs[0] + (size_t)index * inputs * plane + first;
  for (size_t row = 0; row < inputs; row++)
    pack_row(kernels, &gemm, input + row * plane, row, panels);
  kernels->repeat(&(float){1}, 1, (size_t)columns, ones);
  pack_row(kernels, &gemm, ones, inputs, panels);
  kernels->multiply(&gemm);
  lw_finish_runs(base->epilogue, 0, buffers,
                 (lw_map){.to = gemm.c,
                          .to_step = gemm.c_step,
                          .length = (size_t)columns,
                          .runs = (size_t)op->outputs});
}

static size_t filter_vectors(const planar_product *op) {
  return (size_t)lw_divide_up(op->outputs * (op->inputs + 1), op->kernels->lanes);
}

static lw_status pack_rows(const lw_lowering *job, const void *context, void *packed) {
  const planar_product *op = context;
  lw_filter filter = lw_filter_of(job->node);
  LW_TRY(lw_load_filter(job->graph, job->node, &filter));
  float *to = packed;
  op->kernels->zero(to, filter_vectors(op) * (size_t)op->kernels->lanes);
  for (size_t output = 0; output < (size_t)op->outputs; output++) {
    for (size_t input = 0; input < (size_t)op->inputs; input++)
      *to++ = filter.data[output * filter.output_step + input * filter.input_step];
    *to++ = filter.bias ? filter.bias[output] : 0;
  }
  op->kernels->flush_subnormals(packed, filter_vectors(op));
  return LW_OK;
}

lw_status lw_add_planar_product(const lw_lowering *job, const lw_filter *filter,
                                const lw_geometry *geometry) {
  const int32_t depth = geometry->channels + 1, lanes = job->kernels->lanes;
  const int32_t pixels = geometry->axis[LW_Y].out * geometry->axis[LW_X].out;
  const float cost =
      (float)geometry->batch * (float)pixels * (float)depth * (float)filter->outputs / (float)lanes;
  const int32_t cached = BLOCK_BYTES / (int32_t)sizeof(float) / depth;
  const int32_t shared =
      pixels / lw_divide_up(lw_wanted_tasks(job->threads, cost), geometry->batch);
  const int32_t blocks = lw_max(pixels / lw_max(lw_min(cached, shared), FEWEST_PIXELS / 2), 1);
  planar_product *op = lw_add_op(job, sizeof *op, LW_PACKED_WEIGHTS);
  if (!op) return job->graph->status;

  const uint64_t row_bytes =
      (uint64_t)(pixels / blocks) * sizeof(float) + (uint64_t)4 * LW_CACHE_LINE;
  *op = (planar_product){{run_block, geometry->batch * blocks, (uint64_t)(depth + 1) * row_bytes,
                          cost, op->op.epilogue},
                         job->kernels,
                         geometry->clamp,
                         geometry->channels,
                         filter->outputs,
                         pixels,
                         blocks,
                         NULL};
  op->filter =
      lw_pack(job, lw_mix(lw_weights_identity(job->node), LW_PACKED_ROWS),
              (uint64_t)filter_vectors(op) * (uint64_t)lanes * sizeof(float), pack_rows, op);
  return job->graph->status;
}
