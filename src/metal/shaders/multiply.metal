// Winograd's matrix products, one for each point and group:
//
//   sources [point][tile][input slice]  x  weights [point][input][output slice]
//     = products [point][tile][output slice]
//
// A threadgroup makes one block. It stages both factors in threadgroup memory, a few slices of the
// sum at a time, and each thread keeps one slice of four tiles in registers.

kernel void lw_multiply(constant lw_metal_job &job [[buffer(0)]],
                        const device float4 *sources [[buffer(1)]],
                        const device float4 *weights [[buffer(2)]],
                        device float4 *products [[buffer(3)]],
                        threadgroup float4 *staged [[threadgroup(0)]],
                        uint threadgroup_index [[threadgroup_position_in_grid]],
                        uint thread_index [[thread_index_in_threadgroup]]) {
  const int height = LW_METAL_BLOCK_TILES, width = LW_METAL_BLOCK_SLICES;
  const int depth = LW_METAL_BLOCK_DEPTH, member = int(thread_index);
  static_assert(LW_METAL_BLOCK_TILES * LW_METAL_BLOCK_SLICES == 4 * LW_METAL_THREADS,
                "each thread takes one slice of four tiles");
  threadgroup float4 *staged_sources = staged;                  // [height][depth]
  threadgroup float4 *staged_weights = staged + height * depth; // [4 * depth][width]

  const place block = place_in(int(threadgroup_index), job.groups, lw_divide_up(job.tiles, height),
                               lw_divide_up(job.output_slices, width));
  const int point = block.image, group = block.y;
  const int top = block.x * height, left = block.slice * width;
  const int row = member / width * 4, column = member % width;
  const bool has_outputs = top + row < job.tiles && left + column < job.output_slices;

  float4 sums[4] = {float4(0.0F), float4(0.0F), float4(0.0F), float4(0.0F)};
  for (int start = 0; start < job.input_slices; start += depth) {
    for (int i = member; i < height * depth; i += LW_METAL_THREADS) {
      const int tile = top + i / depth, slice = start + i % depth;
      const int matrix_row = (point * job.tiles + tile) * job.groups + group;
      staged_sources[i] = float4(0.0F);
      if (tile < job.tiles && slice < job.input_slices)
        staged_sources[i] = sources[matrix_row * job.input_slices + slice];
    }
    for (int i = member; i < 4 * depth * width; i += LW_METAL_THREADS) {
      const int channel = 4 * start + i / width, slice = left + i % width;
      const int matrix_row = (point * 4 * job.input_slices + channel) * job.groups + group;
      staged_weights[i] = float4(0.0F);
      if (channel < job.inputs && slice < job.output_slices)
        staged_weights[i] = weights[matrix_row * job.output_slices + slice];
    }
    threadgroup_barrier(mem_flags::mem_threadgroup); // all is staged

    for (int slice = 0; has_outputs && slice < depth; slice++) {
      const threadgroup float4 *four = staged_weights + 4 * slice * width + column;
      const float4 x = four[0], y = four[width], z = four[2 * width], w = four[3 * width];
      for (int i = 0; i < 4; i++) {
        const float4 values = staged_sources[(row + i) * depth + slice];
        sums[i] += values.x * x + values.y * y + values.z * z + values.w * w;
      }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup); // all is used
  }

  for (int i = 0; i < 4; i++) {
    const int tile = top + row + i, matrix_row = (point * job.tiles + tile) * job.groups + group;
    if (has_outputs && tile < job.tiles)
      products[matrix_row * job.output_slices + left + column] = sums[i];
  }
}
