/* An operator that is ready to run: its weights packed and its work cut into tasks. */
#ifndef LW_OP_H
#define LW_OP_H

#include "graph/graph.h"
#include "kernels/kernels.h"

/* In the order that the step was given them. An input that is left out is NULL. */
typedef struct {
  const void *inputs[LW_MOST_INPUTS];
  void *outputs[LW_MOST_OUTPUTS];
  void *scratch; /* scratch_bytes of the task's own, starting on a cache line */
} lw_buffers;

/* The links of a node, which its operator applies to outputs that are still in cache. */
typedef struct {
  const lw_kernels *kernels;
  int32_t count;
  lw_link links[LW_MOST_LINKS];
  lw_range inputs; /* those that the links read */
  /* Elements between the rows of the output and of each input that a link reads. An input that is
   * one row for all has a pitch of 0, and one that is one value also repeats. */
  int32_t pitch, pitches[LW_MOST_INPUTS];
  bool repeats[LW_MOST_INPUTS];
  bool is_flat; /* rows do not matter: all are dense and whole, or repeat */
} lw_epilogue;

/* The first member of each operator's own struct. Tasks write disjoint parts of the outputs, and
 * no result may depend on how many there are. */
typedef struct lw_op lw_op;
struct lw_op {
  void (*run)(const lw_op *op, const lw_buffers *buffers, int32_t task);
  int32_t tasks;
  uint64_t scratch_bytes;
  float cost;                  /* roughly, in vector multiply-adds */
  const lw_epilogue *epilogue; /* NULL if there are no links */
};

#ifndef LW_SMALLEST_SHARE /* the fuzzer lowers both */
/* Work of less than this costs more to hand to another thread than to do. */
#define LW_SMALLEST_SHARE 2e4F
/* And a run of less than this is over before a sleeping thread has woken. */
#define LW_SMALLEST_THREADED_PLAN 4e5F
#endif

/* Each further thread saves less than the one before, and costs as much to bring in. */
static inline int32_t lw_useful_threads(int32_t threads, float cost) {
  int32_t useful = 1;
  while (useful < threads && cost >= 2 * LW_SMALLEST_SHARE * (float)(useful * useful)) useful++;
  return useful;
}

/* How many tasks keep them evenly busy. A small job gets few, as it may run on one after all. */
static inline int32_t lw_wanted_tasks(int32_t threads, float cost) {
  const int32_t useful = lw_useful_threads(threads, cost);
  const float shares = 2 * cost / LW_SMALLEST_THREADED_PLAN / (float)useful;
  return useful == 1 || shares < 2 ? useful : useful * (shares < 4 ? 2 : 4);
}

/* Takes the lowest digit off a task's number. */
static inline int32_t lw_take_digit(int32_t *number, int32_t base) {
  const int32_t digit = *number % base;
  *number /= base;
  return digit;
}

#endif
