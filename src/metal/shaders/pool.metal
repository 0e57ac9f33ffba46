// Max and average pooling.

// Turns the bits of floats into integers of the same order, and back. A GPU may compare subnormal
// floats as zero, but the maximum has to be exact.
static int4 flip_negatives(int4 bits) {
  return select(bits, bits ^ int4(0x7fffffff), bits < int4(0));
}

static int4 ordinal(float4 values) { return flip_negatives(as_type<int4>(values)); }

kernel void lw_maximum(constant lw_metal_job &job [[buffer(0)]],
                       const device stored *input [[buffer(1)]],
                       device stored *output [[buffer(2)]],
                       uint index [[thread_position_in_grid]]) {
  if (int(index) >= job.threads) return;
  const place at = output_place(job, int(index));
  const lw_range rows = lw_taps(&job.axis[LW_Y], at.y), columns = lw_taps(&job.axis[LW_X], at.x);
  // The activation is applied to the integers too, and every NaN ranks above all else.
  const int4 highest = ordinal(float4(job.highest)), highest_nan = int4(0x7fffffff);
  int4 best = ordinal(float4(job.lowest));
  for (int y = rows.begin; y < rows.end; y++) {
    for (int x = columns.begin; x < columns.end; x++) {
      const float4 values = read_slice(input, tap_start(job, at, y, x) + 4 * at.slice);
      best = max(best, select(min(ordinal(values), highest), highest_nan, isnan(values)));
    }
  }
  write_output(job, output, at, as_type<float4>(flip_negatives(best)));
}

kernel void lw_average(constant lw_metal_job &job [[buffer(0)]],
                       const device stored *input [[buffer(1)]],
                       device stored *output [[buffer(2)]],
                       uint index [[thread_position_in_grid]]) {
  if (int(index) >= job.threads) return;
  const place at = output_place(job, int(index));
  const lw_range rows = lw_taps(&job.axis[LW_Y], at.y), columns = lw_taps(&job.axis[LW_X], at.x);
  // Kahan's summation, so that the error does not grow with the window.
  float4 sum = float4(0.0F), excess = float4(0.0F);
  for (int y = rows.begin; y < rows.end; y++) {
    for (int x = columns.begin; x < columns.end; x++) {
      const float4 term = read_slice(input, tap_start(job, at, y, x) + 4 * at.slice) - excess;
      const float4 next = sum + term;
      excess = select(float4(0.0F), (next - sum) - term, isfinite(next));
      sum = next;
    }
  }
  const bool counts_padding = job.counts_padding != 0;
  const float cells = float(lw_max(lw_averaged_cells(&job.axis[LW_Y], at.y, counts_padding), 1)) *
                      float(lw_max(lw_averaged_cells(&job.axis[LW_X], at.x, counts_padding), 1));
  write_output(job, output, at, activate(job, sum / cells));
}
