/* Every operator, one to a row. A file that includes this defines what to take from each:
 *
 *   OPERATOR(kind, name, fewest inputs, most inputs, outputs, traits, rule, recipe)
 *
 * The rule (graph/rules.h) checks a node and gives its results' types. The recipe (graph/recipes.h)
 * turns a call into other nodes, or into a plainer form of its own. Either may be NULL. */

#define MAP(kind, name, inputs, traits)                                                            \
  OPERATOR(kind, name, inputs, inputs, 1, LW_ELEMENTWISE | LW_KEEPS_LAYOUT | (traits),             \
           lw_map_rule, NULL)
#define ARITHMETIC(kind, name, inputs, traits)                                                     \
  MAP(kind, name, inputs, LW_FUSES | LW_TAKES_INTEGERS | (traits))
#define FUNCTION(kind, name) MAP(kind, name, 1, LW_FUSES)
#define COMPARISON(kind, name) MAP(kind, name, 2, LW_TAKES_ANY_TYPE | LW_GIVES_BOOL)
#define LOGIC(kind, name, inputs) MAP(kind, name, inputs, LW_TAKES_BOOL | LW_GIVES_BOOL)
#define WINDOW (LW_ON_IMAGES | LW_KEEPS_LAYOUT | LW_FUSES | LW_CLAMPS | LW_TAKES_HALVES)
#define MOVE (LW_TAKES_ANY_TYPE | LW_TAKES_HALVES)
#define REDUCTION(kind, name, types)                                                               \
  OPERATOR(kind, name, 1, 1, 1, (types) | LW_KEEPS_LAYOUT | LW_OVER_AXES, lw_reduce_rule,          \
           lw_reduce_recipe)

/* clang-format off */
ARITHMETIC(ADD, "add", 2, LW_CLAMPS)
ARITHMETIC(SUB, "sub", 2, LW_CLAMPS)
ARITHMETIC(MUL, "mul", 2, LW_CLAMPS)
ARITHMETIC(DIV, "div", 2, 0)
ARITHMETIC(FLOOR_DIVIDE, "floorDivide", 2, 0)
ARITHMETIC(MOD, "mod", 2, 0)
ARITHMETIC(FMOD, "fmod", 2, 0)
ARITHMETIC(POW, "pow", 2, 0)
ARITHMETIC(MAXIMUM, "maximum", 2, 0)
ARITHMETIC(MINIMUM, "minimum", 2, 0)
ARITHMETIC(PRELU, "prelu", 2, 0)
ARITHMETIC(CLAMP, "clamp", 1, LW_CLAMPS)
ARITHMETIC(ABS, "abs", 1, 0)
ARITHMETIC(NEG, "neg", 1, 0)
ARITHMETIC(SIGN, "sign", 1, 0)
FUNCTION(CEIL, "ceil")
FUNCTION(FLOOR, "floor")
FUNCTION(ROUND, "round")
FUNCTION(RECIPROCAL, "reciprocal")
FUNCTION(SQRT, "sqrt")
FUNCTION(EXP, "exp")
FUNCTION(LOG, "log")
FUNCTION(SIN, "sin")
FUNCTION(COS, "cos")
FUNCTION(ATAN, "atan")
FUNCTION(TANH, "tanh")
FUNCTION(ERF, "erf")
FUNCTION(SIGMOID, "sigmoid")
FUNCTION(HARDSIGMOID, "hardsigmoid")
FUNCTION(HARDSWISH, "hardswish")
FUNCTION(SILU, "silu")
FUNCTION(GELU, "gelu")
FUNCTION(GELU_TANH, "geluTanh")
FUNCTION(ELU, "elu")
FUNCTION(SOFTPLUS, "softplus")
FUNCTION(MISH, "mish")
OPERATOR(ACTIVATE, "activate", 1, 1, 1, LW_TAKES_INTEGERS | LW_KEEPS_LAYOUT, NULL, lw_identity_recipe)
COMPARISON(EQUAL, "equal")
COMPARISON(GREATER, "greater")
COMPARISON(GREATER_EQUAL, "greaterEqual")
COMPARISON(LESS, "less")
COMPARISON(LESS_EQUAL, "lessEqual")
LOGIC(LOGICAL_AND, "logicalAnd", 2)
LOGIC(LOGICAL_OR, "logicalOr", 2)
LOGIC(LOGICAL_XOR, "logicalXor", 2)
LOGIC(LOGICAL_NOT, "logicalNot", 1)
OPERATOR(WHERE, "where", 3, 3, 1, LW_ELEMENTWISE | LW_KEEPS_LAYOUT | LW_TAKES_ANY_TYPE, lw_where_rule, NULL)
OPERATOR(CAST, "cast", 1, 1, 1, LW_ELEMENTWISE | LW_KEEPS_LAYOUT | MOVE, lw_cast_rule, lw_cast_recipe)

OPERATOR(CONV, "conv", 2, 3, 1, WINDOW | LW_HAS_FILTER, lw_conv_rule, NULL)
OPERATOR(DWCONV, "dwconv", 2, 3, 1, WINDOW | LW_HAS_FILTER, lw_conv_rule, NULL)
OPERATOR(CONV_TRANSPOSE, "convTranspose", 2, 3, 1, LW_ON_IMAGES | LW_KEEPS_LAYOUT | LW_CLAMPS | LW_HAS_FILTER, lw_conv_transpose_rule, NULL)
OPERATOR(DENSE, "dense", 2, 3, 1, LW_FUSES | LW_CLAMPS | LW_TAKES_HALVES | LW_HAS_FILTER, lw_dense_rule, NULL)
OPERATOR(MATMUL, "matmul", 2, 2, 1, LW_FUSES | LW_TAKES_INTEGERS, lw_matmul_rule, lw_matmul_recipe)
OPERATOR(MAXPOOL, "maxpool", 1, 1, 1, WINDOW, lw_pool_rule, NULL)
OPERATOR(AVGPOOL, "avgpool", 1, 1, 1, WINDOW, lw_pool_rule, NULL)
OPERATOR(MEAN, "mean", 1, 1, 1, LW_ON_IMAGES | LW_KEEPS_LAYOUT | LW_TAKES_HALVES, NULL, lw_mean_recipe)
OPERATOR(RESIZE, "resize", 1, 3, 1, LW_ON_IMAGES | LW_KEEPS_LAYOUT | LW_FUSES, lw_resize_rule, NULL)
OPERATOR(DEPTH_TO_SPACE, "depthToSpace", 1, 1, 1, LW_ON_IMAGES | LW_KEEPS_LAYOUT | MOVE, NULL, lw_blocks_recipe)
OPERATOR(SPACE_TO_DEPTH, "spaceToDepth", 1, 1, 1, LW_ON_IMAGES | LW_KEEPS_LAYOUT | MOVE, NULL, lw_blocks_recipe)

OPERATOR(RESHAPE, "reshape", 1, 1, 1, MOVE, lw_reshape_rule, NULL)
OPERATOR(TRANSPOSE, "transpose", 1, 1, 1, MOVE, lw_transpose_rule, NULL)
OPERATOR(SLICE, "slice", 1, 1, 1, MOVE | LW_KEEPS_LAYOUT, lw_slice_rule, NULL)
OPERATOR(CONCAT, "concat", 1, INT32_MAX, 1, MOVE | LW_KEEPS_LAYOUT, lw_concat_rule, NULL)
OPERATOR(PAD, "pad", 1, 2, 1, MOVE | LW_KEEPS_LAYOUT, lw_pad_rule, lw_pad_recipe)
OPERATOR(EXPAND, "expand", 1, 1, 1, MOVE | LW_KEEPS_LAYOUT, lw_expand_rule, NULL)
OPERATOR(TILE, "tile", 1, 1, 1, MOVE | LW_KEEPS_LAYOUT, lw_tile_rule, NULL)

REDUCTION(REDUCE_SUM, "reduceSum", LW_TAKES_INTEGERS)
REDUCTION(REDUCE_MEAN, "reduceMean", LW_TAKES_INTEGERS)
REDUCTION(REDUCE_PRODUCT, "reduceProduct", LW_TAKES_INTEGERS)
REDUCTION(REDUCE_MAX, "reduceMax", LW_TAKES_ANY_TYPE)
REDUCTION(REDUCE_MIN, "reduceMin", LW_TAKES_ANY_TYPE)
OPERATOR(SOFTMAX, "softmax", 1, 1, 1, LW_KEEPS_LAYOUT | LW_OVER_AXES, lw_softmax_rule, NULL)
OPERATOR(LOG_SOFTMAX, "logSoftmax", 1, 1, 1, LW_KEEPS_LAYOUT | LW_OVER_AXES, lw_softmax_rule, NULL)
OPERATOR(LAYER_NORM, "layerNorm", 1, 3, 1, LW_KEEPS_LAYOUT | LW_OVER_AXES | LW_FUSES, lw_lines_rule, lw_norm_recipe)
OPERATOR(RMS_NORM, "rmsNorm", 1, 3, 1, LW_KEEPS_LAYOUT | LW_OVER_AXES | LW_FUSES, lw_lines_rule, lw_norm_recipe)

OPERATOR(GATHER, "gather", 2, 2, 1, MOVE, lw_gather_rule, NULL)
OPERATOR(GATHER_ELEMENTS, "gatherElements", 2, 2, 1, MOVE, lw_gather_elements_rule, NULL)
OPERATOR(GATHER_ND, "gatherND", 2, 2, 1, MOVE, lw_gather_nd_rule, NULL)
OPERATOR(SCATTER_ELEMENTS, "scatterElements", 3, 3, 1, LW_TAKES_ANY_TYPE, lw_scatter_rule, NULL)
OPERATOR(SCATTER_ND, "scatterND", 3, 3, 1, LW_TAKES_ANY_TYPE, lw_scatter_rule, NULL)
OPERATOR(ONE_HOT, "oneHot", 3, 3, 1, LW_TAKES_INTEGERS, NULL, lw_one_hot_recipe)
OPERATOR(TRIANGULAR, "triangular", 1, 1, 1, LW_TAKES_ANY_TYPE | LW_KEEPS_LAYOUT, NULL, lw_triangular_recipe)
OPERATOR(RANGE, "range", 2, 2, 1, LW_TAKES_INTEGERS, lw_range_rule, NULL)

OPERATOR(CUMULATIVE_SUM, "cumulativeSum", 1, 1, 1, LW_TAKES_INTEGERS | LW_KEEPS_LAYOUT | LW_OVER_AXES, lw_one_axis_rule, NULL)
OPERATOR(ARG_MAX, "argMax", 1, 1, 1, LW_TAKES_ANY_TYPE | LW_KEEPS_LAYOUT | LW_OVER_AXES, lw_extreme_rule, lw_extreme_recipe)
OPERATOR(ARG_MIN, "argMin", 1, 1, 1, LW_TAKES_ANY_TYPE | LW_KEEPS_LAYOUT | LW_OVER_AXES, lw_extreme_rule, lw_extreme_recipe)
OPERATOR(TOP_K, "topK", 1, 1, 2, LW_TAKES_ANY_TYPE | LW_KEEPS_LAYOUT, lw_top_k_rule, NULL)
OPERATOR(NON_ZERO, "nonZero", 1, 1, 2, LW_TAKES_ANY_TYPE, lw_non_zero_rule, NULL)
OPERATOR(NON_MAX_SUPPRESSION, "nonMaxSuppression", 2, 2, 2, 0, lw_suppression_rule, NULL)

OPERATOR(RESAMPLE, "resample", 3, 3, 1, LW_KEEPS_LAYOUT, lw_resample_rule, lw_resample_recipe)
OPERATOR(GRID_SAMPLE, "gridSample", 2, 2, 1, 0, lw_grid_sample_rule, lw_grid_sample_recipe)
OPERATOR(LOCAL_RESPONSE_NORM, "localResponseNorm", 2, 2, 1, LW_KEEPS_LAYOUT, NULL, lw_response_norm_recipe)
OPERATOR(LSTM, "lstm", 2, 6, 3, 0, lw_recurrent_rule, NULL)
OPERATOR(GRU, "gru", 2, 5, 2, 0, lw_recurrent_rule, NULL)
/* clang-format on */

#undef MAP
#undef ARITHMETIC
#undef FUNCTION
#undef COMPARISON
#undef LOGIC
#undef WINDOW
#undef MOVE
#undef REDUCTION
#undef OPERATOR
