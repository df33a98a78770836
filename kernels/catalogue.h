#pragma once

#include <span>
#include <string_view>

#include "kernels/kernel.h"

namespace floplab {

// Every built-in kernel of this architecture in every precision, those that this CPU cannot run included.
std::span<const Kernel> catalogue();

// Null if there is none.
const Kernel* find_kernel(std::string_view name, Precision precision);

}  // namespace floplab
