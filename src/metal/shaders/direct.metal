// Direct convolution. Weights are [tap][input of the group, made up to fours][output slice].

static float4 window_sum(constant lw_metal_job &job, const device stored *input,
                         const device float4 *weights, place at) {
  const int slices = job.groups * job.output_slices;
  const int group_start = at.slice / job.output_slices * job.inputs;
  const lw_range rows = lw_taps(&job.axis[LW_Y], at.y), columns = lw_taps(&job.axis[LW_X], at.x);
  float4 sum = float4(0.0F);
  for (int y = rows.begin; y < rows.end; y++) {
    for (int x = columns.begin; x < columns.end; x++) {
      const int first = tap_start(job, at, y, x) + group_start;
      int weight = (y * job.axis[LW_X].taps + x) * 4 * job.input_slices * slices + at.slice;
      for (int channel = 0; channel < job.inputs; channel += 4, weight += 4 * slices) {
        const float4 values = read_channels(input, first + channel, job.inputs - channel);
        sum += values.x * weights[weight] + values.y * weights[weight + slices] +
               values.z * weights[weight + 2 * slices] + values.w * weights[weight + 3 * slices];
      }
    }
  }
  return sum;
}

kernel void lw_direct(constant lw_metal_job &job [[buffer(0)]],
                      const device stored *input [[buffer(1)]], device stored *output [[buffer(2)]],
                      const device float4 *weights [[buffer(3)]],
                      const device float4 *biases [[buffer(4)]],
                      uint index [[thread_position_in_grid]]) {
  if (int(index) >= job.threads) return;
  const place at = output_place(job, int(index));
  write_output(job, output, at, activate(job, window_sum(job, input, weights, at) + biases[at.slice]));
}
