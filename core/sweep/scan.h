#pragma once

#include "core/sweep/job.h"

namespace floplab {

// Tries every event of the plan. Throws Error for a bad plan before it delivers anything.
void scan(const Context& context);

// Only the step of a scan that compares cores: the plan's events on each of its CPUs. It delivers no
// EventList.
void check_on_cores(const Context& context);

}  // namespace floplab
