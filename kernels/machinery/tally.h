// Loops whose result is a whole number that grows by the same amount in each iteration.
#pragma once

#include "kernels/machinery/unit.h"

namespace floplab::kernels {

struct Tally {
    std::uint64_t n;
    const StopFlag* stop;
    std::uint64_t total;
};

template <class Iteration>
FLOPLAB_INLINE void repeat(const Tally& tally, Iteration iteration) {
    const StopFlag& stop = *tally.stop;
    for (std::uint64_t left = tally.n; std::uint64_t count = next_stretch(left, stop);) {
        do iteration();
        while (--count != 0);
    }
}

// `body` is given a Tally, does the work `each` in every iteration, and must leave a total of n times `gain`.
Kernel tally_kernel(const char* name, const char* description, void (*body)(void*), const Work& each,
                    std::uint64_t gain);

}  // namespace floplab::kernels
