/* Failure messages, formatted without printf, which would add several kilobytes to a module. */
#ifndef LW_REPORT_H
#define LW_REPORT_H

#include "lanewise.h"

typedef struct {
  char text[320];
} lw_report;

/* Sets the text. The format knows %d (int32_t), %D (int64_t), %s, and three for shapes: %S (four
 * sizes), %R (sizes, then their count) and %T (a pointer to an lw_tensor_type). */
void lw_format(lw_report *report, const char *format, ...);

/* The same, and returns `status`. */
lw_status lw_fail(lw_report *report, lw_status status, const char *format, ...);

#define LW_REFUSE(report, ...)                                                                     \
  (lw_fail(report, LW_INVALID_ARGUMENT, __VA_ARGS__), LW_INVALID_ARGUMENT)

lw_status lw_fail_to_allocate(lw_report *report);

/* Returns from the calling function if `call` fails. */
#define LW_TRY(call)                                                                               \
  do {                                                                                             \
    const lw_status tried = (call);                                                                \
    if (tried != LW_OK) return tried;                                                              \
  } while (0)

#endif
