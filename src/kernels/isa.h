/* The kernels of the instruction set being compiled. lw_kernels states their contracts. */
#ifndef LW_ISA_H
#define LW_ISA_H

#include "kernels/kernels.h"
#include "simd/simd.h"

/* A native library holds each kernel once per instruction set, so its symbol has that in it. */
#ifdef LW_ISA
#define QUOTED(text) #text
#define SYMBOL_IN(prefix, isa, name) __asm__(QUOTED(prefix) "lw_" QUOTED(isa) "_" #name)
#define SYMBOL(name) SYMBOL_IN(__USER_LABEL_PREFIX__, LW_ISA, name)
#else
#define SYMBOL(name)
#endif

void lw_depthwise(const lw_block *block) SYMBOL(depthwise);
void lw_pool_separably(const lw_block *block) SYMBOL(pool_separably);
void lw_pool_channels(const lw_block *block) SYMBOL(pool_channels);
void lw_pool_planes(const lw_block *block) SYMBOL(pool_planes);
void lw_mean_planes(const lw_block *block) SYMBOL(mean_planes);
void lw_map_runs(const lw_map *job) SYMBOL(map_runs);
void lw_normalise(const lw_line_job *job) SYMBOL(normalise);
void lw_convert(const void *from, lw_dtype from_dtype, void *to, lw_dtype to_dtype, size_t count)
    SYMBOL(convert);
void lw_blend(const float *from, const lw_blend_tap *taps, size_t count, size_t length, float *to)
    SYMBOL(blend);
void lw_weigh(const lw_weighing *job) SYMBOL(weigh);
void lw_find_grid_taps(const lw_grid *job, int32_t count, lw_grid_block *block)
    SYMBOL(find_grid_taps);
void lw_find_largest(lw_search *job) SYMBOL(find_largest);
void lw_multiply(const lw_gemm *job) SYMBOL(multiply);
void lw_interleave(const lw_lane_copy *copy) SYMBOL(interleave);
void lw_interleave_halves(const lw_lane_copy *copy) SYMBOL(interleave_halves);
void lw_deinterleave(const lw_lane_copy *copy) SYMBOL(deinterleave);
void lw_deinterleave_halves(const lw_lane_copy *copy) SYMBOL(deinterleave_halves);
void lw_copy_runs(const lw_runs *job) SYMBOL(copy_runs);
void lw_widen_runs(const lw_runs *job) SYMBOL(widen_runs);
void lw_narrow_runs(const lw_runs *job) SYMBOL(narrow_runs);
void lw_repeat(const float *from, size_t count, size_t copies, float *to) SYMBOL(repeat);
void lw_zero(float *to, size_t count) SYMBOL(zero);
void lw_flush_subnormals(float *vectors, size_t count) SYMBOL(flush_subnormals);
void lw_judge_tiles(const lw_judgement *job) SYMBOL(judge_tiles);
extern const lw_winograd lw_winograd_tiles[LW_WINOGRAD_TILES] SYMBOL(winograd_tiles);
extern const lw_kernels lw_table SYMBOL(table);

/* The sums, a row of B and one value of A fill the registers; two more go to unfused products. */
#if REGISTERS >= 32 || FUSES_MADD
#define GEMM_ROWS 6
#else
#define GEMM_ROWS 4
#endif
#if REGISTERS >= 32
#define GEMM_VECTORS 4
#else
#define GEMM_VECTORS 2
#endif

#endif
