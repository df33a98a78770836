// Half precision for a CPU that has no instruction for it. The conversions are integer work, so that they add
// nothing to a floating-point count.
#pragma once

#include "kernels/machinery/unit.h"

namespace floplab::kernels {

FLOPLAB_INLINE std::uint32_t single_bits_of_half(std::uint16_t half) {
    const std::uint32_t sign = (half & 0x8000u) << 16;
    const std::uint32_t rest = half & 0x7fffu;
    if (rest >= 0x7c00) return sign | 0x7f800000 | rest << 13;
    if (rest >= 0x0400) return sign | ((rest << 13) + (112u << 23));
    if (rest == 0) return sign;
    const int shift = __builtin_clz(rest) - 21;
    return sign | ((rest << (shift + 13)) + ((112u - shift) << 23));
}

// Rounds to nearest, ties to even.
FLOPLAB_INLINE std::uint16_t half_of_single_bits(std::uint32_t single) {
    const std::uint32_t sign = single >> 16 & 0x8000;
    std::uint32_t rest = single & 0x7fffffff;
    const int exponent = static_cast<int>(rest >> 23);
    if (rest > 0x7f800000) return sign | 0x7e00;
    if (exponent > 142) return sign | 0x7c00;
    if (exponent < 102) return sign;
    const bool normal = exponent > 112;
    const int dropped = normal ? 13 : 126 - exponent;
    rest = normal ? rest - (112u << 23) : (rest & 0x7fffff) | 0x800000;
    return sign | (rest + (1u << (dropped - 1)) - 1 + (rest >> dropped & 1)) >> dropped;
}

// A unit that keeps halves in memory and computes with the scalar unit `Single`. An architecture that can
// convert in hardware derives from it and replaces load and store.
template <class Single>
struct HalfThroughSingle : Single {
    using Register = typename Single::Register;
    static constexpr Shape kShape{Precision::Half, Precision::Single, Width::Scalar, 2,
                                  Single::kShape.registers};

    FLOPLAB_INLINE static std::size_t bytes() { return 2; }
    FLOPLAB_INLINE static Register load(const void* from) {
        const std::uint32_t bits = single_bits_of_half(*static_cast<const Raw<2>::Memory*>(from));
        return Single::load(&bits);
    }
    FLOPLAB_INLINE static void store(void* to, Register value) {
        std::uint32_t bits;
        Single::store(&bits, value);
        *static_cast<Raw<2>::Memory*>(to) = half_of_single_bits(bits);
    }
};

}  // namespace floplab::kernels
