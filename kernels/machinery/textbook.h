// What the scalar kernels over arrays share.
#pragma once

#include "kernels/machinery/numbers.h"
#include "kernels/machinery/unit.h"

namespace floplab::kernels {

struct Arrays {
    const std::byte* input;
    std::byte* output;
    const std::byte* constants;  // 0 and 1: loading them is no floating-point work, unlike making them
    std::size_t n;
    const StopFlag* stop;
};

// A unit as plain scalar functions.
template <class Unit>
struct Scalar {
    using Number = typename Unit::Register;

    FLOPLAB_INLINE static Number load(const std::byte* array, std::size_t i) {
        return Unit::load(array + i * Unit::bytes());
    }
    FLOPLAB_INLINE static void store(std::byte* array, std::size_t i, Number value) {
        Unit::store(array + i * Unit::bytes(), value);
    }
    template <Step step>
    FLOPLAB_INLINE static Number apply(Number r, Number x, Number y) {
        Unit::template apply<step>(r, x, y, {});
        return r;
    }
    FLOPLAB_INLINE static Number add(Number a, Number b) { return apply<Step::Add>(a, b, b); }
    FLOPLAB_INLINE static Number sub(Number a, Number b) { return apply<Step::Sub>(a, b, b); }
    FLOPLAB_INLINE static Number mul(Number a, Number b) { return apply<Step::Mul>(a, b, b); }
    FLOPLAB_INLINE static Number div(Number a, Number b) { return apply<Step::Div>(a, b, b); }
    FLOPLAB_INLINE static Number sqrt(Number a) { return apply<Step::Sqrt>(a, a, a); }
    FLOPLAB_INLINE static Number fma(Number sum, Number a, Number b) { return apply<Step::Fma>(sum, a, b); }
};

// One size of a kernel, as the code that builds its input and checks its output sees it.
struct Problem {
    std::size_t n;
    Shape shape;
    const StopFlag& stop;
    Numbers input;
    Numbers output;
};

struct Counts {
    std::uint64_t add = 0, sub = 0, mul = 0, div = 0, sqrt = 0, fma = 0, load = 0, store = 0;
};

struct Textbook {
    const char* name;
    const char* description;
    const char* formula;
    std::uint64_t largest_size;
    Counts (*counts)(std::uint64_t n);
    std::uint64_t (*inputs)(std::uint64_t n);
    std::uint64_t (*outputs)(std::uint64_t n);
    void (*fill)(Problem&);
    // It is asked once: later results only have to repeat the one that passed.
    std::uint64_t (*wrong_elements)(const Problem&);
};

Kernel textbook_kernel(const Textbook& textbook, const Body& body);

// The base of a family that has one scalar kernel, whose most demanding instruction is `step`.
template <Step step>
struct ScalarFamily {
    static constexpr int kVariants = 1;

    template <class Unit>
    static constexpr Features needs(int) {
        return Unit::kShape.width == Width::Scalar ? Unit::needs(step) : kNever;
    }
};

}  // namespace floplab::kernels
