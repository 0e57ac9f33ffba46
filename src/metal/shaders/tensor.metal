// Reading and writing packed tensors.

typedef LW_STORED stored;
typedef LW_STORED4 stored4;

// One slice of one pixel. Slices count through all groups, each group starting a new one.
struct place {
  int image, y, x, slice;
};

// Neighbouring threads take neighbouring slices, and so neighbouring memory.
static place place_in(int index, int height, int width, int slices) {
  const int pixel = index / slices, row = pixel / width;
  const place at = {row / height, row % height, pixel % width, index % slices};
  return at;
}

static place output_place(constant lw_metal_job &job, int index) {
  return place_in(index, job.axis[LW_Y].out, job.axis[LW_X].out, job.groups * job.output_slices);
}

// The index of the first channel under one tap of an output's window.
static int tap_start(constant lw_metal_job &job, place at, int tap_y, int tap_x) {
  const int y = lw_cell(&job.axis[LW_Y], at.y, tap_y), x = lw_cell(&job.axis[LW_X], at.x, tap_x);
  const int pixel = (at.image * job.axis[LW_Y].in + y) * job.axis[LW_X].in + x;
  return pixel * 4 * lw_slices(job.groups * job.inputs);
}

// `first` is a multiple of four.
static float4 read_slice(const device stored *packed, int first) {
  const stored4 values = *(const device stored4 *)(packed + first);
  const float4 widened = {float(values.x), float(values.y), float(values.z), float(values.w)};
  return widened;
}

// Zero after `count` channels: a zero weight would not silence a NaN that belongs elsewhere.
static float4 read_channels(const device stored *packed, int first, int count) {
  if (count >= 4 && first % 4 == 0) return read_slice(packed, first);
  float4 values = float4(0.0F);
  for (int i = 0; i < lw_min(count, 4); i++) values[i] = float(packed[first + i]);
  return values;
}

// Unlike clamp, this keeps NaN.
static float4 activate(constant lw_metal_job &job, float4 values) {
  values = select(values, float4(job.lowest), values < float4(job.lowest));
  return select(values, float4(job.highest), values > float4(job.highest));
}

// The one place where a result is rounded to half.
static void write_output(constant lw_metal_job &job, device stored *output, place at,
                         float4 values) {
  const int pixel = (at.image * job.axis[LW_Y].out + at.y) * job.axis[LW_X].out + at.x;
  const int group = at.slice / job.output_slices, channel = at.slice % job.output_slices * 4;
  const int first = pixel * 4 * lw_slices(job.groups * job.outputs) + group * job.outputs + channel;
  const int count = lw_min(job.outputs - channel, 4);
  if (count == 4 && first % 4 == 0) {
    const stored4 rounded = {stored(values.x), stored(values.y), stored(values.z),
                             stored(values.w)};
    *(device stored4 *)(output + first) = rounded;
  } else {
    for (int i = 0; i < count; i++) output[first + i] = stored(values[i]);
  }
}
