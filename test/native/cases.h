/* Sweeps around the edges of tiles and blocks for 1, 4, 8 and 16 lanes, and random options. */
#ifndef CASES_H
#define CASES_H

#include "job.h"

typedef void job_visitor(const job *work, void *context);

/* Visits about one job in every `one_in`, always the same ones, and returns how many. */
int32_t visit_cases(int32_t one_in, job_visitor *visit, void *context);

/* A float32 NHWC call with 'same' padding, and a bias if it is a convolution. */
spec plain_spec(operation op, int32_t height, int32_t width, int32_t channels, int32_t outputs,
                int32_t kernel, int32_t stride);

#endif
