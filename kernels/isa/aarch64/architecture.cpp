#include <asm/hwcap.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#include "kernels/isa/aarch64/features.h"

namespace floplab::kernels {

Architecture this_architecture() {
    const unsigned long first = getauxval(AT_HWCAP), second = getauxval(AT_HWCAP2);
    const int sve = first & HWCAP_SVE ? prctl(PR_SVE_GET_VL) : -1;
    return {
        .tables = {&kScalarBodies, &kNeonBodies, &kSveBodies},
        .features = {{kSve, "SVE", sve > 0},
                     {kFp16, "half-precision arithmetic", (first & HWCAP_FPHP) && (first & HWCAP_ASIMDHP)},
                     {kBf16, "BF16", (second & HWCAP2_BF16) != 0},
                     {kSveBf16, "BF16 in SVE", (second & HWCAP2_SVEBF16) != 0}},
        .scalable_bytes = sve > 0 ? sve & PR_SVE_VL_LEN_MASK : 16};
}

}  // namespace floplab::kernels
