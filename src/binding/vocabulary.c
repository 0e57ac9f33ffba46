/* The names that JavaScript knows operators, passes and attributes by. */
#include "binding/binding.h"
#include "graph/operators.h"
#include "passes/passes.h"

#include <string.h>

/* Each ends with NULL. */
static const char *const interpolations[] = {[LW_INTERPOLATION_LINEAR] = "linear",
                                             [LW_INTERPOLATION_NEAREST] = "nearest",
                                             [LW_INTERPOLATION_CUBIC] = "cubic",
                                             NULL};
static const char *const borders[] = {
    [LW_BORDER_CONSTANT] = "constant",   [LW_BORDER_EDGE] = "edge", [LW_BORDER_REFLECT] = "reflect",
    [LW_BORDER_SYMMETRIC] = "symmetric", [LW_BORDER_WRAP] = "wrap", NULL};
static const char *const paddings[] = {[LW_PADDING_EXPLICIT] = "explicit",
                                       [LW_PADDING_SAME] = "same",
                                       [LW_PADDING_SAME_LOWER] = "same-lower",
                                       NULL};
static const char *const filter_layouts[] = {[LW_FILTER_DEFAULT] = "default",
                                             [LW_FILTER_HWIO] = "hwio",
                                             [LW_FILTER_OIHW] = "oihw",
                                             [LW_FILTER_OHWI] = "ohwi",
                                             NULL};
static const char *const algorithms[] = {[LW_ALGORITHM_AUTO] = "auto",
                                         [LW_ALGORITHM_DIRECT] = "direct",
                                         [LW_ALGORITHM_WINOGRAD] = "winograd",
                                         NULL};
static const char *const corner_names[] = {[LW_CORNERS_HALF_PIXEL] = "half-pixel",
                                           [LW_CORNERS_ALIGN] = "align",
                                           [LW_CORNERS_ASYMMETRIC] = "asymmetric",
                                           NULL};

/* INTEGERS also serves for enums, which are as wide. */
typedef enum { INTEGERS, FLOATS, BOOLEAN, LIST, CLAMP, OPERATOR } attribute_form;

typedef struct {
  const char *name;
  attribute_form form;
  uint16_t offset, bytes;
  const char *const *choices;
} attribute;

#define ATTRIBUTE(name, field, form, choices)                                                      \
  {name, form, offsetof(lw_attributes, field), sizeof((lw_attributes *)0)->field, choices}

static const attribute attributes[] = {
    ATTRIBUTE("clamp", clamp, CLAMP, NULL),
    ATTRIBUTE("activation", activation, OPERATOR, NULL),
    ATTRIBUTE("alpha", alpha, FLOATS, NULL),
    ATTRIBUTE("beta", beta, FLOATS, NULL),
    ATTRIBUTE("dtype", dtype, INTEGERS, lw_dtype_names),
    ATTRIBUTE("axis", axis, INTEGERS, NULL),
    ATTRIBUTE("count", count, INTEGERS, NULL),
    ATTRIBUTE("axes", axes, LIST, NULL),
    ATTRIBUTE("shape", shape, LIST, NULL),
    ATTRIBUTE("keepsDimensions", keeps_dimensions, BOOLEAN, NULL),
    ATTRIBUTE("border", border, INTEGERS, borders),
    ATTRIBUTE("before", before, INTEGERS, NULL),
    ATTRIBUTE("after", after, INTEGERS, NULL),
    ATTRIBUTE("strides", strides, INTEGERS, NULL),
    ATTRIBUTE("layout", layout, INTEGERS, lw_layout_names),
    ATTRIBUTE("padding", padding, INTEGERS, paddings),
    ATTRIBUTE("dilations", dilations, INTEGERS, NULL),
    ATTRIBUTE("window", window, INTEGERS, NULL),
    ATTRIBUTE("size", size, INTEGERS, NULL),
    ATTRIBUTE("ceil", ceil, BOOLEAN, NULL),
    ATTRIBUTE("countPadding", count_padding, BOOLEAN, NULL),
    ATTRIBUTE("filterLayout", filter_layout, INTEGERS, filter_layouts),
    ATTRIBUTE("groups", groups, INTEGERS, NULL),
    ATTRIBUTE("algorithm", algorithm, INTEGERS, algorithms),
    ATTRIBUTE("runsOnce", runs_once, BOOLEAN, NULL),
    ATTRIBUTE("nearest", nearest, BOOLEAN, NULL),
    ATTRIBUTE("corners", corners, INTEGERS, corner_names),
    ATTRIBUTE("interpolation", interpolation, INTEGERS, interpolations),
    ATTRIBUTE("reduction", reduction, OPERATOR, NULL),
    ATTRIBUTE("takesLast", takes_last, BOOLEAN, NULL),
    ATTRIBUTE("exclusive", exclusive, BOOLEAN, NULL),
    ATTRIBUTE("reverses", reverses, BOOLEAN, NULL),
    ATTRIBUTE("smallest", smallest, BOOLEAN, NULL),
    ATTRIBUTE("upper", upper, BOOLEAN, NULL),
    ATTRIBUTE("centred", centred, BOOLEAN, NULL),
    ATTRIBUTE("couplesGates", couples_gates, BOOLEAN, NULL),
    ATTRIBUTE("resetsAfter", resets_after, BOOLEAN, NULL),
};

static const char *operator_name(int32_t kind) {
  return kind < LW_OPERATORS ? lw_operators[kind].name : NULL;
}

const char *lw_bind_vocabulary(lw_vocabulary_list list, int32_t index, int32_t choice) {
  if (list == LW_OPERATOR_NAMES) return operator_name(index);
  if (list == LW_PASS_NAMES) return lw_pass_names[index];
  if ((size_t)index >= sizeof attributes / sizeof *attributes) return NULL;
  const attribute *own = &attributes[index];
  if (list == LW_ATTRIBUTE_NAMES) return own->name;
  if (list == LW_ATTRIBUTE_FORMS)
    return own->form == FLOATS || own->form == CLAMP ? "floats" : "integers";
  return own->form == OPERATOR ? operator_name(choice) : own->choices ? own->choices[choice] : NULL;
}

bool lw_bind_attributes(const int32_t *words, lw_attributes *given) {
  for (; words[0] != LW_ABSENT; words += 2 + words[1]) {
    const attribute *own = &attributes[words[0]];
    char *field = (char *)given + own->offset;
    /* A list's count, or a clamp's switch, comes before its values. */
    const size_t head = own->form == LIST    ? offsetof(lw_list, at)
                        : own->form == CLAMP ? offsetof(lw_clamp, min)
                                             : 0;
    const size_t bytes = (size_t)words[1] * sizeof *words;
    if (own->form == BOOLEAN) {
      *(bool *)field = words[2];
      continue;
    }
    if (head + bytes > own->bytes) return false;
    memcpy(field + head, words + 2, bytes);
    if (own->form == LIST) ((lw_list *)field)->count = words[1];
    if (own->form == CLAMP) ((lw_clamp *)field)->enabled = true;
  }
  return true;
}
