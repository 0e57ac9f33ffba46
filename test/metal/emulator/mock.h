/* Controls for the mock of Metal and the Objective-C runtime. */
#ifndef MOCK_H
#define MOCK_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  /* The call that fails: a selector or function, after `skipped` calls of it have succeeded. */
  const char *failing;
  long skipped;
  bool has_default_device;
  size_t largest_buffer, most_threads;
  /* These only count. */
  long live_objects, buffers_made, compiles, commits, dispatches;
} mock_state;

extern mock_state mock;

#define MOCK_MESSAGE "the mock was told to fail"

#endif
