/* A plan is a list of nodes in the order that they run. A node is a value, or writes part of one.
 */
#ifndef LW_PLAN_H
#define LW_PLAN_H

#include "cpu/map/elementwise.h"
#include "graph/geometry.h"

enum { LW_NONE = -1 };

typedef struct {
  lw_tensor_type type;
  const char *name;
  lw_op *op;           /* NULL for an input, a constant, a reshape or a value made of parts */
  lw_value sources[2]; /* what op reads */
  lw_value storage;    /* the node that owns this one's memory: itself, or an earlier one */
  void *constant;
  bool is_input, folds_padding, fuses_activation;
  lw_epilogue as_epilogue; /* what op does, if another could do it instead; else empty */
  lw_value layout_source;  /* has the same layout; following these ends at the one that holds it */
  lw_value unpadded;       /* this is that value inside `margins` of zeros */
  lw_margins margins;

  /* For owners of memory. */
  int32_t port; /* its index among the inputs, else among the outputs */
  int32_t readers, last_reader;
  bool is_placed;
  uint64_t offset; /* in the arena, if it is no port or constant */
  lw_value next_in_arena;
} lw_node;

struct lw_plan {
  lw_plan_options options;
  const lw_kernels *kernels; /* NULL if the options were refused */
  lw_node *nodes;
  lw_value *outputs;
  int32_t node_count, input_count, output_count;
  bool is_closed;       /* lw_plan_close has been called */
  uint64_t arena_bytes; /* each thread's scratch, then the intermediates */
  uint64_t scratch_bytes;
  char *arena; /* NULL until the plan is finished */
  lw_report report;
#ifdef LW_METAL
  struct lw_gpu_buffers *gpu_buffers;
#endif
};

/* A WebAssembly module's only caller is the loader, which passes no NULL. */
#ifdef __wasm__
#define LW_CHECKS_POINTERS 0
#else
#define LW_CHECKS_POINTERS 1
#endif

/* Returns from a public function unless it has a plan and its other `pointers`. */
#define LW_NEEDS(plan, pointers)                                                                   \
  do {                                                                                             \
    if (LW_CHECKS_POINTERS && !(plan)) return LW_INVALID_ARGUMENT;                                 \
    if (LW_CHECKS_POINTERS && !(pointers))                                                         \
      return LW_REFUSE(&(plan)->report, "%s was given NULL, but needs %s", __func__, #pointers);   \
  } while (0)

static inline lw_node *lw_owner(const lw_plan *plan, lw_value value) {
  return &plan->nodes[plan->nodes[value].storage];
}

/* Appends a node that owns its memory and has no operator yet. Nodes may move. */
lw_status lw_add_node(lw_plan *plan, const lw_tensor_type *type, lw_value *value);

/* Checks that the plan can still change and has the value, and gives its type. */
lw_status lw_read_value(lw_plan *plan, lw_value value, lw_tensor_type *type);

/* The same for an image, whose layout it settles without yet recording that. */
lw_status lw_read_image(lw_plan *plan, lw_value value, lw_layout layout, lw_tensor_type *type);

/* Settles the layout of a value that has none yet, and of all that share it. */
void lw_record_layout(lw_plan *plan, lw_value value, lw_layout layout);

/* An image that is no constant has the layout of what is made from it, whenever that is settled. */
void lw_share_layout(lw_plan *plan, lw_value source, lw_value result);

/* An operator is made between these two. The second appends its node. */
lw_status lw_begin_op(lw_plan *plan, lw_value input, lw_op_request *request);
lw_status lw_end_op(lw_plan *plan, const char *name, lw_value input, const lw_op_request *request,
                    lw_value *result);

/* Appends an elementwise operator whose result has `type`. `second` may be LW_NONE. */
lw_status lw_add_walk(lw_plan *plan, const char *name, const lw_walk *walk, lw_value first,
                      lw_value second, const lw_tensor_type *type, lw_value *result);

/* Appends a value of floats for parts to fill. */
lw_status lw_add_whole(lw_plan *plan, lw_tensor_type type, lw_value *whole);

/* Appends an elementwise operator that writes a part of `whole`. */
lw_status lw_add_part(lw_plan *plan, const char *name, const lw_walk *walk, lw_value source,
                      lw_value whole);

/* Gives the same value in `dtype`. */
lw_status lw_convert(lw_plan *plan, lw_value value, lw_dtype dtype, lw_value *result);

/* Whole-network operators compute on floats. */
static inline lw_status lw_widen(lw_plan *plan, lw_value *value) {
  return lw_convert(plan, *value, LW_FLOAT32, value);
}

lw_status lw_add_scalar(lw_plan *plan, float scalar, lw_value *value);

/* `kind` of two values of floats, with broadcasting. `second` may be LW_NONE. */
lw_status lw_add_map(lw_plan *plan, const char *name, lw_map_kind kind, lw_clamp clamp,
                     lw_value first, lw_value second, lw_value *result);

/* Sets one side's steps to those of a dense tensor of `type`. */
void lw_set_steps(lw_walk *walk, int side, const lw_tensor_type *type);

/* A copy of all of `from` into the start of `to`. */
lw_walk lw_copy_walk(const lw_tensor_type *from, const lw_tensor_type *to);

/* Along one axis, some of a source's cells, and some of the phases that its channels hold. */
typedef struct {
  int32_t all_phases;
  lw_range cells, phases;
  int32_t start, block; /* where the first of both goes, and how much further each next cell */
} lw_spread;

/* Copies channels [phase y][phase x][channel] to neighbouring pixels of `whole`. */
lw_status lw_spread_channels(lw_plan *plan, const char *name, lw_value source, lw_value whole,
                             const lw_spread spread[2]);

/* Drops unused nodes, and merges operators into their producers. */
void lw_fuse(lw_plan *plan);

/* Ends building and sets arena_bytes, allocating nothing. */
lw_status lw_plan_close(lw_plan *plan);

#endif
