#include "kernels/isa/x86_64/features.h"
#include "kernels/machinery/tally.h"

namespace floplab::kernels {
namespace {

// The 64 bits of an x87 significand hold any count exactly.
void x87_adds(void* argument) {
    Tally& tally = *static_cast<Tally*>(argument);
    const std::int64_t zero = 0, one = 1;
    long double sum, step;
    asm volatile("fildq %1" : "=t"(step) : "m"(one));
    asm volatile("fildq %1" : "=t"(sum) : "m"(zero));
    // The inner loop is assembly too, or a compiler may swap the two registers in each iteration.
    for (std::uint64_t left = tally.n; std::uint64_t count = next_stretch(left, *tally.stop);)
        asm volatile("1: .rept 12; fadd %%st(1), %%st; .endr; dec %1; jnz 1b"
                     : "+t"(sum), "+r"(count)
                     : "u"(step));
    asm volatile("fistpq %0" : "=m"(tally.total) : "t"(sum) : "st");
}

}  // namespace

Kernel x87_probe() {
    Work each;
    each.add(Operation::Add, Precision::Extended, Width::Scalar, 12);
    Kernel kernel = tally_kernel("probe/x87/scalar", "Adds on the x87 stack.", x87_adds, each, 12);
    kernel.precision = Precision::Extended;
    return kernel;
}

}  // namespace floplab::kernels
