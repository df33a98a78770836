// The families that are plain C++, compiled once.
#pragma once

#include <vector>

#include "kernels/kernel.h"

namespace floplab::kernels {

std::vector<Kernel> controls();
std::vector<Kernel> math_functions();
std::vector<Kernel> ordered_simd();

}  // namespace floplab::kernels
