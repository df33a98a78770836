#pragma once

#include <string>

#include "core/model/run.h"

namespace floplab::cli {

// For a terminal: the source, the headline, the events that respond with the evidence of each fault, and the
// metrics.
std::string report_text(const Run& run);

}  // namespace floplab::cli
