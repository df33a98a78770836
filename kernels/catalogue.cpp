// PLACEHOLDER
#include "kernels/catalogue.h"
namespace floplab {
std::span<const Kernel> catalogue() { return {}; }
const Kernel* find_kernel(std::string_view, Precision) { return nullptr; }
}  // namespace floplab
