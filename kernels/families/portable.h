// The families that are plain C++, compiled once.
#pragma once

#include <vector>

#include "kernels/kernel.h"

namespace floplab::kernels {

std::vector<Kernel> controls();

}  // namespace floplab::kernels
