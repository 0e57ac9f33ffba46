#include "kernels/isa.h"

const lw_kernels lw_table = {
    .lanes = LANES,
    .depthwise = lw_depthwise,
    .pool_separably = lw_pool_separably,
    .pool_channels = lw_pool_channels,
    .pool_planes = LANES > 1 ? lw_pool_planes : NULL,
    .mean_planes = lw_mean_planes,
    .map = lw_map_runs,
    .blend = lw_blend,
    .tile_rows = GEMM_ROWS,
    .panel_vectors = GEMM_VECTORS,
    .multiply = lw_multiply,
    .winograd = lw_winograd_tiles,
    .judge_tiles = lw_judge_tiles,
    .interleave = {lw_interleave, lw_interleave_halves},
    .deinterleave = {lw_deinterleave, lw_deinterleave_halves},
    .to_floats = {lw_copy_runs, lw_widen_runs},
    .from_floats = {lw_copy_runs, lw_narrow_runs},
    .repeat = lw_repeat,
    .zero = lw_zero,
    .flush_subnormals = lw_flush_subnormals,
};
