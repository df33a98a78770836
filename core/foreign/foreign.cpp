// PLACEHOLDER
#include "core/foreign/foreign.h"
namespace floplab {
std::vector<Kernel> foreign_kernels(const Plan&) { return {}; }
void run_foreign_task(const Job&, const Task&, const Context&) {}
void measure_gemm(const Context&) {}
BackendList local_backends(const StopFlag&) { return {}; }
}  // namespace floplab
