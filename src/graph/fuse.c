/* Drops the operators whose results nobody reads, and merges others into their producers. */
#include "graph/plan.h"
#include "base/memory.h"

/* From the end, so that an operator is counted only once it is known to be needed. */
static void count_readers(lw_plan *plan) {
  for (int32_t i = 0; i < plan->output_count; i++) lw_owner(plan, plan->outputs[i])->readers++;
  for (lw_value value = plan->node_count - 1; value >= 0; value--) {
    lw_node *node = &plan->nodes[value];
    if (lw_owner(plan, value)->readers == 0) {
      lw_release(node->op);
      node->op = NULL;
    }
    for (int side = 0; node->op && side < 2; side++) {
      if (node->sources[side] != LW_NONE) lw_owner(plan, node->sources[side])->readers++;
    }
  }
}

/* An operator clamps its own result, and then its epilogue adds, clamps and activates. `next` can
 * join only further along that order than what is there already. */
static bool extend(lw_op *op, const lw_epilogue *next) {
  lw_epilogue *own = &op->epilogue;
  if (op->fuses < (next->adds ? LW_FUSES_ADDITION : LW_FUSES_ACTIVATIONS) ||
      own->activation > LW_MAP_COPY)
    return false;
  if (next->activation > LW_MAP_COPY) {
    own->activation = next->activation;
  } else if (next->adds ? !lw_is_empty(own) : own->clamp.enabled) {
    return false;
  } else if (!next->adds && !own->adds && op->clamp && !op->clamp->enabled) {
    *op->clamp = next->clamp;
  } else {
    own->adds |= next->adds;
    own->clamp = next->clamp;
  }
  return true;
}

/* The producer moves down to its reader's place, where the reader's other source is ready too. */
static bool merge(lw_plan *plan, lw_node *reader, int side) {
  lw_node *producer = lw_owner(plan, reader->sources[side]);
  if (!producer->op || producer->readers > 1 || !extend(producer->op, &reader->as_epilogue))
    return false;
  const bool adds = reader->as_epilogue.adds;
  lw_release(reader->op);
  reader->op = producer->op;
  reader->name = producer->name;
  reader->folds_padding = producer->folds_padding;
  reader->fuses_activation = producer->fuses_activation || !adds;
  reader->sources[1] = adds ? reader->sources[!side] : producer->sources[1];
  reader->sources[0] = producer->sources[0];
  producer->op = NULL;
  return true;
}

void lw_fuse(lw_plan *plan) {
  count_readers(plan);
  for (lw_value value = 0; value < plan->node_count && !plan->options.unfused; value++) {
    lw_node *node = &plan->nodes[value];
    if (!node->op || lw_is_empty(&node->as_epilogue)) continue;
    /* The later of two producers has the better chance of finding its input in cache. */
    const int later = node->as_epilogue.adds && node->sources[1] > node->sources[0];
    if (!merge(plan, node, later) && node->as_epilogue.adds) merge(plan, node, !later);
  }
}
