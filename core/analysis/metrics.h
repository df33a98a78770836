#pragma once

#include <vector>

#include "core/analysis/run_index.h"

namespace floplab {

// The step of a scan in which a formula's events are counted together.
inline std::string formula_stage(const Metric& metric) { return "formula " + metric.name; }

// The FLOP formulas for each type of core, from the judgements.
std::vector<Metric> derive_metrics(const RunIndex& index, const Analysis& analysis);

}  // namespace floplab
