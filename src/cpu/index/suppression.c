/* Non-maximum suppression. Boxes come off a heap, so those after the last one kept are never
 * sorted.
 */
#include "cpu/index/elements.h"
#include "cpu/index/heap.h"
#include "cpu/operators.h"

#include <math.h>
#include <string.h>

typedef struct {
  lw_op op;
  int32_t batch, classes, boxes, most;
  float overlap, least_score;
  bool centred;
} suppression;

typedef struct {
  float low[2], high[2], area;
} box;

static box read_box(const suppression *op, const float *numbers) {
  box read = {.area = 1};
  for (int i = 0; i < 2; i++) {
    const float a = numbers[i], b = numbers[i + 2];
    read.low[i] = op->centred ? a - b / 2 : a < b ? a : b;
    read.high[i] = op->centred ? a + b / 2 : a < b ? b : a;
    read.area *= read.high[i] - read.low[i];
  }
  return read;
}

static bool overlaps_any(const box *candidate, const box *kept, int32_t count, float most) {
  for (const box *other = kept; other < kept + count; other++) {
    float shared = 1;
    for (int i = 0; i < 2 && shared > 0; i++) {
      shared *= (candidate->high[i] < other->high[i] ? candidate->high[i] : other->high[i]) -
                (candidate->low[i] > other->low[i] ? candidate->low[i] : other->low[i]);
    }
    if (shared > 0 && shared / (candidate->area + other->area - shared) > most) return true;
  }
  return false;
}

/* Gives how many boxes pass the threshold. */
static int32_t list_candidates(const suppression *op, const float *scores, lw_heap_entry *heap) {
  const float least = op->least_score;
  int32_t count = 0;
  for (int32_t i = 0; i < op->boxes; i++) {
    if (scores[i] > least || (least == -INFINITY && scores[i] == least))
      heap[count++] = (lw_heap_entry){-lw_key_at(scores, LW_FLOAT32, i), i};
  }
  lw_make_heap(heap, count);
  return count;
}

static void run(const lw_op *base, const lw_buffers *buffers, int32_t task) {
  (void)task;
  const suppression *op = (const suppression *)base;
  const int32_t lists = op->most > 0 ? op->batch * op->classes : 0;
  int64_t (*rows)[3] = buffers->outputs[0];
  int32_t found = 0;
  for (int32_t list = 0; list < lists; list++) {
    const int32_t image = list / op->classes;
    const float *boxes = (const float *)buffers->inputs[0] + 4 * image * op->boxes;
    lw_heap_entry *heap = buffers->scratch;
    box *kept = (box *)(heap + op->boxes);
    int32_t left = list_candidates(op, (const float *)buffers->inputs[1] + list * op->boxes, heap);
    for (int32_t count = 0; left > 0 && count < op->most; left--) {
      const int32_t index = lw_take_least(heap, left);
      kept[count] = read_box(op, boxes + 4 * index);
      if (overlaps_any(&kept[count], kept, count, op->overlap)) continue;
      count++;
      rows[found][0] = image;
      rows[found][1] = list % op->classes;
      rows[found++][2] = index;
    }
  }
  if (lists > 0) memset(rows + found, 0, (size_t)(lists * op->most - found) * sizeof *rows);
  *(int32_t *)buffers->outputs[1] = found;
}

lw_status lw_lower_suppression(const lw_lowering *job) {
  const lw_attributes *attributes = job->node->attributes;
  const int32_t *scores = job->node->inputs[1]->type.shape;
  suppression *op = lw_add_op(job, sizeof *op, 0);
  if (!op) return job->graph->status;
  *op = (suppression){.op.run = run,
                      .batch = scores[0],
                      .classes = scores[1],
                      .boxes = scores[2],
                      .most = attributes->count,
                      .overlap = attributes->alpha,
                      .least_score = attributes->beta,
                      .centred = attributes->centred};
  if (lw_count(scores, 3) > 0)
    op->op.scratch_bytes = (uint64_t)op->boxes * (sizeof(lw_heap_entry) + sizeof(box));
  lw_cut_into_tasks(job, &op->op, 1, 4 * (float)lw_count(scores, 3));
  return LW_OK;
}
