#include "kernels/isa/x86_64/features.h"

namespace floplab::kernels {

// The compiler's tests also ask whether the operating system saves the registers.
Architecture this_architecture() {
    __builtin_cpu_init();
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return {.tables = {&kScalarBodies, &kBodies128, &kBodies256, &kBodies512},
            .features = {{kSse3, "SSE3", __builtin_cpu_supports("sse3") != 0},
                         {kAvx, "AVX", __builtin_cpu_supports("avx") != 0},
                         {kAvx512, "AVX-512", avx512},
                         {kFma, "FMA", __builtin_cpu_supports("fma") != 0},
                         {kF16c, "F16C", __builtin_cpu_supports("f16c") != 0},
                         {kBf16, "AVX512-BF16", __builtin_cpu_supports("avx512bf16") != 0},
                         {kFp16, "AVX512-FP16", __builtin_cpu_supports("avx512fp16") != 0}},
            .own_kernels = {x87_probe()}};
}

}  // namespace floplab::kernels
