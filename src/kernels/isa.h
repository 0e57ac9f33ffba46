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
void lw_interleave(const lw_lane_copy *copy);
void lw_deinterleave(const lw_lane_copy *copy);
void lw_repeat(const float *from, size_t count, size_t copies, float *to);
void lw_pack_vectors(const float *from, size_t step, size_t count, float *to);

#endif
