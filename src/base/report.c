#include "base/report.h"

#include <stdarg.h>

typedef struct {
  char *next, *last;
} writer;

static void put(writer *out, char character) {
  if (out->next < out->last) *out->next++ = character;
}

static void put_text(writer *out, const char *text) {
  while (*text) put(out, *text++);
}

static void put_number(writer *out, int64_t number) {
  if (number < 0) {
    put(out, '-');
    number = -number;
  }
  int64_t power = 1;
  while (power * 10 <= number) power *= 10;
  for (; power > 0; power /= 10) put(out, (char)('0' + number / power % 10));
}

static void put_shape(writer *out, const int32_t *shape, int32_t rank) {
  put(out, '[');
  for (int32_t i = 0; i < rank; i++) {
    if (i > 0) put_text(out, ", ");
    put_number(out, shape[i]);
  }
  put(out, ']');
}

static void format_into(lw_report *report, const char *format, va_list values) {
  writer out = {report->text, report->text + sizeof report->text - 1};
  for (; *format; format++) {
    if (*format != '%') {
      put(&out, *format);
    } else if (*++format == 'd') {
      put_number(&out, va_arg(values, int32_t));
    } else if (*format == 'D') {
      put_number(&out, va_arg(values, int64_t));
    } else if (*format == 's') {
      put_text(&out, va_arg(values, const char *));
    } else if (*format == 'T') {
      const lw_tensor_type *type = va_arg(values, const lw_tensor_type *);
      put_shape(&out, type->shape, type->rank);
    } else {
      const int32_t *shape = va_arg(values, const int32_t *);
      put_shape(&out, shape, *format == 'R' ? va_arg(values, int32_t) : 4);
    }
  }
  *out.next = '\0';
}

void lw_format(lw_report *report, const char *format, ...) {
  va_list values;
  va_start(values, format);
  format_into(report, format, values);
  va_end(values);
}

lw_status lw_fail(lw_report *report, lw_status status, const char *format, ...) {
  va_list values;
  va_start(values, format);
  format_into(report, format, values);
  va_end(values);
  return status;
}

lw_status lw_fail_to_allocate(lw_report *report) {
  return lw_fail(report, LW_OUT_OF_MEMORY,
                 "out of memory; dispose of unused plans or use smaller tensors");
}
