// The foreign kernels as a parent knows them: described, with nothing loaded and no workload.
#pragma once

#include "core/foreign/known_backends.h"

namespace floplab {

inline constexpr std::string_view kBlasPrefix = "blas/";
inline constexpr std::string_view kUserKernel = "user";

Kernel blas_kernel(const LocatedBackend& backend, Precision precision);
Kernel user_kernel(const std::string& library);

}  // namespace floplab
