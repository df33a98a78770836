#include "kernels/isa/x86_64/units.h"

namespace floplab::kernels {

constinit const BodyTable kBodies512 = x86_bodies<Width::Bits512>();

}  // namespace floplab::kernels
