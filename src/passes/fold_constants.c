/* Takes the nodes that read only constants out of the run. The ordinary kernels compute them once,
 * when a back end first needs their results (graph/constants.h). */
#include "passes/rewrite.h"

void lw_fold_constants(lw_graph *graph) {
  for (int32_t id = 0; id < graph->tensors.count; id++) {
    lw_tensor *tensor = lw_tensor_at(&graph->tensors, id);
    tensor->is_folded = tensor->is_constant;
  }
}
