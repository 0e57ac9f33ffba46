// Depthwise convolution. Weights are [tap][output slice].

// The input channel of each output in a slice. Spare outputs repeat the last.
static float4 read_multiplied(constant lw_metal_job &job, const device stored *input, int first,
                              int slice) {
  if (job.outputs == job.inputs) return read_slice(input, first + 4 * slice);
  float4 values = float4(0.0F);
  for (int i = 0; i < 4; i++) {
    const int channel = lw_min(4 * slice + i, job.outputs - 1) / (job.outputs / job.inputs);
    values[i] = float(input[first + channel]);
  }
  return values;
}

kernel void lw_depthwise(constant lw_metal_job &job [[buffer(0)]],
                         const device stored *input [[buffer(1)]],
                         device stored *output [[buffer(2)]],
                         const device float4 *weights [[buffer(3)]],
                         const device float4 *biases [[buffer(4)]],
                         uint index [[thread_position_in_grid]]) {
  if (int(index) >= job.threads) return;
  const place at = output_place(job, int(index));
  const lw_range rows = lw_taps(&job.axis[LW_Y], at.y), columns = lw_taps(&job.axis[LW_X], at.x);
  float4 sum = biases[at.slice];
  for (int y = rows.begin; y < rows.end; y++) {
    for (int x = columns.begin; x < columns.end; x++) {
      sum += read_multiplied(job, input, tap_start(job, at, y, x), at.slice) *
             weights[(y * job.axis[LW_X].taps + x) * job.output_slices + at.slice];
    }
  }
  write_output(job, output, at, activate(job, sum));
}
