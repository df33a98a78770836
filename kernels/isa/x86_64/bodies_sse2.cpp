#include "kernels/isa/x86_64/units.h"

namespace floplab::kernels {
namespace {

using SoftwareHalf = HalfThroughSingle<X86<Precision::Single, Width::Scalar>>;

struct F16cHalf : SoftwareHalf {
    static constexpr Features needs(Step step) { return SoftwareHalf::needs(step) | kF16c; }

    FLOPLAB_INLINE static Register load(const void* from) {
        const std::uint32_t bits = *static_cast<const Raw<2>::Memory*>(from);
        Register r;
        asm volatile("vmovd %1, %0; vcvtph2ps %0, %0" : "=x"(r) : "r"(bits));
        return r;
    }
    FLOPLAB_INLINE static void store(void* to, Register r) {
        asm volatile("vcvtps2ph $0, %1, %1; vpextrw $0, %1, %0"
                     : "=m"(*static_cast<Raw<2>::Memory*>(to)), "+x"(r));
    }
};

}  // namespace

constinit const BodyTable kScalarBodies = x86_bodies<Width::Scalar, F16cHalf, SoftwareHalf>();
constinit const BodyTable kBodies128 = x86_bodies<Width::Bits128>();

}  // namespace floplab::kernels
