#pragma once

#include "core/model/plan.h"
#include "kernels/kernel.h"

namespace floplab {

// One of foreign_kernels(plan), with its library loaded into this process, a child. Throws Error.
Kernel load_kernel(const std::string& name, Precision precision, const Plan& plan);

}  // namespace floplab
