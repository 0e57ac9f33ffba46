#include "passes/passes.h"
#include "passes/rewrite.h"

const char *const lw_pass_names[] = {[LW_PASS_PRUNE] = "prune",
                                     [LW_PASS_FOLD_CONSTANTS] = "fold-constants",
                                     [LW_PASS_RECOGNISE_ACTIVATIONS] = "recognise-activations",
                                     [LW_PASS_RECOGNISE_NORMS] = "recognise-norms",
                                     [LW_PASS_CHANNELS_LAST] = "channels-last",
                                     [LW_PASS_FOLD_SCALES] = "fold-scales",
                                     [LW_PASS_FOLD_PADDING] = "fold-padding",
                                     [LW_PASS_FUSE_ELEMENTWISE] = "fuse-elementwise",
                                     [LW_PASS_IN_PLACE] = "in-place",
                                     NULL};

/* Patterns are recognised before anything takes their parts, and places are given out last. */
static void rewrite(lw_graph *graph, uint32_t skipped) {
  static const struct {
    lw_pass pass;
    void (*run)(lw_graph *graph);
  } in_order[] = {{LW_PASS_RECOGNISE_ACTIVATIONS, lw_recognise_activations},
                  {LW_PASS_RECOGNISE_NORMS, lw_recognise_norms},
                  {LW_PASS_CHANNELS_LAST, lw_run_channels_last},
                  {LW_PASS_FOLD_SCALES, lw_fold_scales},
                  {LW_PASS_FOLD_PADDING, lw_fold_padding},
                  {LW_PASS_FUSE_ELEMENTWISE, lw_fuse_elementwise},
                  {LW_PASS_IN_PLACE, lw_place_parts}};
  for (size_t i = 0; i < sizeof in_order / sizeof *in_order && graph->status == LW_OK; i++) {
    if (skipped >> in_order[i].pass & 1) continue;
    in_order[i].run(graph);
    if (graph->status == LW_OK) lw_prune(graph);
  }
}

static lw_pointers copy_of(lw_graph *graph, const lw_pointers *list) {
  lw_pointers copy = {0};
  for (int32_t i = 0; i < list->count; i++) lw_list_in(graph, &copy, list->items[i]);
  return copy;
}

static void keep_one(lw_pointers *rewritten, lw_pointers *described, bool has_failed) {
  lw_pointers_release(has_failed ? rewritten : described);
  if (has_failed) *rewritten = *described;
}

lw_status lw_run_passes(lw_graph *graph, uint32_t skipped) {
  graph->folds_new_nodes = true;
  if (!(skipped >> LW_PASS_FOLD_CONSTANTS & 1)) lw_fold_constants(graph);
  lw_prune(graph);
  /* One operator has nothing to gain, and a single call has no time to lose. */
  if (graph->nodes.count < 2) return LW_OK;

  lw_pointers nodes = graph->nodes, outputs = graph->outputs;
  graph->nodes = copy_of(graph, &nodes);
  graph->outputs = copy_of(graph, &outputs);
  rewrite(graph, skipped);
  keep_one(&graph->nodes, &nodes, graph->status != LW_OK);
  keep_one(&graph->outputs, &outputs, graph->status != LW_OK);
  return lw_take_status(graph);
}
