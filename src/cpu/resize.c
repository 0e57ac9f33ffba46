/* Resizing: each input row that is needed is resized along its length once, and each output row is
 * a blend of two of those. */
#include "cpu/map/epilogue.h"
#include "base/memory.h"

typedef struct {
  lw_op op;
  const lw_kernels *kernels;
  lw_resize_options options;
  int32_t in[2], depth, bands;
  lw_blend_tap columns[];
} resize;

/* The two cells behind an output, in float arithmetic like TensorFlow Lite's. */
static lw_blend_tap locate(const resize *op, int axis, int32_t output) {
  const int32_t in = op->in[axis], out = op->options.size[axis];
  const bool aligns = op->options.corners == LW_CORNERS_ALIGN,
             is_centred = op->options.corners == LW_CORNERS_HALF_PIXEL;
  const float scale =
      aligns && out > 1 ? (float)(in - 1) / (float)(out - 1) : (float)in / (float)out;
  float place = ((float)output + (is_centred ? 0.5F : 0)) * scale;
  if (op->options.nearest ? aligns : is_centred) place += op->options.nearest ? 0.5F : -0.5F;
  const int32_t first = lw_min((int32_t)place, in - 1);
  const bool is_between = !op->options.nearest && place > (float)first && first < in - 1;
  return (lw_blend_tap){(size_t)first, (size_t)first + is_between, place - (float)first};
}

static void run_band(const lw_op *base, const lw_buffers *buffers, int32_t index) {
  const resize *op = (const resize *)base;
  const lw_range rows =
      lw_share(op->options.size[LW_Y], lw_take_digit(&index, op->bands), op->bands);
  const size_t width = (size_t)op->options.size[LW_X], depth = (size_t)op->depth,
               row_bytes = width * depth * sizeof(float);
  const size_t input_row = (size_t)op->in[LW_X] * depth * sizeof(float);
  const float *image = lw_from(buffers->input, (size_t)index * (size_t)op->in[LW_Y] * input_row);
  size_t held[2] = {SIZE_MAX, SIZE_MAX}; /* scratch has one even and one odd row */

  for (int32_t row = rows.begin; row < rows.end; row++) {
    lw_blend_tap tap = locate(op, LW_Y, row);
    for (size_t source = tap.first; source <= tap.second; source++) {
      if (held[source % 2] == source) continue;
      held[source % 2] = source;
      op->kernels->blend(lw_from(image, source * input_row), op->columns, width, depth,
                         lw_to(buffers->scratch, source % 2 * row_bytes));
    }
    tap.first = tap.first % 2 * row_bytes;
    tap.second = tap.second % 2 * row_bytes;
    lw_map result = {.length = width * depth, .runs = 1};
    result.to = lw_to(buffers->output, (size_t)(index * op->options.size[LW_Y] + row) * row_bytes);
    op->kernels->blend(buffers->scratch, &tap, 1, result.length, result.to);
    if (base->epilogue.adds) result.from[1] = lw_addend_at(buffers, result.to);
    lw_finish_runs(op->kernels, &base->epilogue, result);
  }
}

lw_status lw_make_resize(lw_op_request *request, const lw_resize_options *options) {
  LW_TRY(lw_settle_layout(request, options->layout));
  LW_TRY(lw_check_choice(request->report, "corners", (int)options->corners, LW_CORNERS_ASYMMETRIC));
  const lw_tensor_type *input = &request->input;
  const int height = lw_dimension_of(input->layout, LW_Y);
  request->output = *input;
  request->output.shape[height] = options->size[LW_Y];
  request->output.shape[height + 1] = options->size[LW_X];
  LW_TRY(lw_check_shape(request->report, "output", request->output.shape, 4));

  resize *op = lw_allocate(sizeof *op + (uint64_t)options->size[LW_X] * sizeof(lw_blend_tap));
  if (!op) return lw_fail_to_allocate(request->report);
  const bool is_planar = input->layout == LW_LAYOUT_NCHW;
  const int32_t images = input->shape[0] * (is_planar ? input->shape[1] : 1),
                depth = is_planar ? 1 : input->shape[3];
  const int32_t row = options->size[LW_X] * depth;
  const float cost =
      6.0F * (float)lw_count(request->output.shape, 4) / (float)request->kernels->lanes;
  const int32_t wanted = lw_max(lw_divide_up(lw_wanted_tasks(request->threads, cost), images),
                                row * options->size[LW_Y] >> 17);
  const int32_t bands = lw_min(wanted, lw_divide_up(options->size[LW_Y], 4));
  *op = (resize){{run_band, images * bands, 2 * (uint64_t)row * sizeof(float), cost,
                  .fuses = LW_FUSES_ADDITION},
                 request->kernels,
                 *options,
                 {input->shape[height], input->shape[height + 1]},
                 depth,
                 bands};
  for (int32_t column = 0; column < options->size[LW_X]; column++) {
    lw_blend_tap *tap = &op->columns[column];
    *tap = locate(op, LW_X, column);
    tap->first *= (size_t)depth * sizeof(float);
    tap->second *= (size_t)depth * sizeof(float);
  }
  request->op = &op->op;
  return LW_OK;
}
