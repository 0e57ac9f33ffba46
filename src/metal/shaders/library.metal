// The whole shader library. The build pastes in the quoted includes, and the host puts a
// definition of LW_STORED (float or half) and LW_STORED4 in front. All arithmetic is in float.
#include <metal_stdlib>
using namespace metal;

// lw_axis has a field whose name is a keyword here.
#pragma push_macro("kernel")
#define kernel taps
#include "kernels/axis.h"
#pragma pop_macro("kernel")

#include "kernels/winograd_coefficients.h"
#include "metal/job.h"

#include "metal/shaders/tensor.metal"

#include "metal/shaders/depthwise.metal"
#include "metal/shaders/direct.metal"
#include "metal/shaders/layout.metal"
#include "metal/shaders/multiply.metal"
#include "metal/shaders/pool.metal"
#include "metal/shaders/winograd.metal"
