#include "cpu/view.h"

static lw_view image_view(const lw_geometry *geometry, const void *tensor, int32_t image,
                          int32_t height, int32_t width, int32_t channels, int32_t pitch) {
  const size_t element = lw_element_bytes(geometry->dtype);
  const size_t plane = (size_t)height * (size_t)width * element;
  const bool is_planar = geometry->layout == LW_LAYOUT_NCHW;
  const size_t pixel = is_planar ? element : (size_t)pitch * element;
  return (lw_view){(char *)tensor + (size_t)image * (size_t)(is_planar ? channels : pitch) * plane,
                   {(size_t)width * pixel, pixel, is_planar ? plane : element},
                   {height, width},
                   geometry->dtype,
                   is_planar};
}

lw_region lw_image_region(const lw_geometry *geometry, const lw_buffers *buffers, int32_t image) {
  const lw_axis *y = &geometry->axis[LW_Y], *x = &geometry->axis[LW_X];
  return (lw_region){{*y, *x},
                     image_view(geometry, buffers->inputs[0], image, y->in, x->in,
                                geometry->channels, geometry->input_pitch),
                     image_view(geometry, buffers->outputs[0], image, y->out, x->out,
                                geometry->output_channels, geometry->output_pitch)};
}

lw_region lw_subregion(const lw_region *region, const lw_range outputs[2]) {
  lw_region part = *region;
  for (int i = LW_Y; i <= LW_X; i++) {
    int32_t first_cell;
    part.axis[i] = lw_slice(&region->axis[i], outputs[i], &first_cell);
    part.input.data += (size_t)first_cell * part.input.step[i];
    part.input.size[i] = part.axis[i].in;
    part.output.data += (size_t)outputs[i].begin * part.output.step[i];
    part.output.size[i] = part.axis[i].out;
  }
  return part;
}

lw_view lw_pixel_view(float *pixels, const int32_t size[2], int32_t depth) {
  const size_t pixel = (size_t)depth * sizeof(float);
  return (lw_view){(char *)pixels,
                   {(size_t)size[LW_X] * pixel, pixel, sizeof(float)},
                   {size[LW_Y], size[LW_X]},
                   LW_FLOAT32,
                   false};
}

void lw_take_block(int32_t *number, const lw_axis axis[2], const int32_t extent[2],
                   lw_range outputs[2]) {
  for (int i = LW_X; i >= LW_Y; i--) {
    const int32_t begin = lw_take_digit(number, lw_divide_up(axis[i].out, extent[i])) * extent[i];
    outputs[i] = (lw_range){begin, lw_min(begin + extent[i], axis[i].out)};
  }
}

int32_t lw_count_blocks(const lw_axis axis[2], const int32_t extent[2]) {
  return lw_divide_up(axis[LW_Y].out, extent[LW_Y]) * lw_divide_up(axis[LW_X].out, extent[LW_X]);
}

lw_lane_copy lw_lane_copy_of(const lw_view *view, float *vectors, size_t vector_step,
                             size_t vector_row_step) {
  lw_lane_copy copy = {.rows_base = view->data,
                       .rows = (size_t)view->size[LW_Y],
                       .row_step = view->step[LW_Y],
                       .length = (size_t)view->size[LW_X] * view->step[LW_X] /
                                 lw_element_bytes(view->dtype),
                       .vectors = vectors,
                       .vector_step = vector_step,
                       .vector_row_step = vector_row_step};
  if ((size_t)view->size[LW_X] * view->step[LW_X] == copy.row_step &&
      copy.length * vector_step == vector_row_step) {
    copy.length *= copy.rows;
    copy.rows = 1;
  }
  return copy;
}

/* Spare lanes repeat the last channel. They go first, as they may land on the next pixel. */
static void move_planes(void (*move)(const lw_lane_copy *), int32_t lanes, const lw_view *tensor,
                        lw_range channels, int32_t copies, const lw_view *pixels) {
  lw_lane_copy copy = lw_lane_copy_of(tensor, NULL, pixels->step[LW_X], pixels->step[LW_Y]);
  const int32_t whole = lw_length(channels) / lanes * lanes;
  for (int32_t next = whole < lw_length(channels) ? -lanes : 0; next < whole; next += lanes) {
    const int32_t first = next < 0 ? whole : next;
    for (int32_t lane = 0; lane < lanes; lane++) {
      const int32_t channel = lw_min(channels.begin + first + lane, channels.end - 1);
      copy.offsets[lane] =
          (size_t)(copies > 1 ? channel / copies : channel) * tensor->step[LW_CHANNEL];
    }
    copy.vectors = (float *)pixels->data + first;
    /* Where a plane's part is one row, each further vector of planes is just another row. */
    if (next == 0 && copies == 1 && copy.rows == 1) {
      copy.rows = (size_t)(whole / lanes);
      copy.row_step = (size_t)lanes * tensor->step[LW_CHANNEL];
      copy.vector_row_step = (size_t)lanes * sizeof(float);
      next = whole;
    }
    move(&copy);
  }
}

static void copy_pixels(void (*copy)(const lw_runs *), const lw_view *from, const lw_view *to,
                        int32_t channels) {
  lw_runs row = {from->data,       to->data,      (size_t)channels, (size_t)from->size[LW_X],
                 from->step[LW_X], to->step[LW_X]};
  if (row.from_step == row.length * from->step[LW_CHANNEL] &&
      row.to_step == row.length * to->step[LW_CHANNEL]) {
    row.length *= row.runs;
    row.runs = 1;
  }
  for (int32_t y = 0; y < from->size[LW_Y]; y++) {
    row.from = lw_pixel(from, y, 0);
    row.to = lw_pixel(to, y, 0);
    copy(&row);
  }
}

static lw_view from_channel(const lw_view *view, int32_t channel) {
  lw_view rest = *view;
  rest.data += (size_t)channel * view->step[LW_CHANNEL];
  return rest;
}

static void repeat_run(const lw_kernels *kernels, lw_dtype dtype, const char *from, size_t count,
                       size_t copies, float *to) {
  enum { WIDENED_AT_ONCE = 128 };
  float widened[WIDENED_AT_ONCE];
  for (size_t part; count > 0;
       count -= part, from += part * sizeof(uint16_t), to += part * copies) {
    part = dtype == LW_FLOAT32 || count < WIDENED_AT_ONCE ? count : WIDENED_AT_ONCE;
    if (dtype == LW_FLOAT16)
      kernels->to_floats[LW_FLOAT16](&(lw_runs){from, widened, part, 1, 0, 0});
    kernels->repeat(dtype == LW_FLOAT16 ? widened : (const float *)from, part, copies, to);
  }
}

/* The channels may start and end part of the way through one of the tensor's. */
static void repeat_pixels(const lw_kernels *kernels, const lw_view *tensor, lw_range channels,
                          int32_t copies, const lw_view *pixels) {
  const size_t count = (size_t)lw_length(channels), each = (size_t)copies,
               element = tensor->step[LW_CHANNEL];
  const size_t lead =
      (size_t)lw_min((copies - channels.begin % copies) % copies, lw_length(channels));
  const size_t whole = (count - lead) / each, tail = (count - lead) % each;
  const int32_t together =
      whole * element == tensor->step[LW_X] && count * sizeof(float) == pixels->step[LW_X]
          ? tensor->size[LW_X]
          : 1;
  const lw_view source = from_channel(tensor, channels.begin / copies);
  for (int32_t y = 0; y < tensor->size[LW_Y]; y++) {
    for (int32_t x = 0; x < tensor->size[LW_X]; x += together) {
      const char *from = (const char *)lw_pixel(&source, y, x);
      float *to = lw_pixel(pixels, y, x);
      if (lead > 0) repeat_run(kernels, tensor->dtype, from, 1, lead, to), from += element;
      repeat_run(kernels, tensor->dtype, from, whole * (size_t)together, each, to + lead);
      if (tail > 0)
        repeat_run(kernels, tensor->dtype, from + whole * element, 1, tail, to + count - tail);
    }
  }
}

void lw_stage(const lw_kernels *kernels, const lw_view *tensor, lw_range channels, int32_t copies,
              const lw_view *pixels) {
  if (tensor->is_planar) {
    move_planes(kernels->interleave[tensor->dtype], kernels->lanes, tensor, channels, copies,
                pixels);
  } else if (copies > 1) {
    repeat_pixels(kernels, tensor, channels, copies, pixels);
  } else {
    const lw_view source = from_channel(tensor, channels.begin);
    copy_pixels(kernels->to_floats[tensor->dtype], &source, pixels, lw_length(channels));
  }
}

lw_view lw_stage_padded(const lw_kernels *kernels, const lw_region *region, const int32_t at[2],
                        const int32_t size[2], lw_range channels, float *to, int32_t depth) {
  const lw_view padded = lw_pixel_view(to, size, depth);
  lw_view cells = region->input, inner = padded;
  for (int i = LW_Y; i <= LW_X; i++) {
    const int32_t start = lw_cell(&region->axis[i], at[i], 0);
    const lw_range inside = lw_inside(start, 1, size[i], region->axis[i].in);
    cells.size[i] = lw_length(inside);
    if (cells.size[i] > 0) cells.data += (size_t)(start + inside.begin) * cells.step[i];
    inner.data += (size_t)inside.begin * inner.step[i];
  }
  lw_stage(kernels, &cells, channels, 1, &inner);
  /* The padding is what lies between the rows, where staging may have left rubbish. */
  for (int32_t row = 0; row <= cells.size[LW_Y]; row++) {
    const float *end =
        row < cells.size[LW_Y] ? lw_pixel(&inner, row, 0) : lw_pixel(&padded, size[LW_Y], 0);
    kernels->zero(to, (size_t)(end - to));
    if (row < cells.size[LW_Y]) to = lw_pixel(&inner, row, cells.size[LW_X]);
  }
  return padded;
}

void lw_unstage(const lw_kernels *kernels, const lw_view *tensor, lw_range channels,
                const lw_view *pixels) {
  if (tensor->is_planar) {
    move_planes(kernels->deinterleave[tensor->dtype], kernels->lanes, tensor, channels, 1, pixels);
  } else {
    const lw_view target = from_channel(tensor, channels.begin);
    copy_pixels(kernels->from_floats[tensor->dtype], pixels, &target, lw_length(channels));
  }
}
