// Figures of speed, and a sentence for each. A figure has no panels if the run has no such results.
#pragma once

#include "core/model/run.h"
#include "core/plot/figure.h"

namespace floplab {

// GFLOP/s against n: a panel for each precision, a line for each back end, and the measured peak above them.
Figure gemm_figure(const Run& run, std::optional<Precision> only = {});
// Names the fastest back end.
std::string gemm_headline(const Run& run);

// Bars for each precision and width: a panel for one core, and one for all.
Figure peak_figure(const Run& run);
// The highest rates in double precision.
std::string peak_headline(const Run& run);

}  // namespace floplab
