#pragma once

#include "core/foreign/known_backends.h"
#include "core/model/record.h"

namespace floplab {

// Warms up, times and checks pairs of products at the result's precision and size, and fills in the rest of
// it. What the library throws becomes its failure. For a child process.
void time_gemm(GemmLibrary& library, Placement placement, const GemmOptions& options, GemmResult& result);

}  // namespace floplab
