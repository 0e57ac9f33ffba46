/* Applies a chain of links to floats that are still in cache. */
#ifndef LW_EPILOGUE_H
#define LW_EPILOGUE_H

#include "cpu/view.h"

/* Runs of floats. One that repeats has a single float for each run. */
typedef struct {
  const float *first;
  size_t step;
  bool repeats;
} lw_operand_runs;

/* `result` gives `to`, its step, and the length and count of the runs. */
void lw_apply_links(const lw_kernels *kernels, const lw_link *links, int32_t count,
                    const lw_operand_runs *inputs, lw_map result);

/* These accept NULL for no epilogue, and skip its first `done` links. */

/* Finishes runs of the output where they lie. Unless the epilogue is flat, each is in a row of its
 * own, and those follow each other. */
void lw_finish_runs(const lw_epilogue *epilogue, int32_t done, const lw_buffers *buffers,
                    lw_map runs);

/* Finishes some channels of a view of the output. */
void lw_finish_view(const lw_epilogue *epilogue, int32_t done, const lw_buffers *buffers,
                    const lw_view *view, lw_range channels);

/* Clamps some channels of any view of floats. */
void lw_clamp_view(const lw_kernels *kernels, lw_clamp clamp, const lw_view *view,
                   lw_range channels);

/* If the first link adds a tensor that is laid out like the output: its counterpart of `output`. */
const float *lw_addend_at(const lw_epilogue *epilogue, const lw_buffers *buffers,
                          const void *output);

#endif
