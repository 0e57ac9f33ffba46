/* Applies the operators that were fused into another, to outputs that are still in cache. */
#ifndef LW_EPILOGUE_H
#define LW_EPILOGUE_H

#include "cpu/view.h"

/* Finishes the runs at job.to where they lie. An addend is at job.from[1], with the same steps. */
void lw_finish_runs(const lw_kernels *kernels, const lw_epilogue *epilogue, lw_map job);

/* Finishes some channels of a view of floats, which lies in the output if there is an addend. */
void lw_finish_view(const lw_kernels *kernels, const lw_epilogue *epilogue,
                    const lw_buffers *buffers, const lw_view *view, lw_range channels);

/* The addend's counterpart of a place in the output. */
static inline const float *lw_addend_at(const lw_buffers *buffers, const void *output) {
  return lw_from(buffers->second, (size_t)((const char *)output - (const char *)buffers->output));
}

#endif
