#include "kernels/isa/x86_64/units.h"

namespace floplab::kernels {

constinit const BodyTable kBodies256 = x86_bodies<Width::Bits256>();

}  // namespace floplab::kernels
