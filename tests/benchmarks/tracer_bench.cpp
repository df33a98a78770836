// The tracer's cost, beside the same call run natively.
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "core/counters/tracer/tracer.h"
#include "kernels/catalogue.h"
#include "tests/support/figures.h"

using namespace floplab;
using namespace floplab::testing;

namespace {

struct Seconds {
    double native = std::numeric_limits<double>::infinity(), traced = native;

    double ratio() const { return traced / native; }
};

// The best of each, taken in turns.
Seconds time_calls(int times, const std::function<Call()>& next_call) {
    Seconds best;
    while (times-- > 0) {
        Call call = next_call();
        best.native = std::min(best.native, seconds_of([&] { call(); }));
        call = next_call();
        best.traced = std::min(best.traced, seconds_of([&] { trace(call); }));
    }
    return best;
}

Seconds time_kernel(std::string_view name, std::uint64_t n, int times) {
    const StopFlag stop{0};
    const auto workload = find_kernel(name, Precision::Double)->prepare(n, stop);
    return time_calls(times, [&] { return workload->next_call(); });
}

void time_openblas() {
    constexpr std::string_view kWhat = "Tracer on OpenBLAS dgemm, n = 1000";
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    void* const library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library) return skipped(kWhat, "OpenBLAS is not installed");

    constexpr int kN = 1000, kRowMajor = 101, kAsIs = 111;
    using Gemm = void (*)(int, int, int, int, int, int, double, const double*, int, const double*, int,
                          double, double*, int);
    struct Product {
        Gemm gemm;
        std::vector<double> a = std::vector(kN * kN, 0.5), b = a, c = a;
    } product{reinterpret_cast<Gemm>(dlsym(library, "cblas_dgemm"))};
    const auto multiply = [](void* argument) {
        auto& [gemm, a, b, c] = *static_cast<Product*>(argument);
        gemm(kRowMajor, kAsIs, kAsIs, kN, kN, kN, 1, a.data(), kN, b.data(), kN, 0, c.data(), kN);
    };
    at_most(kWhat, time_calls(15, [&] { return Call{multiply, &product}; }).ratio(), 1.15, "x native");
}

void call_sine(void*) {
    [[maybe_unused]] volatile float result = 0;
    for (int i = 0; i < 1'000'000; ++i) result = std::sin(static_cast<float>(i & 255) / 64);
}

}  // namespace

int main() {
    if (const std::string reason = tracer_unavailable(); !reason.empty()) {
        skipped("Tracer", reason);
        return 0;
    }
    const Seconds smallest = time_kernel("gemm", 1, 10'000);
    figure("Tracer, time added to one call", (smallest.traced - smallest.native) * 1e6, "us");
    at_most("Tracer on gemm, n = 200", time_kernel("gemm", 200, 30).ratio(), 2, "x native");
    figure("Tracer on gemm, n = 20", time_kernel("gemm", 20, 1000).ratio(), "x native");
    figure("Tracer on cholesky, n = 500", time_kernel("cholesky", 500, 10).ratio(), "x native");
    figure("Tracer on a loop of sinf calls", time_calls(15, [] { return Call{call_sine}; }).ratio(),
           "x native");
    time_openblas();
    return bench_exit_code();
}
