// For the instruction sets that the tracer cannot translate.
#include "core/counters/tracer/tracer.h"

namespace floplab {

std::string tracer_unavailable() {
    return "there is no tracer for this architecture, only for x86-64 and AArch64";
}

Work trace(Call) { throw CannotCount(tracer_unavailable()); }

}  // namespace floplab
