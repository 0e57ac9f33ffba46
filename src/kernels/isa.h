/* The kernels of the instruction set being compiled. lw_kernels states their contracts. */
#ifndef LW_ISA_H
#define LW_ISA_H

#include "kernels/kernels.h"
#include "simd/simd.h"

void lw_depthwise(const lw_block *block);
void lw_maxpool(const lw_block *block);
void lw_avgpool(const lw_block *block);
void lw_mean_planes(const lw_block *block);
void lw_maxpool_channels(const lw_block *block);
void lw_maxpool_planes(const lw_block *block);
void lw_clamp_block(const lw_block *block);
void lw_multiply(const lw_gemm *job);
extern const lw_winograd lw_winograd_tiles[LW_WINOGRAD_TILES];
void lw_interleave(const lw_lane_copy *copy);
void lw_interleave_halves(const lw_lane_copy *copy);
void lw_deinterleave(const lw_lane_copy *copy);
void lw_deinterleave_halves(const lw_lane_copy *copy);
void lw_copy_runs(const lw_runs *job);
void lw_widen_runs(const lw_runs *job);
void lw_narrow_runs(const lw_runs *job);
void lw_repeat(const float *from, size_t count, size_t copies, float *to);
void lw_zero(float *to, size_t count);
void lw_flush_subnormals(float *vectors, size_t count);

/* The sums, a row of B and one value of A fill the registers. */
#define GEMM_ROWS 6
#if REGISTERS >= 32
#define GEMM_VECTORS 4
#else
#define GEMM_VECTORS 2
#endif

#endif
