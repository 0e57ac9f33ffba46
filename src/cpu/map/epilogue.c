#include "cpu/map/epilogue.h"

/* Floats that stay in the first-level cache from one link to the next, beside an operand. */
enum { CACHED_FLOATS = 3072 };

void lw_apply_links(const lw_kernels *kernels, const lw_link *links, int32_t count,
                    const lw_operand_runs *inputs, lw_map result) {
  const lw_operand_runs previous = {result.to, result.to_step, false};
  for (const lw_link *link = links; link < links + count; link++) {
    result.kind = link->kind;
    result.count = link->count;
    result.alpha = link->alpha;
    result.beta = link->beta;
    result.clamp = lw_full_clamp(link->clamp);
    for (int32_t i = 0; i < link->count; i++) {
      const lw_operand_runs *operand =
          link->operands[i] == LW_PREVIOUS ? &previous : &inputs[link->operands[i]];
      result.from[i] = operand->first;
      result.from_step[i] = operand->step;
      result.repeats[i] = operand->repeats;
    }
    kernels->map(&result);
  }
}

static void finish_piece(const lw_epilogue *epilogue, int32_t done, const lw_buffers *buffers,
                         const lw_map *piece) {
  lw_operand_runs inputs[LW_MOST_INPUTS];
  inputs[0] = (lw_operand_runs){0}; /* for GCC, which cannot tell that links may read no input */
  for (int32_t i = epilogue->inputs.begin; i < epilogue->inputs.end; i++) {
    const size_t offset = (size_t)(piece->to - (float *)buffers->outputs[0]);
    const size_t pitch = (size_t)epilogue->pitch, own = (size_t)epilogue->pitches[i];
    const float *first = buffers->inputs[i];
    inputs[i] = epilogue->repeats[i] ? (lw_operand_runs){first, 0, true}
                : own == pitch       ? (lw_operand_runs){first + offset, piece->to_step, false}
                               : (lw_operand_runs){first + offset / pitch * own + offset % pitch,
                                                   own * sizeof(float), false};
  }
  lw_apply_links(epilogue->kernels, epilogue->links + done, epilogue->count - done, inputs, *piece);
}

void lw_finish_runs(const lw_epilogue *epilogue, int32_t done, const lw_buffers *buffers,
                    lw_map runs) {
  if (!epilogue || epilogue->count == done) return;
  if (epilogue->is_flat && runs.to_step == runs.length * sizeof(float)) {
    runs.length *= runs.runs;
    runs.runs = 1;
  }
  if (epilogue->count == done + 1) {
    finish_piece(epilogue, done, buffers, &runs);
    return;
  }
  lw_map piece = runs;
  const size_t together = runs.length < CACHED_FLOATS ? CACHED_FLOATS / runs.length : 1;
  for (size_t run = 0; run < runs.runs; run += together) {
    piece.runs = runs.runs - run < together ? runs.runs - run : together;
    for (size_t at = 0; at < runs.length; at += piece.length) {
      piece.length =
          runs.length - at < 2 * (size_t)CACHED_FLOATS ? runs.length - at : CACHED_FLOATS;
      piece.to = lw_to(runs.to, run * runs.to_step) + at;
      finish_piece(epilogue, done, buffers, &piece);
    }
  }
}

void lw_finish_view(const lw_epilogue *epilogue, int32_t done, const lw_buffers *buffers,
                    const lw_view *view, lw_range channels) {
  if (!epilogue || epilogue->count == done) return;
  /* From the fastest dimension to the slowest. The third joins the second where it can. */
  const int order[] = {view->is_planar ? LW_X : LW_CHANNEL, view->is_planar ? LW_Y : LW_X,
                       view->is_planar ? LW_CHANNEL : LW_Y};
  size_t size[] = {(size_t)view->size[LW_Y], (size_t)view->size[LW_X], (size_t)lw_length(channels)};
  lw_map runs = {.length = size[order[0]], .runs = size[order[1]], .to_step = view->step[order[1]]};
  if (view->step[order[2]] == runs.runs * runs.to_step) {
    runs.runs *= size[order[2]];
    size[order[2]] = 1;
  }
  for (size_t i = 0; i < size[order[2]]; i++) {
    runs.to = lw_to(view->data,
                    (size_t)channels.begin * view->step[LW_CHANNEL] + i * view->step[order[2]]);
    lw_finish_runs(epilogue, done, buffers, runs);
  }
}

void lw_clamp_view(const lw_kernels *kernels, lw_clamp clamp, const lw_view *view,
                   lw_range channels) {
  const lw_link link = {.kind = LW_OP_CLAMP, .clamp = clamp, .count = 1, .operands = {LW_PREVIOUS}};
  const lw_epilogue epilogue = {.kernels = kernels, .count = 1, .links = {link}, .is_flat = true};
  lw_finish_view(&epilogue, 0, NULL, view, channels);
}

const float *lw_addend_at(const lw_epilogue *epilogue, const lw_buffers *buffers,
                          const void *output) {
  if (!epilogue || epilogue->links[0].kind != LW_OP_ADD) return NULL;
  const int32_t input = epilogue->inputs.begin;
  if (epilogue->repeats[input] || epilogue->pitches[input] != epilogue->pitch) return NULL;
  return lw_from(buffers->inputs[input],
                 (size_t)((const char *)output - (const char *)buffers->outputs[0]));
}
