#include "cpu/map/epilogue.h"

void lw_finish_runs(const lw_kernels *kernels, const lw_epilogue *epilogue, lw_map job) {
  job.from[0] = job.to;
  job.from_step[0] = job.from_step[1] = job.to_step;
  job.repeats[0] = job.repeats[1] = false;
  job.clamp = lw_full_clamp(epilogue->clamp);
  job.kind = epilogue->adds ? LW_MAP_ADD : LW_MAP_COPY;
  if (epilogue->adds || epilogue->clamp.enabled) kernels->map(&job);
  job.kind = epilogue->activation;
  if (job.kind > LW_MAP_COPY) kernels->map(&job);
}

void lw_finish_view(const lw_kernels *kernels, const lw_epilogue *epilogue,
                    const lw_buffers *buffers, const lw_view *view, lw_range channels) {
  if (lw_is_empty(epilogue)) return;
  /* From the fastest dimension to the slowest. The second joins the first where it can. */
  const int order[] = {view->is_planar ? LW_X : LW_CHANNEL, view->is_planar ? LW_Y : LW_X,
                       view->is_planar ? LW_CHANNEL : LW_Y};
  const size_t size[] = {(size_t)view->size[LW_Y], (size_t)view->size[LW_X],
                         (size_t)lw_length(channels)};
  lw_map job = {.length = size[order[0]], .runs = size[order[1]], .to_step = view->step[order[1]]};
  if (job.to_step == job.length * sizeof(float)) {
    job.length *= job.runs;
    job.runs = 1;
  }
  for (size_t i = 0; i < size[order[2]]; i++) {
    job.to = lw_to(view->data,
                   (size_t)channels.begin * view->step[LW_CHANNEL] + i * view->step[order[2]]);
    if (epilogue->adds) job.from[1] = lw_addend_at(buffers, job.to);
    lw_finish_runs(kernels, epilogue, job);
  }
}
