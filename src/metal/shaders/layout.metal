// Between the caller's layout and the packed one, an element to a thread.

// The caller's tensor is [outer][channel][plane]: NCHW as it stands, and NHWC with a plane of 1.
static int packed_index(constant lw_metal_job &job, int index) {
  const int line = index / job.plane;
  const int pixel = line / job.inputs * job.plane + index % job.plane;
  return pixel * 4 * job.input_slices + line % job.inputs;
}

kernel void lw_pack(constant lw_metal_job &job [[buffer(0)]],
                    const device stored *dense [[buffer(1)]], device stored *packed [[buffer(2)]],
                    uint index [[thread_position_in_grid]]) {
  if (int(index) < job.threads) packed[packed_index(job, int(index))] = dense[index];
}

kernel void lw_unpack(constant lw_metal_job &job [[buffer(0)]],
                      const device stored *packed [[buffer(1)]], device stored *dense [[buffer(2)]],
                      uint index [[thread_position_in_grid]]) {
  if (int(index) < job.threads) dense[index] = packed[packed_index(job, int(index))];
}
