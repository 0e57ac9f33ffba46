#include "metal/operator.h"
#include "cpu/conv/conv.h"

#include <string.h>

enum {
  /* Larger images take several passes, since their tiles would need many times their own memory. */
  SCRATCH_BYTES = 8 << 20,
  /* A group with fewer inputs or outputs leaves most of a block of the matrix product empty. */
  FEWEST_WINOGRAD_CHANNELS = 4 * LW_METAL_BLOCK_DEPTH,
};

static lw_metal_op describe(lw_shader shader, const lw_geometry *geometry, int32_t groups) {
  const int32_t inputs = geometry->channels / groups, outputs = geometry->output_channels / groups;
  const lw_axis *y = &geometry->axis[LW_Y], *x = &geometry->axis[LW_X];
  const lw_metal_job job = {.axis = {*y, *x},
                            .threads =
                                geometry->batch * y->out * x->out * groups * lw_slices(outputs),
                            .groups = groups,
                            .inputs = inputs,
                            .outputs = outputs,
                            .input_slices = lw_slices(inputs),
                            .output_slices = lw_slices(outputs),
                            .lowest = geometry->clamp.min,
                            .highest = geometry->clamp.max};
  return (lw_metal_op){
      .shader = shader, .dtype = geometry->dtype, .job = job, .batch = geometry->batch};
}

/* Made up to whole vectors of the CPU, which prepares them. */
static lw_status new_zeros(const lw_metal_request *request, uint64_t count, lw_object *buffer,
                           float **floats) {
  const uint64_t bytes = lw_whole_lines(count * sizeof(float));
  LW_TRY(lw_gpu_add_buffer(request->graph->report, request->buffers, bytes, true, buffer));
  *floats = memset(lw_mtl_contents(*buffer), 0, (size_t)bytes);
  return LW_OK;
}

static const lw_winograd *find_tile(const lw_kernels *kernels, int32_t kernel) {
  const lw_winograd *tile = kernels->winograd;
  while (tile->outputs != LW_METAL_TILE || tile->kernel != kernel) tile++;
  return tile;
}

/* `weights` has `tap` floats for each tap, and the result as many for each point. */
static lw_status prepare_winograd(const lw_metal_request *request, const float *weights, size_t tap,
                                  lw_metal_op *op) {
  lw_metal_job *job = &op->job;
  const lw_winograd *tile = find_tile(request->kernels, job->axis[LW_X].kernel);
  const int32_t side = lw_winograd_side(tile);
  /* The product adds up each slice, and then the slices. */
  job->unevenness_limit = lw_unevenness_limit(tile, 3 + job->input_slices, 0);
  op->points = side * side;
  op->tiles = op->batch * lw_divide_up(job->axis[LW_Y].out, LW_METAL_TILE) *
              lw_divide_up(job->axis[LW_X].out, LW_METAL_TILE);
  /* The sources have one more point, for the largest magnitude in each output's window. */
  const uint64_t tile_bytes = (uint64_t)(op->points + 1) * (uint64_t)job->groups * LW_SLICE_BYTES *
                              (uint64_t)lw_max(job->input_slices, job->output_slices);
  op->tiles_per_pass =
      lw_min(lw_max((int32_t)(SCRATCH_BYTES / tile_bytes), LW_METAL_BLOCK_TILES), op->tiles);
  op->scratch_bytes = tile_bytes * (uint64_t)op->tiles_per_pass;

  float *transformed;
  LW_TRY(new_zeros(request, (uint64_t)op->points * tap, &op->transformed, &transformed));
  const size_t step = tap * sizeof(float);
  tile->filter(&(lw_transform){.from = weights,
                               .from_step = {(size_t)tile->kernel * step, step},
                               .to = transformed,
                               .to_step = {(size_t)side * step, step},
                               .channels = tap});
  return LW_OK;
}

/* Weights are [tap][input][group][output], with inputs and outputs made up to fours by zeros.
 * Depthwise ones have one input and one group. */
static lw_status upload(const lw_metal_request *request, const lw_filter *filter, lw_metal_op *op) {
  const lw_metal_job *job = &op->job;
  const bool is_depthwise = op->shader == LW_SHADER_DEPTHWISE;
  const size_t outputs = (size_t)job->outputs, group_width = 4 * (size_t)job->output_slices;
  const size_t row = (size_t)job->groups * group_width;
  const size_t inputs = is_depthwise ? 1 : (size_t)job->inputs;
  const size_t tap = is_depthwise ? row : 4 * (size_t)job->input_slices * row;
  const int32_t taps = filter->size[LW_Y] * filter->size[LW_X];
  float *weights, *biases;
  LW_TRY(new_zeros(request, (uint64_t)taps * tap, &op->weights, &weights));
  LW_TRY(new_zeros(request, row, &op->biases, &biases));

  for (size_t output = 0; output < (size_t)filter->outputs; output++) {
    const size_t column = output / outputs * group_width + output % outputs;
    if (filter->bias) biases[column] = filter->bias[output];
    for (int32_t i = 0; i < taps; i++) {
      const float *from =
          filter->data + output * filter->output_step + (size_t)i * filter->tap_step;
      for (size_t input = 0; input < inputs; input++)
        weights[(size_t)i * tap + input * row + column] = from[input * filter->input_step];
    }
  }
  const size_t lanes = (size_t)request->kernels->lanes;
  request->kernels->flush_subnormals(weights, ((size_t)taps * tap + lanes - 1) / lanes);
  if (is_depthwise || op->shader == LW_SHADER_DIRECT) return LW_OK;
  return prepare_winograd(request, weights, tap, op);
}

static lw_shader choose_shader(const lw_filter *filter, const lw_geometry *geometry,
                               lw_algorithm algorithm) {
  const int32_t inputs = geometry->channels / filter->groups;
  const bool is_wide = lw_min(inputs, filter->outputs / filter->groups) >= FEWEST_WINOGRAD_CHANNELS;
  if (algorithm == LW_ALGORITHM_WINOGRAD ||
      (algorithm == LW_ALGORITHM_AUTO && is_wide && lw_suits_winograd(geometry->axis) &&
       !lw_has_whole_weights(filter))) {
    return filter->size[LW_X] == 3 ? LW_SHADER_SOURCE_3X3 : LW_SHADER_SOURCE_5X5;
  }
  return inputs == 1 ? LW_SHADER_DEPTHWISE : LW_SHADER_DIRECT;
}

lw_status lw_make_metal_op(const lw_metal_request *request, const lw_node *node, lw_metal_op *op) {
  const lw_geometry geometry = lw_geometry_of(node);
  if (!lw_has_trait(node->kind, LW_HAS_FILTER)) {
    *op =
        describe(node->kind == LW_OP_MAXPOOL ? LW_SHADER_MAXIMUM : LW_SHADER_AVERAGE, &geometry, 1);
    op->job.counts_padding = node->attributes->count_padding;
    return LW_OK;
  }
  lw_filter filter = lw_filter_of(node);
  LW_TRY(lw_load_filter(request->graph, node, &filter));
  const lw_algorithm algorithm =
      node->kind == LW_OP_CONV ? node->attributes->algorithm : LW_ALGORITHM_DIRECT;
  const lw_shader shader = choose_shader(&filter, &geometry, algorithm);
  *op = describe(shader, &geometry, shader == LW_SHADER_DEPTHWISE ? 1 : filter.groups);
  return upload(request, &filter, op);
}

void lw_encode_op(const lw_gpu_pass *pass, const lw_metal_op *op, lw_object input, lw_object output,
                  const lw_object scratch[2]) {
  lw_metal_job job = op->job;
  if (op->tiles == 0) {
    /* Pooling has no weights, which ends its list there. */
    lw_gpu_dispatch(pass, op->shader, op->dtype, &job,
                    (lw_object[]){input, output, op->weights, op->biases, NULL});
    return;
  }

  lw_object sources = scratch[0], products = scratch[1];
  const lw_shader destination =
      op->shader == LW_SHADER_SOURCE_3X3 ? LW_SHADER_DESTINATION_3X3 : LW_SHADER_DESTINATION_5X5;
  for (; job.first_tile < op->tiles; job.first_tile += job.tiles) {
    job.tiles = lw_min(op->tiles_per_pass, op->tiles - job.first_tile);
    job.threads = job.tiles * job.groups * job.input_slices;
    lw_gpu_dispatch(pass, op->shader, op->dtype, &job, (lw_object[]){input, sources, NULL});

    job.threads = op->points * job.groups * lw_divide_up(job.tiles, LW_METAL_BLOCK_TILES) *
                  lw_divide_up(job.output_slices, LW_METAL_BLOCK_SLICES) * LW_METAL_THREADS;
    lw_gpu_dispatch(pass, LW_SHADER_MULTIPLY, op->dtype, &job,
                    (lw_object[]){sources, op->transformed, products, NULL});

    job.threads = job.tiles * job.groups * job.output_slices;
    lw_gpu_dispatch(pass, destination, op->dtype, &job,
                    (lw_object[]){input, output, op->weights, op->biases, products, sources, NULL});
  }
}
