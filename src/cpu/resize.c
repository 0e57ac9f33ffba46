/* Resizing: each input row that is needed is resized along its length once, and each output row is
 * a blend of two of those. */
#include "cpu/map/epilogue.h"
#include "cpu/operators.h"
#include "graph/constants.h"

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  bool nearest, has_row_places;
  lw_corners corners;
  int32_t in[2], out[2], depth, bands;
  size_t input_pixel, output_pixel; /* bytes */
  lw_blend_tap columns[];
} resize;

/* In whole numbers, since rounding could put a tie on the wrong side. */
static int32_t nearest_cell(lw_corners corners, int64_t in, int64_t out, int64_t output) {
  if (corners == LW_CORNERS_ALIGN)
    return out > 1 ? (int32_t)((2 * (in - 1) * output + out - 1) / (2 * (out - 1))) : 0;
  return (int32_t)((2 * output + (corners == LW_CORNERS_HALF_PIXEL)) * in / (2 * out));
}

static float linear_place(lw_corners corners, int32_t in, int32_t out, int32_t output) {
  const float scale = corners == LW_CORNERS_ALIGN && out > 1 ? (float)(in - 1) / (float)(out - 1)
                                                             : (float)in / (float)out;
  const float centre = corners == LW_CORNERS_HALF_PIXEL ? 0.5F : 0;
  return ((float)output + centre) * scale - centre;
}

/* The two cells behind an output, at one of the `places` if there are any. */
static lw_blend_tap locate(const resize *op, int axis, const float *places, int32_t output) {
  const int32_t in = op->in[axis], out = op->out[axis];
  if (op->nearest && !places) {
    const size_t cell = (size_t)nearest_cell(op->corners, in, out, output);
    return (lw_blend_tap){cell, cell, 0};
  }
  const float place = places ? places[output] : linear_place(op->corners, in, out, output);
  const int32_t first = place >= (float)(in - 1) ? in - 1 : place > 0 ? (int32_t)place : 0;
  const bool is_between = !op->nearest && place > (float)first && first < in - 1;
  return (lw_blend_tap){(size_t)first, (size_t)first + is_between, place - (float)first};
}

static void run_band(const lw_op *base, const lw_buffers *buffers, int32_t index) {
  const resize *op = (const resize *)base;
  const lw_range rows = lw_share(op->out[LW_Y], lw_take_digit(&index, op->bands), op->bands);
  const size_t width = (size_t)op->out[LW_X], depth = (size_t)op->depth,
               pixel = depth * sizeof(float), row_bytes = width * pixel;
  const size_t input_row = (size_t)op->in[LW_X] * op->input_pixel;
  const float *image =
      lw_from(buffers->inputs[0], (size_t)index * (size_t)op->in[LW_Y] * input_row);
  size_t held[2] = {SIZE_MAX, SIZE_MAX}; /* scratch has one even and one odd row, and a spare */

  for (int32_t row = rows.begin; row < rows.end; row++) {
    lw_blend_tap tap = locate(op, LW_Y, op->has_row_places ? buffers->inputs[1] : NULL, row);
    for (size_t source = tap.first; source <= tap.second; source++) {
      if (held[source % 2] == source) continue;
      held[source % 2] = source;
      op->kernels->blend(lw_from(image, source * input_row), op->columns, width, depth,
                         lw_to(buffers->scratch, source % 2 * row_bytes));
    }
    tap.first = tap.first % 2 * row_bytes;
    tap.second = tap.second % 2 * row_bytes;
    float *to = lw_to(buffers->outputs[0],
                      (size_t)(index * op->out[LW_Y] + row) * width * op->output_pixel);
    if (op->output_pixel == pixel) {
      op->kernels->blend(buffers->scratch, &tap, 1, width * depth, to);
    } else {
      float *blended = lw_to(buffers->scratch, tap.first == tap.second ? tap.first : 2 * row_bytes);
      if (tap.first != tap.second)
        op->kernels->blend(buffers->scratch, &tap, 1, width * depth, blended);
      op->kernels->to_floats[LW_FLOAT32](
          &(lw_runs){blended, to, depth, width, pixel, op->output_pixel});
    }
    lw_finish_runs(base->epilogue, 0, buffers,
                   (lw_map){.to = to, .to_step = op->output_pixel, .length = depth, .runs = width});
  }
}

lw_status lw_lower_resize(const lw_lowering *job) {
  const lw_node *node = job->node;
  const lw_attributes *options = node->attributes;
  const lw_tensor_type *input = &node->inputs[0]->type;
  const int32_t *size = options->size;
  lw_tensor *given = lw_optional_input(node, 1 + LW_X);
  const float *places = given ? lw_evaluate(job->graph, given) : NULL;
  const uint64_t bytes = sizeof(resize) + (uint64_t)size[LW_X] * sizeof(lw_blend_tap);
  if (bytes > SIZE_MAX / 2) return lw_fail_to_allocate(job->graph->report);
  resize *op = lw_add_op(job, (size_t)bytes, 0);
  if (!op) return job->graph->status;

  const bool is_planar = options->layout == LW_LAYOUT_NCHW;
  const int32_t images = input->shape[0] * (is_planar ? input->shape[1] : 1);
  op->op.run = run_band;
  op->kernels = job->kernels;
  op->nearest = options->nearest;
  op->corners = options->corners;
  op->has_row_places = lw_optional_input(node, 1 + LW_Y);
  op->depth = is_planar ? 1 : input->shape[3];
  op->input_pixel = (size_t)(is_planar ? 1 : lw_pitch(node->inputs[0])) * sizeof(float);
  op->output_pixel = (size_t)(is_planar ? 1 : lw_pitch(node->outputs[0])) * sizeof(float);
  for (int axis = LW_Y; axis <= LW_X; axis++) {
    op->in[axis] = input->shape[lw_dimension_of(options->layout, axis)];
    op->out[axis] = size[axis];
  }
  for (int32_t column = 0; column < size[LW_X]; column++) {
    lw_blend_tap *tap = &op->columns[column];
    *tap = locate(op, LW_X, places, column);
    tap->first *= op->input_pixel;
    tap->second *= op->input_pixel;
  }

  const int32_t row = size[LW_X] * op->depth;
  op->op.cost = 6.0F * (float)lw_elements(&node->outputs[0]->type) / (float)job->kernels->lanes;
  const int32_t wanted = lw_max(lw_divide_up(lw_wanted_tasks(job->threads, op->op.cost), images),
                                row * size[LW_Y] >> 17);
  op->bands = lw_min(wanted, lw_divide_up(size[LW_Y], 4));
  op->op.tasks = images * op->bands;
  op->op.scratch_bytes = (lw_is_dense(node->outputs[0]) ? 2 : 3) * (uint64_t)row * sizeof(float);
  return LW_OK;
}
