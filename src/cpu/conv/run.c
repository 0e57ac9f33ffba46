/* Runs one block of a dense convolution: stage, multiply, unstage. */
#include "cpu/conv/conv.h"
#include "cpu/map/epilogue.h"

/* The part's group of channels, staged if it must be. */
static lw_view take_input(const lw_conv_part *part) {
  const lw_conv *op = part->op;
  const lw_region *region = &part->region;
  const lw_axis *y = &region->axis[LW_Y], *x = &region->axis[LW_X];
  const lw_range channels = {part->group * op->inputs, (part->group + 1) * op->inputs};
  const int32_t origin[] = {0, 0}, cells[] = {lw_span(y, y->out), lw_span(x, x->out)};
  float *staged = lw_to(part->scratch, op->staged_input);
  if (op->reads_in_place &&
      (lw_conv_stages_input(op) || op->groups > 1 || !lw_is_unpadded(region, origin, cells)))
    return lw_stage_padded(op->kernels, region, origin, cells, channels, staged, op->inputs);
  lw_view input = region->input;
  if (lw_conv_stages_input(op)) {
    input = lw_pixel_view(staged, input.size, lw_spaced_depth(op->inputs));
    lw_stage(op->kernels, &region->input, channels, 1, &input);
  } else {
    input.data += (size_t)channels.begin * sizeof(float);
  }
  return input;
}

void lw_run_conv(const lw_op *base, const lw_buffers *buffers, int32_t index) {
  const lw_conv *op = (const lw_conv *)base;
  const lw_kernels *kernels = op->kernels;
  const int32_t slice = lw_take_digit(&index, op->slices),
                group = lw_take_digit(&index, op->groups);
  lw_range outputs[2];
  lw_take_block(&index, op->geometry.axis, op->extent, outputs);
  const lw_region image = lw_image_region(&op->geometry, buffers, index),
                  block = lw_subregion(&image, outputs);

  lw_conv_part part = {op, block, group, lw_share(lw_whole_panels(op), slice, op->slices),
                       .scratch = buffers->scratch};
  const int32_t first_output = group * op->outputs;
  part.region.input = take_input(&part);
  if (lw_conv_stages_output(op)) {
    part.region.output = lw_pixel_view(lw_to(part.scratch, op->staged_output), block.output.size,
                                       lw_spaced_depth(op->columns));
  } else {
    part.region.output.data += (size_t)first_output * sizeof(float);
  }

  /* The product can add and clamp in registers, if it has no clamp of its own to apply first. */
  part.clamp = op->geometry.clamp;
  if (!op->winograd && !op->goes_by_taps && !lw_conv_stages_output(op) && !part.clamp.enabled)
    part.addend = lw_addend_at(base->epilogue, buffers, part.region.output.data);
  if (part.addend) part.clamp = base->epilogue->links[0].clamp;
  (op->winograd       ? lw_convolve_by_winograd
   : op->goes_by_taps ? lw_convolve_by_taps
                      : lw_convolve_directly)(&part);

  const lw_range columns = lw_columns_of(op, part.panels);
  const lw_range channels = {first_output + columns.begin,
                             first_output + lw_min(columns.end, op->outputs)};
  if (lw_conv_stages_output(op)) {
    part.region.output.data += (size_t)columns.begin * sizeof(float);
    lw_unstage(kernels, &block.output, channels, &part.region.output);
  }
  lw_finish_view(base->epilogue, part.addend ? 1 : 0, buffers, &block.output, channels);
}
