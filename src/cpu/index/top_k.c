/* The best elements of each line, by a heap whose first entry is the worst of those so far. */
#include "cpu/index/elements.h"
#include "cpu/index/heap.h"
#include "cpu/operators.h"

#include <math.h>
#include <string.h>

typedef struct {
  lw_line_op base;
  int32_t count;
  int64_t flip; /* all ones reverses the order of keys */
} top_k;

/* Indices are negated, since the later of equals is worse. */
static void fill_heap(const top_k *op, const void *line, lw_heap_entry *heap) {
  const int32_t count = op->count, step = op->base.lines.inner;
  const float sign = op->flip ? -1.0F : 1.0F, *floats = op->base.dtype == LW_FLOAT32 ? line : NULL;
  float worst = NAN; /* most floats are turned away by one comparison with this */
  for (int32_t i = 0; i < op->base.lines.length; i++) {
    if (floats && sign * floats[i * step] <= worst) continue;
    const int64_t key = lw_key_at(line, op->base.dtype, i * step) ^ op->flip;
    if (i < count) {
      heap[i] = (lw_heap_entry){key, -i};
      if (i == count - 1) lw_make_heap(heap, count);
    } else if (key > heap->key) {
      *heap = (lw_heap_entry){key, -i};
      lw_sift(heap, count, 0);
    }
    if (floats && i >= count - 1) worst = sign * floats[-heap->index * step];
  }
}

static void run_lines(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  const top_k *op = (const top_k *)base;
  const lw_range lines = lw_lines_of_task(&op->base, task);
  const size_t bytes = lw_element_bytes(op->base.dtype), step = (size_t)op->base.lines.inner;
  for (int32_t line = lines.begin; line < lines.end; line++) {
    const char *from = (const char *)buffers->inputs[0] +
                       (size_t)lw_line_start(&op->base, line, op->base.lines.length) * bytes;
    const size_t start = (size_t)lw_line_start(&op->base, line, op->count);
    fill_heap(op, from, buffers->scratch);
    for (int32_t left = op->count; left > 0; left--) {
      const int32_t index = -lw_take_least(buffers->scratch, left);
      const size_t at = start + (size_t)(left - 1) * step;
      memcpy((char *)buffers->outputs[0] + at * bytes, from + (size_t)index * step * bytes, bytes);
      ((int64_t *)buffers->outputs[1])[at] = index;
    }
  }
}

lw_status lw_lower_top_k(const lw_lowering *job) {
  top_k *op = lw_add_line_op(job, sizeof *op, 8);
  if (!op) return job->graph->status;
  op->count = job->node->attributes->count;
  op->flip = job->node->attributes->smallest ? -1 : 0;
  op->base.op.run = run_lines;
  op->base.op.scratch_bytes = (uint64_t)op->count * sizeof(lw_heap_entry);
  return LW_OK;
}
