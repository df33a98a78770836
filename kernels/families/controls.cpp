// Controls: loops with no floating-point work, which no floating-point event should count.
#include <utility>

#include "kernels/families/portable.h"
#include "kernels/machinery/tally.h"

namespace floplab::kernels {
namespace {

constexpr std::uint64_t kEach = 24;

// The compiler must hold the value in a register here, and may assume nothing about it afterwards.
FLOPLAB_INLINE void hide(std::uint64_t& value) { asm volatile("" : "+r"(value)); }

template <class Instruction>
FLOPLAB_INLINE void unrolled(Instruction instruction) {
    [&]<std::size_t... i>(std::index_sequence<i...>) {
        (instruction(i), ...);
    }(std::make_index_sequence<kEach>{});
}

[[gnu::flatten]] void integers(void* argument) {
    Tally& tally = *static_cast<Tally*>(argument);
    std::uint64_t a = 0, b = 0, c = 0, d = 0, one = 1;
    hide(one);
    repeat(tally, [&] {
        unrolled([&](std::uint64_t i) {
            hide((i % 4 == 0 ? a : i % 4 == 1 ? b : i % 4 == 2 ? c : d) += one);
        });
    });
    tally.total = a + b + c + d;
}

[[gnu::flatten]] void loads(void* argument) {
    Tally& tally = *static_cast<Tally*>(argument);
    static const volatile std::uint64_t kCells[kEach] = {1};
    std::uint64_t sum = 0;
    repeat(tally, [&] {
        unrolled([&](std::uint64_t i) {
            std::uint64_t value = kCells[i];
            hide(value);
            if (i == 0) sum += value;
        });
    });
    tally.total = sum;
}

[[gnu::flatten]] void stores(void* argument) {
    Tally& tally = *static_cast<Tally*>(argument);
    volatile std::uint64_t cells[kEach];
    cells[kEach - 1] = 0;
    std::uint64_t done = 0;
    repeat(tally, [&] {
        ++done;
        unrolled([&](std::uint64_t i) { cells[i] = done; });
    });
    tally.total = cells[kEach - 1];
}

[[gnu::flatten]] void branches(void* argument) {
    Tally& tally = *static_cast<Tally*>(argument);
    std::uint64_t done = 0, never = 0;
    repeat(tally, [&] {
        ++done;
        unrolled([&](std::uint64_t) {
            hide(never);
            if (__builtin_expect(never != 0, 0)) hide(--done);
        });
    });
    tally.total = done;
}

[[gnu::flatten]] void nothing(void* argument) {
    Tally& tally = *static_cast<Tally*>(argument);
    std::uint64_t done = 0;
    repeat(tally, [&] { hide(++done); });
    tally.total = done;
}

Work each(Operation operation, std::uint64_t instructions) {
    return Work().add(operation, Precision::None, Width::Scalar, instructions);
}

}  // namespace

std::vector<Kernel> controls() {
    return {
        tally_kernel("control/integer", "24 integer adds an iteration.", integers,
                     each(Operation::Integer, kEach), kEach),
        tally_kernel("control/load", "24 integer loads an iteration.", loads, each(Operation::Load, kEach),
                     1),
        tally_kernel("control/store", "24 integer stores an iteration.", stores,
                     each(Operation::Store, kEach), 1),
        tally_kernel("control/branch", "24 conditional branches an iteration.", branches,
                     each(Operation::Branch, kEach), 1),
        tally_kernel("control/empty", "A loop that only counts its iterations.", nothing,
                     each(Operation::Branch, 1), 1),
    };
}

}  // namespace floplab::kernels
