#pragma once

#include "core/counters/source.h"

namespace floplab {

// Counts encodings straight through perf_event_open, with no event table.
Source& raw_source();

}  // namespace floplab
