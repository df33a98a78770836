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

// Where no control ran, an event is unrelated if no weights come near its counts.
bool far_from_any_weights(const SeriesList& all, const Fit& fit);

}  // namespace floplab
