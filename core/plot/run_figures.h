#pragma once

#include <string>
#include <vector>

#include "core/model/run.h"
#include "core/plot/figure.h"

namespace floplab {

// Every figure that a run of any kind has. It analyses the run, which takes a while; any thread may call.
// `events` are names or globs. Without any, a scan's events that ignore floating-point work are left out.
// Throws Error if there is nothing to plot.
std::vector<Figure> all_figures(const Run& run, const std::vector<std::string>& events = {});

}  // namespace floplab
