#include "ui/home.h"

#include <algorithm>

namespace floplab {

Home home_of(const Plan& plan) {
    if (plan.kind == PlanKind::Peak) return Home::Peak;
    if (plan.kind == PlanKind::Gemm) return Home::Gemm;
    const auto all_are = [&](std::string_view family, std::string_view other) {
        return !plan.kernels.empty() && std::ranges::all_of(plan.kernels, [&](const std::string& kernel) {
            return kernel.starts_with(family) || kernel == other;
        });
    };
    return all_are("math/", "ordered-simd") ? Home::Functions
           : all_are("blas/", "user")       ? Home::RealCode
                                            : Home::Counters;
}

QString title_of(const Plan& plan) {
    constexpr const char* kKinds[] = {"Sweep", "Scan", "Peak", "GEMM", "Import", "Merge"};
    const Home home = home_of(plan);
    return home == Home::Functions  ? "Functions"
           : home == Home::RealCode ? "Real code"
                                    : kKinds[std::size_t(plan.kind)];
}

}  // namespace floplab
