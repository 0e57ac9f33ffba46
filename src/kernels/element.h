/* One element of an array of integers or booleans. Writing wraps round. */
#ifndef LW_ELEMENT_H
#define LW_ELEMENT_H

#include "lanewise.h"

static inline int64_t lw_read_integer(const void *from, lw_dtype dtype, size_t index) {
  if (dtype == LW_INT64) return ((const int64_t *)from)[index];
  if (dtype == LW_INT32) return ((const int32_t *)from)[index];
  if (dtype == LW_BOOL) return ((const uint8_t *)from)[index] != 0;
  return dtype == LW_INT8 ? ((const int8_t *)from)[index] : ((const uint8_t *)from)[index];
}

static inline void lw_write_integer(void *to, lw_dtype dtype, size_t index, int64_t value) {
  if (dtype == LW_INT64) {
    ((int64_t *)to)[index] = value;
  } else if (dtype == LW_INT32) {
    ((uint32_t *)to)[index] = (uint32_t)value;
  } else {
    ((uint8_t *)to)[index] = dtype == LW_BOOL ? value != 0 : (uint8_t)value;
  }
}

#endif
