// The parts of a judgement beside its verdict.
#pragma once

#include "core/analysis/faults.h"

namespace floplab {

// The weights, the offset, what else it counts and misses, what was checked and what was not tested.
void add_details(Judgement& judgement, const RunIndex& index, const SeriesList& all, const Fit& fit);
// Only what else it counts and misses.
void add_side_work(Judgement& judgement, const SeriesList& all, const Fit& fit);
// The summary of an exact event, from its details.
std::string exact_summary(const Judgement& judgement);

Evidence evidence_of(const Fault& fault, const Fit& fit, const RunIndex& index, const Event& event);

}  // namespace floplab
