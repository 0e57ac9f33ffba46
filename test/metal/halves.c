/* The CPU's checks of every half, with each of their plans made for Metal. */
#include "suites.h"

#define plan_job(work, options) ((void)(options), plan_job(work, &on_metal))
#include "../native/halves.c" /* NOLINT(bugprone-suspicious-include) */
