#pragma once

#include "core/sweep/job.h"

namespace floplab {

// Delivers a PeakResult for each precision, width and mix, on one core and on all.
void measure_peak(const Context& context);

}  // namespace floplab
