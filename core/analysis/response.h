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

// Whether a faulty event is rather unrelated, by the signs that a run without controls can give.
bool seems_unrelated(const SeriesList& all, const Fit& fit, bool noisy);

}  // namespace floplab
