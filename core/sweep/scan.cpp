// PLACEHOLDER
#include "core/sweep/scan.h"
namespace floplab {
void scan(const Context&) {}
}  // namespace floplab
