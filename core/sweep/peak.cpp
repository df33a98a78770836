// PLACEHOLDER
#include "core/sweep/peak.h"
namespace floplab {
void measure_peak(const Context&) {}
}  // namespace floplab
