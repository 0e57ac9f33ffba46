/* A network as plain data: tensors, and the nodes that compute them. Nothing here is packed. */
#ifndef LW_GRAPH_H
#define LW_GRAPH_H

#include "base/blob.h"
#include "base/pile.h"
#include "base/types.h"

enum { LW_NONE = -1 };

typedef struct lw_tensor lw_tensor;
typedef struct lw_node lw_node;
typedef struct lw_graph lw_graph;

/* Where a tensor lies inside another's memory. Both are read as rows of their last dimension. */
typedef struct {
  lw_tensor *owner;      /* NULL if it has memory of its own */
  int32_t offset, pitch; /* elements to its start, and between its rows */
} lw_home;

/* What the caller has said and assumed about a tensor's layout; see graph/layouts.h. */
typedef struct {
  lw_tensor *same_layout, *relative; /* two union-find forests; NULL at a root */
  bool is_reshaped;                  /* at a root of the first */
  bool may_be_nchw, has_guess;       /* at a root of the second */
} lw_kinship;

struct lw_tensor {
  lw_tensor_type type; /* with its true rank, which may be 0 */
  lw_value id;         /* its place among the graph's tensors */
  const lw_node *producer;
  int32_t readers; /* counts each use by a node, and as an output */
  bool is_input;
  bool is_constant; /* depends on no input */
  bool is_folded;   /* and no node in the list computes it: lw_evaluate does, if it is needed */
  lw_blob *data;    /* of a constant, for as long as it is needed */
  lw_identity identity;
  lw_tensor *replacement; /* during a pass */
  lw_home home;
  lw_kinship kinship;
};

/* LW_MOST_INPUTS holds for a node with links, and for a step of the CPU. */
enum { LW_MOST_LINKS = 8, LW_MOST_INPUTS = 8, LW_MOST_OUTPUTS = 3, LW_LINK_OPERANDS = 3 };

/* In place of an input's index: the result so far. */
enum { LW_PREVIOUS = -1 };

/* An elementwise operator that a node goes on to apply to its own result. */
typedef struct {
  lw_operator kind;
  float alpha, beta;
  lw_clamp clamp;
  uint8_t count;
  int8_t operands[LW_LINK_OPERANDS];
} lw_link;

/* A node never changes once it is in the list. Passes make new ones. */
struct lw_node {
  lw_operator kind;
  const lw_attributes *attributes;
  lw_tensor **inputs, **outputs; /* an input that is left out is NULL */
  int32_t input_count, output_count;
  int32_t link_count, link_inputs; /* the last `link_inputs` inputs are read only by links */
  const lw_link *links;
  const char *name; /* in profiles and refusals: that of the call which it came from */
  lw_value origin;  /* the result of that call */
};

/* Computes a node whose inputs have data, into one buffer for each output. */
typedef lw_status lw_node_runner(const void *context, lw_graph *graph, const lw_node *node,
                                 void *const *outputs);

/* Empty when zeroed. A call that fails sets `status`, and until that is cleared every later one
 * does nothing and gives `failed`. So a rewrite reads like its formula, and is checked once. */
struct lw_graph {
  lw_pointers tensors, nodes; /* nodes are in an order in which they can run */
  lw_pointers inputs, outputs;
  lw_pile lasting, passing; /* tensors and names; nodes and attributes */
  lw_report *report;
  lw_status status;
  lw_tensor failed;

  const char *name; /* these two are given to new nodes */
  lw_value origin;
  bool folds_new_nodes; /* a new node of constants stays out of the list */
  bool frees_constants; /* `readers` is kept up to date, and data go with the last */

  lw_cache *cache;
  lw_node_runner *run_node;
  const void *runner_context;
  double max_bytes, max_operations; /* 0 for no limit */
  double folded_bytes, operations;  /* held by evaluated tensors; done by all nodes so far */
};

static inline lw_tensor *lw_tensor_at(const lw_pointers *list, int32_t index) {
  return list->items[index];
}

static inline const lw_node *lw_node_at(const lw_pointers *list, int32_t index) {
  return list->items[index];
}

/* How many inputs the operator itself reads. */
static inline int32_t lw_own_inputs(const lw_node *node) {
  return node->input_count - node->link_inputs;
}

/* NULL if it is left out. */
static inline lw_tensor *lw_optional_input(const lw_node *node, int32_t index) {
  return index < lw_own_inputs(node) ? node->inputs[index] : NULL;
}

static inline int32_t lw_pitch(const lw_tensor *tensor) {
  return tensor->home.owner ? tensor->home.pitch : lw_width(&tensor->type);
}

static inline bool lw_is_dense(const lw_tensor *tensor) {
  return lw_pitch(tensor) == lw_width(&tensor->type);
}

/* The same as tensor->home, but one with memory of its own is its own owner. */
lw_home lw_home_of(const lw_tensor *tensor);

/* Lets a reshape's result share the memory of its dense input. */
void lw_share_memory(lw_tensor *result, const lw_tensor *source);

/* Records a failure, unless `status` is LW_OK or there is one already. Gives graph->status. */
lw_status lw_note(lw_graph *graph, lw_status status);

/* Gives graph->status, and clears it. */
lw_status lw_take_status(lw_graph *graph);

/* Zeroed memory from one of the graph's piles, or NULL. */
void *lw_take(lw_graph *graph, lw_pile *pile, size_t bytes);

/* Appends to one of the graph's lists. */
bool lw_list_in(lw_graph *graph, lw_pointers *list, const void *item);

/* One that nothing computes yet. */
lw_tensor *lw_add_tensor(lw_graph *graph, const lw_tensor_type *type);

/* Checks a count of bytes against max_bytes. */
lw_status lw_check_budget(const lw_graph *graph, double bytes);

/* Lets go of a constant's data. */
void lw_drop_data(lw_graph *graph, lw_tensor *tensor);

/* Drops the tensors and nodes that were added after there were this many. */
void lw_truncate_graph(lw_graph *graph, int32_t tensors, int32_t nodes);

/* Frees all but the tensors' types and homes, and the lists of inputs and outputs. */
void lw_shed_nodes(lw_graph *graph);

void lw_release_graph(lw_graph *graph);

#endif
