// Whether an event responds to floating-point arithmetic at all.
#pragma once

#include <optional>
#include <string>

#include "core/analysis/fit.h"

namespace floplab {

// Whether the series rises by more than stray counts do.
bool moves(const Series& series);

// A verdict that needs no weights: silent, unrelated, or too little measured to say. None if it responds.
std::optional<Judgement> without_response(const SeriesList& all);

// Whether the sizes can show what the event reads for no work: one size cannot, and noise hides an intercept.
bool shows_idle_reading(const SeriesList& all, Cause cause);

// Whether a faulty event is rather unrelated, by the signs that a run without controls can give. Noise
// has no cause.
bool seems_unrelated(const SeriesList& all, const Fit& fit, Cause cause);

}  // namespace floplab
