/* Finishes a plan: places its intermediates in one arena, each only for as long as it is read. */
#include "graph/plan.h"
#include "metal/metal.h"
#include "base/memory.h"

static uint64_t bytes_of(const lw_node *node) {
  return lw_whole_lines(lw_tensor_bytes(&node->type));
}

/* The placed nodes from `floor` up, in the order of their offsets. */
typedef struct {
  uint64_t floor;
  lw_value first;
} placement;

/* A search that passes more nodes than this gives up all below it, so that time stays linear. */
enum { LONGEST_SEARCH = 256 };

/* Takes the first gap that fits, and sheds the nodes that were last read before `now`. */
static void place(lw_plan *plan, placement *all, lw_value owner, lw_value now) {
  lw_node *node = &plan->nodes[owner];
  uint64_t offset = all->floor;
  lw_value *list = &all->first;
  int32_t passed = 0;
  while (*list != LW_NONE) {
    lw_node *placed = &plan->nodes[*list];
    if (placed->last_reader < now) {
      *list = placed->next_in_arena;
    } else if (offset + bytes_of(node) > placed->offset) {
      offset = placed->offset + bytes_of(placed);
      list = &placed->next_in_arena;
      passed++;
    } else {
      break;
    }
  }
  node->offset = offset;
  node->is_placed = true;
  node->next_in_arena = *list;
  *list = owner;
  if (passed > LONGEST_SEARCH) *all = (placement){offset, owner};
  if (offset + bytes_of(node) > plan->arena_bytes) plan->arena_bytes = offset + bytes_of(node);
}

lw_status lw_plan_close(lw_plan *plan) {
  if (plan->is_closed) return LW_OK;
  if (plan->output_count == 0) return LW_REFUSE(&plan->report, "a plan needs at least one output");
  plan->is_closed = true;
  lw_fuse(plan);
  for (int32_t i = 0; i < plan->output_count; i++) {
    lw_node *owner = lw_owner(plan, plan->outputs[i]);
    if (owner->port == LW_NONE && !owner->constant) owner->port = i;
  }
  float cost = 0;
  /* Asking for each type also brings its layout up to date. */
  for (lw_value value = 0; lw_plan_type(plan, value); value++) {
    const lw_node *node = &plan->nodes[value];
    if (!node->op) continue;
    cost += node->op->cost;
    if (node->op->scratch_bytes > plan->scratch_bytes)
      plan->scratch_bytes = lw_whole_lines(node->op->scratch_bytes);
    for (int side = 0; side < 2; side++) {
      if (node->sources[side] != LW_NONE) lw_owner(plan, node->sources[side])->last_reader = value;
    }
  }

  if (cost < LW_SMALLEST_THREADED_PLAN) plan->options.threads = 1;
  plan->arena_bytes = plan->scratch_bytes * (uint64_t)plan->options.threads;
  placement all = {plan->arena_bytes, LW_NONE};
  for (lw_value value = 0; value < plan->node_count; value++) {
    const lw_node *owner = lw_owner(plan, value);
    if (plan->nodes[value].op && owner->port == LW_NONE && !owner->is_placed)
      place(plan, &all, plan->nodes[value].storage, value);
  }
  return LW_OK;
}

lw_status lw_plan_finish(lw_plan *plan) {
  LW_NEEDS(plan, plan);
  if (plan->arena) return LW_REFUSE(&plan->report, "the plan is already finished");
  LW_TRY(lw_plan_close(plan));
  LW_IF_METAL(plan->options.device == LW_DEVICE_METAL, lw_metal_finish(plan));
  plan->arena = lw_allocate(plan->arena_bytes);
  return plan->arena ? LW_OK : lw_fail_to_allocate(&plan->report);
}
