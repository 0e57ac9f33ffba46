/* Packs a filter into lw_gemm's panels, and transforms it for Winograd. */
#include "cpu/conv/conv.h"

lw_range lw_vectors_of(const lw_conv *op, lw_range panels) {
  const int32_t width = op->kernels->panel_vectors;
  return (lw_range){panels.begin * width,
                    panels.end == lw_whole_panels(op) ? op->vectors : panels.end * width};
}

lw_range lw_columns_of(const lw_conv *op, lw_range panels) {
  const lw_range vectors = lw_vectors_of(op, panels);
  const int32_t lanes = op->kernels->lanes;
  return (lw_range){vectors.begin * lanes, lw_min(vectors.end * lanes, op->columns)};
}

/* Rows are [tap][input]. `to` is the vector's place in the first, `step` floats before the next. */
static void pack_vector(const lw_conv *op, const lw_filter *filter, int32_t group, int32_t vector,
                        float *to, size_t step) {
  const int32_t lanes = op->kernels->lanes, first = lw_min(vector * lanes, op->columns - lanes);
  const size_t taps = (size_t)(op->depth / op->inputs), inputs = (size_t)op->inputs;
  const float *from = filter->data + (size_t)(group * op->outputs + first) * filter->output_step;
  if (filter->output_step == 1 && op->outputs >= lanes) {
    op->kernels->to_floats[LW_FLOAT32](&(lw_runs){from, to, (size_t)lanes, (size_t)op->depth,
                                                  (size_t)filter->outputs * sizeof(float),
                                                  step * sizeof(float)});
    return;
  }

  /* Each output's own weights are adjacent, as [tap][input] or [input][tap]; or else they are few.
   */
  const bool is_tap_major = filter->input_step == 1,
             is_adjacent = filter->output_step == (size_t)op->depth;
  const size_t length = !is_adjacent ? 1 : is_tap_major ? (size_t)op->depth : taps;
  lw_lane_copy copy = {.rows = 1,
                       .length = length,
                       .vector_step = (is_tap_major ? 1 : inputs) * step * sizeof(float)};
  for (int32_t lane = 0; lane < lanes; lane++) {
    copy.offsets[lane] =
        (size_t)lw_min(lane, op->outputs - 1) * filter->output_step * sizeof(float);
  }
  for (size_t row = 0; row < (size_t)op->depth / length; row++) {
    copy.rows_base =
        (void *)(from + row / inputs * filter->tap_step + row % inputs * filter->input_step);
    copy.vectors = to + row * step;
    op->kernels->interleave[LW_FLOAT32](&copy);
  }
}

/* Each point has a matrix for each part of its sum, one after the other. */
static void transform_panel(const lw_conv *op, int32_t group, int32_t vector, const float *panel,
                            size_t width, float *transformed) {
  const size_t tap = (size_t)op->inputs * width, side = (size_t)lw_winograd_side(op->winograd);
  const size_t point = lw_packed_floats(op, op->inputs);
  const int32_t longest = lw_winograd_sum(op->winograd, op->inputs);
  for (int32_t first = 0; first < op->inputs; first += longest) {
    const size_t depth = (size_t)lw_min(longest, op->inputs - first);
    const lw_transform job = {
        .from = panel + (size_t)first * width,
        .from_step = {(size_t)op->winograd->kernel * tap * sizeof(float), tap * sizeof(float)},
        .to = transformed + (size_t)group * side * side * point + lw_packed_floats(op, first) +
              (size_t)vector * (size_t)op->kernels->lanes * depth,
        .to_step = {side * point * sizeof(float), point * sizeof(float)},
        .channels = depth * width};
    op->winograd->filter(&job);
  }
}

static uint64_t row_bytes(const lw_conv *op) {
  return (uint64_t)op->groups * (uint64_t)op->vectors * (uint64_t)op->kernels->lanes *
         sizeof(float);
}

/* A packed filter starts with a line that says whether its weights are whole, and then its biases.
 */
static uint64_t panels_offset(const lw_conv *op) {
  return LW_CACHE_LINE + lw_whole_lines(row_bytes(op));
}

static lw_status pack_panels(const lw_lowering *job, const void *context, void *packed) {
  const lw_conv *op = context;
  lw_filter filter = lw_filter_of(job->node);
  LW_TRY(lw_load_filter(job->graph, job->node, &filter));
  *(bool *)packed = lw_has_whole_weights(&filter);
  const size_t lanes = (size_t)op->kernels->lanes;
  float *bias = lw_to(packed, LW_CACHE_LINE), *panel = lw_to(packed, (size_t)panels_offset(op));
  for (int32_t group = 0; group < op->groups; group++) {
    for (int32_t column = 0; column < op->columns; column++)
      *bias++ = filter.bias && column < op->outputs ? filter.bias[group * op->outputs + column] : 0;
    for (int32_t vector = 0, vectors; vector < op->vectors; vector += vectors) {
      vectors = lw_panel_width(op->kernels->panel_vectors, op->vectors - vector);
      const size_t width = (size_t)vectors * lanes;
      for (int32_t i = 0; i < vectors; i++)
        pack_vector(op, &filter, group, vector + i, panel + (size_t)i * lanes, width);
      op->kernels->flush_subnormals(panel, (size_t)op->depth * (size_t)vectors);
      panel += (size_t)op->depth * width;
    }
  }
  return LW_OK;
}

lw_status lw_pack_filter(const lw_lowering *job, lw_conv *op, bool *has_whole_weights) {
  const void *packed =
      lw_pack(job, lw_mix(lw_weights_identity(job->node), LW_PACKED_PANELS),
              panels_offset(op) + row_bytes(op) * (uint64_t)op->depth, pack_panels, op);
  if (!packed) return job->graph->status;
  *has_whole_weights = *(const bool *)packed;
  op->bias = lw_from(packed, LW_CACHE_LINE);
  op->filter = lw_from(packed, (size_t)panels_offset(op));
  return LW_OK;
}

static lw_status transform_panels(const lw_lowering *job, const void *context, void *packed) {
  const lw_conv *op = context;
  const float *panel = op->filter;
  for (int32_t group = 0; group < op->groups; group++) {
    for (int32_t vector = 0, vectors; vector < op->vectors; vector += vectors) {
      vectors = lw_panel_width(job->kernels->panel_vectors, op->vectors - vector);
      const size_t width = (size_t)vectors * (size_t)job->kernels->lanes;
      transform_panel(op, group, vector, panel, width, packed);
      panel += (size_t)op->depth * width;
    }
  }
  return LW_OK;
}

lw_status lw_transform_filter(const lw_lowering *job, lw_conv *op) {
  const uint64_t side = (uint64_t)lw_winograd_side(op->winograd);
  const lw_identity identity =
      lw_mix(lw_mix(lw_weights_identity(job->node), LW_PACKED_WINOGRAD), side);
  op->transformed = lw_pack(job, identity, side * side * (uint64_t)op->inputs * row_bytes(op),
                            transform_panels, op);
  return job->graph->status;
}
